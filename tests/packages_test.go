package tests

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/bench"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
)

// Each program uses one package as npm installs it, and must print what it prints in Node.
func TestPackagesMatchNode(t *testing.T) {
	need(t, "node")
	needPackages(t)
	programs, err := filepath.Glob("packages/*.mjs")
	if err != nil || len(programs) == 0 {
		t.Fatal("there are no programs")
	}
	for _, path := range programs {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			want := execute(t, ".", []string{"TZ=UTC"}, "node", path)
			if len(want) == 0 {
				t.Fatal("the program prints nothing")
			}
			image, err := program.Load(path, compiler.Options{})
			if err != nil {
				t.Fatal(err)
			}
			for _, target := range []string{run.Host, run.RV32} {
				t.Run(target, func(t *testing.T) {
					if target == run.RV32 {
						needRV32(t)
					}
					var got bytes.Buffer
					if _, err := run.Image(withTimeout(t), image, run.Options{Target: target, Heap: 2 << 20, Stdout: &got}); err != nil {
						t.Error(err)
					}
					checkOutput(t, want, got.Bytes())
				})
			}
		})
	}
}

func needPackages(t *testing.T) {
	t.Helper()
	if _, err := os.Stat("../node_modules"); err != nil {
		missingTool(t, fmt.Errorf("run `npm ci` first: %w", err))
	}
}

func TestModernPrograms(t *testing.T) {
	needPackages(t)
	paths, err := filepath.Glob("modern/*.js")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no programs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			modern, err := bench.ReadProgram(path)
			if err == nil {
				_, err = modern.Run(withTimeout(t), run.Host, 8<<20)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}
