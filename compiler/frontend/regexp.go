package frontend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/compiler/regexpsyntax"
)

// Pattern is what the engine should compile for a literal. The engine has no tables of Unicode
// properties, so the escapes for them are spelled out here.
func Pattern(literal *ast.RegExpLiteral) string {
	if !strings.Contains(literal.Flags, "u") {
		return literal.Pattern
	}
	return expandProperties(literal.Pattern)
}

// expandProperties replaces each \p{...} and \P{...} that it knows by ranges of characters.
func expandProperties(pattern string) string {
	var out []byte
	for inClass := false; pattern != ""; {
		length := 1
		switch pattern[0] {
		case '[', ']':
			inClass = pattern[0] == '['
		case '\\':
			length = min(2, len(pattern))
			if !strings.HasPrefix(pattern, `\p{`) && !strings.HasPrefix(pattern, `\P{`) {
				break
			}
			name, rest, closed := strings.Cut(pattern[len(`\p{`):], "}")
			spans := propertySpans(name)
			if !closed || spans == nil {
				// The engine refuses it, whatever follows.
				return string(out) + pattern
			}
			if pattern[1] == 'P' {
				spans = complement(spans)
			}
			if inClass {
				out = appendSpans(out, spans)
			} else {
				out = append(appendSpans(append(out, '['), spans), ']')
			}
			pattern, length = rest, 0
		}
		out, pattern = append(out, pattern[:length]...), pattern[length:]
	}
	return string(out)
}

// span is a range of code points, both ends included.
type span struct{ first, last rune }

// derivedProperties are unions of categories and of contributory properties.
var derivedProperties = map[string][]*unicode.RangeTable{
	"Alphabetic": {unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase},
	"Lowercase":  {unicode.Ll, unicode.Other_Lowercase},
	"Uppercase":  {unicode.Lu, unicode.Other_Uppercase},
	"Math":       {unicode.Sm, unicode.Other_Math},
}

var (
	idStart    = sync.OnceValue(func() []span { return spansWhere(regexpsyntax.IsIDStart) })
	idContinue = sync.OnceValue(func() []span { return spansWhere(regexpsyntax.IsIDContinue) })
)

func spansWhere(has func(rune) bool) (spans []span) {
	// Every identifier character is in one of these, which saves asking about a million code points.
	for _, candidates := range spansOf(unicode.L, unicode.M, unicode.N, unicode.Pc, unicode.Other_ID_Start, unicode.Other_ID_Continue) {
		for point := candidates.first; point <= candidates.last; point++ {
			switch last := len(spans) - 1; {
			case !has(point):
			case last >= 0 && spans[last].last == point-1:
				spans[last].last = point
			default:
				spans = append(spans, span{point, point})
			}
		}
	}
	return slices.Clip(spans)
}

func propertySpans(name string) []span {
	kind, value, qualified := strings.Cut(name, "=")
	category := func(name string) *unicode.RangeTable {
		return unicode.Categories[cmp.Or(unicode.CategoryAliases[name], name)]
	}
	switch {
	case name == "Any":
		return []span{{0, unicode.MaxRune}}
	case name == "ASCII":
		return []span{{0, unicode.MaxASCII}}
	case name == "ID_Start" || name == "IDS":
		return idStart()
	case name == "ID_Continue" || name == "IDC":
		return idContinue()
	case derivedProperties[name] != nil:
		return spansOf(derivedProperties[name]...)
	case !qualified && !strings.HasPrefix(name, "Other_") && unicode.Properties[name] != nil:
		return spansOf(unicode.Properties[name])
	case !qualified:
		return spansOf(category(name))
	case kind == "General_Category" || kind == "gc":
		return spansOf(category(value))
	case kind == "Script" || kind == "sc":
		return spansOf(unicode.Scripts[value])
	}
	return nil
}

// spansOf is the union of the tables, in order.
func spansOf(tables ...*unicode.RangeTable) []span {
	var parts, merged []span
	add := func(first, last, stride rune) {
		for ; stride > 1 && first < last; first += stride {
			parts = append(parts, span{first, first})
		}
		parts = append(parts, span{first, last})
	}
	for _, table := range tables {
		if table == nil {
			return nil
		}
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	slices.SortFunc(parts, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for _, part := range parts {
		if last := len(merged) - 1; last >= 0 && part.first <= merged[last].last+1 {
			merged[last].last = max(merged[last].last, part.last)
		} else {
			merged = append(merged, part)
		}
	}
	return merged
}

func complement(spans []span) (gaps []span) {
	next := rune(0)
	for _, taken := range append(spans, span{first: unicode.MaxRune + 1}) {
		if next < taken.first {
			gaps = append(gaps, span{next, taken.first - 1})
		}
		next = taken.last + 1
	}
	return gaps
}

func appendSpans(out []byte, spans []span) []byte {
	for _, each := range spans {
		out = appendCodePoint(out, each.first)
		if each.last > each.first {
			out = appendCodePoint(append(out, '-'), each.last)
		}
	}
	return out
}

// appendCodePoint escapes all of ASCII, because programs edit a literal's source as text.
func appendCodePoint(out []byte, point rune) []byte {
	switch {
	case point <= unicode.MaxASCII:
		return fmt.Appendf(out, `\x%02x`, point)
	case utf16.IsSurrogate(point) || strings.ContainsRune(lineTerminators, point):
		return fmt.Appendf(out, `\u{%x}`, point)
	}
	return append(out, string(point)...)
}
