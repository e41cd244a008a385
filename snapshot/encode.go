package snapshot

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/kiln/kiln/compiler/image"
)

// longArray is the length from which an array has its own shape, so that writing another leaves it fast.
const longArray = 16

// stream is a part of the section.
type stream []byte

func (s *stream) number(numbers ...int) {
	for _, n := range numbers {
		*s = binary.AppendUvarint(*s, uint64(uint32(n)))
	}
}

func zigzag(n int) int { return int(int32(n)<<1 ^ int32(n)>>31) }

// shape is the record of a shape, but for whether just one object has it.
type shape struct {
	object
	instances int
}

type encoder struct {
	*graph
	header     image.SnapshotHeader
	strings    []image.Text
	textNumber map[image.Text]int
	// These are the numbers of the first import and the first cell among all items.
	firstImport, firstCell int

	leaves      []byte
	leafOffset  map[string]int
	shapes      []*shape
	shapeNumber map[string]int
	// gaps has the words from each cell to the next, and records the cells.
	gaps, records stream
	// position and lastCell count bytes of link data from the start of the cells.
	position, lastCell int
}

func (g *graph) encode() *image.Snapshot {
	e := &encoder{graph: g, textNumber: map[image.Text]int{}, leafOffset: map[string]int{}, shapeNumber: map[string]int{}}
	e.numberStrings()
	zones := [moved + 1]uint32{}
	for _, c := range g.cells {
		zones[c.zone]++
	}
	h := &e.header
	h.FirstTwinned, h.FirstMovable = zones[frozen], zones[frozen]+zones[twinned]
	h.FirstMoved = h.FirstMovable + zones[movable]
	for _, c := range g.cells {
		e.writeCell(c)
	}
	shapes, roots := e.writeShapes(), e.writeRoots()

	if g.needsThisLibrary {
		h.Library = g.Library
	}
	if g.IndexedPrototypes {
		h.IndexedPrototypes = 1
	}
	h.Strings, h.LeafBytes, h.Imports = uint32(len(e.strings)), uint32(len(e.leaves)), uint32(len(g.imported))
	h.Shapes, h.Cells, h.Changes = uint32(len(e.shapes)), uint32(len(g.cells)), uint32(len(g.changes))
	h.CellBytes = uint32(e.position)

	// A struct of integers always encodes.
	data, _ := binary.Append(nil, binary.LittleEndian, h)
	for _, text := range e.strings {
		data = image.AppendStringCell(data, text)
	}
	return &image.Snapshot{
		Data: slices.Concat(data, e.leaves, e.writeImports(), e.gaps, shapes, e.records, roots),
		LinkBytes: fixedLinkSize + 4*int(h.Strings+h.Imports+h.Cells) + shapePairSize*len(e.shapes) + int(h.KeyBytes) +
			e.position + changeSize*len(g.changes) + 4*g.img.Statics,
	}
}

func (e *encoder) numberStrings() {
	for number, text := range e.img.Strings {
		e.textNumber[text] = number
	}
	added := map[image.Text]bool{}
	for _, text := range e.texts {
		if _, present := e.textNumber[text]; !present {
			added[text] = true
		}
	}
	e.strings = slices.SortedFunc(maps.Keys(added), image.Compare)
	for i, text := range e.strings {
		e.textNumber[text] = len(e.img.Strings) + i
	}
	e.firstImport = len(e.img.Strings) + len(e.strings)
	e.firstCell = e.firstImport + len(e.imported)
}

// addLeaf gives the offset in words of a cell that stays in the image. Equal ones share it.
func (e *encoder) addLeaf(cell []byte) int {
	offset, present := e.leafOffset[string(cell)]
	if !present {
		offset = len(e.leaves) / 4
		e.leafOffset[string(cell)] = offset
		e.leaves = append(e.leaves, cell...)
	}
	return offset
}

func (e *encoder) addBytes(data []byte) int {
	header := binary.LittleEndian.AppendUint32(nil, kindBytes|uint32(len(data)+3)/4<<8)
	return e.addLeaf(slices.Concat(header, data, make([]byte, -len(data)&3)))
}

// item gives the number of a string, an import or a cell.
func (e *encoder) item(v value) int {
	if text, ok := e.texts[v]; ok {
		return e.textNumber[text]
	} else if c := e.cellAt[v]; c != nil {
		return e.firstCell + c.number
	}
	return e.firstImport + e.importNumber[v]
}

func (e *encoder) values(s *stream, values ...value) {
	for _, v := range values {
		function, isFunction := e.function(v)
		switch {
		case v.isInteger() && uint32(zigzag(v.integer())) < 1<<30:
			s.number(zigzag(v.integer())<<2 | tagInteger)
		case v.isInteger():
			s.number(otherInteger<<2|tagOther, zigzag(v.integer()))
		case !v.isReference():
			s.number(int(v>>2)<<2 | tagOther)
		case isFunction:
			s.number(function<<2 | tagFunction)
		case e.cellAt[v] == nil && e.is(v, kindDouble):
			s.number(otherDouble<<2|tagOther, e.addLeaf(e.leaf(v)))
		case e.cellAt[v] == nil && e.is(v, kindBigInt):
			s.number(otherBigInt<<2|tagOther, e.addLeaf(e.leaf(v)))
		default:
			s.number(e.item(v)<<2 | tagItem)
		}
	}
}

// write adds values to a cell's record, and counts the word that each takes.
func (e *encoder) write(values ...value) {
	e.values(&e.records, values...)
	e.position += 4 * len(values)
}

func (e *encoder) writeCode(code value) {
	index, ok := e.function(code)
	if !ok {
		index = e.functionCount + e.importNumber[code]
	}
	e.records.number(index)
}

// begin marks where the cell itself starts, after its parts, and counts its first word.
func (e *encoder) begin(c *cell) {
	if c.zone == movable {
		e.position += 4
	}
	e.gaps.number((e.position - e.lastCell) / 4)
	e.lastCell = e.position
	e.position += 4
}

func (e *encoder) writeCell(c *cell) {
	if c.zone == movable {
		e.records.number(len(c.companions))
		for _, companion := range c.companions {
			e.records.number(companion.number - int(e.header.FirstMovable))
		}
		e.position += 4 + 4*len(c.companions)
	}
	if c.record == recordObject {
		e.writeObject(c)
		return
	}
	e.records.number(c.record)
	e.begin(c)
	switch c.record {
	case recordSymbol:
		e.records.number(int(c.flags))
		e.write(c.fields...)
	case recordBox:
		e.write(c.items...)
	case recordLazyClosure:
		e.writeCode(c.code)
		e.position += 8
		e.write(c.fields...)
	case recordCoroutine:
		e.writeCoroutine(c)
	}
}

func (e *encoder) writeCoroutine(c *cell) {
	e.writeCode(c.code)
	e.write(c.fields[0])
	e.records.number(c.numbers[:2]...)
	e.position += 4 * len(c.numbers)
	tagged, raw, layout := c.fields[1:], c.numbers[2:], e.frame(c.code)
	for register := 0; len(tagged)+len(raw) > 0; register++ {
		if layout.isRaw(register) {
			e.records.number(raw[0])
			raw = raw[1:]
		} else {
			e.write(tagged[0])
			tagged = tagged[1:]
		}
	}
}

// writeSlots counts a word for an accessor too, whose pair has been written.
func (e *encoder) writeSlots(c *cell) {
	for _, p := range c.properties {
		if p.attributes&accessor == 0 {
			e.write(p.value)
		} else {
			e.position += 4
		}
	}
}

func (e *encoder) writeObject(c *cell) {
	e.records.number(recordObject + e.shapeOf(c))
	for _, p := range c.properties {
		if p.attributes&accessor != 0 {
			e.position += 4
			e.write(p.value, p.setter)
		}
	}
	spilled := len(c.properties) > inlineSlots || len(c.properties) > 1 && !c.is(classObject)
	if spilled {
		e.position += 4
		e.writeSlots(c)
	}
	e.writeFields(c)
	if c.is(classArray) {
		// The real array comes first, and has the slot.
		e.position += 4
	} else {
		e.begin(c)
	}
	if spilled || len(c.properties) == 0 {
		e.position += 4
	} else {
		e.writeSlots(c)
	}
	e.position += 4 * int(e.ClassFields[c.class])
	if c.is(classArray) {
		e.begin(c)
		e.position += arraySize - 4
	} else if c.is(classClosure) {
		e.write(c.fields...)
	}
}

func (e *encoder) writeElements(elements []value) {
	e.records.number(len(elements))
	e.position += 4 * min(len(elements), 1)
	e.write(elements...)
}

// writeFields counts the parts that the fields refer to, but not the fields themselves.
func (e *encoder) writeFields(c *cell) {
	switch {
	case c.is(classArray):
		e.writeElements(c.items)
	case c.is(classClosure):
		e.writeCode(c.code)
	case c.is(classBoundFunction):
		e.values(&e.records, c.fields[:2]...)
		e.writeElements(c.fields[2:])
		e.position += arraySize
	case c.is(classArrayBuffer) && c.data == nil:
		e.records.number(0)
	case c.is(classArrayBuffer):
		e.records.number(len(c.data)+1, e.addBytes(c.data))
	case c.is(classRegExp):
		e.records.number(e.item(c.fields[0]), c.numbers[0])
		e.position += c.programSize
	case c.has(classFirstError, classLastError):
		e.records.number(len(c.numbers))
		e.records.number(c.numbers...)
		e.position += 4 + 4*len(c.numbers)
	case c.isCollection():
		e.writeCollection(c)
	default:
		e.records.number(c.numbers...)
		e.values(&e.records, c.fields...)
	}
}

func (e *encoder) writeCollection(c *cell) {
	var keys []value
	for entry := range slices.Chunk(c.items, c.entryWidth()) {
		keys = append(keys, entry[0])
	}
	e.records.number(len(keys))
	if len(keys) > linearEntries {
		e.records.number(e.addBytes(e.index(keys)))
		e.position += 4
	}
	e.position += 4
	if c.isWeak() {
		e.position += 4
	}
	e.write(c.items...)
	e.records.number(len(c.numberings))
	for _, numbering := range c.numberings {
		e.records.number(len(numbering) - 1)
		for _, serial := range numbering {
			e.records.number(zigzag(serial.integer()))
		}
		e.position += 8 + 4*len(numbering)
	}
}

// shapeOf shares shapes, so that reading a table of records needs few entries in the cache.
func (e *encoder) shapeOf(c *cell) int {
	layout := c.object
	layout.flags &= shapeNotExtensible | shapeWatched
	identity := stream{layout.class, layout.flags}
	identity.number(int(layout.prototype))
	if layout.flags&shapeWatched != 0 || c.is(classArray) && (len(c.properties) > 0 || len(c.items) >= longArray) {
		identity.number(1, c.number)
	} else {
		identity.number(0)
		for _, p := range layout.properties {
			identity.number(int(p.key), int(p.attributes))
		}
	}
	number, present := e.shapeNumber[string(identity)]
	if !present {
		number = len(e.shapes)
		e.shapeNumber[string(identity)] = number
		e.shapes = append(e.shapes, &shape{object: layout})
	}
	e.shapes[number].instances++
	return number
}

func (e *encoder) writeShapes() stream {
	var heads, lists stream
	for _, s := range e.shapes {
		// The cache holds only the accessors of an object that owns its shape.
		if s.instances == 1 && slices.ContainsFunc(s.properties, func(p property) bool { return p.attributes&accessor != 0 }) {
			s.flags |= shapeOwned
		}
		count := len(s.properties)
		heads.number(int(s.class), int(s.flags), int(s.instanceSlots), count)
		e.values(&heads, s.prototype)
		e.header.KeyBytes += uint32(4 + 4*count + (count+3)&^3)
		keys := make([]value, count)
		for i, p := range s.properties {
			keys[i] = p.key
		}
		if count > linearKeys {
			lists.number(e.addBytes(e.index(keys)))
			e.header.KeyBytes += 4
		}
		e.values(&lists, keys...)
		for _, p := range s.properties {
			lists.number(int(p.attributes))
		}
	}
	return append(heads, lists...)
}

func (e *encoder) writeImports() (s stream) {
	for _, v := range e.imported {
		switch p := e.paths[v]; {
		case p.kind <= importModules:
			s.number(p.kind)
		case p.kind < importPrototype:
			s.number(p.kind, int(p.number))
		default:
			s.number(p.kind, e.importNumber[p.from])
			if p.kind > importPrototype {
				e.values(&s, p.key)
			}
		}
	}
	return s
}

func (e *encoder) writeRoots() (s stream) {
	e.values(&s, value(e.Root), e.registry)
	for _, c := range e.changes {
		s.number(c.action)
		e.values(&s, c.object, c.key, c.value, c.setter)
	}
	for index := range e.img.Statics {
		e.values(&s, e.static(index))
	}
	return s
}
