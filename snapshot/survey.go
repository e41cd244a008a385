package snapshot

import (
	"slices"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/ssa"
)

// guessOfClass has the classes that machine code tells from other objects. A view's are in their order.
var guessOfClass = map[byte]ssa.Guess{
	classArray: ssa.GuessArray, classClosure: ssa.GuessUnknown, classBoundFunction: ssa.GuessUnknown,
	classFirstView + 1: ssa.GuessInt8Array, classFirstView + 2: ssa.GuessUint8Array,
	classFirstView + 3: ssa.GuessInt16Array, classFirstView + 4: ssa.GuessUint16Array,
	classFirstView + 5: ssa.GuessInt32Array, classFirstView + 6: ssa.GuessUint32Array,
	classFirstView + 7: ssa.GuessFloat32Array, classFirstView + 8: ssa.GuessFloat64Array,
}

// survey says what kinds of value the device will find, for --aot.
func (g *graph) survey() compiler.Survey {
	s := surveyor{g, make(map[surveyed]bool)}
	survey := compiler.Survey{
		Live: g.liveFunctions, Fields: make(map[image.Text]*compiler.Holding),
		Statics: make(map[int]*compiler.Holding), Stored: g.storedStatics,
	}
	for index, read := range g.readStatics {
		if read {
			survey.Statics[index] = s.add(nil, g.static(index), 0)
		}
	}
	for _, c := range g.cells {
		for _, p := range c.properties {
			if name, named := g.texts[p.key]; named && p.attributes&accessor == 0 {
				survey.Fields[name] = s.add(survey.Fields[name], p.value, 0)
			}
		}
	}
	return survey
}

type surveyor struct {
	*graph
	done map[surveyed]bool
}

type surveyed struct {
	into  *compiler.Holding
	array *cell
}

// add gives a holding, which may have been nil, with a value in it too.
func (s surveyor) add(to *compiler.Holding, v value, depth int) *compiler.Holding {
	// The compiler tests for only a few functions, and arrays may hold themselves.
	const mostFunctions, deepest = 16, 3
	if to == nil {
		to = new(compiler.Holding)
	}
	c := s.cellAt[v]
	switch known := s.known(v).(type) {
	case Closure:
		if to.Guess |= ssa.GuessFunction; len(to.Functions) < mostFunctions && !slices.Contains(to.Functions, known.Function) {
			to.Functions = append(to.Functions, known.Function)
		}
	case float64:
		to.Guess |= ssa.NumberValue(known).Expected()
	case image.Text:
		to.Guess |= ssa.GuessString
	case bool:
		to.Guess |= ssa.GuessBoolean
	case nil:
		to.Guess |= s.guessOther(v, c)
	}
	if c != nil && c.is(classArray) && depth < deepest && !s.done[surveyed{to, c}] {
		s.done[surveyed{to, c}] = true
		for _, item := range c.items {
			to.Elements = s.add(to.Elements, item, depth+1)
		}
	}
	return to
}

func (s surveyor) guessOther(v value, c *cell) ssa.Guess {
	switch {
	case v == hole:
		return 0
	case s.is(v, kindBigInt):
		return ssa.GuessBigInt
	case c == nil || !c.isObject():
		return ssa.GuessUnknown
	case guessOfClass[c.class] != 0:
		return guessOfClass[c.class]
	}
	return ssa.GuessObject
}
