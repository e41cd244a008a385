package unicodegen

import (
	"bytes"
	"math/bits"
	"slices"
)

const (
	// entriesPerBlock trades the size of the index against the entries that a look-up decodes.
	entriesPerBlock = 32
	// A number of escapeWidth bits or more is written in full, in escapedBits.
	escapeWidth = 16
	escapedBits = 20
)

// An entry gives code points first to last a short list of numbers.
type entry struct {
	first, last rune
	parts       []rune
	// kind has two bits, whose meaning is the table's.
	kind int
}

// extend adds the entry of one code point. It joins the last entry if its parts are the same, but for
// a first part that has grown by step with each code point.
func extend(entries []entry, next entry, step rune) []entry {
	if len(entries) > 0 {
		e := &entries[len(entries)-1]
		if next.first == e.last+1 && next.kind == e.kind &&
			next.parts[0]-e.parts[0] == step*(next.first-e.first) && slices.Equal(next.parts[1:], e.parts[1:]) {
			e.last = next.last
			return entries
		}
	}
	return append(entries, next)
}

// bitWriter writes least significant bits first.
type bitWriter struct {
	data []byte
	// free counts the unused bits of the last byte.
	free int
}

func (w *bitWriter) write(value, count int) {
	for i := range count {
		if w.free == 0 {
			w.data, w.free = append(w.data, 0), 8
		}
		w.data[len(w.data)-1] |= byte(value>>i&1) << (8 - w.free)
		w.free--
	}
}

// number writes a bit that is set unless it is 0, then four for its width less one, then its bits
// below the top one.
func (w *bitWriter) number(value int) {
	w.write(bit(value != 0), 1)
	if width := bits.Len(uint(value)); width >= escapeWidth {
		require(width <= escapedBits, "a number is too wide", rune(value))
		w.write(escapeWidth-1, 4)
		w.write(value, escapedBits)
	} else if width > 0 {
		w.write(width-1, 4)
		w.write(value, width-1)
	}
}

// block writes entries. Each starts with a bit that is set if three numbers follow: the gap after the
// last entry, last - first, and a new form or 0. The form is four times the number of parts, plus
// the kind. Each part is then a number for a distance and a sign bit, from the same part of the
// last entry or else from the part before it.
func (w *bitWriter) block(entries []entry) {
	w.free = 0
	previous := entry{last: entries[0].first - 1}
	for _, e := range entries {
		gap, extent, form := int(e.first-previous.last-1), int(e.last-e.first), 0
		if len(e.parts) != len(previous.parts) || e.kind != previous.kind {
			form = len(e.parts)<<2 | e.kind
		}
		w.write(bit(gap+extent+form > 0), 1)
		if gap+extent+form > 0 {
			w.number(gap)
			w.number(extent)
			w.number(form)
		}
		for i, part := range e.parts {
			distance := int(part)
			if i < len(previous.parts) {
				distance -= int(previous.parts[i])
			} else if i > 0 {
				distance -= int(e.parts[i-1])
			}
			w.number(max(distance, -distance)<<1 | bit(distance < 0))
		}
		previous = e
	}
}

// writeRanges writes entries in blocks, with an index. That has each block's first code point and 14
// bits of offset, and ends with the code point after the last.
func writeRanges(out *bytes.Buffer, name string, entries []entry) {
	var w bitWriter
	var index []uint32
	for block := range slices.Chunk(entries, entriesPerBlock) {
		require(len(w.data) < 1<<14, "a table is too large", block[0].first)
		index = append(index, uint32(block[0].first)<<14|uint32(len(w.data)))
		w.block(block)
	}
	// The last block may be short, so the widest gap ends it.
	w.write(1, 1)
	w.number(1<<escapedBits - 1)
	w.number(0)
	w.number(0)
	writeTable(out, name+"_index", append(index, uint32(entries[len(entries)-1].last+1)<<14))
	w.writeTo(out, name)
}

func (w *bitWriter) writeTo(out *bytes.Buffer, name string) {
	// The reader looks up to three bytes ahead.
	writeTable(out, name, append(w.data, 0, 0, 0))
}
