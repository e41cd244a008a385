package passes

// What a snapshot changes. The same code has to run start-up too, so the heap gives only guesses.

import (
	"maps"
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// markFinished leaves the functions that only start-up runs as bytecode.
func markFinished(p *ssa.Program) {
	if p.Guide.StartUp == nil {
		return
	}
	for _, f := range p.Funcs {
		if !p.Guide.StartUp.Finished[p.Guide.NameOf(f)] {
			continue
		}
		f.RunsOnce = true
		for _, v := range f.All {
			v.Rare = true
		}
	}
}

// seedFromStartUp adds what the snapshot's heap has. That includes what the analysis cannot follow, such
// as methods that were copied or defined under computed names.
func (g *guesser) seedFromStartUp(p *ssa.Program) {
	startUp := p.Guide.StartUp
	if startUp == nil {
		return
	}
	named := functionsByName(p)
	// A node keeps the first things that reach it, so the order must not vary.
	for _, name := range slices.Sorted(maps.Keys(startUp.Fields)) {
		g.stored[field(name)] = true
		g.seed(g.at(field(name)), startUp.Fields[name], named)
	}
	for _, f := range p.Funcs {
		for _, v := range f.All {
			if v.Op != ssa.Load && v.Op != ssa.GetStatic {
				continue
			}
			variable := v.Variable()
			if held := startUp.Statics[variable.ID]; held != nil && g.places[afterStartUp(variable)] == nil {
				if g.seed(g.at(afterStartUp(variable)), held, named); !startUp.Fixed[variable.ID] {
					g.feed(g.at(variable), g.at(afterStartUp(variable)))
				}
			}
		}
	}
}

// afterStartUp is the place of a static as the device sees it.
type afterStartUp *ssa.Variable

// loaded is what reading a variable gives.
func (g *guesser) loaded(variable *ssa.Variable) *node {
	if n := g.places[afterStartUp(variable)]; n != nil {
		return n
	}
	return g.at(variable)
}

func (g *guesser) seed(n *node, held *ssa.Holding, named map[ssa.FuncName]*ssa.Func) {
	g.add(n, held.Guess)
	for _, name := range held.Functions {
		if f := named[name]; f != nil {
			g.add(n, 0, thing{function: f})
		}
	}
	if held.Guess&ssa.GuessArray != 0 {
		if g.add(n, 0, thing{contents: g.at(held)}); held.Elements != nil {
			g.seed(g.at(held), held.Elements, named)
		}
	}
}
