// Package native builds a project's own C, tables and preludes for the engine. docs/cli.md describes
// the folder that holds them.
package native

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/ports/rv32"
	"github.com/kiln/kiln/romgen"
	vendorc "github.com/kiln/kiln/vendor-c"
)

const (
	// buildFolder is what the C compiler calls the project's folder.
	buildFolder = "kiln-native"
	romUnit     = "kiln_rom_generated.c"
)

type project struct {
	sources fstest.MapFS
	// These are paths in sources.
	units, tables, preludes []string
}

// Build returns the file for run.Options.Native, which it compiles unless the cache has it. For the
// host that is a shared library, and for rv32 an object for rv32.Link.
func Build(ctx context.Context, folder, target string) (string, error) {
	p, err := read(folder)
	if err != nil {
		return "", err
	}
	program := cbuild.SharedLibrary("host")
	if target == run.RV32 {
		if program, err = rv32.Object("rv32"); err != nil {
			return "", err
		}
	}
	program.Name += "-native"
	program.Trees[buildFolder] = p.sources
	// The ROM is made from the copies, so that nothing outside the cache's key can sway it.
	program.Generate = func(work string) error {
		copies := filepath.Join(work, buildFolder)
		rom, err := p.generateROM(copies, vendorc.Sources)
		if err != nil {
			return errors.New(strings.ReplaceAll(err.Error(), copies, buildFolder))
		}
		return os.WriteFile(filepath.Join(copies, romUnit), rom, 0o644)
	}
	for _, unit := range append(p.units, romUnit) {
		program.Units = append(program.Units, cbuild.Unit{
			Path:  path.Join(buildFolder, unit),
			Flags: []string{"-O2", "-iquote", buildFolder, "-Werror=implicit-function-declaration"},
		})
	}
	executable, err := program.Build(ctx)
	if err != nil {
		return "", errors.New(strings.ReplaceAll(err.Error(), buildFolder+"/", filepath.Clean(folder)+"/"))
	}
	return executable, nil
}

// ForFirmware gives a folder's C files and headers, and the ROM that joins its tables to an engine's.
func ForFirmware(folder string, engine fs.FS) (sources fs.FS, rom []byte, err error) {
	p, err := read(folder)
	if err != nil {
		return nil, nil, err
	}
	rom, err = p.generateROM(folder, engine)
	maps.DeleteFunc(p.sources, func(name string, _ *fstest.MapFile) bool {
		return slices.Contains(p.tables, name) || slices.Contains(p.preludes, name)
	})
	return p.sources, rom, err
}

func (p *project) generateROM(folder string, engine fs.FS) ([]byte, error) {
	inFolder := func(names []string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
		return paths
	}
	return romgen.Extend(engine, romgen.Options{
		Name: romgen.StandardName, Tables: inFolder(p.tables), Preludes: inFolder(p.preludes), Includes: []string{folder},
	})
}

func read(folder string) (*project, error) {
	p := &project{sources: fstest.MapFS{}}
	tree := os.DirFS(folder)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		switch extension := path.Ext(name); {
		case entry.IsDir(), strings.HasSuffix(name, ".d.ts"), strings.HasSuffix(name, ".test.ts"):
			return nil
		case extension == ".ts":
			p.preludes = append(p.preludes, name)
		case strings.HasSuffix(name, "_tables.c"):
			p.tables = append(p.tables, name)
		case extension == ".c":
			p.units = append(p.units, name)
		case extension != ".h" && extension != ".inc":
			return nil
		}
		p.sources[name] = &fstest.MapFile{}
		p.sources[name].Data, err = fs.ReadFile(tree, name)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the native folder %s: %w", folder, err)
	}
	if len(p.tables) == 0 {
		return nil, fmt.Errorf("%s has no *_tables.c, so programs could reach nothing in it", folder)
	}
	return p, nil
}
