package compiler

import (
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// Survey is what the start-up of an image left behind, in the terms of that image.
type Survey struct {
	// Live is true for each function that may still run, and Stored for each static that those store.
	Live, Stored []bool
	// Fields are by the property's name, and Statics by index.
	Fields  map[image.Text]*Holding
	Statics map[int]*Holding
}

// Holding is an ssa.Holding with functions by their index.
type Holding struct {
	Guess     ssa.Guess
	Functions []int
	Elements  *Holding
}

// StartUp puts a survey of this image in terms that suit another compilation of the same unit, with
// the same Options.
func (o *Observed) StartUp(survey Survey) (*ssa.StartUp, error) {
	startUp := &ssa.StartUp{
		Finished: make(map[ssa.FuncName]bool), Fields: make(map[image.Text]*ssa.Holding),
		Statics: make(map[int]*ssa.Holding), Fixed: make(map[int]bool),
	}
	for name, held := range survey.Fields {
		startUp.Fields[name] = o.holding(held)
	}
	for i, f := range o.Image.Functions {
		// Functions that the compiler made up may share a name.
		name := o.guide.NameOf(o.listings[i].Source)
		finished, shared := startUp.Finished[name]
		startUp.Finished[name] = !survey.Live[i] && (finished || !shared)

		for pc, origin := range o.listings[i].Origins {
			in, err := f.InstructionAt(pc)
			if err != nil {
				return nil, err
			}
			if in.Op != isa.GetStatic && in.Op != isa.GetStaticWide || origin.Value == nil || origin.Value.Op != ssa.GetStatic {
				continue
			}
			index, id := o.Image.Constant(f.Window+in.Operands[0]).(image.StaticRef), origin.Value.Variable().ID
			if held := survey.Statics[int(index)]; held != nil && startUp.Statics[id] == nil {
				startUp.Statics[id], startUp.Fixed[id] = o.holding(held), !survey.Stored[index]
			}
		}
	}
	return startUp, nil
}

func (o *Observed) holding(held *Holding) *ssa.Holding {
	if held == nil {
		return nil
	}
	named := &ssa.Holding{Guess: held.Guess, Elements: o.holding(held.Elements)}
	for _, index := range held.Functions {
		named.Functions = append(named.Functions, o.guide.NameOf(o.listings[index].Source))
	}
	return named
}
