package unicodegen

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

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

// decompositions lists single steps of decomposition, and apart from them the primary composites.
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
		entries = extend(entries, next, 1)
	}
	return entries, composites
}

func writeNormalizationTables(out *bytes.Buffer) {
	entries, composites := decompositions()
	fmt.Fprintf(out, "\n#define UNICODE_ENTRIES_PER_BLOCK %d\n", entriesPerBlock)
	writeRanges(out, "decompositions", entries)
	writeComposites(out, composites)
	writeRanges(out, "marks", marks(composites))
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

// marks gives code points twice their combining class, plus 1 for the second part of a composite.
func marks(composites []entry) (entries []entry) {
	second := map[rune]bool{}
	for _, e := range composites {
		second[e.parts[1]] = true
	}
	for r := rune(0); r <= lastMapped; r++ {
		if bits := int(norm.NFD.PropertiesString(string(r)).CCC())<<1 | bit(second[r]); bits != 0 {
			entries = extend(entries, entry{first: r, last: r, parts: []rune{rune(bits)}}, 0)
		}
	}
	return entries
}
