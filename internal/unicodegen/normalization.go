package unicodegen

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// entriesPerBlock trades the size of the index against the entries that a look-up decodes.
const entriesPerBlock = 24

// An entry is one step of decomposition for code points first to last. Its first part counts up
// with them.
type entry struct {
	first, last rune
	parts       []rune
	compatible  bool
}

func inForm(form norm.Form, runes ...rune) []rune {
	return []rune(form.String(string(runes)))
}

// canonicalPair finds the two code points that compose to a primary composite. x/text gives only
// full decompositions, in which the second part is last unless it was reordered.
func canonicalPair(composite rune, full []rune) []rune {
	for i := len(full) - 1; i > 0; i-- {
		rest := inForm(norm.NFC, slices.Delete(slices.Clone(full), i, i+1)...)
		if len(rest) == 1 && slices.Equal(inForm(norm.NFD, rest[0], full[i]), full) {
			return []rune{rest[0], full[i]}
		}
	}
	require(false, "a composite has no pair", composite)
	return nil
}

// decompositions lists the entries, and apart from them the primary composites.
func decompositions() (entries, composites []entry) {
	for r := rune(0); r <= lastMapped; r++ {
		if hangul := r >= 0xac00 && r <= 0xd7a3; hangul || !utf8.ValidRune(r) || norm.NFKD.IsNormalString(string(r)) {
			continue
		}
		next := entry{first: r, last: r, parts: inForm(norm.NFD, r)}
		switch {
		case next.parts[0] == r:
			next.parts, next.compatible = inForm(norm.NFKD, r), true
		case norm.NFC.IsNormalString(string(r)):
			next.parts = canonicalPair(r, next.parts)
			composites = append(composites, next)
		}
		require(len(inForm(norm.NFKD, r)) <= 18, "a decomposition is too long", r)
		if len(entries) > 0 && entries[len(entries)-1].continuesWith(next) {
			entries[len(entries)-1].last = r
		} else {
			entries = append(entries, next)
		}
	}
	return entries, composites
}

func (e entry) continuesWith(next entry) bool {
	return next.first == e.last+1 && next.compatible == e.compatible &&
		next.parts[0]-e.parts[0] == next.first-e.first && slices.Equal(next.parts[1:], e.parts[1:])
}

// appendBlock encodes entries. Each starts with a byte: the number of parts, 0x20 if a varint gives
// the gap after the last entry, 0x40 if one gives last - first, and 0x80 for compatibility. Each part
// is a varint of a distance and a sign bit, from the same part of the last entry or else from the
// part before it.
func appendBlock(data []byte, block []entry) []byte {
	previous := entry{last: block[0].first - 1}
	for _, e := range block {
		gap, extent := int(e.first-previous.last-1), int(e.last-e.first)
		data = append(data, byte(len(e.parts)|bit(gap > 0)<<5|bit(extent > 0)<<6|bit(e.compatible)<<7))
		if gap > 0 {
			data = appendVarint(data, gap)
		}
		if extent > 0 {
			data = appendVarint(data, extent)
		}
		for i, part := range e.parts {
			distance := int(part)
			if i < len(previous.parts) {
				distance -= int(previous.parts[i])
			} else if i > 0 {
				distance -= int(e.parts[i-1])
			}
			data = appendVarint(data, max(distance, -distance)<<1|bit(distance < 0))
		}
		previous = e
	}
	return data
}

func writeNormalizationTables(out *bytes.Buffer) {
	entries, composites := decompositions()

	// The index has each block's first code point and 14 bits of offset, and ends with the end.
	var data []byte
	var index []uint32
	for block := range slices.Chunk(entries, entriesPerBlock) {
		index = append(index, uint32(block[0].first)<<14|uint32(len(data)))
		data = appendBlock(data, block)
		require(len(data) < 1<<14, "the decompositions are too large", block[0].first)
	}
	index = append(index, uint32(entries[len(entries)-1].last+1)<<14|uint32(len(data)))
	writeTable(out, "blocks", index)
	writeTable(out, "decompositions", data)
	writeComposites(out, composites)
	writeTable(out, "marks", marks(composites))
}

// writeComposites writes their low 16 bits, in order of second part and then first. That puts those
// of plane 1 last.
func writeComposites(out *bytes.Buffer, composites []entry) {
	slices.SortFunc(composites, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.parts[1], b.parts[1]), cmp.Compare(a.parts[0], b.parts[0]))
	})
	basic := slices.IndexFunc(composites, func(e entry) bool { return e.first > 0xffff })
	var low []uint16
	for i, e := range composites {
		require(int(e.first>>16) == bit(i >= basic), "a composite is out of its plane's place", e.first)
		low = append(low, uint16(e.first))
	}
	fmt.Fprintf(out, "\n#define UNICODE_BASIC_COMPOSITES %d\n", basic)
	writeTable(out, "composites", low)
}

// marks lists the code points at which nine bits change: the combining class, and above it whether
// the code point is the second part of a composite.
func marks(composites []entry) []uint32 {
	second := map[rune]bool{}
	for _, e := range composites {
		second[e.parts[1]] = true
	}
	var changes []uint32
	current := 0
	for r := rune(0); r <= lastMapped; r++ {
		if bits := int(norm.NFD.PropertiesString(string(r)).CCC()) | bit(second[r])<<8; bits != current {
			changes = append(changes, uint32(r)<<9|uint32(bits))
			current = bits
		}
	}
	return changes
}
