// Package cbuild compiles C programs, and keeps each in the user's cache under a hash of all that
// went into it.
package cbuild

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"
)

// cacheVersion changes with what a folder of the cache holds.
const cacheVersion = 2

// unusedLifetime is how long a build stays in the cache after its last use.
const unusedLifetime = 7 * 24 * time.Hour

// Unit is a C file, with the flags that it takes after the program's.
type Unit struct {
	Path  string
	Flags []string
}

// Program says how to build one executable.
type Program struct {
	// Name starts the name of the folder in the cache.
	Name     string
	Compiler string
	// Trees are the sources, by the folder that each has in the paths of Units and Flags.
	Trees map[string]fs.FS
	Units []Unit
	Flags []string
	// LinkFlags follow the objects. If there are none the units are only compiled.
	LinkFlags []string
	// Generate, if set, writes more sources into the folder that has the Trees. It is called only to
	// build, so what it writes must follow from them.
	Generate func(folder string) error
	// Variant, if set, is linked too. Its path is the executable's and VariantSuffix.
	Variant *Variant
}

// VariantSuffix ends the path of a Program's Variant.
const VariantSuffix = "-variant"

// Variant is a program that differs from another in the text of one unit.
type Variant struct {
	Path string
	// Source is called only to build, so what it gives must follow from the program's Trees.
	Source func() ([]byte, error)
	// The units whose objects name a symbol that starts with Prefix are compiled again, with Flags.
	Prefix string
	Flags  []string
}

// Build returns the path of the executable, which it builds unless the cache has it. Any number of
// goroutines and processes may ask for the same one at once.
func (p Program) Build(ctx context.Context) (string, error) {
	files, err := p.readSources()
	if err != nil {
		return "", err
	}
	key, err := p.key(files)
	if err != nil {
		return "", err
	}
	cache, err := cacheFolder()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, p.Name+"-"+key)
	executable := filepath.Join(folder, p.Name)
	cached := func() bool {
		now := time.Now()
		_ = os.Chtimes(folder, now, now) // A read-only cache is still a cache.
		_, err := os.Stat(executable)
		return err == nil
	}
	if cached() {
		return executable, nil
	}

	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	unlock, err := lock(ctx, filepath.Join(folder, "lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	if cached() {
		return executable, nil
	}
	prune(cache)
	return executable, p.buildIn(ctx, folder, files)
}

func cacheFolder() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no folder to keep compiled C in: %w", err)
	}
	return filepath.Abs(filepath.Join(cache, "kiln", "c"))
}

// prune removes builds that are out of use. It is only tidying, so it ignores errors.
func prune(cache string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unusedLifetime {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}

func (p Program) readSources() (map[string][]byte, error) {
	files := map[string][]byte{}
	for folder, tree := range p.Trees {
		err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path.Ext(name) == ".ts" && p.Generate == nil {
				return err
			}
			files[path.Join(folder, name)], err = fs.ReadFile(tree, name)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (p Program) key(files map[string][]byte) (string, error) {
	compiler, err := exec.LookPath(p.Compiler)
	if err != nil {
		return "", fmt.Errorf("this needs a C compiler, and %s is not on the PATH; on Debian or Ubuntu: apt install gcc", p.Compiler)
	}
	info, err := os.Stat(compiler)
	if err != nil {
		return "", err
	}
	text := fmt.Appendf(nil, "%d %q %d %d\n", cacheVersion, compiler, info.Size(), info.ModTime().Unix())
	text = fmt.Appendf(text, "%q %q %q %t\n", p.Units, p.Flags, p.LinkFlags, p.Variant != nil)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text = fmt.Appendf(text, "%q %x\n", name, sha256.Sum256(files[name]))
	}
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:12]), nil
}

// buildIn makes the executable appear in folder whole or not at all.
func (p Program) buildIn(ctx context.Context, folder string, files map[string][]byte) error {
	work, err := os.MkdirTemp(folder, "work")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	for name, text := range files {
		name = filepath.Join(work, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, text, 0o644); err != nil {
			return err
		}
	}
	if p.Generate != nil {
		if err := p.Generate(work); err != nil {
			return err
		}
	}

	objects, err := p.compile(ctx, work, files)
	if err != nil {
		return err
	}
	output := filepath.Join(work, "output")
	if len(p.LinkFlags) == 0 {
		err = os.WriteFile(output, nil, 0o644)
	} else {
		err = p.run(ctx, work, slices.Concat(p.Flags, []string{"-o", output}, objects, p.LinkFlags))
	}
	if err != nil {
		return err
	}
	for i, unit := range p.Units {
		// They move before the variant is built, which compiles some units again under the same names.
		kept := keptObject(folder, unit)
		if err := os.Rename(filepath.Join(work, objects[i]), kept); err != nil {
			return err
		}
		objects[i] = kept
	}
	executable := filepath.Join(folder, p.Name)
	if p.Variant != nil {
		if err := p.linkVariant(ctx, work, objects, executable+VariantSuffix); err != nil {
			return err
		}
	}
	return os.Rename(output, executable)
}

func keptObject(folder string, unit Unit) string {
	return filepath.Join(folder, url.PathEscape(unit.Path)+".o")
}

// Objects is Build, but gives the path of each unit's object, for another program's LinkFlags.
func (p Program) Objects(ctx context.Context) (objects []string, err error) {
	executable, err := p.Build(ctx)
	if err != nil {
		return nil, err
	}
	for _, unit := range p.Units {
		objects = append(objects, keptObject(filepath.Dir(executable), unit))
	}
	return objects, nil
}

func (p Program) linkVariant(ctx context.Context, work string, objects []string, output string) error {
	source, err := p.Variant.Source()
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(work, p.Variant.Path), source, 0o644); err != nil {
		return err
	}
	var changed []Unit
	for i, unit := range p.Units {
		object, err := os.ReadFile(objects[i])
		if err != nil {
			return err
		}
		if unit.Path == p.Variant.Path || p.Variant.Prefix != "" && bytes.Contains(object, []byte(p.Variant.Prefix)) {
			changed = append(changed, Unit{unit.Path, slices.Concat(unit.Flags, p.Variant.Flags)})
			objects[i] = unit.Path + ".o"
		}
	}
	p.Units = changed
	if _, err := p.compile(ctx, work, nil); err != nil {
		return err
	}
	return p.run(ctx, work, slices.Concat(p.Flags, []string{"-o", output}, objects, p.LinkFlags))
}

func (p Program) compile(ctx context.Context, work string, files map[string][]byte) ([]string, error) {
	objects := make([]string, len(p.Units))
	for i, unit := range p.Units {
		objects[i] = unit.Path + ".o"
	}

	// The largest start first, so that none is left to run alone at the end.
	units := slices.Clone(p.Units)
	slices.SortStableFunc(units, func(a, b Unit) int { return len(files[b.Path]) - len(files[a.Path]) })
	failures := make([]error, len(units))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for i, unit := range units {
		slots <- struct{}{}
		group.Go(func() {
			arguments := slices.Concat(p.Flags, unit.Flags, []string{"-c", unit.Path, "-o", unit.Path + ".o"})
			failures[i] = p.run(ctx, work, arguments)
			<-slots
		})
	}
	group.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return objects, errors.Join(failures...)
}

func (p Program) run(ctx context.Context, work string, arguments []string) error {
	command := exec.CommandContext(ctx, p.Compiler, arguments...)
	command.Dir = work
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", p.Compiler, err, bytes.TrimSpace(output))
	}
	return nil
}
