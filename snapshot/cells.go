package snapshot

import (
	"errors"
	"slices"

	"github.com/kiln/kiln/compiler/isa"
)

// cell is a symbol, a box, a coroutine or an object of the heap, with the parts that only it has.
type cell struct {
	address value
	// record is the kind of its record, or recordObject.
	record int
	// A symbol has its flags here.
	object
	// items are what a twin takes over: elements, a collection's entries, a box's value.
	items []value
	// fields are the other values: a class's fields, captures, a coroutine's callee and registers.
	fields []value
	// code is the function of a closure or a coroutine.
	code value
	// numbers are what its class's record has besides values.
	numbers []int
	// data is a buffer's bytes, nil if it is detached.
	data []byte
	// numberings are a collection's, the former one first: each a base, and then serial numbers.
	numberings [][]value
	// programSize is that of a regular expression's program.
	programSize int

	placement
}

func (c *cell) isObject() bool { return c.record >= recordLazyClosure }
func (c *cell) has(first, last byte) bool {
	return c.isObject() && c.class >= first && c.class <= last
}
func (c *cell) is(class byte) bool { return c.has(class, class) }
func (c *cell) isView() bool       { return c.has(classFirstView, classLastView) }
func (c *cell) isCollection() bool { return c.has(classMap, classWeakSet) }
func (c *cell) isWeak() bool       { return c.has(classWeakMap, classWeakSet) }

func (c *cell) entryWidth() int {
	if c.is(classSet) {
		return 1
	}
	return 2
}

var errForeignCell = errors.New("start-up left something that belongs to a native function, which a snapshot cannot hold")

func (m memory) cell(address value) (*cell, error) {
	c := &cell{address: address, record: recordObject}
	switch {
	case m.isObject(address):
		c.object = m.object(address)
		if c.class >= classUser || c.class == classNative {
			return nil, errForeignCell
		}
		m.readFields(c)
	case m.is(address, kindSymbol):
		c.record, c.flags, c.fields = recordSymbol, byte(m.count(address)), m.words(address, 1, 1)
	case m.is(address, kindBox):
		c.record, c.items = recordBox, m.words(address, 1, 1)
	case m.is(address, kindCoroutine):
		m.readCoroutine(c)
	case m.is(address, kindBytes):
		// A view that has no buffer yet gets one, which stands at the address of its data.
		c.object = object{class: classArrayBuffer, prototype: m.word(value(m.ClassShapes[classArrayBuffer]), 2)}
	default:
		return nil, errForeignCell
	}
	return c, nil
}

func (m memory) elements(array value) []value {
	return m.words(m.word(array, 3), 1, m.word(array, 2).integer())
}

func (m memory) readFields(c *cell) {
	fields := m.words(c.address, 2, int(m.ClassFields[c.class]))
	switch {
	case c.is(classArray):
		c.items = m.elements(c.address)
	case c.is(classSparseArray):
	case c.is(classClosure):
		if c.flags&shapeLazy != 0 {
			c.record = recordLazyClosure
		}
		c.code = fields[0]
		c.fields = m.words(c.address, 3, m.frame(c.code).captures)
	case c.is(classBoundFunction):
		c.fields = append(fields[:2], m.elements(fields[2])...)
	case c.isView():
		c.numbers, c.fields = []int{fields[0].integer(), fields[2].integer()}, fields[3:]
		if c.fields[0] == undefined {
			c.fields[0] = fields[1]
		}
	case c.is(classArrayBuffer):
		if m.is(fields[1], kindBytes) {
			c.data = m.data(fields[1], fields[0].integer())
		}
	case c.is(classRegExp):
		c.fields, c.numbers = fields[:1], []int{int(byte(m.word(fields[1], 1)))}
		c.programSize = 4 + 4*m.count(fields[1])
	case c.has(classFirstError, classLastError):
		m.readTrace(c, fields[0])
	case c.isCollection():
		m.readCollection(c, fields)
	default:
		c.fields = fields
	}
}

func (m memory) data(cell value, size int) []byte { return m.from(cell - 1)[4 : 4+size] }

func (m memory) readTrace(c *cell, trace value) {
	if !m.is(trace, kindBytes) {
		return
	}
	for _, position := range m.contents(trace) {
		c.numbers = append(c.numbers, int(uint32(position)-m.Image.Address))
	}
}

// readCollection keeps the holes, because a cursor may count them.
func (m memory) readCollection(c *cell, fields []value) {
	if used := fields[2].integer(); c.isWeak() && used > 0 {
		c.items = m.words(fields[0], 2, 2*used)
	} else {
		c.items = m.words(fields[0], 1, used*c.entryWidth())
	}
	for numbering := fields[4]; numbering.isReference(); numbering = m.word(numbering, 2) {
		c.numberings = slices.Insert(c.numberings, 0, slices.Delete(m.contents(numbering), 1, 2))
	}
}

// readCoroutine gives the pc, the state and the raw registers as numbers.
func (m memory) readCoroutine(c *cell) {
	head := m.words(c.address, 1, 3)
	callee, pc, state := head[0], head[1], int(head[2])
	c.record, c.code, c.fields = recordCoroutine, m.word(callee, 2), []value{callee}
	layout := m.frame(c.code)
	c.numbers = []int{int(pc - layout.entry), state}
	for i, register := range m.words(c.address, 4, m.count(c.address)) {
		if state < isa.Starting {
			// The collector no longer keeps them.
			register = undefined
		}
		if layout.isRaw(i) {
			c.numbers = append(c.numbers, int(int32(register)))
		} else {
			c.fields = append(c.fields, register)
		}
	}
}
