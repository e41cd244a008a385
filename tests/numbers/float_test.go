package numbers

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// A host never uses the engine's software floating point, so this builds it apart.
func TestSoftFloatMatchesHardware(t *testing.T) {
	const count = "1000000"
	program := filepath.Join(t.TempDir(), "soft_float")
	build := exec.Command("cc", "-O2", "-DKN_SOFT_FLOAT=1", "-iquote", "../../vendor-c", "-o", program,
		"testdata/soft_float.c", "../../vendor-c/engine/float.c", "../../vendor-c/builtins/bignum.c", "-lm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if output, err := exec.Command(program, count).CombinedOutput(); err != nil || string(output) != count+"\n" {
		t.Fatalf("%v\n%s", err, output)
	}
}
