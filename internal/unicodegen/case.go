package unicodegen

import (
	"bytes"
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func writeCaseTables(out *bytes.Buffer) {
	writeCaseRuns(out, "lower", unicode.ToLower)
	writeCaseRuns(out, "upper", unicode.ToUpper)
	writeExpansions(out)
	writeTable(out, "variants", caseVariants())
	writeTable(out, "case_spans", spans(isCased, isCaseIgnorable))
}

// writeCaseRuns writes a simple mapping. A run is its first code point, ten bits for the distance to
// its last, and a bit that is set if it skips every second one. Its delta wraps within the plane.
func writeCaseRuns(out *bytes.Buffer, name string, mapping func(rune) rune) {
	var runs []uint32
	var deltas []uint16
	for first := rune(0); first <= lastMapped; first++ {
		delta := mapping(first) - first
		if delta == 0 {
			continue
		}
		require(mapping(first)>>16 == first>>16, "a case mapping leaves its plane", first)
		last, step := first, rune(1)
		if mapping(first+1) == first+1 {
			step = 2
		}
		for mapping(last+step) == last+step+delta && (step == 1 || mapping(last+1) == last+1) {
			last += step
		}
		require(last-first < 1<<10, "a case run is too long", first)
		runs = append(runs, uint32(first<<11|(last-first)<<1|(step-1)))
		deltas = append(deltas, uint16(delta))
		first = last
	}
	writeTable(out, name+"_runs", runs)
	writeTable(out, name+"_deltas", deltas)
}

// writeExpansions writes the upper cases of two or three code points, 16 bits each. A head is the
// source and the first; a tail is the second and the third, or 0.
func writeExpansions(out *bytes.Buffer) {
	var heads, tails []uint32
	upper := cases.Upper(language.Und)
	for r := rune(0); r <= lastMapped; r++ {
		if !isCased(r) {
			continue
		}
		if mapped := []rune(upper.String(string(r))); len(mapped) > 1 {
			require(r <= 0xffff && len(mapped) <= 3, "an expansion is too large", r)
			mapped = append(mapped, 0)
			heads = append(heads, uint32(r)<<16|uint32(mapped[0]))
			tails = append(tails, uint32(mapped[1])<<16|uint32(mapped[2]))
		}
	}
	writeTable(out, "expansion_heads", heads)
	writeTable(out, "expansion_tails", tails)
}

// laterFoldings are the simple foldings that Unicode 15.1 added, between code points that already
// had the same full folding.
var laterFoldings = map[rune]rune{0x390: 0x1fd3, 0x1fd3: 0x390, 0x3b0: 0x1fe3, 0x1fe3: 0x3b0, 0xfb05: 0xfb06, 0xfb06: 0xfb05}

// caseVariants pairs a code point with the next that folds alike, where that is not simply its other case.
func caseVariants() []uint32 {
	var pairs []uint32
	for r := rune(0); r <= lastMapped; r++ {
		other := unicode.ToLower(r)
		if other == r {
			other = unicode.ToUpper(r)
		}
		if next := cmp.Or(laterFoldings[r], unicode.SimpleFold(r)); next != other {
			require(max(r, next) <= 0xffff, "an irregular folding is beyond 16 bits", r)
			pairs = append(pairs, uint32(r)<<16|uint32(next))
		}
	}
	return pairs
}

func isCased(r rune) bool {
	return unicode.In(r, unicode.Ll, unicode.Lu, unicode.Lt, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

// midWord has the Word_Break classes MidLetter, MidNumLet and Single_Quote, which Go does not list.
const midWord = "'.:\u00b7\u0387\u055f\u05f4\u2018\u2019\u2024\u2027\ufe13\ufe52\ufe55\uff07\uff0e\uff1a"

func isCaseIgnorable(r rune) bool {
	return unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Lm, unicode.Sk) || strings.ContainsRune(midWord, r)
}
