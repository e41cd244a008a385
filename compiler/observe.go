package compiler

import (
	"path/filepath"
	"slices"

	"github.com/kiln/kiln/compiler/bytecode"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// Observed is an ordinary image, with the means to say in the source's terms what a run of it saw.
type Observed struct {
	Image *image.Image

	guide    *ssa.Guide
	listings []bytecode.Listing
}

// CompileObserved is CompileUnit for an image that is to be watched.
func CompileObserved(unit *frontend.Unit, options Options) (observed *Observed, err error) {
	defer recoverBug(&err)
	program, err := lowerUnit(unit, options)
	if err != nil {
		return nil, err
	}
	program.Observed, program.Guide.PlaceOf = true, placesOf(unit, program)
	img, listings, err := generate(unit, program, options.passes())
	return &Observed{img, &program.Guide, listings}, err
}

// placesOf names files in a way that does not depend on the working directory.
func placesOf(unit *frontend.Unit, program *ssa.Program) func(int) ssa.Place {
	places := make(map[int]ssa.Place)
	return func(offset int) ssa.Place {
		place, known := places[offset]
		if !known {
			place.File, place.Line, place.Column = program.Locate(offset)
			if short, err := filepath.Rel(filepath.Dir(unit.File), place.File); err == nil {
				place.File = filepath.ToSlash(short)
			}
			places[offset] = place
		}
		return place
	}
}

// Telling says what a Watch tells apart, beyond kinds of value.
type Telling uint8

// The tellings.
const (
	TellsNothing Telling = iota
	TellsShapes
	TellsFunctions
)

// Watch is a register to look at before an instruction, and then what was found in it.
type Watch struct {
	// Offset is the instruction's, in the encoded image.
	Offset, Register int
	Tells            Telling

	Kinds  ssa.Guess
	Shapes int
	// Functions counts closures by the offset of their code.
	Functions map[int]uint64

	value *ssa.Value
	// argument is negative for the value's result.
	argument int
}

// Plan is what to record of a run, and then the record.
type Plan struct {
	// Watches are in the order of their instructions.
	Watches []Watch
	// Counts has how often the instruction at each offset ran.
	Counts []uint64

	observed *Observed
	entries  []int
	// instructions has the offsets of those that each value became, by opcode: a loop's test is copied.
	instructions map[*ssa.Value]map[isa.Op][]int
}

// Plan is for the image as it is now, which may have gained a snapshot.
func (o *Observed) Plan() (*Plan, error) {
	entries, err := o.Image.Entries()
	if err != nil {
		return nil, err
	}
	p := &Plan{observed: o, entries: entries, instructions: make(map[*ssa.Value]map[isa.Op][]int)}
	end := 0
	for i, f := range o.Image.Functions {
		if err := p.addFunction(f, o.listings[i], entries[i]); err != nil {
			return nil, err
		}
		end = max(end, entries[i]+len(f.Code))
	}
	slices.SortStableFunc(p.Watches, func(a, b Watch) int { return a.Offset - b.Offset })
	p.Counts = make([]uint64, end)
	return p, nil
}

func (p *Plan) addFunction(f *image.Function, listing bytecode.Listing, entry int) error {
	var results []Watch
	joins := make(map[int]bool)
	for _, handler := range f.Handlers {
		joins[entry+handler.Target] = true
	}
	for pc := 0; pc < len(f.Code); {
		in, err := f.InstructionAt(pc)
		if err != nil {
			return err
		}
		origin, kinds := listing.Origins[pc], in.Op.Info().Operands
		if last := len(kinds) - 1; last >= 0 && (kinds[last] == isa.Offset || kinds[last] == isa.FarOffset) {
			joins[entry+in.Operands[last]] = true
		} else if origin.Gives && last >= 0 && kinds[last] == isa.Dst {
			results = append(results, Watch{Offset: entry + in.Next, Register: in.Operands[last], value: origin.Value, argument: -1})
		}
		if origin.Value != nil {
			p.addInstruction(in, origin, entry+pc)
		}
		pc = in.Next
	}
	// A result is seen by the next instruction, if nothing else leads to that.
	p.Watches = append(p.Watches, slices.DeleteFunc(results, func(w Watch) bool { return joins[w.Offset] })...)
	return nil
}

func (p *Plan) addInstruction(in image.Instruction, origin bytecode.Origin, offset int) {
	v := origin.Value
	if p.instructions[v] == nil {
		p.instructions[v] = make(map[isa.Op][]int)
	}
	p.instructions[v][in.Op] = append(p.instructions[v][in.Op], offset)
	operands := in.Operands
	if list := slices.Index(in.Op.Info().Operands, isa.List); list >= 0 {
		operands = slices.Concat(operands[:list+1], in.List, operands[list+1:])
	}
	for _, use := range origin.Uses {
		watch := Watch{Offset: offset, Register: operands[use.Operand], value: v, argument: int(use.Argument)}
		switch {
		case use.Argument > 0:
		case v.Op == ssa.Call || v.Op == ssa.Construct:
			watch.Tells = TellsFunctions
		case v.Op >= ssa.Get && v.Op <= ssa.SetPrivate:
			watch.Tells = TellsShapes
		}
		p.Watches = append(p.Watches, watch)
	}
}

// Sightings gives the record by site, for MachineOptions.Profile.
func (p *Plan) Sightings() map[ssa.Site]*ssa.Sighting {
	guide := p.observed.guide
	sightings := make(map[ssa.Site]*ssa.Sighting)
	add := func(v *ssa.Value, seen ssa.Sighting) {
		if site, ok := guide.SiteOf(v); ok {
			if sightings[site] == nil {
				sightings[site] = new(ssa.Sighting)
			}
			sightings[site].Add(&seen)
		}
	}
	for v, byOpcode := range p.instructions {
		var most uint64
		for _, offsets := range byOpcode {
			var sum uint64
			for _, offset := range offsets {
				sum += p.Counts[offset]
			}
			most = max(most, sum)
		}
		add(v, ssa.Sighting{Count: most})
	}
	names := make(map[int]ssa.FuncName)
	for i, entry := range p.entries {
		names[entry] = guide.NameOf(p.observed.listings[i].Source)
	}
	for _, watch := range p.Watches {
		if watch.Kinds == 0 {
			continue
		}
		seen := ssa.Sighting{Result: watch.Kinds}
		if watch.argument >= 0 {
			seen = ssa.Sighting{Args: append(make([]ssa.Guess, watch.argument), watch.Kinds), Shapes: watch.Shapes}
			seen.Callees = make(map[ssa.FuncName]uint64)
			for entry, count := range watch.Functions {
				seen.Callees[names[entry]] += count
			}
		}
		add(watch.value, seen)
	}
	return sightings
}
