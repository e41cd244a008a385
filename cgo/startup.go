package cgo

// #include <stdlib.h>
// #include "startup.h"
import "C"

import (
	"errors"
	"unsafe"
)

// StartUp is a context that is cut off from the world: it has no clock, randomness, compiler or
// platform. Package snapshot runs a module's top level in one, and then reads its heap.
type StartUp struct {
	*Context
	guard *C.KilnStartUp
}

// NewStartUp makes a context that stops after `ticks` calls and taken jumps. `native` is as for
// [LoadNative].
func NewStartUp(options Options, native string, ticks uint64) (*StartUp, error) {
	rom, err := LoadNative(native)
	if err != nil {
		return nil, err
	}
	c, err := New(options)
	if err != nil {
		return nil, err
	}
	guard := C.kiln_begin_start_up(c.js, (*C.JSSTDLibraryDef)(rom), C.uint64_t(ticks))
	if guard == nil {
		c.Close()
		return nil, errors.New("this engine cannot take a snapshot")
	}
	return &StartUp{c, guard}, nil
}

// Close frees the context, and with it what [StartUp.Map] has given.
func (s *StartUp) Close() {
	s.Context.Close()
	C.free(unsafe.Pointer(s.guard))
	s.guard = nil
}

// Trespass is what a start-up was stopped for.
type Trespass int

// TrespassDevice stands for every native of a module, whatever it reaches.
const (
	TrespassNone Trespass = iota
	TrespassDevice
	TrespassClock
	TrespassTimer
	TrespassRandomness
	TrespassEnvironment
	TrespassTimeLimit
)

// Trespass says why the context stopped its code, and where in the program. The file is empty if
// that is not known.
func (s *StartUp) Trespass() (trespass Trespass, file string, line, column int) {
	var place C.JSSourceFrame
	trespass = Trespass(C.kiln_find_trespass(s.js, &place))
	if place.file != undefined {
		s.report = s.report[:0]
		C.kiln_report_string(s.js, place.file)
		file = string(s.report)
	}
	return trespass, file, int(place.line), int(place.column)
}

// Region is a part of the engine's address space.
type Region struct {
	Address uint32
	Bytes   []byte
}

// HeapMap shows a context's memory as it is, in the engine's own layout. It holds until the context
// next runs.
type HeapMap struct {
	Heap, ROM, Image, Link Region
	// These are values. Functions is the record of the image's first function.
	Root, Functions, Overlays, Global, Modules uint32
	Statics, ClassShapes, FunctionShapes       []uint32
	// Library and PrivateValues are those of the ROM's KnRomSnapshots.
	Library           uint32
	PrivateValues     []uint32
	IndexedPrototypes bool
	// These are by class id.
	ClassFields, ElementShifts []byte
}

// Map collects, and shows what is left. `root` is an object, and `statics` counts the image's.
func (s *StartUp) Map(root Value, statics int) *HeapMap {
	m := new(C.KilnHeapMap)
	C.kiln_map_heap(s.js, m)
	region := func(r C.KilnRegion) Region {
		return Region{uint32(r.address), unsafe.Slice((*byte)(r.bytes), r.size)}
	}
	words := func(first *C.uint32_t, count int) []uint32 { return unsafe.Slice((*uint32)(first), count) }
	return &HeapMap{
		Heap: region(m.heap), ROM: region(m.rom), Image: region(m.image), Link: region(m.link),
		Root: uint32(root.claim.root.get()), Functions: uint32(m.functions), Overlays: uint32(m.overlays),
		Global: uint32(m.global), Modules: uint32(m.modules),
		Statics: words(m.statics, statics), ClassShapes: words(m.class_shapes, C.JS_CLASS_USER),
		FunctionShapes: words(m.function_shapes, 4),
		Library:        uint32(m.library), PrivateValues: words(m.private_values, 2*int(m.private_count)),
		IndexedPrototypes: m.indexed_prototypes != 0,
		ClassFields:       unsafe.Slice((*byte)(&m.class_fields[0]), len(m.class_fields)),
		ElementShifts:     unsafe.Slice((*byte)(&m.element_shifts[0]), len(m.element_shifts)),
	}
}
