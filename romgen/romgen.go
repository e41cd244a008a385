// Package romgen builds the engine's ROM from C tables and the library's TypeScript. It needs no C
// compiler, and gives the same bytes on every run. docs/romgen.md describes the tables.
//
// The steps are: read the tables (tables.go); compile the library; make the objects that the tables
// describe (objects.go, scope.go); give an offset to every cell that the engine can reach
// (layout.go, cells.go, code.go); and write C (output.go).
package romgen

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/internal/ctables"
)

// The generated files, by their paths in the engine's tree.
const (
	isaHeaderPath       = "generated/isa_generated.h"
	namesHeaderPath     = "generated/names_generated.h"
	romPath             = "generated/rom_generated.c"
	enumeratorTypesPath = "generated/enumerators_generated.d.ts"
	nameTypesPath       = "generated/names_generated.d.ts"
)

// engineFolder is what messages call the engine's tree.
const engineFolder = "<vendor-c>"

// StandardName is the C name of the ROM without user tables.
const StandardName = "js_stdlib"

// Mistake is something wrong in a table, or a name that nothing defines.
type Mistake struct {
	// Place is a file and a line, or as much of that as is known.
	Place, Cause string
}

// Mistakes is the error for tables that could be read and are wrong. It lists all that is wrong.
type Mistakes []Mistake

func (m Mistakes) Error() string {
	lines := make([]string, len(m))
	for i, mistake := range m {
		lines[i] = mistake.Place + ": " + mistake.Cause
	}
	return strings.Join(lines, "\n")
}

func (m *Mistakes) add(at ctables.Position, format string, arguments ...any) {
	*m = append(*m, Mistake{at.String(), fmt.Sprintf(format, arguments...)})
}

func (m Mistakes) orNil() error {
	if len(m) == 0 {
		return nil
	}
	return m
}

// Standard generates the files of the engine's generated folder, by their paths in engine, which is
// the vendor-c tree. If the error is Mistakes the files are returned too, with undefined in place of
// each wrong value.
func Standard(engine fs.FS) (map[string][]byte, error) {
	built, err := build(engine, Options{Name: StandardName})
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		isaHeaderPath:       isa.CHeader(),
		namesHeaderPath:     built.names.header(built.world.library.Image.Statics),
		romPath:             built.source,
		enumeratorTypesPath: enumeratorTypes(built.tables.enumerators),
		nameTypesPath:       nameTypes(built.world),
	}, built.mistakes.orNil()
}

// Options describe a ROM with a user's tables.
type Options struct {
	// Name is the C name of the JSSTDLibraryDef.
	Name string
	// Tables are the paths of C files. Their js_c_function_decl entries are numbered in this order.
	Tables []string
	// Preludes are the paths of TypeScript modules that join the library, under their base names.
	Preludes []string
	// Includes are folders in which the tables' #include lines look.
	Includes []string
	// Defines are macros for all tables, as NAME or NAME=VALUE.
	Defines []string
}

var cIdentifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Extend generates a C file that defines a ROM with the standard library and a user's tables.
func Extend(engine fs.FS, options Options) ([]byte, error) {
	if !cIdentifier.MatchString(options.Name) {
		return nil, fmt.Errorf("the library's name %q is not a C identifier", options.Name)
	}
	built, err := build(engine, options)
	if err != nil {
		return nil, err
	}
	if len(built.mistakes) > 0 {
		return nil, built.mistakes
	}
	return built.source, nil
}

type result struct {
	names    engineNames
	tables   *tables
	world    *world
	source   []byte
	mistakes Mistakes
}

func build(engine fs.FS, options Options) (*result, error) {
	if _, err := fs.Stat(engine, "engine/rom.h"); err != nil {
		return nil, fmt.Errorf("the folder is not Kiln's engine: %w", err)
	}
	names, err := harvestNames(engine)
	if err != nil {
		return nil, err
	}
	built := &result{names: names}
	parser := &ctables.Parser{
		Mounts: map[string]fs.FS{engineFolder: overlay{engine, fstest.MapFS{
			isaHeaderPath:   {Data: isa.CHeader()},
			namesHeaderPath: {Data: names.header(0)},
		}}},
		Includes: append(slices.Clone(options.Includes), engineFolder+"/include"),
		Defines:  options.Defines,
	}
	standard, err := fs.Glob(engine, "tables/*.c")
	if err != nil {
		return nil, err
	}
	if built.tables, err = readTables(parser, standard, options.Tables, &built.mistakes); err != nil {
		return nil, err
	}
	sources, err := librarySources(engine, options.Preludes)
	if err != nil {
		return nil, err
	}
	library, err := compiler.CompileLibrary(sources, built.tables.enumerators)
	if err != nil {
		return nil, err
	}
	built.world = newWorld(built.tables, library, &built.mistakes)
	rom, err := layOut(built.world, names)
	if err != nil {
		return nil, errors.Join(built.mistakes.orNil(), err)
	}
	if !slices.ContainsFunc(options.Defines, func(define string) bool { return strings.Split(define, "=")[0] == "KILN_NO_OPTIONAL" }) {
		if rom.snapshots, err = readSnapshotFacts(engine); err != nil {
			return nil, err
		}
	}
	built.source = rom.source(options.Name, names.fingerprint())
	return built, nil
}

// librarySources has the library's modules and the preludes in one folder.
func librarySources(engine fs.FS, preludes []string) (fs.FS, error) {
	standard, err := fs.Glob(engine, "library/*.ts")
	if err != nil {
		return nil, err
	}
	sources := fstest.MapFS{}
	for _, name := range standard {
		data, err := fs.ReadFile(engine, name)
		if err != nil {
			return nil, err
		}
		sources[path.Base(name)] = &fstest.MapFile{Data: data}
	}
	for _, prelude := range preludes {
		name := filepath.Base(prelude)
		if sources[name] != nil {
			return nil, fmt.Errorf("%s: the library already has a module %s; rename this one", prelude, name)
		}
		data, err := os.ReadFile(prelude)
		if err != nil {
			return nil, err
		}
		sources[name] = &fstest.MapFile{Data: data}
	}
	return sources, nil
}

// overlay shows fresh generated headers in place of those in the engine's tree.
type overlay struct {
	under fs.FS
	over  fstest.MapFS
}

func (o overlay) Open(name string) (fs.File, error) {
	if o.over[name] != nil {
		return o.over.Open(name)
	}
	return o.under.Open(name)
}
