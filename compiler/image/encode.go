package image

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/kiln/kiln/compiler/isa"
)

const (
	// Magic is how an image starts.
	Magic = "KILN"
	// HeaderSize is the size of an image's header.
	HeaderSize = 48
	// FunctionHeaderSize is the size of the fixed fields before a function's code.
	FunctionHeaderSize = 13
	// MaxCodeSize is the most bytes of code that one function has.
	MaxCodeSize = 1<<24 - 1

	checksumStart = 16
)

// The first byte of an entry in a line table.
const (
	pcBits       = 5
	pcEscape     = 1<<pcBits - 1
	lineEscape   = 6
	lineWithSite = 7
)

// Sizes says where an image's bytes go. The first eight fields add up to Total.
type Sizes struct {
	Header, Strings, Constants int
	// Functions is all of the functions' section but the Code and the Lines.
	Functions, Code, Lines int
	Sites, Snapshot        int
	Total                  int
}

// Encode gives the bytes of a .kbc file.
func (img *Image) Encode() ([]byte, error) {
	data, _, _, err := img.encode()
	return data, err
}

// Sizes measures the encoding.
func (img *Image) Sizes() (Sizes, error) {
	_, sizes, _, err := img.encode()
	return sizes, err
}

// Entries gives the offset in the encoding of each function's first instruction.
func (img *Image) Entries() ([]int, error) {
	_, _, entries, err := img.encode()
	return entries, err
}

func (img *Image) encode() ([]byte, Sizes, []int, error) {
	if err := img.check(); err != nil {
		return nil, Sizes{}, nil, err
	}
	sizes := Sizes{Header: HeaderSize}
	out := make([]byte, HeaderSize)
	measure := func(section *int) {
		*section += len(out) - sizes.Total
		sizes.Total = len(out)
	}
	sizes.Total = len(out)

	for _, text := range img.Strings {
		out = AppendStringCell(out, text)
	}
	measure(&sizes.Strings)
	for _, constant := range img.Constants {
		out = appendConstant(out, constant)
	}
	measure(&sizes.Constants)

	var table []byte
	entries := make([]int, len(img.Functions))
	for index, function := range img.Functions {
		out = appendUvarints(out, function.Name, function.Window)
		entries[index] = len(out) + FunctionHeaderSize
		var err error
		if out, err = AppendFunctionBody(out, function); err != nil {
			return nil, Sizes{}, nil, fmt.Errorf("function %d (%s): %w", index, img.Strings[function.Name].Quote(), err)
		}
		measure(&sizes.Functions)
		sizes.Code += len(function.Code)
		table = appendLineTable(table[:0], function)
		out = append(appendUvarints(out, len(table)), table...)
		measure(&sizes.Lines)
	}
	sizes.Functions -= sizes.Code

	sites := len(out)
	out = appendUvarints(out, len(img.Sites))
	for _, site := range img.Sites {
		out = appendUvarints(out, site.Name, site.File, site.Line, site.Column, site.Parent)
	}
	measure(&sizes.Sites)

	var snapshot, snapshotLinkBytes int
	if img.Snapshot != nil {
		out = append(out, make([]byte, -len(out)&3)...)
		snapshot, snapshotLinkBytes = len(out), img.Snapshot.LinkBytes
		out = append(out, img.Snapshot.Data...)
		measure(&sizes.Snapshot)
	}

	copy(out, Magic)
	for index, field := range []int{
		isa.Version, len(out), 0, len(img.Strings), len(img.Strings) + len(img.Constants),
		len(img.Functions), img.Statics, img.cellBytes(), sites, snapshot, snapshotLinkBytes,
	} {
		binary.LittleEndian.PutUint32(out[len(Magic)+4*index:], uint32(field))
	}
	binary.LittleEndian.PutUint32(out[checksumStart-4:], crc32.ChecksumIEEE(out[checksumStart:]))
	return out, sizes, entries, nil
}

// cellBytes is the room that the constants' cells need in link data.
func (img *Image) cellBytes() int {
	total := 0
	for _, constant := range img.Constants {
		switch constant := constant.(type) {
		case Double:
			total += 12
		case Keys:
			total += (4 + 5*len(constant) + 3) &^ 3
		}
	}
	return total
}

func appendUvarints(dst []byte, values ...int) []byte {
	for _, value := range values {
		dst = binary.AppendUvarint(dst, uint64(value))
	}
	return dst
}

func appendConstant(dst []byte, constant Constant) []byte {
	tagged := func(tag uint64, payload int) []byte {
		return binary.AppendUvarint(dst, uint64(payload)<<isa.TagBits|tag)
	}
	switch constant := constant.(type) {
	case Copy:
		return tagged(isa.TagCopy, int(constant))
	case Int:
		return tagged(isa.TagInt, int(constant<<1^constant>>31))
	case Double:
		return binary.LittleEndian.AppendUint64(tagged(isa.TagDouble, 0), math.Float64bits(float64(constant)))
	case FunctionRef:
		return tagged(isa.TagFunction, int(constant))
	case StaticRef:
		return tagged(isa.TagStatic, int(constant))
	case Keys:
		return appendUvarints(tagged(isa.TagKeys, len(constant)), constant...)
	case RuntimeRef:
		return tagged(isa.TagRuntime, int(constant))
	}
	panic(fmt.Sprintf("image: check let through a constant of type %T", constant))
}

// AppendFunctionBody appends what a function has in an image and in ROM alike: FunctionHeaderSize
// bytes, the code and the handlers.
func AppendFunctionBody(dst []byte, function *Function) ([]byte, error) {
	for _, field := range []struct {
		name         string
		value, limit int
	}{
		{"parameters", function.Params, math.MaxUint8},
		{"as its length", function.Length, math.MaxUint8},
		{"instance slots", function.InstanceSlots, math.MaxUint8},
		{"as its first raw register", function.RawStart, math.MaxUint8},
		{"raw registers", function.RawCount, math.MaxUint8},
		{"captured variables", function.Captures, math.MaxUint16},
		{"registers", function.Registers, math.MaxUint16},
		{"bytes of code", len(function.Code), MaxCodeSize},
	} {
		if field.value < 0 || field.value > field.limit {
			return nil, fmt.Errorf("it has %d %s, and the limit is %d", field.value, field.name, field.limit)
		}
	}
	dst = append(dst, byte(function.Flags), byte(function.Params), byte(function.Length),
		byte(function.InstanceSlots), byte(function.RawStart), byte(function.RawCount))
	dst = binary.LittleEndian.AppendUint16(dst, uint16(function.Captures))
	dst = binary.LittleEndian.AppendUint16(dst, uint16(function.Registers))
	size := len(function.Code)
	dst = append(dst, byte(size), byte(size>>8), byte(size>>16))
	dst = append(dst, function.Code...)
	dst = appendUvarints(dst, len(function.Handlers))
	for _, handler := range function.Handlers {
		dst = appendUvarints(dst, handler.Start, handler.End, handler.Target, handler.Register)
	}
	return dst, nil
}

func appendLineTable(dst []byte, function *Function) []byte {
	dst = appendUvarints(dst, function.File)
	var previous Line
	for _, line := range function.Lines {
		advance, step := line.PC-previous.PC, line.Line-previous.Line
		kind := step
		if line.Site != previous.Site {
			kind = lineWithSite
		} else if step < 0 || step >= lineEscape {
			kind = lineEscape
		}
		dst = append(dst, byte(kind<<pcBits|min(advance, pcEscape)))
		if advance >= pcEscape {
			dst = appendUvarints(dst, advance-pcEscape)
		}
		if kind == lineWithSite {
			dst = appendUvarints(dst, line.Site)
		}
		if kind >= lineEscape {
			dst = binary.AppendVarint(dst, int64(step))
		}
		dst = appendUvarints(dst, line.Column)
		previous = line
	}
	return dst
}
