package cgo

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	vendorc "github.com/kiln/kiln/vendor-c"
)

// cgo compiles only the C files of its own folder, so unit_*.c include the library's.
func TestUnitsAreComplete(t *testing.T) {
	units, err := filepath.Glob("unit_*.c")
	if err != nil {
		t.Fatal(err)
	}
	var included []string
	for _, unit := range units {
		text, err := os.ReadFile(unit)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`#include "../vendor-c/(.*\.c)"`).FindAllSubmatch(text, -1) {
			included = append(included, string(match[1]))
		}
	}
	slices.Sort(included)
	if diff := cmp.Diff(vendorc.Units(), included); diff != "" {
		t.Errorf("unit_*.c must include each C file once (-missing +extra):\n%s", diff)
	}
}
