package passes

import (
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// visitors are the methods of arrays that call back for each element, as library/array_visit.ts has them.
var visitors = map[string]isa.Assumption{
	"forEach": isa.AssumeForEach, "map": isa.AssumeMap, "filter": isa.AssumeFilter,
	"some": isa.AssumeSome, "every": isa.AssumeEvery, "reduce": isa.AssumeReduce,
}

// expandVisits makes a loop of each such call whose callback is known, so that the callback can be
// inlined. A test comes first, that the method is the built-in and its receiver a plain array.
func expandVisits(p *ssa.Program) {
	g := newGuesser(p)
	forkEach(p, func(k *fork) *ssa.Block {
		v := k.replaced
		name, _ := v.MethodName()
		what, ok := visitors[name]
		if !ok || len(v.Args) != pick(what == isa.AssumeReduce, 4, 3) || knownFunc(k.f, v.Args[2]) == nil {
			return nil
		}
		receiver := g.of(v.Args[1]).guess
		if receiver != 0 && receiver&(ssa.GuessArray|ssa.GuessUnknown) == 0 {
			return nil
		}
		k.assuming(what, v.Args[:2], func(b *ssa.Block, _ *ssa.Value) (*ssa.Block, *ssa.Value) { return visit(k, b, what) })
		// A snapshot's arrays are not plain.
		return k.otherwise(receiver == ssa.GuessArray && p.Guide.StartUp == nil, v.Args...)
	}, ssa.Call)
}

// visit builds the loop. Beside the index it carries one value: a total, or the count of items kept.
func visit(k *fork, before *ssa.Block, what isa.Assumption) (*ssa.Block, *ssa.Value) {
	array, callback := k.replaced.Args[1], k.replaced.Args[2]
	length := k.add(before, ssa.Get, array, ssa.StringValue("length"))
	length.Type = ssa.Int32
	first, result := ssa.IntValue(0), ssa.UndefinedValue
	switch what {
	case isa.AssumeMap, isa.AssumeFilter:
		result = k.add(before, ssa.Runtime, array, pick(what == isa.AssumeMap, length, first)).With(isa.CreateArrayLike)
	case isa.AssumeReduce:
		first = k.replaced.Args[3]
	}
	k.add(before, ssa.Jump)

	head := k.follow(before)
	index, carried := k.add(head, ssa.Phi, ssa.IntValue(0)), k.add(head, ssa.Phi, first)
	k.add(head, ssa.IfLess, index, length)
	body := k.follow(head)
	item := k.add(body, ssa.GetPresent, array, index)
	k.add(body, ssa.IfSame, item, ssa.HoleValue)
	latch, done := &ssa.Block{Handler: head.Handler}, &ssa.Block{Handler: head.Handler}
	next := k.add(latch, ssa.Phi, carried)
	body.Link(latch)
	head.Link(done)

	present, after := k.follow(body), carried
	// This never throws. It gives the item a type without the hole.
	item = k.add(present, ssa.CheckInit, item).With(image.Text(""))
	args := []*ssa.Value{item, index, array}
	if what == isa.AssumeReduce {
		args = append([]*ssa.Value{carried}, args...)
	}
	answer := k.add(present, ssa.Call, append([]*ssa.Value{callback, ssa.UndefinedValue}, args...)...)
	switch what {
	case isa.AssumeReduce:
		after, result = answer, carried
	case isa.AssumeMap:
		k.add(present, ssa.Define, result, index, answer)
	case isa.AssumeFilter:
		k.add(present, ssa.IfTrue, answer)
		kept := k.follow(present)
		present.Link(latch)
		next.Args, present = append(next.Args, carried), kept
		k.add(kept, ssa.Define, result, carried, item)
		after = k.add(kept, ssa.Inc, carried)
	case isa.AssumeSome, isa.AssumeEvery:
		some := what == isa.AssumeSome
		result = k.add(done, ssa.Phi, ssa.BoolValue(!some), ssa.BoolValue(some))
		k.add(present, ssa.IfTrue, answer)
		present.Link(pick(some, done, latch))
		present.Link(pick(some, latch, done))
	}
	if len(present.Succs) == 0 {
		k.add(present, ssa.Jump)
		present.Link(latch)
	}
	next.Args = append(next.Args, after)
	index.Args, carried.Args = append(index.Args, k.add(latch, ssa.Inc, index)), append(carried.Args, next)
	k.add(latch, ssa.Jump)
	latch.Link(head)
	k.f.Blocks = append(k.f.Blocks, latch, done)
	return done, result
}
