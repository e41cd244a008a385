package ssa

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kiln/kiln/compiler/image"
)

// graph makes a function from each block's successors.
func graph(succs ...[]int) *Func {
	f := &Func{}
	for i := range succs {
		control := f.NewValue([]Op{Return, Jump, IfTrue}[len(succs[i])], Pos{}, UndefinedValue)
		f.Blocks = append(f.Blocks, &Block{Values: []*Value{control}})
	}
	for i, b := range f.Blocks {
		for _, succ := range succs[i] {
			b.Link(f.Blocks[succ])
		}
	}
	f.Prune()
	return f
}

func TestVerifyRefuses(t *testing.T) {
	diamond := func(change func(f *Func)) *Func {
		f := graph([]int{1, 2}, []int{3}, []int{3}, nil)
		change(f)
		return f
	}
	if err := (&Program{Funcs: []*Func{diamond(func(*Func) {})}}).Verify(); err != nil {
		t.Fatal(err)
	}
	for want, f := range map[string]*Func{
		"does not dominate": diamond(func(f *Func) {
			f.Blocks[3].Control().Args[0] = f.NewValue(Array, Pos{})
			f.Blocks[1].Append(f.Blocks[3].Control().Args[0])
		}),
		"cannot have":       diamond(func(f *Func) { f.Blocks[3].Append(f.NewValue(Phi, Pos{}, NullValue)) }),
		"stale predecessor": diamond(func(f *Func) { f.Blocks[1].Succs[0] = f.Blocks[2] }),
		"two entries":       graph([]int{1, 2}, []int{2}, []int{1}),
	} {
		if err := (&Program{Funcs: []*Func{f}}).Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDominatorsMatchTheDefinition(t *testing.T) {
	const size = 60
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		succs := make([][]int, size)
		for i := range size - 1 {
			succs[i] = []int{i + 1 + random.IntN(min(2, size-1-i))}
			if other := succs[i][0] + 1 + random.IntN(4); other < size && random.IntN(3) == 0 {
				succs[i] = append(succs[i], other)
			}
		}
		f := graph(succs...)
		dominators := f.Dominators()
		for _, avoided := range f.Blocks {
			reached := map[*Block]bool{f.Blocks[0]: avoided.Index != 0}
			for _, b := range f.Blocks {
				if dominators.Dominates(avoided, b) == reached[b] {
					t.Fatalf("wrong about b%d and b%d in\n%s", avoided.Index, b.Index, f)
				}
				for _, succ := range b.Succs {
					reached[succ] = reached[succ] || reached[b] && succ != avoided
				}
			}
		}
	}
}

func TestNumbersAreSpelledAsInJavaScript(t *testing.T) {
	for want, n := range map[image.Text]float64{
		"0": math.Copysign(0, -1), "0.000001": 1e-6, "1e-7": 1e-7, "-1.5e-10": -1.5e-10,
		"100000000000000000000": 1e20, "1e+21": 1e21, "NaN": math.NaN(), "-Infinity": math.Inf(-1),
	} {
		if got, _ := NumberValue(n).Spelling(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
