package ssa

import "github.com/kiln/kiln/compiler/image"

// Place is a position in a file, whose name leads there from the entry file's folder.
type Place struct {
	File         string
	Line, Column int
}

// FuncName tells a function from the others, in any compilation of the same source.
type FuncName struct {
	At   Place
	Name image.Text
}

// Site does the same for an operation.
type Site struct {
	At Place
	Op Op
	// Caller is the call that the operation was last inlined into, if any.
	Caller Place
}

// Sighting is what a run saw at a site.
type Sighting struct {
	Count uint64
	// Result and Args are 0 where nothing was seen but undefined and null.
	Result Guess
	Args   []Guess
	// Shapes is the most that a property's receiver had at one time, counted up to 8.
	Shapes int
	// Callees counts the calls to some of the program's functions. The rest of Count went to others.
	Callees map[FuncName]uint64
}

// Add merges another sighting of the same site.
func (s *Sighting) Add(other *Sighting) {
	s.Count += other.Count
	s.Result |= other.Result
	s.Shapes = max(s.Shapes, other.Shapes)
	s.Args = append(s.Args, make([]Guess, max(len(other.Args)-len(s.Args), 0))...)
	for i, guess := range other.Args {
		s.Args[i] |= guess
	}
	for callee, count := range other.Callees {
		if s.Callees == nil {
			s.Callees = make(map[FuncName]uint64)
		}
		s.Callees[callee] += count
	}
}

// Holding is what the start-up heap has in some place.
type Holding struct {
	Guess     Guess
	Functions []FuncName
	// Elements, if not nil, is what the arrays among them hold.
	Elements *Holding
}

// StartUp is what a snapshot of the program holds.
type StartUp struct {
	// Finished has the functions that cannot run any more.
	Finished map[FuncName]bool
	// Fields are by the property's name.
	Fields map[image.Text]*Holding
	// Statics are by the variable's ID. Those that are Fixed will not be stored again.
	Statics map[int]*Holding
	Fixed   map[int]bool
}

// Budget bounds the machine code. The compiler can only estimate that, so its caller measures what
// comes out, and tries again with corrections.
type Budget struct {
	// Bytes is 0 for no bound. Reserved is the part of it that is not for functions.
	Bytes, Reserved int
	// Scales has real bytes over estimated ones for some functions, and Scale for the rest if it is not 0.
	Scales map[FuncName]float64
	Scale  float64
}

// Estimate is the bytes of a function's machine code, with no scale, and the instructions that it saves.
type Estimate struct{ Bytes, Gain float64 }

// Guide has what is known of a program beyond its source. Like a Guess, none of it proves anything.
type Guide struct {
	// Profile, if not nil, has every site of the code that was profiled, run or not.
	Profile map[Site]*Sighting
	StartUp *StartUp
	Budget  Budget
	// PlaceOf is Program.Locate for a Place.
	PlaceOf func(offset int) Place

	// anywhere merges the sightings that differ only in their caller.
	anywhere map[Site]*Sighting
}

// NameOf gives a function's name.
func (g *Guide) NameOf(f *Func) FuncName { return FuncName{g.PlaceOf(f.Offset), f.Name} }

// SiteOf gives a value's site, if it has a position.
func (g *Guide) SiteOf(v *Value) (Site, bool) {
	site := Site{At: g.PlaceOf(v.Pos.Offset), Op: v.Op}
	if v.Pos.Inlined != nil {
		site.Caller = g.PlaceOf(v.Pos.Inlined.At.Offset)
	}
	return site, v.Pos.Offset != 0
}

// Seen gives what the profile has for a value, or nil. It is shared if the value has been inlined since,
// and so had the sighting in common with its function's other callers.
func (g *Guide) Seen(v *Value) (seen *Sighting, shared bool) {
	if g.Profile == nil {
		return nil, false
	}
	site, ok := g.SiteOf(v)
	if seen = g.Profile[site]; seen != nil || !ok {
		return seen, false
	}
	site.Caller = Place{}
	if seen = g.Profile[site]; seen != nil {
		return seen, true
	}
	if g.anywhere == nil {
		g.anywhere = make(map[Site]*Sighting)
		for site, seen := range g.Profile {
			if site.Caller = (Place{}); g.anywhere[site] == nil {
				g.anywhere[site] = new(Sighting)
			}
			g.anywhere[site].Add(seen)
		}
	}
	return g.anywhere[site], true
}

// OpNamed is the opposite of Op.String.
func OpNamed(name string) (Op, bool) {
	for op := range ops {
		if ops[op].name == name {
			return Op(op), true
		}
	}
	return 0, false
}
