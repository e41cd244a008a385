// Package machinecode compiles the C of --aot for the host and for rv32, measures it, and reports on
// its guards.
package machinecode

import (
	"cmp"
	"context"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler/aot"
	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/ports/rv32"
)

// Code is the C for one image.
type Code struct {
	C []byte
	// Flags are for the C compiler, after the usual ones.
	Flags []string
	// Functions counts the image's functions, and Compiled those that have machine code.
	Functions, Compiled int
	// Limited says that the program was too large to compile all of it without being asked to.
	Limited bool
	// CacheBytes is the RAM of the inline caches.
	CacheBytes int
	// Checking says that the code counts the failures of Guards.
	Checking bool
	Guards   []aot.Guard
}

// unitName is how Size finds the code among an executable's symbols.
const unitName = "compiled_generated.c"

func withSource(program cbuild.Program, source []byte, flags ...string) cbuild.Program {
	program.Trees["compiled"] = fstest.MapFS{unitName: {Data: source}}
	program.Units = []cbuild.Unit{{Path: "compiled/" + unitName, Flags: slices.Concat(aot.CFlags, flags)}}
	return program
}

// Library returns the path of a shared library for apps.Config.Compiled, which it builds unless the
// cache has it. Any flags follow the usual ones.
func Library(ctx context.Context, source []byte, flags ...string) (string, error) {
	// Lines and names are all that a debugger can use, and tracking variables is a quarter of the time.
	flags = append([]string{"-g1"}, flags...)
	library, err := withSource(cbuild.SharedLibrary("compiled"), source, flags...).Build(ctx)
	if err != nil {
		return "", fmt.Errorf("compiling the generated C: %w", err)
	}
	return library, nil
}

// Firmware returns the path of an rv32 firmware that has some images' code. native is as for rv32.Link.
func Firmware(ctx context.Context, native string, codes ...*Code) (string, error) {
	objects := make(map[string]string)
	for _, code := range codes {
		sum := sha256.Sum256(code.C)
		attach := fmt.Sprintf("%s_%x", aot.AttachName, sum[:8])
		program, err := rv32.Object("rv32-compiled")
		if err != nil {
			return "", err
		}
		flags := append(slices.Clone(code.Flags), "-D"+aot.AttachName+"="+attach)
		if objects[attach], err = withSource(program, code.C, flags...).Build(ctx); err != nil {
			return "", fmt.Errorf("compiling the generated C for rv32: %w", err)
		}
	}
	return rv32.Link(ctx, native, objects)
}

// Sizes are the bytes of code and constants that generated C has in a library or a firmware.
type Sizes struct {
	Total int
	// Functions are by their index in the image.
	Functions map[int]int
}

// functionSymbol has the index. The C compiler adds an ending for a part that it has split off.
var functionSymbol = regexp.MustCompile(`^js_\w*_(\d+)(\.|$)`)

// Measure reads the sizes from a file's symbols.
func Measure(path string) (Sizes, error) {
	sizes := Sizes{Functions: make(map[int]int)}
	file, err := elf.Open(path)
	if err != nil {
		return sizes, err
	}
	defer func() { _ = file.Close() }()
	symbols, err := file.Symbols()
	unit := ""
	for _, symbol := range symbols {
		// Each unit's local symbols follow its name.
		ours := elf.ST_BIND(symbol.Info) == elf.STB_LOCAL && unit == unitName || strings.HasPrefix(symbol.Name, aot.AttachName)
		if elf.ST_TYPE(symbol.Info) == elf.STT_FILE {
			unit = symbol.Name
		} else if ours {
			sizes.Total += int(symbol.Size)
			if match := functionSymbol.FindStringSubmatch(symbol.Name); match != nil {
				index, _ := strconv.Atoi(match[1]) // It is a few digits.
				sizes.Functions[index] += int(symbol.Size)
			}
		}
	}
	return sizes, err
}

// Size is the total of Measure.
func Size(path string) (int, error) {
	sizes, err := Measure(path)
	return sizes.Total, err
}

// ReportGuards lists the guards that have failed in a library that counts them, the worst first.
func ReportGuards(w io.Writer, library string, guards []aot.Guard) error {
	counts, err := cgo.ReadCounters(library, aot.GuardCountsName, len(guards))
	if err != nil {
		return err
	}
	var failed []int
	for i, count := range counts {
		if count > 0 {
			failed = append(failed, i)
		}
	}
	slices.SortStableFunc(failed, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	report := fmt.Appendf(nil, "%d of %d guards failed\n", len(failed), len(guards))
	for _, i := range failed {
		g, outcome := guards[i], "slow path"
		if g.Leaves {
			outcome = "interpreter"
		}
		report = fmt.Appendf(report, "%10d  %-11s  %s:%d:%d: expected %s\n", counts[i], outcome, g.File, g.Line, g.Column, g.Expects)
	}
	_, err = w.Write(report)
	return err
}
