package passes

import (
	"github.com/kiln/kiln/compiler/ssa"
)

// maxCompiledSize bounds the values of a function that becomes C, on which a C compiler's time grows
// faster than the code does.
const maxCompiledSize = 4000

// markRunOnce finds the functions whose code outside loops is not worth compiling.
func markRunOnce(p *ssa.Program) {
	once := findRunOnce(p, takeSurvey(p))
	for i, f := range p.Funcs {
		f.RunsOnce = i == 0 || once[f.Blocks[0]]
	}
}

// chooseCompiled marks the functions that become machine code, and what in them stays bytecode.
func chooseCompiled(p *ssa.Program) {
	for _, f := range p.Funcs {
		loops, size := f.Loops(), 0
		for b, v := range f.All {
			if v.Rare = v.Rare || f.RunsOnce && loops[b.Index] == nil; !v.Rare {
				size++
			}
		}
		f.Compiled = size > 0 && size <= maxCompiledSize
	}
}
