package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/kiln/kiln/compiler/isa"
)

// CheckHeader says why data is not a whole, undamaged image of this version, if it is not.
func CheckHeader(data []byte) error {
	if len(data) == 0 {
		return errors.New("not a Kiln image: it is empty")
	}
	if !bytes.HasPrefix([]byte(Magic), data[:min(len(data), len(Magic))]) {
		return fmt.Errorf("not a Kiln image: it does not start with %q", Magic)
	}
	if len(data) >= 8 {
		switch version := binary.LittleEndian.Uint32(data[4:]); {
		case version > isa.Version:
			return fmt.Errorf("the image is newer than this Kiln: it has version %d, not %d; update Kiln or build it again", version, isa.Version)
		case version < isa.Version:
			return fmt.Errorf("the image is older than this Kiln: it has version %d, not %d; build it again", version, isa.Version)
		}
	}
	if len(data) < HeaderSize {
		return fmt.Errorf("the image is truncated: it has %d bytes, and its header alone takes %d", len(data), HeaderSize)
	}
	switch length := int64(binary.LittleEndian.Uint32(data[8:])); {
	case length > int64(len(data)):
		return fmt.Errorf("the image is truncated: it has %d of its %d bytes", len(data), length)
	case length < int64(len(data)):
		return fmt.Errorf("the image is damaged: it has %d bytes, and its header says %d", len(data), length)
	}
	if binary.LittleEndian.Uint32(data[checksumStart-4:]) != crc32.ChecksumIEEE(data[checksumStart:]) {
		return errors.New("the image is damaged: its checksum does not match")
	}
	return nil
}

// Decode reads a .kbc file. Every index in the result's tables is in range, but its code, which
// shares memory with data, is not verified.
func Decode(data []byte) (*Image, error) {
	if err := CheckHeader(data); err != nil {
		return nil, err
	}
	in := &reader{data: data, offset: checksumStart}
	img := in.image()
	if in.err == nil {
		in.err = img.check()
	}
	if in.err != nil {
		return nil, fmt.Errorf("the image is not valid: %w", in.err)
	}
	return img, nil
}

// reader keeps its first error, and gives zeros from then on.
type reader struct {
	data   []byte
	offset int
	err    error
}

func (in *reader) fail(format string, args ...any) {
	if in.err == nil {
		in.err = fmt.Errorf("%s, at byte %d", fmt.Sprintf(format, args...), in.offset)
	}
	in.offset = len(in.data)
}

func (in *reader) left() int { return len(in.data) - in.offset }

func (in *reader) bytes(size int) []byte {
	if size < 0 || size > in.left() {
		in.fail("a section ends too early")
		return nil
	}
	in.offset += size
	return in.data[in.offset-size : in.offset : in.offset]
}

func (in *reader) fixed(size int) (value uint64) {
	for index, part := range in.bytes(size) {
		value |= uint64(part) << (8 * index)
	}
	return value
}

func (in *reader) uvarint(limit uint64) uint64 {
	value, size := binary.Uvarint(in.data[in.offset:])
	if size <= 0 || value > limit {
		in.fail("a number is cut short or too large")
		return 0
	}
	in.offset += size
	return value
}

func (in *reader) number() int { return int(in.uvarint(math.MaxInt32)) }

func unzigzag(value int) int { return value>>1 ^ -(value & 1) }

// count bounds a number of items by the bytes that are left, so that a false one costs no memory.
func (in *reader) count(value uint64, items string) int {
	if value > uint64(in.left()) {
		in.fail("there is no room for %d %s", value, items)
		return 0
	}
	return int(value)
}

func (in *reader) image() *Image {
	strings := in.count(in.fixed(4), "strings")
	constants := in.count(in.fixed(4), "constants")
	functions := in.count(in.fixed(4), "functions")
	statics, cellBytes, sites := in.fixed(4), in.fixed(4), in.fixed(4)
	snapshot, snapshotLinkBytes := in.fixed(4), in.fixed(4)
	if constants < strings || snapshotLinkBytes > math.MaxInt32 || snapshot == 0 && snapshotLinkBytes != 0 || statics > math.MaxInt32 {
		in.fail("the header's counts are impossible")
	}
	img := &Image{Statics: int(statics)}
	for in.err == nil && len(img.Strings) < strings {
		img.Strings = append(img.Strings, in.text())
	}
	for in.err == nil && len(img.Constants) < constants-strings {
		img.Constants = append(img.Constants, in.constant())
	}
	if uint64(img.cellBytes()) != cellBytes {
		in.fail("the constants need %d bytes of cells, and the header says %d", img.cellBytes(), cellBytes)
	}
	for in.err == nil && len(img.Functions) < functions {
		img.Functions = append(img.Functions, in.function())
	}
	if uint64(in.offset) != sites {
		in.fail("the header puts the sites at byte %d", sites)
	}
	for range in.count(in.uvarint(math.MaxInt32), "sites") {
		img.Sites = append(img.Sites, Site{
			Name: in.number(), File: in.number(), Line: in.number(), Column: in.number(), Parent: in.number(),
		})
	}
	if snapshot != 0 {
		if in.fixed(-in.offset&3) != 0 || uint64(in.offset) != snapshot {
			in.fail("the header puts the snapshot at byte %d", snapshot)
		}
		img.Snapshot = &Snapshot{Data: in.bytes(in.left()), LinkBytes: int(snapshotLinkBytes)}
	}
	if in.left() > 0 {
		in.fail("%d bytes follow the last section", in.left())
	}
	return img
}

func (in *reader) text() Text {
	start := in.offset
	kind, length := in.fixed(1), in.count(in.fixed(3), "characters")
	width, terminator := 1, 1
	if kind&isa.StringWide != 0 {
		width, terminator = 2, 0
	}
	units := make([]uint16, length)
	for index := range units {
		units[index] = uint16(in.fixed(width))
	}
	in.bytes((length*width+terminator+3)&^3 - length*width)
	text := FromUnits(units)
	if !bytes.Equal(AppendStringCell(nil, text), in.data[start:in.offset]) {
		in.fail("a string has the wrong kind or padding")
	}
	return text
}

func (in *reader) constant() Constant {
	word := in.uvarint(1<<(31+isa.TagBits) - 1)
	tag, payload := word&(1<<isa.TagBits-1), int(word>>isa.TagBits)
	switch {
	case tag == isa.TagCopy:
		return Copy(payload)
	case tag == isa.TagInt:
		return Int(unzigzag(payload))
	case tag == isa.TagDouble && payload == 0:
		return Double(math.Float64frombits(in.fixed(8)))
	case tag == isa.TagFunction:
		return FunctionRef(payload)
	case tag == isa.TagStatic:
		return StaticRef(payload)
	case tag == isa.TagKeys && payload <= isa.MaxKeys:
		keys := make(Keys, payload)
		for index := range keys {
			keys[index] = in.number()
		}
		return keys
	case tag == isa.TagRuntime && payload < isa.RuntimeCount():
		return RuntimeRef(payload)
	}
	in.fail("no constant has tag %d and payload %d", tag, payload)
	return nil
}

func (in *reader) function() *Function {
	function := &Function{
		Name: in.number(), Window: in.number(),
		Flags: isa.Flags(in.fixed(1)), Params: int(in.fixed(1)), Length: int(in.fixed(1)),
		InstanceSlots: int(in.fixed(1)), RawStart: int(in.fixed(1)), RawCount: int(in.fixed(1)),
		Captures: int(in.fixed(2)), Registers: int(in.fixed(2)),
	}
	function.Code = in.bytes(int(in.fixed(3)))
	for range in.count(in.uvarint(math.MaxInt32), "handlers") {
		function.Handlers = append(function.Handlers, Handler{
			Start: in.number(), End: in.number(), Target: in.number(), Register: in.number(),
		})
	}
	size := len(in.bytes(in.number()))
	if in.err == nil {
		table := &reader{data: in.data[:in.offset], offset: in.offset - size}
		table.lineTable(function)
		in.err = table.err
	}
	return function
}

func (in *reader) lineTable(function *Function) {
	function.File = in.number()
	var line Line
	for in.left() > 0 {
		first := int(in.fixed(1))
		line.PC += first & pcEscape
		if first&pcEscape == pcEscape {
			line.PC += in.number()
		}
		step := first >> pcBits
		if step == lineWithSite {
			line.Site = in.number()
		}
		if step >= lineEscape {
			step = unzigzag(in.number())
		}
		line.Line += step
		line.Column = in.number()
		function.Lines = append(function.Lines, line)
	}
}
