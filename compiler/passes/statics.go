package passes

import "github.com/kiln/kiln/compiler/ssa"

// chooseStatics makes a static of each captured variable that is declared only once in a run.
func chooseStatics(p *ssa.Program) {
	s := takeSurvey(p)
	once := findRunOnce(p, s)
	for i := range s.variables {
		if a := &s.variables[i]; a.captured && len(a.declares) == 1 && once[a.declares[0].block] {
			a.variable.Static = true
		}
	}
}

// findRunOnce gives the blocks that run at most once: those outside loops, in a module's main
// function and in the functions that such a block makes only to call.
func findRunOnce(p *ssa.Program, s *survey) map[*ssa.Block]bool {
	once := make(map[*ssa.Block]bool)
	if p.Script || p.Library {
		return once
	}
	for work := []*ssa.Func{p.Funcs[0]}; len(work) > 0; work = work[1:] {
		f := work[0]
		loops, uses := f.Loops(), f.CountUses()
		for b, v := range f.All {
			if loops[b.Index] != nil {
				continue
			}
			once[b] = true
			if v.Op != ssa.Call {
				continue
			}
			callee := v.Args[0]
			if callee.Op == ssa.Closure && uses[callee.ID] == 1 && once[s.closures[callee.Func()].block] && !has(callee.Func(), ssa.Callee) {
				work = append(work, callee.Func())
			}
		}
	}
	return once
}

// has reports whether f has a value of the given operation.
func has(f *ssa.Func, op ssa.Op) bool {
	for _, v := range f.All {
		if v.Op == op {
			return true
		}
	}
	return false
}
