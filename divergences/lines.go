package divergences

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// splitLines keeps each line's end, so that joining them gives the data back.
func splitLines(data []byte) []string { return slices.Collect(strings.Lines(string(data))) }

// span says that lines [start, end) of one text became [newStart, newEnd) of another.
type span struct{ start, end, newStart, newEnd int }

func (s span) growth() int { return s.newEnd - s.newStart - (s.end - s.start) }

func (s span) shifted(by int) span {
	return span{s.start + by, s.end + by, s.newStart + by, s.newEnd + by}
}

// slides reports whether a plain insertion or deletion means the same one line down (1) or up (-1).
func (s span) slides(by int, before, after []string) bool {
	lines, start, end := before, s.start, s.end
	if start == end {
		lines, start, end = after, s.newStart, s.newEnd
	} else if s.newStart != s.newEnd {
		return false
	}
	if by < 0 {
		return start > 0 && lines[start-1] == lines[end-1]
	}
	return end < len(lines) && lines[start] == lines[end]
}

// diffLines gives the spans in order, each as far down as it can go.
func diffLines(before, after []string) []span {
	var raw []span
	next, newNext := 0, 0
	for _, match := range append(commonLines(before, after), [2]int{len(before), len(after)}) {
		if match[0] > next || match[1] > newNext {
			raw = append(raw, span{next, match[0], newNext, match[1]})
		}
		next, newNext = match[0]+1, match[1]+1
	}
	var spans []span
	for i, s := range raw {
		last := i == len(raw)-1
		for (last || s.end < raw[i+1].start) && s.slides(1, before, after) {
			s = s.shifted(1)
		}
		if !last && s.end == raw[i+1].start {
			raw[i+1].start, raw[i+1].newStart = s.start, s.newStart
		} else {
			spans = append(spans, s)
		}
	}
	return spans
}

// commonLines pairs the indexes of a longest common subsequence. Lines that only one text has are
// set aside first, which keeps a rewritten file as quick as an untouched one.
func commonLines(before, after []string) (matches [][2]int) {
	const surrogates, afterSurrogates = 0xd800, 0xe000
	symbols, symbol := make(map[string]rune, len(before)), rune(0)
	for _, line := range before {
		symbols[line] = 0
	}
	for _, line := range after {
		if given, shared := symbols[line]; shared && given == 0 && symbol < utf8.MaxRune {
			if symbol++; symbol == surrogates {
				symbol = afterSurrogates
			}
			symbols[line] = symbol
		}
	}
	encode := func(lines []string) (text []rune, indexes []int) {
		for i, line := range lines {
			if symbol := symbols[line]; symbol != 0 {
				text, indexes = append(text, symbol), append(indexes, i)
			}
		}
		return text, indexes
	}
	oldText, oldIndexes := encode(before)
	newText, newIndexes := encode(after)
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A deadline would make the result depend on the machine.
	for _, piece := range differ.DiffMainRunes(oldText, newText, false) {
		count := utf8.RuneCountInString(piece.Text)
		for i := 0; i < count && piece.Type == diffmatchpatch.DiffEqual; i++ {
			matches = append(matches, [2]int{oldIndexes[i], newIndexes[i]})
		}
		if piece.Type != diffmatchpatch.DiffInsert {
			oldIndexes = oldIndexes[count:]
		}
		if piece.Type != diffmatchpatch.DiffDelete {
			newIndexes = newIndexes[count:]
		}
	}
	return matches
}

// cluster is a stretch of a text that two lists of spans change, with the indexes of those spans.
// Its own span in each side's result is in ours and theirs.
type cluster struct {
	ours, theirs             span
	ourIndexes, theirIndexes []int
}

// clusters groups the spans of two edits of one text, joining those for which meet is true.
func clusters(ours, theirs []span, meet func(a, b span) bool) (all []cluster) {
	type item struct {
		span
		index int
		our   bool
	}
	var items []item
	for i, s := range ours {
		items = append(items, item{s, i, true})
	}
	for i, s := range theirs {
		items = append(items, item{s, i, false})
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	ourGrowth, theirGrowth := 0, 0
	for _, next := range items {
		if len(all) == 0 || !meet(all[len(all)-1].ours, next.span) {
			all = append(all, cluster{
				ours:   span{start: next.start, newStart: next.start + ourGrowth},
				theirs: span{start: next.start, newStart: next.start + theirGrowth},
			})
		}
		c := &all[len(all)-1]
		if next.our {
			c.ourIndexes, ourGrowth = append(c.ourIndexes, next.index), ourGrowth+next.growth()
		} else {
			c.theirIndexes, theirGrowth = append(c.theirIndexes, next.index), theirGrowth+next.growth()
		}
		end := max(c.ours.end, next.end)
		c.ours.end, c.ours.newEnd, c.theirs.end, c.theirs.newEnd = end, end+ourGrowth, end, end+theirGrowth
	}
	return all
}
