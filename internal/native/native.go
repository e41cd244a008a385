// Package native builds a project's own C, tables and preludes for the engine. docs/cli.md describes
// the folder that holds them.
package native

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	// units are paths in sources; tables and preludes are paths on the disk.
	units, tables, preludes []string
}

// Build returns the file for run.Options.Native, which it compiles unless the cache has it. For the
// host that is a shared library, and for rv32 a whole firmware.
func Build(ctx context.Context, folder, target string) (string, error) {
	p, rom, err := extend(folder, vendorc.Sources)
	if err != nil {
		return "", err
	}
	p.sources[romUnit] = &fstest.MapFile{Data: rom}
	p.units = append(p.units, romUnit)

	program := cbuild.SharedLibrary("host")
	if target == run.RV32 {
		if program, err = rv32.WithoutROM(); err != nil {
			return "", err
		}
	}
	program.Name += "-native"
	program.Trees[buildFolder] = p.sources
	for _, unit := range p.units {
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
	p, rom, err := extend(folder, engine)
	if err != nil {
		return nil, nil, err
	}
	return p.sources, rom, nil
}

func extend(folder string, engine fs.FS) (*project, []byte, error) {
	p, err := read(folder)
	if err != nil {
		return nil, nil, err
	}
	rom, err := romgen.Extend(engine, romgen.Options{
		Name: romgen.StandardName, Tables: p.tables, Preludes: p.preludes, Includes: []string{folder},
	})
	return p, rom, err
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
		case extension == ".ts":
			p.preludes = append(p.preludes, filepath.Join(folder, name))
		case strings.HasSuffix(name, "_tables.c"):
			p.tables = append(p.tables, filepath.Join(folder, name))
		case slices.Contains([]string{".c", ".h", ".inc"}, extension):
			if extension == ".c" {
				p.units = append(p.units, name)
			}
			p.sources[name] = &fstest.MapFile{}
			p.sources[name].Data, err = fs.ReadFile(tree, name)
		}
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
