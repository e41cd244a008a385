package passes

import (
	"cmp"
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

const (
	// minSearchedCases is the shortest chain that a search beats, with its test for a number.
	minSearchedCases = 10
	casesInLeaf      = 4
)

// searchSwitches turns a long chain of comparisons with integers into a binary search.
func searchSwitches(f *ssa.Func) {
	loops, moved := f.Loops(), make([]bool, len(f.Blocks))
	var blocks []*ssa.Block
	for _, b := range f.Blocks {
		if moved[b.Index] {
			continue
		}
		blocks = append(blocks, b)
		if chain := caseChain(b, loops); len(chain) >= minSearchedCases {
			for _, test := range chain {
				moved[test.Index] = true
			}
			blocks = append(blocks, buildSearch(f, chain)...)
		}
	}
	f.Blocks = blocks
	f.Renumber()
}

// caseOf is the integer that b's control compares with.
func caseOf(b *ssa.Block) (int, bool) {
	if test := b.Control(); test.Op == ssa.IfSame {
		return test.Args[1].IntIn(isa.MinInt, isa.MaxInt)
	}
	return 0, false
}

// caseChain is head and the blocks after it that only compare the same value with other integers.
func caseChain(head *ssa.Block, loops []*ssa.Loop) []*ssa.Block {
	first, ok := caseOf(head)
	if !ok {
		return nil
	}
	chain, seen := []*ssa.Block{head}, map[int]bool{first: true}
	for b := head.Succs[1]; len(b.Values) == 1 && len(b.Preds) == 1; b = b.Succs[1] {
		n, ok := caseOf(b)
		if !ok || seen[n] || b.Control().Args[0] != head.Control().Args[0] || b.Handler != head.Handler || loops[b.Index] != loops[head.Index] {
			break
		}
		chain, seen[n] = append(chain, b), true
	}
	return chain
}

// buildSearch rewires the chain, and gives the blocks that now follow its head.
func buildSearch(f *ssa.Func, chain []*ssa.Block) []*ssa.Block {
	head, last := chain[0], chain[len(chain)-1]
	subject, pos := head.Control().Args[0], head.Control().Pos
	newBlock := func(control *ssa.Value) *ssa.Block {
		return &ssa.Block{Index: head.Index, Handler: head.Handler, Values: []*ssa.Value{control}}
	}
	takeEdge := func(from *ssa.Block, side int, to *ssa.Block) {
		target := from.Succs[side]
		target.Preds[slices.Index(target.Preds, from)], to.Succs = to, []*ssa.Block{target}
	}
	miss, first := newBlock(f.NewValue(ssa.Jump, pos)), newBlock(head.Control())
	takeEdge(last, 1, miss)
	takeEdge(head, 0, first)
	cases := append([]*ssa.Block{first}, chain[1:]...)
	slices.SortFunc(cases, func(a, b *ssa.Block) int {
		x, _ := caseOf(a)
		y, _ := caseOf(b)
		return cmp.Compare(x, y)
	})

	var order []*ssa.Block
	var search func(from *ssa.Block, cases []*ssa.Block)
	search = func(from *ssa.Block, cases []*ssa.Block) {
		if len(cases) <= casesInLeaf {
			for _, b := range cases {
				b.Preds, b.Succs = nil, b.Succs[:1]
				from.Link(b)
				from, order = b, append(order, b)
			}
			from.Link(miss)
			return
		}
		middle := len(cases) / 2
		split := newBlock(f.NewValue(ssa.IfLess, ssa.Pos{}, subject, cases[middle].Control().Args[1]))
		from.Link(split)
		order = append(order, split)
		search(split, cases[:middle])
		search(split, cases[middle:])
	}
	head.Succs = nil
	search(head, cases)
	control := f.NewValue(ssa.Jump, pos)
	if !subject.Type.Within(ssa.Number) {
		control.Become(ssa.IfType, subject).WithInt(int(isa.TypeNumber))
		head.Link(miss)
	}
	head.Values[len(head.Values)-1] = control
	return append(order, miss)
}
