package unicodegen

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCommittedTablesAreCurrent(t *testing.T) {
	committed, err := os.ReadFile(filepath.Join("../../vendor-c", Path))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(committed, Header()) {
		t.Errorf("%s is stale: run go tool mage romgen", Path)
	}
}

func TestCanonicalPair(t *testing.T) {
	entries := decompositions()
	for whole, want := range map[rune][]rune{
		'é':    {'e', 0x301},
		'ệ':    {'ẹ', 0x302},
		0x1f82: {0x1f02, 0x345},
	} {
		var got []rune
		for _, e := range entries {
			if e.first <= whole && whole <= e.last {
				got = []rune{e.parts[0] + whole - e.first, e.parts[1]}
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("U+%04X (-want +got):\n%s", whole, diff)
		}
	}
}
