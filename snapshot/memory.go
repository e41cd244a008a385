package snapshot

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
)

// value is a JSValue of the context in which start-up ran.
type value uint32

const (
	undefined = value(isa.Undefined)
	null      = value(isa.Null)
	hole      = value(isa.Hole)
)

func (v value) isInteger() bool   { return v&1 == 0 }
func (v value) isReference() bool { return v&3 == 1 }
func (v value) integer() int      { return int(int32(v) >> 1) }

// memory reads cells as vendor-c/engine/cells.h lays them out.
type memory struct {
	*cgo.HeapMap
	functionCount int
}

func within(region cgo.Region, v value) bool {
	return uint32(v)-region.Address < uint32(len(region.Bytes))
}

func (m memory) inHeap(v value) bool { return v.isReference() && within(m.Heap, v) }
func (m memory) inROM(v value) bool  { return v.isReference() && within(m.ROM, v) }

// from gives the memory from an address on.
func (m memory) from(address value) []byte {
	for _, region := range [...]cgo.Region{m.Heap, m.ROM, m.Link, m.Image} {
		if within(region, address) {
			return region.Bytes[uint32(address)-region.Address:]
		}
	}
	panic(fmt.Sprintf("snapshot: the heap refers to %#x, where nothing lies", address))
}

func (m memory) word(cell value, index int) value {
	return value(binary.LittleEndian.Uint32(m.from(cell - 1)[4*index:]))
}

func (m memory) words(cell value, first, count int) []value {
	bytes := m.from(cell - 1)[4*first:]
	words := make([]value, count)
	for i := range words {
		words[i] = value(binary.LittleEndian.Uint32(bytes[4*i:]))
	}
	return words
}

func (m memory) count(cell value) int { return int(m.word(cell, 0) >> 8) }

// contents gives the words of a cell that has only a header before them.
func (m memory) contents(cell value) []value { return m.words(cell, 1, m.count(cell)) }

func (m memory) is(v value, kind byte) bool { return v.isReference() && byte(m.word(v, 0)) == kind }
func (m memory) isObject(v value) bool      { return v.isReference() && m.word(v, 0)&1 != 0 }
func (m memory) isString(v value) bool {
	return v.isReference() && m.word(v, 0)&(isa.StringCell|1) == isa.StringCell
}

func (m memory) double(v value) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(m.from(v + 3)))
}

// leaf gives all of a double's or a BigInt's cell.
func (m memory) leaf(v value) []byte {
	if m.is(v, kindDouble) {
		return m.from(v - 1)[:12]
	}
	return m.from(v - 1)[:4+4*m.count(v)]
}

func (m memory) text(v value) image.Text {
	header, start := m.word(v, 0), v+3
	if header&stringSlice != 0 {
		start = m.word(v, 1) - 1 + m.word(v, 2)
	} else if header&stringAlias != 0 {
		start = m.word(v, 1) + 3
	}
	units := make([]uint16, header>>8)
	if len(units) == 0 {
		return ""
	}
	bytes := m.from(start)
	for i := range units {
		if header&isa.StringWide != 0 {
			units[i] = binary.LittleEndian.Uint16(bytes[2*i:])
		} else {
			units[i] = uint16(bytes[i])
		}
	}
	return image.FromUnits(units)
}

// function gives the index of a record of the image's.
func (m memory) function(v value) (index int, ok bool) {
	offset := uint32(v) - m.Functions
	return int(offset / functionRecordSize), v.isReference() && offset/functionRecordSize < uint32(m.functionCount)
}

// frame describes a function's closures and registers.
type frame struct {
	entry                        value
	captures, rawStart, rawCount int
}

func (m memory) frame(code value) frame {
	entry := m.word(code, 4)
	header := m.from(entry - image.FunctionHeaderSize)
	return frame{entry, int(binary.LittleEndian.Uint16(header[6:])), int(header[4]), int(header[5])}
}

func (f frame) isRaw(register int) bool {
	return register >= f.rawStart && register < f.rawStart+f.rawCount
}

// property has an accessor's getter as its value.
type property struct {
	key, value, setter value
	attributes         byte
}

// object is all that an object's shape and slots say.
type object struct {
	class, flags, instanceSlots byte
	prototype                   value
	properties                  []property
}

func (m memory) class(v value) byte { return byte(m.word(m.word(v, 0), 0) >> 8) }

func (m memory) object(v value) object {
	shape := m.words(m.word(v, 0), 0, 4)
	o := object{class: byte(shape[0] >> 8), flags: byte(shape[0] >> 16), instanceSlots: byte(shape[1] >> 24), prototype: shape[2]}
	count, inline := int(shape[1]&(1<<24-1)), int(shape[0]>>24)
	slots := m.words(v, 1, inline)
	if o.flags&shapeSpilled != 0 {
		slots = append(slots[:inline-1], m.contents(slots[inline-1])...)
	}
	attributes := m.from(shape[3] - 1)[4+4*m.count(shape[3]):]
	for i, key := range m.words(shape[3], 1, count) {
		if key == hole {
			continue
		}
		p := property{key, slots[i], undefined, attributes[i]}
		if p.attributes&accessor != 0 {
			p.value, p.setter = m.word(slots[i], 1), m.word(slots[i], 2)
		}
		o.properties = append(o.properties, p)
	}
	return o
}
