package cgo

// #include "bridge.h"
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/ssa"
)

var guessOfKind = [...]ssa.Guess{
	C.JS_SEEN_INTEGER: ssa.GuessInteger, C.JS_SEEN_LARGE: ssa.GuessLarge, C.JS_SEEN_FRACTION: ssa.GuessFraction,
	C.JS_SEEN_STRING: ssa.GuessString, C.JS_SEEN_BIGINT: ssa.GuessBigInt, C.JS_SEEN_BOOLEAN: ssa.GuessBoolean,
	C.JS_SEEN_FUNCTION: ssa.GuessFunction, C.JS_SEEN_ARRAY: ssa.GuessArray, C.JS_SEEN_OBJECT: ssa.GuessObject,
	C.JS_SEEN_INT8_ARRAY: ssa.GuessInt8Array, C.JS_SEEN_UINT8_ARRAY: ssa.GuessUint8Array,
	C.JS_SEEN_INT16_ARRAY: ssa.GuessInt16Array, C.JS_SEEN_UINT16_ARRAY: ssa.GuessUint16Array,
	C.JS_SEEN_INT32_ARRAY: ssa.GuessInt32Array, C.JS_SEEN_UINT32_ARRAY: ssa.GuessUint32Array,
	C.JS_SEEN_FLOAT32_ARRAY: ssa.GuessFloat32Array, C.JS_SEEN_FLOAT64_ARRAY: ssa.GuessFloat64Array,
	C.JS_SEEN_OTHER: ssa.GuessUnknown, C.JS_SEEN_NOTHING: 0,
}

var tellings = [...]C.uint8_t{
	compiler.TellsNothing: C.JS_TELLS_NOTHING, compiler.TellsShapes: C.JS_TELLS_SHAPES, compiler.TellsFunctions: C.JS_TELLS_FUNCTIONS,
}

// watching is a plan in the engine's form.
type watching struct {
	plan    *compiler.Plan
	watches []C.JSWatch
	pinner  runtime.Pinner
}

// StartWatching is StartProfile that also fills a plan, by the time of StopProfile. The plan is for the
// image that the context runs first.
func (c *Context) StartWatching(plan *compiler.Plan) error {
	if err := c.StartProfile(); err != nil || plan == nil {
		return err
	}
	w := &watching{plan: plan, watches: make([]C.JSWatch, len(plan.Watches)+1)}
	first := make([]C.uint32_t, len(plan.Counts)+1)
	for i, watch := range plan.Watches {
		w.watches[i].frame_index, w.watches[i].tells = C.uint16_t(watch.Register), tellings[watch.Tells]
		first[watch.Offset+1]++
	}
	for i := range plan.Counts {
		first[i+1] += first[i]
	}
	w.pinner.Pin(&w.watches[0])
	w.pinner.Pin(&first[0])
	w.pinner.Pin(&plan.Counts[0])
	engine := &c.profiler.engine.profiler
	engine.watches, engine.first_watch = &w.watches[0], &first[0]
	engine.counts, engine.watched_size = (*C.uint64_t)(unsafe.Pointer(&plan.Counts[0])), C.uint32_t(len(plan.Counts))
	c.profiler.watching = w
	return nil
}

func (w *watching) finish() {
	w.pinner.Unpin()
	for i := range w.plan.Watches {
		found, watch := &w.watches[i], &w.plan.Watches[i]
		for kind, guess := range guessOfKind {
			if found.kinds&(1<<kind) != 0 {
				watch.Kinds |= guess
			}
		}
		switch watch.Tells {
		case compiler.TellsShapes:
			watch.Shapes = int(found.most)
		case compiler.TellsFunctions:
			watch.Functions = make(map[int]uint64)
			for j, entry := range found.identities[:found.listed] {
				watch.Functions[int(entry)] = uint64(found.counts[j])
			}
		}
	}
}
