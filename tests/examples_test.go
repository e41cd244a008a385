package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/kiln/kiln/internal/testrun"
)

var allPassed = regexp.MustCompile(`(?m)^[1-9]\d* passed, 0 failed$`)

// passes runs `kiln test` in a folder, as its README says to.
func passes(t *testing.T, kiln, folder string, flags ...string) {
	output := execute(t, folder, nil, kiln, append([]string{"test"}, flags...)...)
	if !allPassed.Match(output) {
		t.Errorf("%s", output)
	}
}

func TestTypeScriptTests(t *testing.T) {
	kiln := filepath.Join(t.TempDir(), "kiln")
	execute(t, ".", nil, "go", "build", "-o", kiln, module+"/cmd/kiln")
	examples, _ := filepath.Glob("../examples/*") // The pattern is well formed.
	tested := 0
	for _, folder := range examples {
		if _, err := testrun.Find([]string{folder}); err != nil {
			continue
		}
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			tested++
			t.Run(filepath.Base(folder), func(t *testing.T) { passes(t, kiln, folder) })
		}
	}
	if tested == 0 {
		t.Error("no example has tests")
	}
	t.Run("peripherals", func(t *testing.T) { passes(t, kiln, "peripherals", "--heap", "64k") })
	t.Run("peripherals on rv32", func(t *testing.T) {
		needRV32(t)
		passes(t, kiln, "peripherals", "--heap", "64k", "--target", "rv32")
	})
}
