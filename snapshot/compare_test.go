package snapshot

// These tests compare a program that has a snapshot with the same program run from its start.

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/parser"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/image"
)

var (
	seeds = flag.Int("seeds", 12, "how many random runs of the zoo to compare")
	cuts  = flag.Int("cuts", 1, "in how many places to divide each script")
)

type program struct {
	unit  *frontend.Unit
	plain *image.Image
}

func compile(name, source string) (program, error) {
	unit, err := frontend.LoadSource(name, []byte(source), frontend.Options{})
	if err != nil {
		return program{}, err
	}
	plain, err := compiler.CompileUnit(unit, compiler.Options{})
	return program{unit, plain}, err
}

func check[T any](result T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

func compileFile(t testing.TB, path string) program {
	return check(compile(path, string(check(os.ReadFile(path))(t))))(t)
}

// device is a context with write-protected images and link data, and what it has printed.
type device struct {
	*cgo.Context
	output *bytes.Buffer
}

func newDevice(t testing.TB, heap int, stress bool) device {
	output := new(bytes.Buffer)
	engine := check(cgo.New(cgo.Options{Heap: heap, Stdout: output, Stderr: output, RandomSeed: 1, Stress: stress}))(t)
	t.Cleanup(engine.Close)
	return device{engine, output}
}

// run runs an image, and then main unless a snapshot has done that. An error becomes output.
func (d device) run(ctx context.Context, img *image.Image) string {
	encoded, err := img.Encode()
	var result cgo.Value
	if err == nil {
		result, err = d.Run(ctx, encoded)
	}
	if err == nil && img.Snapshot == nil {
		if result, err = result.Get("main"); err == nil {
			if result, err = result.Call(ctx); err == nil {
				_, err = result.Await(ctx)
			}
		}
	}
	if err == nil {
		err = d.RunJobs(ctx)
	}
	return fmt.Sprintf("%s%v", d.output, err)
}

// variants gives a program's snapshots with and without moves, and what start-up printed.
func (p program) variants(ctx context.Context) (images []*image.Image, printed string, err error) {
	for _, twinsOnly := range []bool{false, true} {
		var output strings.Builder
		result, err := Take(ctx, p.unit, p.plain, Options{Stdout: &output, Stderr: &output, twinsOnly: twinsOnly})
		if err != nil {
			return nil, "", err
		}
		images, printed = append(images, result.Image), output.String()
	}
	return images, printed, nil
}

// compare runs `prelude` first in each context, and returns what they printed.
func (p program) compare(t *testing.T, images []*image.Image, printed, prelude string, stress bool) string {
	t.Helper()
	// Each collection empties caches that grow with the heap.
	heap := 8 << 20
	if stress {
		heap = 256 << 10
	}
	start := func(stress bool) device {
		d := newDevice(t, heap, stress)
		if prelude != "" {
			check(d.Eval(t.Context(), prelude))(t)
		}
		return d
	}
	plain := start(false)
	defer plain.Close()
	want := plain.run(t.Context(), p.plain)
	for i, img := range images {
		d := start(stress)
		got := printed + d.run(t.Context(), img)
		d.Close()
		if got != want {
			t.Errorf("variant %d (-plain +snapshot):\n%s", i, cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")))
			break
		}
	}
	return want
}

func TestRandomUseOfEveryKindOfObject(t *testing.T) {
	p := compileFile(t, "testdata/zoo.js")
	images, printed, err := p.variants(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			output := p.compare(t, images, printed, fmt.Sprintf("globalThis.seed = %d", seed+1), cgo.StressBuild && seed%6 == 0)
			if !strings.HasSuffix(output, "<nil>") {
				t.Errorf("the program failed: %s", output[max(0, len(output)-500):])
			}
		})
	}
}

func TestTheLibrarysState(t *testing.T) {
	p := compileFile(t, "testdata/waiting.js")
	images, printed, err := p.variants(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if output := p.compare(t, images, printed, "", cgo.StressBuild); !strings.HasSuffix(output, "<Revoked Proxy>\n<nil>") {
		t.Errorf("the program did not reach its end: %s", output)
	}
}

var leadingImports = regexp.MustCompile(`^(\s*(//.*|import [^;]*;))*`)

// divide makes main of a module's statements from some share of them on. Declarations stay outside,
// so what they make is in the snapshot.
func divide(source string, share float64) (string, bool) {
	// The parser gives an import no position.
	imports := leadingImports.FindString(source)
	source = source[len(imports):]
	module, err := parser.ParseFile(nil, "", source, 0, parser.IsModule, parser.WithDisableSourceMaps)
	if err != nil || len(module.Body) < 2 {
		return "", false
	}
	start := func(index int) int {
		if index == len(module.Body) {
			return len(source)
		}
		// A statement's position leaves out its opening parentheses.
		return strings.LastIndexByte(source[:module.Body[index].Idx0()-1], '\n') + 1
	}
	cut := max(1, int(share*float64(len(module.Body))))
	outside, inside := source[:start(cut)], ""
	for index := cut; index < len(module.Body); index++ {
		switch text := source[start(index):start(index+1)]; module.Body[index].(type) {
		case *ast.FunctionDeclaration, *ast.ExportDeclaration, *ast.ClassDeclaration,
			*ast.LexicalDeclaration, *ast.VariableStatement:
			outside += text
		default:
			inside += text
		}
	}
	return imports + "\n" + outside + "\nasync function secondPart() {\n" + inside + "\n}\nexport { secondPart as main };\n", true
}

// compareDivided returns how many of a script's divisions had a start-up that could run.
func compareDivided(t *testing.T, path, prefix string, stress bool) (compared int) {
	source := prefix + string(check(os.ReadFile(path))(t))
	if strings.Contains(source, "Needs the host's compiler") {
		return 0
	}
	for cut := range *cuts {
		divided, ok := divide(source, float64(cut)/float64(*cuts))
		p, err := compile(path, divided)
		if !ok || err != nil {
			t.Logf("cannot divide it: %v", err)
			continue
		}
		images, printed, err := p.variants(t.Context())
		if err != nil && !strings.Contains(err.Error(), ": error: start-up") {
			t.Errorf("%s: %v", path, err)
		} else if err != nil {
			t.Log(err)
		} else {
			p.compare(t, images, printed, "", stress)
			compared++
		}
	}
	return compared
}

func TestDividedScripts(t *testing.T) {
	paths := check(filepath.Glob("../tests/conformance/*/*.js"))(t)
	compared := 0
	for _, path := range paths {
		if filepath.Base(path) == "heap_recovers.js" {
			// It fills the heap, which at start-up is large.
			continue
		}
		t.Run(path, func(t *testing.T) { compared += compareDivided(t, path, "", cgo.StressBuild) })
	}
	if t.Logf("compared %d divisions of %d scripts", compared, len(paths)); compared < len(paths)/2 {
		t.Error("too few could be compared")
	}
}

func TestDividedPackages(t *testing.T) {
	if _, err := os.Stat("../node_modules/zod"); err != nil && os.Getenv("CI") == "" {
		t.Skip("the packages are not installed: run npm ci")
	}
	for _, path := range check(filepath.Glob("../tests/packages/*.mjs"))(t) {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			if compareDivided(t, path, `import "../../snapshot/testdata/still_clock.js";`, false) == 0 {
				t.Error("its start-up could not run")
			}
		})
	}
}
