package profile

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kiln/kiln/compiler/ssa"
)

// Whatever is read can be written, and then reads the same.
func FuzzSightings(f *testing.F) {
	place := ssa.Place{File: "é.ts", Line: 1, Column: 2}
	seed, err := (&Sightings{Sources{"é.ts": "00"}, map[ssa.Site]*ssa.Sighting{
		{At: place, Op: ssa.Call}: {Count: 3, Args: []ssa.Guess{0, 1}, Callees: map[ssa.FuncName]uint64{{At: place, Name: "f"}: 2}},
	}}).encode()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, comment string) {
		first, err := decodeSightings(comment)
		if err != nil {
			if comment == seed {
				t.Fatal(err)
			}
			return
		}
		comment, _ = first.encode() // Reading it fails too.
		second, err := decodeSightings(comment)
		if diff := cmp.Diff(first, second, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Error(err, diff)
		}
	})
}
