package divergences

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/provenance"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func treeOf(pathsAndTexts ...string) provenance.Tree {
	tree := provenance.Tree{}
	for file := range slices.Chunk(pathsAndTexts, 2) {
		tree[file[0]] = provenance.File{Data: []byte(file[1]), Mode: provenance.Regular}
	}
	return tree
}

// put makes a folder hold exactly the tree.
func put(t *testing.T, folder string, tree provenance.Tree) string {
	t.Helper()
	check(t, os.RemoveAll(folder))
	for name, file := range tree {
		name = filepath.Join(folder, name)
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if file.Mode == provenance.Symlink {
			check(t, os.Symlink(string(file.Data), name))
		} else {
			check(t, os.WriteFile(name, file.Data, os.FileMode(file.Mode&0o777)))
		}
	}
	return folder
}

func texts(tree provenance.Tree) map[string]string {
	all := map[string]string{}
	for name, file := range tree {
		all[name] = fmt.Sprintf("%o %s", file.Mode, file.Data)
	}
	return all
}

func expect[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func applyWith(t *testing.T, upstream, fork provenance.Tree, tool ...string) {
	t.Helper()
	if _, err := exec.LookPath(tool[0]); err != nil {
		t.Skip(err)
	}
	patch := Diff(upstream, fork)
	command := exec.Command(tool[0], tool[1:]...)
	command.Dir, command.Stdin = put(t, filepath.Join(t.TempDir(), "tree"), upstream), bytes.NewReader(patch)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CEILING_DIRECTORIES="+filepath.Dir(command.Dir))
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s\n%s", err, output, patch)
	}
	expect(t, "the patched tree", texts(fork), texts(must(provenance.ReadFolder(command.Dir, nil))))
}

const source = `#include "a.h"

static int
first(int a,
      int b)
{
#if A
    if (a) {
#else
    if (b) {
#endif
        return 1;
    }
    return 2;
}

int declared(void);
static int one_line(void) { return 3; }

/* A comment. */
NATIVE(second) {
    step(1);
    step(2);
    step(3);
}
`

func TestDiffOfEveryKindOfFile(t *testing.T) {
	upstream := treeOf("gone.c", "a\n", "old/name.c", source, "same", "x\ny\n", "tail", "a\nb", "empty gone", "", "a space", "1\n",
		"é\"", "1\n", "mode", "#!\n", "crlf", "a\r\nb\r\n", "ends", "a\n", "link", "text\n")
	fork := treeOf("new.c", "b", "new/name.c", source+"int more;\n", "moved", "x\ny\n", "tail", "a\nb\nc", "empty", "", "a space", "2\n",
		"é\"", "\xff\n", "crlf", "a\r\nc\r\n", "ends", "a\r\n")
	fork["mode"] = provenance.File{Data: []byte("#!\n"), Mode: provenance.Executable}
	fork["link"] = provenance.File{Data: []byte("tail"), Mode: provenance.Symlink}
	t.Run("patch", func(t *testing.T) { applyWith(t, upstream, fork, "patch", "-p1", "--binary", "--force") })

	noise := make([]byte, 1001)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	upstream["blob"], upstream["blob gone"] = treeOf("", "\x00a")[""], treeOf("", "\x00b")[""]
	fork["blob"], fork["blob new"] = treeOf("", "\x00"+string(noise))[""], treeOf("", "\x00c")[""]
	t.Run("git", func(t *testing.T) { applyWith(t, upstream, fork, "git", "apply") })
	if patch := Diff(upstream, fork); !bytes.Contains(patch, []byte("rename from old/name.c\nrename to new/name.c\n")) {
		t.Errorf("the rename is not shown as one:\n%s", patch)
	}
}

func TestFunctions(t *testing.T) {
	changed := strings.NewReplacer("return 2", "return 0", "return 3", "return 4", "    step(3);\n", "", "a.h", "b.h").Replace(source)
	upstream, fork := treeOf("a.c", source), treeOf("a.c", changed)
	expect(t, "stat", strings.Fields(`a.c +1 -1  a.c first +1 -1  a.c one_line +1 -1  a.c second +0 -1
		files changed: 1 +3 -4`), strings.Fields(string(Stat(upstream, fork))))
	if patch := Diff(upstream, fork); !bytes.Contains(patch, []byte("@@ first(int a,\n")) {
		t.Errorf("no hunk names its function:\n%s", patch)
	}
}

func TestCRLFCheckout(t *testing.T) {
	upstream, fork := treeOf("a.c", "a\nb\n", "b.c", "c\n"), treeOf("a.c", "a\r\nb\r\n", "b.c", "c\n")
	expect(t, "one converted file is a change", false, MatchLineEnds(upstream, fork))
	fork = treeOf("a.c", "a\r\nb\r\n", "b.c", "c\r\n")
	expect(t, "all of them are a checkout", true, MatchLineEnds(upstream, fork))
	expect(t, "diff", "", string(Diff(upstream, fork)))
}

// site is a project with one tree, in lib, whose upstream is a folder beside it.
type site struct {
	t              *testing.T
	root, upstream string
}

func licensed(tree provenance.Tree) provenance.Tree {
	if _, given := tree["LICENSE"]; !given {
		tree["LICENSE"] = treeOf("", "Free.\n")[""]
	}
	return tree
}

func newSite(t *testing.T, upstream provenance.Tree) site {
	s := site{t, t.TempDir(), put(t, filepath.Join(t.TempDir(), "upstream"), licensed(upstream))}
	pin := &provenance.Pin{Name: "lib", Folder: "lib", Upstream: provenance.Upstream{Origin: s.upstream}}
	expect(t, "vendored", true, must(s.open().Init(t.Context(), pin)))
	return s
}

func (s site) open() *Project           { return must(Open(s.root)) }
func (s site) set(tree provenance.Tree) { put(s.t, filepath.Join(s.root, "lib"), licensed(tree)) }
func (s site) tree() provenance.Tree {
	return must(provenance.ReadFolder(filepath.Join(s.root, "lib"), nil))
}

func (s site) record(name string, selectors ...string) {
	s.t.Helper()
	_, err := s.open().Claim(Record{Name: name, Reason: "For the board."}, selectors)
	check(s.t, err)
}

func (s site) audit(want ...string) {
	s.t.Helper()
	var got []string
	for _, finding := range must(s.open().Audit(false)) {
		got = append(got, finding.Kind+" "+finding.Place.String())
	}
	expect(s.t, "findings", want, got)
}

func (s site) update(upstream provenance.Tree) (summary []string) {
	put(s.t, s.upstream, licensed(upstream))
	pin := must(s.open().Pin(""))
	pin.Aim(provenance.Upstream{})
	outcomes, err := s.open().Update(s.t.Context(), &pin, false)
	if slices.ContainsFunc(outcomes, func(o Outcome) bool { return len(o.Conflicts) > 0 }) {
		expectError(s.t, err, ErrConflicts.Error())
	} else {
		check(s.t, err)
	}
	for _, o := range outcomes {
		summary = append(summary, fmt.Sprint(o.Record, " ", o.Applied, o.Absorbed, len(o.Conflicts)))
	}
	return summary
}

func TestAudit(t *testing.T) {
	s := newSite(t, treeOf("a.c", source))
	s.audit()
	patched := strings.NewReplacer("return 2", "return 0", "step(2)", "step(\"\xe9\")").Replace(source)
	s.set(treeOf("a.c", patched))
	s.audit("unclaimed lib/a.c:14 in first", "unclaimed lib/a.c:23 in second")
	s.record("zero", "a.c:first")
	s.record("latin", "lib/a.c:23")
	s.audit()

	s.set(treeOf("a.c", strings.ReplaceAll(patched, "\n", "\r\n")))
	s.audit()
	s.set(treeOf("a.c", "int above;\n"+patched))
	s.audit("unclaimed lib/a.c:1")
	s.set(treeOf("a.c", strings.Replace(patched, "return 0", "return -1", 1)))
	s.audit("unclaimed lib/a.c:14 in first", "stale lib/a.c:14 in first")
	s.record("zero")
	s.audit()
	s.set(treeOf("a.c", strings.Replace(patched, "return 0", "return 2", 1), "LICENSE", ""))
	s.audit("license lib/LICENSE", "unclaimed lib/LICENSE:1", "stale lib/a.c:14 in first")

	pin := must(s.open().Pin(""))
	check(t, os.WriteFile(filepath.Join(s.root, pin.BaselinePath()), must(pin.Encode(treeOf("a.c", patched)))[pin.BaselinePath()].Data, 0o644))
	check(t, os.WriteFile(filepath.Join(s.root, reportPath), nil, 0o644))
	s.audit("baseline provenance/lib.tar.gz", "report PROVENANCE.md")
}

func TestNeighbouringRecordsStayApart(t *testing.T) {
	added := func(name string) string { return "/*\n * New.\n */\nvoid " + name + "(void) {\n}\n" }
	s := newSite(t, treeOf("a.c", source))
	s.set(treeOf("a.c", source+added("b")))
	s.record("b")
	s.set(treeOf("a.c", source+added("a")+added("b")+added("c")))
	s.audit("unclaimed lib/a.c:26 in a", "unclaimed lib/a.c:36 in c")
	s.record("z", "a.c:a")
	s.record("a", "a.c:c")
	s.audit()
}

func TestUpdate(t *testing.T) {
	edit := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	const list = "1\n2\n3\n4\n5\n6\n7\n8\n"
	s := newSite(t, treeOf("a.c", source, "ours", list, "theirs", "A"+list+list, "blob", "\x00", "dropped", "d\n", "obsolete", "o\n"))
	s.set(treeOf("a.c", edit(source, "return 1", "return 10", "return 3", "return 30", "step(3)", "step(30)"),
		"renamed", list, "theirs", "B"+list+list, "blob", "\x00ours", "obsolete", "o\n", "board.c", "new\n"))
	s.record("applies", "a.c:first", "renamed", "theirs", "dropped", "board.c")
	s.record("absorbed", "a.c:one_line")
	s.record("conflicts")

	upstream := edit(source, "#include", "\n#include", "return 3", "return 30", "step(3)", "step(4)")
	expect(t, "outcomes", []string{"absorbed 0 1 0", "applies 5 0 0", "conflicts 0 0 2"},
		s.update(treeOf("a.c", upstream, "ours", list+"9\n", "moved", "A"+list+list, "blob", "\x00theirs", "dropped", "d\n", "fresh", "f\n")))
	merged := edit(upstream, "return 1", "return 10", "    step(4);\n",
		forkMarker+"    step(30);\n"+baselineMarker+"    step(3);\n"+middleMarker+"    step(4);\n"+upstreamMarker)
	want := licensed(treeOf("a.c", merged, "renamed", list+"9\n", "moved", "B"+list+list, "blob", "\x00ours", "board.c", "new\n", "fresh", "f\n"))
	expect(t, "the tree", texts(want), texts(s.tree()))

	if _, err := s.open().Claim(Record{Name: "conflicts"}, nil); err == nil {
		t.Error("conflict markers were recorded")
	}
	want["a.c"] = treeOf("", edit(upstream, "return 1", "return 10", "step(4)", "step(40)"))[""]
	s.set(want)
	s.record("conflicts")
	s.audit()
}

func expectError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("want an error with %q, got %v", part, err)
	}
}

func TestUpdateWritesNothingBelowALink(t *testing.T) {
	s := newSite(t, treeOf("a.c", source))
	fork := treeOf("a.c", source, "board/pins.h", "ours\n")
	fork["port"] = provenance.File{Data: []byte("board"), Mode: provenance.Symlink}
	s.set(fork)
	s.record("board", ".")
	put(t, s.upstream, licensed(treeOf("a.c", source, "port/pins.h", "theirs\n")))
	pin := must(s.open().Pin(""))
	pin.Aim(provenance.Upstream{})
	_, err := s.open().Update(t.Context(), &pin, false)
	expectError(t, err, "lib/port would be both a file and the folder of pins.h")
	expect(t, "the tree", texts(fork), texts(s.tree()))
	s.audit()
}

func TestRepinKeepsToItsRevision(t *testing.T) {
	s := newSite(t, treeOf("a.c", source))
	put(t, s.upstream, licensed(treeOf("a.c", source+"int newer;\n")))
	pin := must(s.open().Pin(""))
	pin.Amend(provenance.Pin{Ignore: []string{"*.o"}})
	expectError(t, s.open().Repin(t.Context(), &pin), "is no longer at sha256:")
	s.audit()
}

func TestInit(t *testing.T) {
	s := newSite(t, treeOf("a.c", source))
	initialise := func(folder string) (string, error) {
		pin := &provenance.Pin{Folder: folder, Upstream: provenance.Upstream{Origin: s.upstream}}
		_, err := s.open().Init(t.Context(), pin)
		return pin.Name, err
	}
	expect(t, "the name", "mon-moteur-é", must(initialise("vendor/mon moteur (é)")))
	_, err := initialise("vendor/lib")
	expectError(t, err, "another name with --tree")
	put(t, filepath.Join(s.root, "other"), licensed(treeOf("b.c", "int b;\n")))
	_, err = initialise("other")
	expectError(t, err, "name its upstream with --from")
	s.audit()
}

func TestStoredFiles(t *testing.T) {
	s := newSite(t, treeOf("a.c", source))
	s.set(treeOf("a.c", source+"int added;\n"))
	must(s.open().Claim(Record{Name: "added", Reason: "Two\r\nlines."}, nil))
	rewrite := func(file, text string) { check(t, os.WriteFile(filepath.Join(s.root, file), []byte(text), 0o644)) }
	read := func(file string) string { return string(must(os.ReadFile(filepath.Join(s.root, file)))) }
	stored := []string{"provenance/lib.json", "divergences/added.json"}
	for _, file := range append(stored, reportPath) {
		rewrite(file, "\ufeff"+strings.ReplaceAll(read(file), "\n", "\r\n"))
	}
	s.audit()
	for _, file := range stored {
		text := read(file)
		rewrite(file, strings.Replace(text, `"format": 1`, `"novel": true, "format": 2`, 1))
		_, err := Open(s.root)
		expectError(t, err, file+": it is in format 2")
		rewrite(file, text)
	}
}

func TestFinishingAnUpdateReportsItsConflicts(t *testing.T) {
	s := newSite(t, treeOf("blob", "\x00"))
	s.set(treeOf("blob", "\x00ours"))
	s.record("ours")
	put(t, s.upstream, licensed(treeOf("blob", "\x00theirs", "new", "text\n")))
	// An empty folder is in the way, and stops the update after its journal is written.
	obstacle := filepath.Join(s.root, "lib", "new")
	check(t, os.MkdirAll(filepath.Join(obstacle, "empty"), 0o755))
	pin := must(s.open().Pin(""))
	pin.Aim(provenance.Upstream{})
	_, err := s.open().Update(t.Context(), &pin, false)
	expectError(t, err, errInterrupted.Error())
	check(t, os.RemoveAll(obstacle))
	_, err = s.open().Finish()
	expectError(t, err, "ours: 1 in conflict\n  lib/blob: ")
	s.audit("unclaimed lib/blob", "stale divergences/ours.json")
}

func TestInterruptedCommandIsFinished(t *testing.T) {
	s := newSite(t, treeOf("done", "new\n", "pending", "old\n", "edited", "mine\n"))
	before, after := treeOf("", "old\n")[""], treeOf("", "new\n")[""]
	text := must(json.Marshal(journal{Steps: []step{{"lib/done", before, after}, {"lib/edited", before, after}, {"lib/pending", before, after}}}))
	check(t, os.WriteFile(filepath.Join(s.root, journalPath), text, 0o644))
	if _, err := s.open().Audit(false); err != errInterrupted {
		t.Errorf("the audit gave %v", err)
	}
	if found, err := s.open().Finish(); !found || err == nil || !strings.Contains(err.Error(), "lib/edited.merged") {
		t.Errorf("Finish gave %t, %v", found, err)
	}
	expect(t, "the tree", texts(licensed(treeOf("done", "new\n", "pending", "new\n", "edited", "mine\n", "edited.merged", "new\n"))), texts(s.tree()))
	expect(t, "interrupted", false, s.open().interrupted())
}

// mutate edits a text of few distinct lines, which are the hardest to align. Its own lines carry the mark.
func mutate(random *rand.Rand, text, mark string, edits int) string {
	lines := splitLines([]byte(text))
	for i := range edits {
		at := random.IntN(len(lines) + 1)
		var added []string
		for j := range random.IntN(4) {
			added = append(added, []string{"}\n", "\n", "x;\n", fmt.Sprintf("%s %d %d\n", mark, i, j)}[random.IntN(4)])
		}
		lines = slices.Replace(ended(lines), at, min(len(lines), at+random.IntN(3)), added...)
	}
	if text = strings.Join(lines, ""); random.IntN(10) == 0 {
		return strings.TrimSuffix(text, "\n")
	}
	return text
}

func TestRandomEditsLoseNothing(t *testing.T) {
	clean := 0
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			base := mutate(random, "", "base", 200) + "end\n"
			s, ours := newSite(t, treeOf("a.c", base)), base
			for round := range 3 {
				ours = mutate(random, ours, fmt.Sprint("ours", round), 2)
				s.set(treeOf("a.c", ours))
				if _, err := s.open().Claim(Record{Name: "all", Reason: "Random."}, nil); err == nil {
					s.audit()
				}
			}
			applyWith(t, treeOf("a.c", base), treeOf("a.c", ours), "git", "apply")

			theirs := mutate(random, base, "theirs", 3)
			s.update(treeOf("a.c", theirs))
			merged := string(s.tree()["a.c"].Data)
			conflicted := strings.Contains(merged, forkMarker)
			for _, line := range strings.Split(ours+"\n"+theirs+"\n"+base, "\n") {
				removed := !strings.Contains(ours+"\n", line+"\n") || !strings.Contains(theirs+"\n", line+"\n")
				switch present := strings.Contains(merged+"\n", line+"\n"); {
				case !present && (!removed || !strings.HasPrefix(line, "base")) && strings.Contains(line, " "):
					t.Errorf("%q was lost", line)
				case present && removed && strings.HasPrefix(line, "base") && !conflicted:
					t.Errorf("%q came back", line)
				}
			}
			if !conflicted {
				clean++
				s.audit()
			}
		})
	}
	if clean < 20 {
		t.Errorf("only %d merges were clean", clean)
	}
}

func FuzzDiffLines(f *testing.F) {
	f.Add("a\nb\nc\n", "b\nb\nc\nint f() {")
	f.Fuzz(func(t *testing.T, old, now string) {
		before, after := newText("a.c", []byte(old)), newText("a.c", []byte(now))
		rebuilt, next := "", 0
		for _, s := range diffLines(before.lines, after.lines) {
			rebuilt += strings.Join(slices.Concat(before.lines[next:s.start], after.lines[s.newStart:s.newEnd]), "")
			next = s.end
		}
		expect(t, "rebuilt", now, rebuilt+strings.Join(before.lines[next:], ""))
	})
}
