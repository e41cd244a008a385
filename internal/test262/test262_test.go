package test262

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/internal/machinecode"
)

func TestMetadata(t *testing.T) {
	got, err := parseMetadata("/*---\r\ninfo: |\r\n  flags: [raw]\r\n\r\nflags: [async, onlyStrict]\nincludes:\n- a.js\n- b.js\nnegative:\n  type: TypeError\n  phase: runtime\n---*/")
	want := metadata{[]string{"async", "onlyStrict"}, []string{"a.js", "b.js"}, "runtime", "TypeError"}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(metadata{})); err != nil || diff != "" {
		t.Errorf("error %v, metadata (-want +got):\n%s", err, diff)
	}
}

func FuzzMetadata(f *testing.F) {
	f.Add("/*---\nflags: [a]\nnegative:\n  phase: parse\n  type: E\n---*/")
	f.Fuzz(func(t *testing.T, source string) {
		if m, err := parseMetadata(source); err == nil && (m.phase == "") != (m.errorType == "") {
			t.Errorf("half of a negative: %+v", m)
		}
	})
}

// scripted is an engine whose outcome the test chooses.
type scripted struct {
	outcome Outcome
	err     error
	device  bool
	images  *int
}

func (s scripted) Device() bool { return s.device }

func (s scripted) Run(_ context.Context, images [][]byte, _ *machinecode.Code) (Outcome, error) {
	if s.images != nil {
		*s.images = len(images)
	}
	return s.outcome, s.err
}

func checkoutWith(front, code string) fstest.MapFS {
	return fstest.MapFS{
		"harness/assert.js": {Data: []byte("function assert() {}")}, "harness/sta.js": {},
		"harness/doneprintHandle.js": {}, "harness/lexical.js": {Data: []byte("const shared = 1;")},
		"test/a.js": {Data: []byte("/*---\n" + front + "\n---*/\n" + code)},
	}
}

func TestVerdicts(t *testing.T) {
	const (
		early   = "negative:\n  phase: parse\n  type: SyntaxError"
		runtime = "negative:\n  phase: runtime\n  type: TypeError"
		async   = "flags: [async]"
	)
	for name, test := range map[string]struct {
		front, code string
		engine      scripted
		want        Status
	}{
		"ends":                 {want: Passed},
		"throws":               {engine: scripted{outcome: Outcome{Thrown: "Error"}}, want: Failed},
		"does not compile":     {code: "let let;", want: Failed},
		"engine fails":         {engine: scripted{err: errors.New("trap")}, want: Crashed},
		"early error":          {front: early, code: "var eval;", want: Passed},
		"no early error":       {front: early, want: Failed},
		"right error":          {front: runtime, engine: scripted{outcome: Outcome{Thrown: "TypeError: x"}}, want: Passed},
		"wrong error":          {front: runtime, engine: scripted{outcome: Outcome{Thrown: "RangeError"}}, want: Failed},
		"no error":             {front: runtime, want: Failed},
		"done":                 {front: async, engine: scripted{outcome: Outcome{Output: asyncPassed}}, want: Passed},
		"done, then failed":    {front: async, engine: scripted{outcome: Outcome{Output: asyncPassed + asyncFailed}}, want: Failed},
		"never done":           {front: async, want: Failed},
		"sloppy":               {front: "flags: [noStrict]", want: Skipped},
		"missing harness":      {front: "includes: [absent.js]", want: Failed},
		"eval on a device":     {code: "(0, eval)('')", engine: scripted{outcome: Outcome{Thrown: "EvalError"}, device: true}, want: Skipped},
		"a device's rejection": {engine: scripted{outcome: Outcome{Output: scriptEnded, Thrown: "1"}, device: true}, want: Passed},
	} {
		runner := Runner{Checkout: checkoutWith(test.front, test.code), Engine: test.engine}
		if got := runner.Run(t.Context(), "test/a.js"); got.Status != test.want {
			t.Errorf("%s: got %+v, want %s", name, got, test.want)
		}
	}
}

func TestHarnessImages(t *testing.T) {
	for device, want := range map[bool]int{false: 4, true: 1} {
		var got int
		runner := Runner{Checkout: checkoutWith("includes: [lexical.js]", ""), Engine: scripted{device: device, images: &got}}
		if result := runner.Run(t.Context(), "test/a.js"); result.Status != Passed || got != want {
			t.Errorf("device %t: %+v with %d images, want %d", device, result, got, want)
		}
	}
}

// misbehaving is a checkout whose process dies or hangs on reading certain tests.
type misbehaving struct{ fstest.MapFS }

func (m misbehaving) ReadFile(name string) ([]byte, error) {
	switch name {
	case "crash":
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	}
	return m.MapFS.ReadFile(name)
}

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "serve" {
		runner := Runner{Checkout: misbehaving{checkoutWith("flags: [module]", "")}}
		if runner.Serve(os.Stdin, os.Stdout, time.Minute) != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func TestCrashesAndHangsAreContained(t *testing.T) {
	pool := Pool{Command: []string{os.Args[0], "serve"}, Workers: 2, Timeout: 2 * time.Second}
	results, err := RunAll(t.Context(), pool, []string{"crash", "test/a.js", "hang", "test/a.js"})
	var got []Status
	for _, result := range results {
		got = append(got, result.Status)
	}
	if diff := cmp.Diff([]Status{Crashed, Skipped, TimedOut, Skipped}, got); err != nil || diff != "" {
		t.Errorf("error %v, statuses (-want +got):\n%s", err, diff)
	}
}

func TestKnownFailures(t *testing.T) {
	known, err := ParseKnown("known", []byte("# why\nmended\nstill\ncrashes\n\n# other\nunrun\n"))
	if err != nil {
		t.Fatal(err)
	}
	results := []Result{{Path: "mended", Status: Passed}, {Path: "still", Status: Failed, Message: "x"}, {Path: "crashes", Status: Crashed, Message: "x"}, {Path: "new", Status: Failed, Message: "first\nsecond"}}
	regressions, mended := known.Compare(results)
	if diff := cmp.Diff([][]Result{results[2:], results[:1]}, [][]Result{regressions, mended}); diff != "" {
		t.Errorf("regressions and mended (-want +got):\n%s", diff)
	}
	known.Update(results)
	if diff := cmp.Diff("# Not yet explained: first\nnew\n\n# other\nunrun\n\n# why\ncrashes\nstill\n", string(known.Format())); diff != "" {
		t.Errorf("updated (-want +got):\n%s", diff)
	}
	if _, err := ParseKnown("known", []byte("\nbare\n")); err == nil || !strings.HasPrefix(err.Error(), "known:2:") {
		t.Errorf("a path without a cause gave %v", err)
	}
}

func TestSelectAndTable(t *testing.T) {
	paths, err := Select("test/a/1\ntest/a/2\ntest/b/1\ntest/a/3\n", []string{"a/"}, 2)
	if diff := cmp.Diff([]string{"test/a/1", "test/a/3"}, paths); err != nil || diff != "" {
		t.Errorf("error %v, paths (-want +got):\n%s", err, diff)
	}
	got := Table([]Result{{Path: "test/a/x/1", Status: Passed}, {Path: "test/a/2", Status: Passed}, {Path: "test/a/3", Status: TimedOut}, {Path: "test/b/1", Status: Skipped}}, 1)
	const want = `directory  passed  failed skipped     rate
a/              2       1       0   66.66%
b/              0       0       1        -
total           2       1       1   66.66%
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("table (-want +got):\n%s", diff)
	}
}
