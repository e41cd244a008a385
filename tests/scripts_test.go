package tests

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/bench"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/ports/rv32"
)

const (
	scriptHeap    = 64 << 10
	scriptTimeout = 2 * time.Minute
)

// script is a program with a .out file beside it. A file without one is there to be imported.
type script struct {
	path    string
	program func() (bench.Program, error)
}

var compilesAtRunTime = regexp.MustCompile(`(?m)^// Needs the host's compiler`)

// needsCompiler says whether the script declares that it uses eval or the Function constructor.
func (s script) needsCompiler(t *testing.T) bool {
	source, err := os.ReadFile(s.path)
	if err != nil {
		t.Fatal(err)
	}
	return compilesAtRunTime.Match(source)
}

func (s script) compile(t *testing.T) bench.Program {
	t.Helper()
	program, err := s.program()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

var allScripts = sync.OnceValues(func() (scripts []script, err error) {
	for _, folder := range []string{"bench", "cases", "conformance"} {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			extension := filepath.Ext(path)
			if err != nil || extension != ".js" && extension != ".ts" {
				return err
			}
			if _, err := os.Stat(strings.TrimSuffix(path, extension) + ".out"); err == nil {
				scripts = append(scripts, script{path, sync.OnceValues(func() (bench.Program, error) {
					return bench.ReadProgram(path)
				})})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return scripts, nil
})

// forScripts runs a parallel subtest for each script whose path has one of the prefixes.
func forScripts(t *testing.T, prefixes []string, test func(t *testing.T, s script)) {
	scripts, err := allScripts()
	if err != nil {
		t.Fatal(err)
	}
	for _, prefix := range prefixes {
		found := false
		for _, s := range scripts {
			if strings.HasPrefix(s.path, prefix) {
				found = true
				t.Run(s.path, func(t *testing.T) {
					t.Parallel()
					test(t, s)
				})
			}
		}
		if !found {
			t.Errorf("no script's path starts with %s", prefix)
		}
	}
}

var (
	everyScript       = []string{"bench/", "cases/", "conformance/"}
	conformanceScript = []string{"conformance/"}
)

func withTimeout(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), scriptTimeout)
	t.Cleanup(cancel)
	return ctx
}

// missingTool skips the test, except in CI, where a skipped test would pass unseen.
func missingTool(t *testing.T, err error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	t.Skip(err)
}

func needRV32(t *testing.T) {
	t.Helper()
	if err := rv32.CheckTools(); err != nil {
		missingTool(t, err)
	}
	if _, err := rv32.Firmware(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func checkOutput(t *testing.T, want, got []byte) {
	t.Helper()
	if !bytes.Equal(want, got) {
		t.Errorf("output (-want +got):\n%s", cmp.Diff(strings.Split(string(want), "\n"), strings.Split(string(got), "\n")))
	}
}

func checkProgram(t *testing.T, program bench.Program, target string) run.Stats {
	t.Helper()
	var output bytes.Buffer
	stats, err := run.Image(withTimeout(t), program.Image, run.Options{Target: target, Heap: scriptHeap, Stdout: &output})
	if err != nil {
		t.Error(err)
	}
	checkOutput(t, program.Output, output.Bytes())
	return stats
}

func compileText(t *testing.T, name, source string) []byte {
	t.Helper()
	compiled, err := compiler.CompileSource(name, []byte(source), compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	image, err := compiled.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func TestScriptsOnHost(t *testing.T) {
	forScripts(t, everyScript, func(t *testing.T, s script) {
		checkProgram(t, s.compile(t), run.Host)
	})
}

func TestScriptsUnoptimisedOnHost(t *testing.T) {
	forScripts(t, everyScript, func(t *testing.T, s script) {
		compiled, err := compiler.CompileFile(s.path, compiler.Options{NoOptimize: true})
		if err != nil {
			t.Fatal(err)
		}
		program := s.compile(t)
		if program.Image, err = compiled.Encode(); err != nil {
			t.Fatal(err)
		}
		checkProgram(t, program, run.Host)
	})
}

func TestScriptsOnRV32(t *testing.T) {
	const stackLimit = 6 << 10
	needRV32(t)
	forScripts(t, everyScript, func(t *testing.T, s script) {
		if s.needsCompiler(t) {
			t.Skip("a device has no compiler")
		}
		if stats := checkProgram(t, s.compile(t), run.RV32); stats.CStackBytes > stackLimit {
			t.Errorf("the engine used %d bytes of C stack; the limit is %d", stats.CStackBytes, stackLimit)
		}
	})
}

// Run as amd64 and as 386, this shows that all three machines agree.
func TestSmallestHeapIsTheSameOnHostAndRV32(t *testing.T) {
	needRV32(t)
	scripts := []string{
		"bench/oven_pid", "bench/http_server", "cases/class_layers", "cases/json_telemetry",
		"cases/string_units", "conformance/generators/", "conformance/proxy/",
	}
	forScripts(t, scripts, func(t *testing.T, s script) {
		if s.needsCompiler(t) {
			t.Skip("a device has no compiler")
		}
		program, ctx := s.compile(t), withTimeout(t)
		smallest, err := program.SmallestHeap(ctx, 1, scriptHeap)
		if err != nil {
			t.Fatal(err)
		}
		for heap, want := range map[int]bool{smallest: true, smallest - 1: false} {
			if fits, err := program.Fits(ctx, run.RV32, heap); err != nil || fits != want {
				t.Errorf("the host needs %d bytes; on rv32 with %d, fits = %t, error %v", smallest, heap, fits, err)
			}
		}
	})
}
