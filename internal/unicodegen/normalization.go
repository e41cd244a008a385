package unicodegen

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func inForm(form norm.Form, runes ...rune) []rune {
	return []rune(form.String(string(runes)))
}

// canonicalPair finds the two code points that compose to a primary composite. x/text gives only
// full decompositions, in which the second part is last unless it was reordered.
func canonicalPair(whole rune, full []rune) []rune {
	for i := len(full) - 1; i > 0; i-- {
		rest := inForm(norm.NFC, slices.Delete(slices.Clone(full), i, i+1)...)
		if len(rest) == 1 && slices.Equal(inForm(norm.NFD, rest[0], full[i]), full) {
			return []rune{rest[0], full[i]}
		}
	}
	require(false, "a composite has no pair", whole)
	return nil
}

// The kinds of a decomposition. One of neither kind is canonical, but never composed.
const (
	compatible = 1 << iota
	composite
)

// decompositions lists single steps of decomposition. An entry's first part counts up with its code
// points.
func decompositions() (entries []entry) {
	for r := rune(0); r <= lastMapped; r++ {
		if hangul := r >= 0xac00 && r <= 0xd7a3; hangul || !utf8.ValidRune(r) || norm.NFKD.IsNormalString(string(r)) {
			continue
		}
		next := entry{first: r, last: r, parts: inForm(norm.NFD, r)}
		switch {
		case next.parts[0] == r:
			next.parts, next.kind = inForm(norm.NFKD, r), compatible
		case norm.NFC.IsNormalString(string(r)):
			next.parts, next.kind = canonicalPair(r, next.parts), composite
		}
		require(len(inForm(norm.NFKD, r)) <= 18, "a decomposition is too long", r)
		entries = extend(entries, next, 1)
	}
	return entries
}

func writeNormalizationTables(out *bytes.Buffer) {
	entries := decompositions()
	fmt.Fprintf(out, "\n#define UNICODE_ENTRIES_PER_BLOCK %d\n", entriesPerBlock)
	writeRanges(out, "decompositions", entries)
	lists, starts := composingBlocks(entries)
	writeTable(out, "composing_blocks", lists)
	writeRanges(out, "marks", marks(starts))
}

// composingBlocks lists, for each second part of a composite, the blocks of decompositions in which
// it is one. Each list ends with 0xff.
func composingBlocks(entries []entry) (lists []byte, starts map[rune]int) {
	blocks := map[rune][]byte{}
	for i, e := range entries {
		if e.kind == composite {
			require(i/entriesPerBlock < 0xff, "there are too many blocks", e.first)
			blocks[e.parts[1]] = append(blocks[e.parts[1]], byte(i/entriesPerBlock))
		}
	}
	starts = map[rune]int{}
	for _, second := range slices.Sorted(maps.Keys(blocks)) {
		starts[second] = len(lists)
		lists = append(append(lists, slices.Compact(blocks[second])...), 0xff)
	}
	return lists, starts
}

// marks gives code points their combining class and then, if they have one, the start of their list
// of composing blocks.
func marks(starts map[rune]int) (entries []entry) {
	for r := rune(0); r <= lastMapped; r++ {
		parts := []rune{rune(norm.NFD.PropertiesString(string(r)).CCC())}
		if start, ok := starts[r]; ok {
			parts = append(parts, rune(start))
		}
		if parts[0] != 0 || len(parts) > 1 {
			entries = extend(entries, entry{first: r, last: r, parts: parts}, 0)
		}
	}
	return entries
}
