package provenance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPinRoundTrip(t *testing.T) {
	pin := &Pin{Name: "lib", Folder: "lib", Track: []string{"src"}, Ignore: []string{"*.o"}}
	baseline := pin.Set(Tree{
		"COPYING": {[]byte("Free."), Regular}, "README": {nil, Regular}, "src/deep/a.o": {nil, Regular},
		"src/run": {[]byte("#!\n"), Executable}, "src/link": {[]byte("run"), Symlink},
	})
	if diff := cmp.Diff([]string{"COPYING", "src/link", "src/run"}, baseline.Paths()); diff != "" {
		t.Errorf("tracked (-want +got):\n%s", diff)
	}
	files, err := pin.Encode(baseline)
	check(t, err)
	project := fstest.MapFS{}
	for name, file := range files {
		project[name] = &fstest.MapFile{Data: file.Data}
	}
	pins, err := ReadPins(project)
	check(t, err)
	read, err := pins[0].Baseline(project)
	check(t, err)
	if diff := cmp.Diff(pin, pins[0]) + cmp.Diff(baseline, read); diff != "" {
		t.Errorf("read back (-want +got):\n%s", diff)
	}

	project[pin.Path()].Data = []byte(`{"folder": "../outside"}`)
	if _, err := ReadPins(project); err == nil || !strings.Contains(err.Error(), "provenance/lib.json: the folder") {
		t.Errorf("a folder outside the project gave %v", err)
	}
}

func TestFetchFromGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	repository := t.TempDir()
	git := func(arguments ...string) string {
		command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, arguments...)...)
		command.Dir, command.Env = repository, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		output, err := command.Output()
		check(t, err)
		return strings.TrimSpace(string(output))
	}
	git("init")
	check(t, os.Mkdir(filepath.Join(repository, "src"), 0o755))
	for _, version := range []string{"v1", "v2"} {
		for _, file := range []string{"LICENSE", "other", "src/a b.c"} {
			check(t, os.WriteFile(filepath.Join(repository, file), []byte(version), 0o644))
		}
		git("add", ".")
		git("commit", "-m", version)
		git("tag", version)
	}

	upstream := Upstream{Origin: "file://" + repository, Revision: "v1", Subfolder: "src"}
	tree, err := upstream.Fetch(t.Context(), ".")
	check(t, err)
	first := File{[]byte("v1"), Regular}
	if diff := cmp.Diff(Tree{"LICENSE": first, "a b.c": first}, tree) + cmp.Diff(git("rev-parse", "v1"), upstream.Revision); diff != "" {
		t.Errorf("tree and revision (-want +got):\n%s", diff)
	}

	// Neither uncommitted files nor a bare repository's own are an upstream's.
	check(t, os.WriteFile(filepath.Join(repository, "other"), []byte("uncommitted"), 0o644))
	moved := Upstream{Origin: repository, Revision: "v1"}
	moved.Aim(Upstream{})
	for _, latest := range []Upstream{moved, {Origin: filepath.Join(repository, ".git")}} {
		tree, err := latest.Fetch(t.Context(), ".")
		check(t, err)
		if got := string(tree["other"].Data); got != "v2" {
			t.Errorf("%s gave %q", latest.Origin, got)
		}
	}

	upstream.Revision = "v3"
	if _, err := upstream.Fetch(t.Context(), "."); err == nil || !strings.Contains(err.Error(), "has no revision v3") {
		t.Errorf("an absent revision gave %v", err)
	}
}
