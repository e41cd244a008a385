// Package divergences accounts for every way in which a vendored tree differs from its upstream: it
// diffs the two, matches each change with a [Record], audits them, and carries the changes to a new
// upstream. docs/fork.md describes the commands.
//
// The mquickjs folder holds Kiln's own records, which package selfaudit checks.
package divergences

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kiln/kiln/provenance"
)

// Project is a folder with vendored trees, their pins and their records.
type Project struct {
	root    string
	pins    []*provenance.Pin
	records []*Record
}

// Open reads the project at root, which need have no pin yet.
func Open(root string) (*Project, error) {
	if _, err := os.Stat(root); err != nil {
		return nil, err
	}
	pins, err := provenance.ReadPins(os.DirFS(root))
	if err != nil {
		return nil, err
	}
	records, err := provenance.ReadAll(os.DirFS(root), Folder, func(record *Record, name string) error {
		record.Name = name
		return provenance.CheckName(name)
	})
	return &Project{root, pins, records}, err
}

var errNoPin = errors.New("no tree is pinned here: start with `kiln fork init`")

// Pin returns a copy of the named tree's pin. The name may be empty if there is only one.
func (p *Project) Pin(name string) (provenance.Pin, error) {
	var names []string
	for _, pin := range p.pins {
		if pin.Name == name || name == "" && len(p.pins) == 1 {
			return *pin, nil
		}
		names = append(names, pin.Name)
	}
	if len(names) == 0 {
		return provenance.Pin{}, errNoPin
	}
	return provenance.Pin{}, fmt.Errorf("choose one of the trees with --tree: %s", strings.Join(names, ", "))
}

// ownFile reports whether a path in a pinned tree is one of this package's, as it is when the tree
// is the whole project.
func ownFile(pin *provenance.Pin, file string) bool {
	first, _, _ := strings.Cut(path.Join(pin.Folder, file), "/")
	return first == Folder || first == provenance.Folder || first == reportPath
}

func (p *Project) readFork(pin *provenance.Pin) (provenance.Tree, error) {
	tree, err := provenance.ReadFolder(filepath.Join(p.root, pin.Folder), func(file string) bool {
		return ownFile(pin, file) || provenance.Matches(pin.Ignore, file) && !strings.HasPrefix(pin.License+"/", file+"/")
	})
	return pin.Tracked(tree), err
}

// fetch moves a pin to the upstream that it names, and returns the new baseline.
func (p *Project) fetch(ctx context.Context, pin *provenance.Pin) (provenance.Tree, error) {
	if err := pin.Check(); err != nil {
		return nil, err
	}
	upstream, err := pin.Fetch(ctx, p.root)
	maps.DeleteFunc(upstream, func(file string, _ provenance.File) bool { return ownFile(pin, file) })
	return pin.Set(upstream), err
}

func (p *Project) recordsOf(tree string) []*Record {
	return slices.DeleteFunc(slices.Clone(p.records), func(r *Record) bool { return r.Tree != tree })
}

func (p *Project) account(tree string) (*account, error) {
	if p.interrupted() {
		return nil, errInterrupted
	}
	pin, err := p.Pin(tree)
	if err != nil {
		return nil, err
	}
	baseline, err := pin.Baseline(os.DirFS(p.root))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pin.BaselinePath(), err)
	}
	fork, err := p.readFork(&pin)
	if err != nil {
		return nil, err
	}
	return newAccount(&pin, baseline, fork, p.recordsOf(pin.Name)), nil
}

// Trees returns a tree's baseline and its tracked files, the latter with the baseline's line ends
// unless exact is set.
func (p *Project) Trees(tree string, exact bool) (baseline, fork provenance.Tree, err error) {
	a, err := p.account(tree)
	if err != nil {
		return nil, nil, err
	}
	if !exact {
		useEndsOf(a.baseline, a.fork)
	}
	return a.baseline, a.fork, nil
}

// Init pins a new tree. If its folder is absent or empty, Init copies the upstream there and returns
// true; otherwise it adopts what is there. A tree without a name takes its folder's.
func (p *Project) Init(ctx context.Context, pin *provenance.Pin) (vendored bool, err error) {
	root, err := filepath.Abs(p.root)
	if err != nil {
		return false, err
	}
	if within, err := filepath.Rel(root, pin.Folder); err == nil {
		pin.Folder = within
	}
	pin.Name = cmp.Or(pin.Name, provenance.NameAfter(filepath.Base(filepath.Join(root, pin.Folder))))
	pin.Folder = filepath.ToSlash(filepath.Clean(pin.Folder))
	for _, other := range p.pins {
		if other.Folder == pin.Folder {
			return false, fmt.Errorf("%s already pins %s; `kiln fork update` moves it to another upstream", other.Path(), other.Folder)
		} else if other.Name == pin.Name {
			return false, fmt.Errorf("the tree in %s is already called %s: give this one another name with --tree", other.Folder, other.Name)
		}
	}
	baseline, err := p.fetch(ctx, pin)
	if err != nil {
		return false, err
	}
	present, err := os.ReadDir(filepath.Join(p.root, pin.Folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	files := provenance.Tree{}
	if vendored = len(present) == 0; vendored {
		for file, contents := range baseline {
			files[path.Join(pin.Folder, file)] = contents
		}
	} else if err := p.checkRelated(pin, baseline); err != nil {
		return false, err
	}
	return vendored, p.savePin(pin, baseline, files)
}

// checkRelated refuses to adopt a tree that has no file of the baseline but the licence.
func (p *Project) checkRelated(pin *provenance.Pin, baseline provenance.Tree) error {
	fork, err := p.readFork(pin)
	shared := func(files pair) bool { return files.from != "" && files.to != "" && files.from != pin.License }
	if err != nil || slices.ContainsFunc(pairFiles(baseline, fork, nil), shared) {
		return err
	}
	return fmt.Errorf("%s is not empty, and has no file of %s: name its upstream with --from, or choose an empty folder", pin.Folder, pin.Origin)
}

// Repin replaces a pin and its baseline, and leaves the tree as it is.
func (p *Project) Repin(ctx context.Context, pin *provenance.Pin) error {
	baseline, err := p.fetch(ctx, pin)
	if err != nil {
		return err
	}
	return p.savePin(pin, baseline, provenance.Tree{})
}

func (p *Project) savePin(pin *provenance.Pin, baseline, files provenance.Tree, conflicts ...string) error {
	encoded, err := pin.Encode(baseline)
	if err != nil {
		return err
	}
	maps.Copy(files, encoded)
	p.pins = append(slices.DeleteFunc(p.pins, func(other *provenance.Pin) bool { return other.Name == pin.Name }), pin)
	return p.save(files, conflicts...)
}

// save writes the files, with the records and the report, as one step. A zero File is removed.
func (p *Project) save(files provenance.Tree, conflicts ...string) (err error) {
	if page := p.currentReport(); len(page) > 0 && !strings.HasPrefix(string(page), reportBanner) {
		return fmt.Errorf("%s was not written by this command, which would replace it: rename it first", reportPath)
	}
	for _, record := range p.records {
		if files[record.path()], err = provenance.EncodeJSON(record); err != nil {
			return err
		}
	}
	files[reportPath] = provenance.File{Data: p.report(), Mode: provenance.Regular}
	return p.commit(files, conflicts)
}

// Claim gives unclaimed changes to a record, which it creates or amends, and drops the record's
// stale claims. A selector is FILE, FOLDER, FILE:LINE or FILE:FUNCTION, from the project's root or
// the tree's; with none it takes all. It returns a line on each claim that was made or dropped.
func (p *Project) Claim(details Record, selectors []string) (notes []string, err error) {
	record, err := p.amend(details)
	if err != nil {
		return nil, err
	}
	a, err := p.account(record.Tree)
	if err != nil {
		return nil, err
	}
	changes := a.changes()
	taken, err := a.choose(changes, selectors)
	if err != nil {
		return nil, err
	}
	if len(taken) == 0 && len(record.Claims) == 0 && record.AbsorbedIn == "" {
		return nil, fmt.Errorf("%s has no unclaimed change", a.pin.Folder)
	}
	for _, change := range taken {
		change.record, record.AbsorbedIn = record, ""
		notes = append(notes, "claimed "+a.place(*change).String())
	}
	for _, claim := range a.stale {
		if claim.record == record || slices.ContainsFunc(taken, claim.replacedBy) {
			notes = append(notes, fmt.Sprintf("dropped the stale claim of %s on %s", claim.record.Name, a.place(claim)))
		} else {
			changes = append(changes, claim)
		}
	}
	p.setClaims(record.Tree, changes)
	return notes, p.save(provenance.Tree{})
}

func (p *Project) amend(details Record) (*Record, error) {
	if err := provenance.CheckName(details.Name); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(p.records, func(r *Record) bool { return r.Name == details.Name })
	if i < 0 {
		pin, err := p.Pin(details.Tree)
		if err != nil {
			return nil, err
		}
		if details.Reason == "" {
			return nil, fmt.Errorf("the new record %s needs a --reason", details.Name)
		}
		i, p.records = len(p.records), append(p.records, &Record{Name: details.Name, Tree: pin.Name})
	}
	r := p.records[i]
	if details.Tree != "" && details.Tree != r.Tree {
		return nil, fmt.Errorf("the record %s belongs to the tree %s", r.Name, r.Tree)
	}
	r.Reason, r.Upstream = cmp.Or(details.Reason, r.Reason), cmp.Or(details.Upstream, r.Upstream)
	r.Until, r.Test = cmp.Or(details.Until, r.Until), cmp.Or(details.Test, r.Test)
	return r, nil
}

func (p *Project) setClaims(tree string, changes []Change) {
	for _, record := range p.recordsOf(tree) {
		record.Claims = []Change{}
	}
	for _, change := range changes {
		if record := change.record; record != nil {
			change.record, change.forkFile, change.forkLine = nil, "", 0
			record.Claims = append(record.Claims, change)
		}
	}
}

func (c Change) replacedBy(other *Change) bool {
	return c.File == other.File && (c.Kind != Edit || other.Kind != Edit || c.start() <= other.end() && other.start() <= c.end())
}

func (a *account) choose(changes []Change, selectors []string) (taken []*Change, err error) {
	used := map[string]bool{}
	for i, change := range changes {
		chosen := change.record == nil && len(selectors) == 0
		for _, selector := range selectors {
			if change.record == nil && a.selects(selector, change) {
				chosen, used[selector] = true, true
			}
		}
		if chosen && slices.ContainsFunc(change.Added, isConflictMarker) {
			return nil, fmt.Errorf("%s: resolve this conflict first", a.place(change))
		} else if chosen {
			taken = append(taken, &changes[i])
		}
	}
	for _, selector := range selectors {
		if !used[selector] {
			return nil, fmt.Errorf("no unclaimed change is at %s; `kiln fork audit` lists them", selector)
		}
	}
	return taken, nil
}

func (a *account) selects(selector string, change Change) bool {
	file, within, _ := strings.Cut(filepath.ToSlash(selector), ":")
	prefix := path.Clean(file) + "/"
	if prefix != "./" && !strings.HasPrefix(change.forkFile+"/", prefix) && !strings.HasPrefix(path.Join(a.pin.Folder, change.forkFile)+"/", prefix) {
		return false
	}
	if line, err := strconv.Atoi(within); err == nil {
		return change.forkLine <= line && line < change.forkLine+max(1, len(change.Added))
	}
	return within == "" || within == change.Function
}
