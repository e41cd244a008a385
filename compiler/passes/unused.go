package passes

import "github.com/kiln/kiln/compiler/ssa"

// unusedRounds bounds the chain of functions, each named only by the one before, that is removed.
const unusedRounds = 4

// removeUnusedVariables drops the variables that nothing loads, and so the closures put in them.
// A static that only its owner still uses becomes an ordinary variable.
func removeUnusedVariables(p *ssa.Program) {
	for range unusedRounds {
		s, changed := takeSurvey(p), make(map[*ssa.Func]bool)
		for i := range s.variables {
			a := &s.variables[i]
			if len(a.declares) > 0 && !a.captured {
				a.variable.Static = false
			}
			if len(a.loads) == 0 {
				for _, at := range append(a.declares, a.stores...) {
					at.value.Remove()
					changed[at.fn] = true
				}
			}
		}
		if len(changed) == 0 {
			return
		}
		for f := range changed {
			removeDeadCode(f)
		}
	}
}
