package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// maxPieces bounds a Concat, whose pieces all need registers at once.
const maxPieces = 10

// joinAdditions makes a chain of string additions in one step, without the strings in between.
func joinAdditions(p *ssa.Program) {
	for _, f := range p.Funcs {
		uses, loops := f.CountUses(), f.Loops()
		// chains has, for the last addition of each, all of them in order.
		chains, home := make(map[*ssa.Value][]*ssa.Value), make(map[*ssa.Value]*ssa.Loop)
		for b, v := range f.All {
			if v.Op != ssa.Add || v.Args[0].Type != ssa.String && v.Args[1].Type != ssa.String {
				continue
			}
			left := v.Args[0]
			chain := chains[left]
			if chain != nil && uses[left.ID] == 1 && len(chain) < maxPieces-1 && home[left] == loops[b.Index] {
				delete(chains, left)
			} else {
				chain = nil
			}
			chains[v], home[v] = append(chain, v), loops[b.Index]
		}
		for _, b := range f.Blocks {
			var values []*ssa.Value
			for _, v := range b.Values {
				// Converting takes more code than it saves, and the library is short of flash.
				if chain := chains[v]; len(chain) > 1 && (!p.Library || !slices.ContainsFunc(chain, converts)) {
					values = append(values, joinChain(f, chain)...)
				}
				values = append(values, v)
			}
			b.Values = values
		}
		f.Sweep()
	}
}

func needsConversion(v *ssa.Value) bool { return v.Type&(ssa.AnyObject|ssa.Symbol) != 0 }

func converts(add *ssa.Value) bool { return slices.ContainsFunc(add.Args, needsConversion) }

// joinChain turns the last addition into a Concat, and gives what must go before it. Each of the
// others stays only to convert its operand, at the moment when that can be seen.
func joinChain(f *ssa.Func, chain []*ssa.Value) (before []*ssa.Value) {
	var pieces []*ssa.Value
	last := chain[len(chain)-1]
	for i, add := range chain {
		operands, kept := slices.Clone(add.Args[min(i, 1):]), add == last
		for _, piece := range operands {
			switch {
			case !needsConversion(piece):
			case add == last:
				piece = f.NewValue(ssa.ToPrimitive, add.Pos, piece)
				before = append(before, piece)
			default:
				piece, kept = add.Become(ssa.Add, ssa.StringValue(""), piece), true
			}
			if !isText(piece, "") {
				pieces = append(pieces, piece)
			}
		}
		if !kept {
			add.Remove()
		}
	}
	last.Become(ssa.Concat, pieces...)
	return before
}
