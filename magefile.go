//go:build mage

// Kiln's development tasks. Run one with `go tool mage NAME`.
package main

// This file imports nothing that uses cgo, so that romgen works while the ROM does not compile.
import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/magefile/mage/sh"

	espidf "github.com/kiln/kiln/esp-idf-component"
	"github.com/kiln/kiln/internal/generated"
	"github.com/kiln/kiln/internal/selfaudit"
	"github.com/kiln/kiln/internal/unicodegen"
	"github.com/kiln/kiln/romgen"
)

const engine = "vendor-c"

// generate gives all of the engine's generated files.
func generate() (generated.Files, error) {
	files, err := romgen.Standard(os.DirFS(engine))
	if err != nil {
		return nil, err
	}
	files[unicodegen.Path] = unicodegen.Header()
	return files, nil
}

// Romgen generates the ROM from the C tables and the library.
func Romgen() error {
	files, err := generate()
	if err != nil {
		return err
	}
	return files.Write(engine)
}

// Audit checks that the committed ROM and go.mod match their sources, and checks provenance/ and
// divergences/. MQJS may name an mqjs binary and MQUICKJS_H an mquickjs.h, to compare with.
func Audit(ctx context.Context) error {
	files, err := generate()
	if err != nil {
		return err
	}
	return errors.Join(
		files.Check(engine, "go tool mage romgen"),
		sh.RunV("go", "mod", "tidy", "-diff"),
		selfaudit.Run(ctx, os.DirFS("."), selfaudit.Upstream{Binary: os.Getenv("MQJS"), Header: os.Getenv("MQUICKJS_H")}),
	)
}

// Firmware builds the stock firmware in build/firmware, with the ESP-IDF that the shell has exported.
func Firmware(
	target *string, // chips, between commas; the default is all four
) error {
	if err := Romgen(); err != nil {
		return err
	}
	chips := espidf.Chips
	if target != nil {
		chips = strings.Split(*target, ",")
	}
	for _, chip := range chips {
		if err := sh.RunV("go", "run", "./cmd/kiln", "firmware", "build", "--target", chip); err != nil {
			return err
		}
	}
	return nil
}

// Test runs the tests. Those that lack a tool are skipped, unless CI is set.
func Test() error {
	return sh.RunV("go", "test", "-count=1", "-timeout=30m", "./...")
}

// Conformance runs test262 if TEST262 names a checkout and TEST262_LIST the tests, with the flags in
// TEST262_FLAGS. Otherwise it runs Kiln's own scripts.
func Conformance() error {
	checkout := os.Getenv("TEST262")
	if checkout == "" {
		return sh.RunV("go", "test", "-count=1", "-run", "^TestScriptsOnHost$", "./tests")
	}
	command, flags := []string{"run"}, strings.Fields(os.Getenv("TEST262_FLAGS"))
	if slices.Contains(flags, "-stress") {
		command = append(command, "-tags=kiln_stress")
	}
	return sh.RunV("go", slices.Concat(command, []string{"./tests/test262", "-checkout", checkout, "-list", os.Getenv("TEST262_LIST")}, flags)...)
}

// Bench compares Kiln with MQuickJS on rv32, and on the host times Octane and tests/modern beside
// other engines.
func Bench(
	octane *string, // a folder with npm's benchmark-octane
	engines *string, // commands that run a JavaScript file, between commas
) error {
	command := []string{"run", "./tests/benchmark"}
	if octane != nil {
		command = append(command, "-octane", *octane)
	}
	if engines != nil {
		command = append(command, "-engines", *engines)
	}
	return sh.RunV("go", command...)
}

// Lint checks the Go, C, JavaScript and TypeScript. It needs golangci-lint, clang-format and `npm ci`.
func Lint() error {
	formatted, err := tracked("*.c", "*.h", ":!*_generated.*", ":!*/testdata/*")
	if err != nil {
		return err
	}
	// Only romgen reads the tables.
	portable, err := tracked(engine+"/*.c", ":!"+engine+"/tables", "ports/posix/*.c", "tests/driver/*.c")
	if err != nil {
		return err
	}
	var failures []error
	for _, command := range [][]string{
		{"golangci-lint", "run"},
		slices.Concat([]string{"clang-format", "--dry-run", "--Werror"}, formatted),
		slices.Concat([]string{"gcc", "-std=gnu11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-I" + engine + "/include"}, portable),
		{"node_modules/.bin/oxlint", "--deny-warnings"},
		{"node_modules/.bin/tsc", "--project", engine + "/library"},
		{"node_modules/.bin/tsc", "--project", "examples"},
	} {
		failures = append(failures, sh.RunV(command[0], command[1:]...))
	}
	return errors.Join(failures...)
}

// tracked lists the files that match git's patterns, new ones included.
func tracked(patterns ...string) ([]string, error) {
	list, err := sh.Output("git", append([]string{"ls-files", "--cached", "--others", "--exclude-standard", "--"}, patterns...)...)
	return strings.Split(list, "\n"), err
}
