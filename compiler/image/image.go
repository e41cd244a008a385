// Package image is the .kbc format: a compiled program in memory, and its encoding.
// docs/image-format.md describes the bytes.
package image

import (
	"encoding/binary"

	"github.com/kiln/kiln/compiler/isa"
)

// Text is a JavaScript string, as WTF-8: UTF-8 in which a lone surrogate has three bytes of its own.
type Text string

// Image is a compiled program.
type Image struct {
	// Strings are the first constants. They are distinct, in the order of Compare, and include
	// every function name and file name.
	Strings []Text
	// Constants follow the strings: the index of Constants[i] is len(Strings)+i.
	Constants []Constant
	// Functions[0] is the main function. It has no captures.
	Functions []*Function
	// Sites are the calls that were inlined, and the stretches of a function from another file.
	Sites   []Site
	Statics int
	// Snapshot is nil unless the main function has run at build time.
	Snapshot *Snapshot
}

// Snapshot is the section that holds what start-up built. Package snapshot writes it, and the
// engine verifies it.
type Snapshot struct {
	Data []byte
	// LinkBytes is the link data that it takes.
	LinkBytes int
}

// SnapshotHeader is how a Snapshot's Data starts.
type SnapshotHeader struct {
	// Library is 0, or the checksum of the library whose private state the snapshot holds.
	Library, IndexedPrototypes                 uint32
	Strings, LeafBytes, Imports, Shapes, Cells uint32
	// These are the numbers of the first cells that get a twin at the start, that move to the heap
	// when they are written, and that move there at the start.
	FirstTwinned, FirstMovable, FirstMoved uint32
	Changes, KeyBytes, CellBytes           uint32
}

// Header gives zeros if Data is too short.
func (s *Snapshot) Header() (header SnapshotHeader) {
	_, _ = binary.Decode(s.Data, binary.LittleEndian, &header)
	return header
}

// Constant is one of the types below.
type Constant interface{ constant() }

type (
	// Copy repeats an earlier constant, to bring it into a function's window.
	Copy int
	// Int is an integer from isa.MinInt to isa.MaxInt.
	Int int32
	// Double is any other number.
	Double float64
	// FunctionRef indexes Functions. One without captures is also a function object, which lies in
	// flash and is the same object each time.
	FunctionRef int
	// StaticRef names a static variable.
	StaticRef int
	// Keys are the keys of an object literal: 1 to isa.MaxKeys distinct indexes into Strings, none
	// of an integer key.
	Keys []int
	// RuntimeRef is a runtime function.
	RuntimeRef isa.Runtime
	// External is a free name in the library, which romgen resolves. It has no encoding.
	External string
)

func (Copy) constant()        {}
func (Int) constant()         {}
func (Double) constant()      {}
func (FunctionRef) constant() {}
func (StaticRef) constant()   {}
func (Keys) constant()        {}
func (RuntimeRef) constant()  {}
func (External) constant()    {}

// Constant gives the one at an index, or the one that it copies. A string gives nil.
func (img *Image) Constant(index int) Constant {
	if index = img.Original(index); index < len(img.Strings) {
		return nil
	}
	return img.Constants[index-len(img.Strings)]
}

// Original gives the index of the constant that a Copy repeats, and any other index as it is.
func (img *Image) Original(index int) int {
	for index >= len(img.Strings) {
		original, isCopy := img.Constants[index-len(img.Strings)].(Copy)
		if !isCopy {
			break
		}
		index = int(original)
	}
	return index
}

// Function is one function's bytecode.
type Function struct {
	// Name and File index Strings.
	Name, File int
	Flags      isa.Flags
	// Params is the number of parameter registers; Length is the function's length property.
	Params, Length int
	Captures       int
	// InstanceSlots is a guess at how many properties `new` will give an instance.
	InstanceSlots int
	// Registers counts all of the frame, and is at least isa.MinRegisters. The raw ones are
	// [RawStart, RawStart+RawCount), within isa.NearRegisters and after those set on entry.
	Registers, RawStart, RawCount int
	// Window is the index of the constant that operand 0 names.
	Window int
	Code   []byte
	// Handlers are tried in order.
	Handlers []Handler
	// Lines are in order of PC.
	Lines []Line
}

// Handler catches what the instructions in [Start, End) throw.
type Handler struct {
	Start, End, Target int
	// Register receives the exception. It is tagged.
	Register int
}

// Line is the position of the code from PC on. Lines and columns count from 1.
type Line struct {
	PC, Line, Column int
	// Site is 0 for the function's own code in its own file, or else one more than an index into
	// Sites.
	Site int
}

// Site says which function and file a Line is in.
type Site struct {
	// Name and File index Strings.
	Name, File int
	// Line and Column are those of the inlined call, in Parent. Line is 0 if there is no call: the
	// code only comes from another file, as in a bundle's main function.
	Line, Column int
	// Parent is as Line.Site, and names an earlier site.
	Parent int
}
