package divergences

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kiln/kiln/provenance"
)

// ErrConflicts comes with the outcomes of an update that was made, or tried, and has conflicts.
var ErrConflicts = errors.New("there are conflicts: after the update, resolve them and record them again")

// Outcome is what an update made of a record's changes.
type Outcome struct {
	// Record is empty for the changes that no record claims.
	Record string
	// Absorbed counts the changes that upstream has made too.
	Applied, Absorbed int
	Conflicts         []Conflict
}

// String gives the counts, then a line for each conflict.
func (o Outcome) String() string {
	var counts []string
	for i, count := range []int{o.Applied, o.Absorbed, len(o.Conflicts)} {
		if count > 0 {
			counts = append(counts, fmt.Sprint(count, []string{" applied", " absorbed by upstream", " in conflict"}[i]))
		}
	}
	text := cmp.Or(o.Record, "(unclaimed)") + ": " + strings.Join(counts, ", ")
	for _, conflict := range o.Conflicts {
		text += fmt.Sprintf("\n  %s: %s", conflict.Place, conflict.Message)
	}
	return text
}

// Conflict is a change that met a different one of upstream's.
type Conflict struct {
	Place
	Message string
}

const (
	forkMarker     = "<<<<<<< fork\n"
	baselineMarker = "||||||| old upstream\n"
	middleMarker   = "=======\n"
	upstreamMarker = ">>>>>>> new upstream\n"
)

func isConflictMarker(line string) bool { return line == forkMarker || line == upstreamMarker }

// Update moves a tree to the upstream that pin names, by three-way merge. A conflict in a text file
// is written between markers; in any other case the fork's file stays. With dryRun nothing is written.
func (p *Project) Update(ctx context.Context, pin *provenance.Pin, dryRun bool) ([]Outcome, error) {
	// Fetching may be slow, so the tree is read after it: an edit made meanwhile is not lost.
	upstream, err := p.fetch(ctx, pin)
	if err != nil {
		return nil, err
	}
	a, err := p.account(pin.Name)
	if err != nil {
		return nil, err
	}
	m := &merger{account: a, upstream: upstream, result: maps.Clone(a.fork), outcomes: map[*Record]*Outcome{}}
	m.mergeAll()
	if err := m.checkFolders(); err != nil {
		return nil, err
	}

	var outcomes []Outcome
	var conflicts []string
	var verdict error
	for _, record := range append(p.recordsOf(pin.Name), nil) {
		if outcome := m.outcomes[record]; outcome != nil {
			outcomes = append(outcomes, *outcome)
			if len(outcome.Conflicts) > 0 {
				conflicts, verdict = append(conflicts, outcome.String()), ErrConflicts
			}
		}
	}
	if dryRun {
		return outcomes, verdict
	}
	// A stale claim stays, for the audit to report.
	p.setClaims(pin.Name, append(m.carried, a.stale...))
	for record, outcome := range m.outcomes {
		if record != nil && len(record.Claims) == 0 && len(outcome.Conflicts) == 0 {
			record.AbsorbedIn = pin.Revision
		}
	}
	files := provenance.Tree{}
	for _, file := range slices.Concat(a.fork.Paths(), m.result.Paths()) {
		if old, now := a.fork[file], m.result[file]; !identical(old, now) || old.Mode != now.Mode {
			files[path.Join(pin.Folder, file)] = now
		}
	}
	return outcomes, cmp.Or(p.savePin(pin, upstream, files, conflicts...), verdict)
}

type merger struct {
	*account
	upstream, result provenance.Tree
	// carried are the changes that remain, placed in the new upstream.
	carried  []Change
	outcomes map[*Record]*Outcome
}

func (m *merger) outcome(record *Record) *Outcome {
	if m.outcomes[record] == nil {
		m.outcomes[record] = new(Outcome)
		if record != nil {
			m.outcomes[record].Record = record.Name
		}
	}
	return m.outcomes[record]
}

func (m *merger) carry(upstreamFile string, lineShift int, changes ...Change) {
	for _, change := range changes {
		change.File, change.Line = upstreamFile, change.Line+lineShift
		m.carried = append(m.carried, change)
		m.outcome(change.record).Applied++
	}
}

func (m *merger) absorb(changes ...Change) {
	for _, change := range changes {
		m.outcome(change.record).Absorbed++
	}
}

func (m *merger) conflict(message string, changes ...Change) {
	for _, change := range changes {
		outcome := m.outcome(change.record)
		if found := (Conflict{m.place(change), message}); !slices.Contains(outcome.Conflicts, found) {
			outcome.Conflicts = append(outcome.Conflicts, found)
		}
	}
}

func (m *merger) mergeAll() {
	moved := map[string]string{}
	for _, files := range pairFiles(m.baseline, m.upstream, nil) {
		if _, taken := m.fork[files.to]; files.from != "" {
			moved[files.from] = files.to
		} else if !taken {
			m.result[files.to] = m.upstream[files.to]
		}
	}
	for _, file := range m.files {
		ours, upstreamFile := m.fork[file.to], cmp.Or(moved[file.from], file.to)
		theirs, present := m.upstream[upstreamFile]
		switch {
		case file.from == "" && !present:
			m.carry(file.to, 0, file.changes...)
		case file.from == "" && sameContents(ours, theirs), file.to == "" && !present:
			m.absorb(file.changes...)
		case file.from == "":
			m.conflict("upstream has added a different file; the fork's stays", file.changes...)
		case file.to == "" && sameContents(m.baseline[file.from], theirs):
			m.carry(upstreamFile, 0, file.changes...)
		case file.to == "":
			m.conflict("upstream has changed this file; it stays deleted", file.changes...)
		case moved[file.from] == "" && len(file.changes) == 0:
			delete(m.result, file.to)
		case moved[file.from] == "":
			m.conflict("upstream has deleted this file; the fork's stays", file.changes...)
		default:
			target, changes := m.mergeName(file, upstreamFile)
			m.result[target] = m.mergeContents(m.baseline[file.from], ours, upstreamFile, target, changes)
		}
	}
}

// checkFolders refuses a result that no disk can hold. Were the file a symbolic link, writing below
// it would replace some other file.
func (m *merger) checkFolders() error {
	for _, file := range m.result.Paths() {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			if _, isFile := m.result[folder]; isFile {
				return fmt.Errorf("%s would be both a file and the folder of %s: rename the fork's, and update again",
					path.Join(m.pin.Folder, folder), path.Base(file))
			}
		}
	}
	return nil
}

// mergeName gives the file's path after the update, and its changes other than a rename.
func (m *merger) mergeName(file fileAccount, upstreamFile string) (string, []Change) {
	_, taken := m.fork[upstreamFile]
	if file.from == file.to && upstreamFile != file.to {
		if !taken {
			delete(m.result, file.to)
			return upstreamFile, file.changes
		}
		m.conflict("upstream has renamed it to "+upstreamFile+", which the fork has", Change{File: file.to})
	}
	if file.from == file.to {
		return file.to, file.changes
	}
	switch _, alsoUpstream := m.upstream[file.to]; {
	case upstreamFile == file.to:
		m.absorb(file.changes[0])
	case upstreamFile != file.from:
		m.conflict("upstream has renamed it to "+upstreamFile+"; the fork's name stays", file.changes[0])
	case alsoUpstream:
		m.conflict("upstream has added a file of this name; the fork's stays", file.changes[0])
	default:
		m.carry(upstreamFile, 0, file.changes[0])
	}
	return file.to, file.changes[1:]
}

func (m *merger) mergeContents(base, ours provenance.File, upstreamFile, target string, changes []Change) provenance.File {
	theirs, merged := m.upstream[upstreamFile], ours
	switch {
	case sameContents(base, theirs):
		m.carry(upstreamFile, 0, changes...)
	case sameContents(ours, theirs):
		m.absorb(changes...)
	case len(changes) == 0:
		merged.Data = theirs.WithEndsOf(ours).Data
	case opaque(base, ours, theirs):
		m.conflict("upstream has changed this file too, and it is not text; the fork's stays", changes...)
		return ours
	default:
		lines := m.mergeLines(splitLines(base.Normal()), splitLines(ours.Normal()), upstreamFile, target, changes)
		if merged.Data = []byte(strings.Join(lines, "")); ours.CRLF() {
			merged = merged.WithEndsOf(ours)
		}
	}
	if ours.Mode == base.Mode {
		merged.Mode = theirs.Mode
	}
	return merged
}

// mergeLines treats changes that only touch as meeting, as git does: their order would be a guess.
func (m *merger) mergeLines(base, ours []string, upstreamFile, target string, edits []Change) (merged []string) {
	theirs := splitLines(m.upstream[upstreamFile].Normal())
	var ourSpans []span
	for _, edit := range edits {
		ourSpans = append(ourSpans, span{edit.start(), edit.end(), edit.forkLine - 1, edit.forkLine - 1 + len(edit.Added)})
	}
	theirSpans, next := diffLines(base, theirs), 0
	for _, c := range clusters(ourSpans, theirSpans, func(a, b span) bool { return b.start <= a.end }) {
		merged, next = append(merged, base[next:c.ours.start]...), c.ours.end
		ourText, theirText := ours[c.ours.newStart:c.ours.newEnd], theirs[c.theirs.newStart:c.theirs.newEnd]
		var local []Change
		allUpstream := true
		for _, i := range c.ourIndexes {
			edit := edits[i]
			edit.forkFile, edit.forkLine = target, len(merged)+1
			local = append(local, edit)
			allUpstream = allUpstream && slices.ContainsFunc(c.theirIndexes, func(j int) bool {
				s := theirSpans[j]
				return s.start == edit.start() && s.end == edit.end() && slices.Equal(edit.Added, theirs[s.newStart:s.newEnd])
			})
		}
		switch {
		case len(c.theirIndexes) == 0:
			m.carry(upstreamFile, c.theirs.newStart-c.theirs.start, local...)
			merged = append(merged, ourText...)
		case allUpstream || slices.Equal(ourText, theirText):
			m.absorb(local...)
			merged = append(merged, theirText...)
		default:
			m.conflict("upstream has changed these lines too; both are between markers", local...)
			merged = append(merged, slices.Concat([]string{forkMarker}, ended(ourText), []string{baselineMarker},
				ended(base[c.ours.start:c.ours.end]), []string{middleMarker}, ended(theirText), []string{upstreamMarker})...)
		}
	}
	return append(merged, base[next:]...)
}

// ended makes sure that a marker after the lines starts a line.
func ended(lines []string) []string {
	if last := len(lines) - 1; last >= 0 && !strings.HasSuffix(lines[last], "\n") {
		return append(slices.Clone(lines[:last]), lines[last]+"\n")
	}
	return lines
}
