package tests

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
)

// The markers that operands/any_operands.js describes.
const (
	firstRuntimeMarker = 700000
	holeMarker         = 77
)

func exposeInternals(t *testing.T, compiled *image.Image) {
	t.Helper()
	for i, constant := range compiled.Constants {
		if number, ok := constant.(image.Int); ok && number >= firstRuntimeMarker {
			compiled.Constants[i] = image.RuntimeRef(number - firstRuntimeMarker)
		}
	}
	rewritten := 0
	for _, function := range compiled.Functions {
		for pc := 0; pc < len(function.Code); {
			instruction, err := function.InstructionAt(pc)
			if err != nil {
				t.Fatal(err)
			}
			if instruction.Op == isa.BitNot {
				function.Code[pc] = byte(isa.NewBox)
				rewritten++
			} else if instruction.Op == isa.LoadInt && instruction.Operands[0] == holeMarker {
				function.Code[pc], function.Code[pc+1] = byte(isa.LoadSpecial), byte(isa.Hole)
				rewritten++
			}
			pc = instruction.Next
		}
	}
	if rewritten != 3 {
		t.Fatalf("found %d of the script's 3 marked instructions", rewritten)
	}
}

// A verified image can pass any function anything, even the engine's own markers and cells.
func TestBuiltInsSurviveAnyOperands(t *testing.T) {
	source, err := os.ReadFile("operands/any_operands.js")
	if err != nil {
		t.Fatal(err)
	}
	var markers strings.Builder
	for number := range isa.RuntimeCount() {
		fmt.Fprintf(&markers, "%d,", firstRuntimeMarker+number)
	}
	script := strings.Replace(string(source), "/* RUNTIME */", markers.String(), 1)
	compiled, err := compiler.CompileSource("any_operands.js", []byte(script), compiler.Options{NoOptimize: true})
	if err != nil {
		t.Fatal(err)
	}
	exposeInternals(t, compiled)
	encoded, err := compiled.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if calls := finalCount(t, "calls", runDriver(t, "--heap", "1m", writeImage(t, encoded))); calls < 30000 {
		t.Errorf("only %d calls were made", calls)
	}
}
