package romgen_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/romgen"
	vendorc "github.com/kiln/kiln/vendor-c"
)

const example = "../examples/native-classes"

func TestROMAsItsOwnFile(t *testing.T) {
	runWithTables(t, romgen.Options{Tables: []string{example + "/tables.c"}}, example+"/app", "example/board.c", "generated/rom.c")
}

func TestROMIncludedAfterStaticNatives(t *testing.T) {
	runWithTables(t, romgen.Options{Tables: []string{"testdata/included_tables.c"}}, "testdata/included", "testdata/included.c")
}

func TestSmallBuild(t *testing.T) {
	options := romgen.Options{Name: "small", Defines: vendorc.SmallBuild}
	small, err := romgen.Extend(vendorc.Sources, options)
	check(t, err)
	whole, err := romgen.Extend(vendorc.Sources, romgen.Options{Name: "whole"})
	check(t, err)
	if saved := len(whole) - len(small); saved < 5000 {
		t.Errorf("leaving Proxy out saved only %d bytes of %d", saved, len(whole))
	}
	runWithTables(t, options, "testdata/small", "generated/rom.c")
}

// runWithTables builds the example's main program with a ROM, and compares what script.js prints
// with script.out.
func runWithTables(t *testing.T, options romgen.Options, script string, units ...string) {
	if testing.Short() {
		t.Skip("it compiles the engine")
	}
	t.Parallel()
	options.Name = "board_library"
	rom, err := romgen.Extend(vendorc.Sources, options)
	check(t, err)
	program := cbuild.Program{
		Name: "board", Compiler: "cc", LinkFlags: []string{"-lm"},
		Flags: []string{"-std=gnu11", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror", "-Ivendor-c/include"},
		Trees: map[string]fs.FS{
			"vendor-c": vendorc.Sources, "example": os.DirFS(example), "testdata": os.DirFS("testdata"),
			"generated": fstest.MapFS{"rom.c": {Data: rom}},
		},
	}
	for _, define := range options.Defines {
		program.Flags = append(program.Flags, "-D"+define)
	}
	for _, unit := range vendorc.Units() {
		if unit != "generated/rom_generated.c" {
			program.Units = append(program.Units, cbuild.Unit{Path: "vendor-c/" + unit})
		}
	}
	for _, unit := range append(units, "example/main.c") {
		program.Units = append(program.Units, cbuild.Unit{Path: unit})
	}
	executable, err := program.Build(t.Context())
	check(t, err)

	compiled, err := compiler.CompileFile(script+".js", compiler.Options{})
	check(t, err)
	image, err := compiled.Encode()
	check(t, err)
	imagePath := filepath.Join(t.TempDir(), "app.kbc")
	check(t, os.WriteFile(imagePath, image, 0o644))
	got, err := exec.CommandContext(t.Context(), executable, imagePath).CombinedOutput()
	if err != nil {
		t.Error(err)
	}
	want, err := os.ReadFile(script + ".out")
	check(t, err)
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("output (-want +got):\n%s", diff)
	}
}
