package divergences

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kiln/kiln/provenance"
)

// account is every difference between a tree and its baseline, matched with the records' claims.
type account struct {
	pin            *provenance.Pin
	baseline, fork provenance.Tree
	files          []fileAccount
	// stale are the claims that the tree no longer bears out.
	stale []Change
}

type fileAccount struct {
	pair
	// changes has any change to the whole file, then the edits in order.
	changes []Change
}

func newAccount(pin *provenance.Pin, baseline, fork provenance.Tree, records []*Record) *account {
	a := &account{pin: pin, baseline: baseline, fork: fork}
	claims := map[string][]Change{}
	var known []pair
	for _, record := range records {
		for _, claim := range record.Claims {
			claim.record = record
			claims[claim.File] = append(claims[claim.File], claim)
			if files, ok := map[Kind]pair{Rename: {claim.File, claim.To}, Delete: {from: claim.File}, Add: {to: claim.File}}[claim.Kind]; ok {
				known = append(known, files)
			}
		}
	}
	for _, files := range pairFiles(baseline, fork, known) {
		key := cmp.Or(files.from, files.to)
		a.files = append(a.files, fileAccount{files, a.match(files, claims[key])})
		delete(claims, key)
	}
	for _, file := range slices.Sorted(maps.Keys(claims)) {
		a.stale = append(a.stale, claims[file]...)
	}
	return a
}

func (a *account) match(files pair, claims []Change) (changes []Change) {
	before, after := a.baseline[files.from], a.fork[files.to]
	if files.from != "" && files.to != "" && files.from != files.to {
		changes = append(changes, Change{Kind: Rename, File: files.from, To: files.to})
	}
	edited := false
	switch {
	case files.from == "":
		changes = append(changes, Change{Kind: Add, File: files.to, Hash: after.Hash()})
	case files.to == "":
		changes = append(changes, Change{Kind: Delete, File: files.from})
	case sameContents(before, after):
	case opaque(before, after):
		changes = append(changes, Change{Kind: Replace, File: files.from, Hash: after.Hash()})
	default:
		edited = true
	}
	var edits []Change
	for _, claim := range claims {
		i := slices.IndexFunc(changes, func(c Change) bool {
			return c.record == nil && c.Kind == claim.Kind && c.To == claim.To && c.Hash == claim.Hash
		})
		switch {
		case i >= 0:
			changes[i].record = claim.record
		case claim.Kind == Edit && edited:
			edits = append(edits, claim)
		default:
			a.stale = append(a.stale, claim)
		}
	}
	if edited {
		changes = append(changes, a.matchEdits(files.from, newText(files.from, before.Normal()), newText(files.to, after.Normal()), edits)...)
	}
	for i := range changes {
		changes[i].forkFile = cmp.Or(files.to, files.from)
	}
	return changes
}

// overlap is true of spans that share a line, or of which one lies inside the other, or that are
// the same empty place.
func overlap(a, b span) bool {
	return a.start < b.end && b.start < a.end || a.start == b.end && b.start == a.end
}

// matchEdits applies the claims to the baseline, and compares that with the fork. What differs is
// unclaimed, and a claim that it touches is stale. Matching the hunks of two diffs instead would
// fail whenever an edit elsewhere changed how the lines are aligned.
func (a *account) matchEdits(file string, before, after text, claims []Change) (changes []Change) {
	expected, claimed, claims := a.apply(before.lines, claims)
	residue := diffLines(expected, after.lines)
	slideClear(residue, claimed, expected, after.lines)
	add := func(s span, record *Record) {
		change := Change{
			Kind: Edit, File: file, Function: enclosing(s, before, after).name, Line: s.start + 1,
			Removed: before.lines[s.start:s.end], Added: after.lines[s.newStart:s.newEnd],
			record: record, forkLine: s.newStart + 1,
		}
		if last := len(changes) - 1; last >= 0 && changes[last].Line == change.Line {
			change.Order = changes[last].Order + 1
		}
		changes = append(changes, change)
	}
	for _, c := range clusters(claimed, residue, overlap) {
		var touched []Change
		for _, i := range c.ourIndexes {
			if s, claim := claimed[i], claims[i]; len(c.theirIndexes) == 0 {
				offset := c.theirs.newStart - c.theirs.start
				add(span{claim.start(), claim.end(), s.start + offset, s.end + offset}, claim.record)
			} else {
				touched = append(touched, claim)
			}
		}
		if len(c.theirIndexes) == 0 {
			continue
		}
		old, now := c.ours.newStart, c.theirs.newStart
		for _, s := range diffLines(before.lines[old:c.ours.newEnd], after.lines[now:c.theirs.newEnd]) {
			add(span{old + s.start, old + s.end, now + s.newStart, now + s.newEnd}, nil)
			added := &changes[len(changes)-1]
			if i := slices.IndexFunc(touched, added.sameEdit); i >= 0 {
				added.record = touched[i].record
				touched = slices.Delete(touched, i, i+1)
			}
		}
		a.stale = append(a.stale, touched...)
	}
	return changes
}

func (c Change) sameEdit(other Change) bool {
	return c.Line == other.Line && slices.Equal(c.Removed, other.Removed) && slices.Equal(c.Added, other.Added)
}

// apply gives the text that the claims describe, and for each that fits its span from that text back
// to the baseline.
func (a *account) apply(baseline []string, claims []Change) (expected []string, spans []span, fitting []Change) {
	slices.SortStableFunc(claims, func(a, b Change) int { return cmp.Or(a.Line-b.Line, a.end()-b.end(), a.Order-b.Order) })
	next := 0
	for _, claim := range claims {
		if claim.Line <= next || claim.Line > len(baseline)+1 || claim.end() > len(baseline) ||
			!slices.Equal(claim.Removed, baseline[claim.start():claim.end()]) {
			a.stale = append(a.stale, claim)
			continue
		}
		expected = append(expected, baseline[next:claim.start()]...)
		spans = append(spans, span{len(expected), len(expected) + len(claim.Added), claim.start(), claim.end()})
		expected, fitting, next = append(expected, claim.Added...), append(fitting, claim), claim.end()
	}
	return append(expected, baseline[next:]...), spans, fitting
}

// slideClear moves an unclaimed span up and out of the claimed lines, where it means the same there:
// a function that is added above a claimed one often starts with the same lines.
func slideClear(residue, claimed []span, expected, fork []string) {
	inside := func(s span) bool {
		i, _ := slices.BinarySearchFunc(claimed, s.start+1, func(c span, line int) int { return c.end - line })
		return i < len(claimed) && claimed[i].start < s.end
	}
	floor := 0
	for i, s := range residue {
		for inside(s) && s.start > floor && s.slides(-1, expected, fork) {
			s = s.shifted(-1)
		}
		if !inside(s) {
			residue[i] = s
		}
		floor = residue[i].end
	}
}

func (a *account) changes() (all []Change) {
	for _, file := range a.files {
		all = append(all, file.changes...)
	}
	return all
}
