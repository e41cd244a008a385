// Package test262 runs the tests of ECMAScript's conformance suite, from a checkout that lies
// outside this repository, as strict scripts. docs/conformance.md says how to use it.
//
// A [Runner] judges one test on an [Engine]. [RunAll] spreads tests over processes that [Serve]
// them, so that a crash or a hang is one test's failure.
package test262

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/frontend"
)

// Engine runs compiled scripts.
type Engine interface {
	// Run runs the images in order in a new context, until one throws; and then all promise jobs,
	// whether or not a rejection is handled.
	Run(ctx context.Context, images [][]byte) (Outcome, error)
	// Device reports whether Run takes only one image, cannot compile, and throws the first rejection
	// that nothing handles.
	Device() bool
}

// Outcome is what scripts did.
type Outcome struct {
	// Output is what console.log wrote.
	Output string
	// Thrown is an uncaught value as text, which starts with an error's name. It is empty if there
	// was none.
	Thrown string
}

// Status is the verdict on a test.
type Status string

// A test is skipped only if it is not for strict scripts, or needs a compiler that a device lacks.
const (
	Passed   Status = "passed"
	Failed   Status = "failed"
	Crashed  Status = "crashed"
	TimedOut Status = "timed out"
	Skipped  Status = "skipped"
)

// Result is the verdict on the test at Path, with the reason unless it passed.
type Result struct {
	Path    string
	Status  Status
	Message string
}

// Runner judges tests, one at a time.
type Runner struct {
	// Checkout has test262's harness and test folders.
	Checkout fs.FS
	Engine   Engine
	// Bundle sends each test through the bundler, as an app with imports goes.
	Bundle     bool
	NoOptimize bool

	harness map[string]*harnessFile
}

type harnessFile struct {
	source string
	image  []byte
}

const (
	preludeName = "<prelude>"
	// prelude is what the suite asks of a host. Kiln has one realm, and no agents.
	prelude = `
var print = (log => text => log(text))(console.log);
var $262 = {
  global: globalThis,
  evalScript: (evaluate => source => evaluate(source))(globalThis["eval"]),
  detachArrayBuffer: (transfer => buffer => { buffer.detached || transfer.call(buffer); })(ArrayBuffer.prototype.transfer),
};
`
	asyncPassed = "Test262:AsyncTestComplete"
	asyncFailed = "Test262:AsyncTestFailure:"
	scriptEnded = "Test262:ScriptComplete"
)

var (
	// Scripts do not share top-level lexical declarations, so a file with one is joined to the test.
	lexicalDeclaration = regexp.MustCompile(`(?m)^(let|const|class)\s`)
	compilerUse        = regexp.MustCompile(`\beval\b|evalScript|Function\s*(\(|\.call\(|\.apply\()|new \w*Function\b|extends \w*Function\b`)
)

// Run judges the test at a path in the checkout.
func (r *Runner) Run(ctx context.Context, path string) Result {
	data, err := fs.ReadFile(r.Checkout, path)
	if err != nil {
		return Result{path, Failed, err.Error()}
	}
	source := string(data)
	meta, err := parseMetadata(source)
	switch {
	case err != nil:
		return Result{path, Failed, err.Error()}
	case meta.has("noStrict") || meta.has("module"):
		return Result{path, Skipped, "it is not for strict scripts"}
	case meta.phase == "parse":
		err = r.expectSyntaxError(source)
	default:
		err = r.execute(ctx, source, meta)
	}
	switch crash, crashed := errors.AsType[crashError](err); {
	case err == nil:
		return Result{Path: path, Status: Passed}
	case ctx.Err() != nil:
		return Result{path, TimedOut, "it did not end in time"}
	case crashed:
		return Result{path, Crashed, crash.Error()}
	case r.Engine.Device() && meta.phase != "parse" && (compilerUse.MatchString(source) || strings.Contains(err.Error(), "EvalError")):
		return Result{path, Skipped, "it needs a compiler at run time"}
	default:
		return Result{path, Failed, err.Error()}
	}
}

// crashError is a failure of the engine or the compiler themselves.
type crashError struct{ error }

func (r *Runner) compile(name, source string) (image []byte, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = crashError{fmt.Errorf("the compiler panicked: %v", failure)}
		}
	}()
	compiled, err := compiler.CompileSource(name, []byte(source), compiler.Options{Script: true, NoOptimize: r.NoOptimize})
	if err != nil {
		return nil, err
	}
	return compiled.Encode()
}

func (r *Runner) compileTest(source string) ([]byte, error) {
	if r.Bundle {
		// JSX is a superset of JavaScript that always needs the bundler.
		return r.compile("test.jsx", source)
	}
	return r.compile("test.js", source)
}

func (r *Runner) expectSyntaxError(source string) error {
	_, err := r.compileTest(source)
	if _, ok := errors.AsType[*frontend.Error](err); ok {
		return nil
	}
	if err == nil {
		return errors.New("it compiled, and should have a syntax error")
	}
	return err
}

func (r *Runner) harnessFile(name string) (*harnessFile, error) {
	if r.harness == nil {
		r.harness = map[string]*harnessFile{preludeName: {source: prelude}}
	}
	if r.harness[name] == nil {
		data, err := fs.ReadFile(r.Checkout, "harness/"+name)
		if err != nil {
			return nil, err
		}
		r.harness[name] = &harnessFile{source: string(data)}
	}
	return r.harness[name], nil
}

// images compiles a test after its harness, whose files are compiled once where they can be.
func (r *Runner) images(source string, meta metadata) (images [][]byte, err error) {
	names := []string{preludeName}
	if !meta.has("raw") {
		names = append(names, "assert.js", "sta.js")
	}
	if meta.has("async") {
		names = append(names, "doneprintHandle.js")
	}
	joined := ""
	for _, name := range append(names, meta.includes...) {
		file, err := r.harnessFile(name)
		if err != nil {
			return nil, err
		}
		if file.image == nil && (r.Engine.Device() || lexicalDeclaration.MatchString(file.source)) || joined != "" {
			joined += file.source + "\n"
			continue
		}
		if file.image == nil {
			if file.image, err = r.compile(name, file.source); err != nil {
				return nil, err
			}
		}
		images = append(images, file.image)
	}
	if r.Engine.Device() {
		if rest, ok := strings.CutPrefix(source, "#!"); ok {
			source = "//" + rest
		}
		joined += "const announceEnd = print;\n"
		source += fmt.Sprintf("\n;announceEnd(%q);", scriptEnded)
	}
	test, err := r.compileTest(joined + source)
	return append(images, test), err
}

func (r *Runner) execute(ctx context.Context, source string, meta metadata) error {
	images, err := r.images(source, meta)
	if err != nil {
		return err
	}
	outcome, err := r.Engine.Run(ctx, images)
	if err != nil {
		return crashError{err}
	}
	if strings.Contains(outcome.Output, scriptEnded) {
		// What a device throws after the script has ended is a rejection, which the suite allows.
		outcome.Thrown = ""
	}
	_, reason, failed := strings.Cut(outcome.Output, asyncFailed)
	switch {
	case meta.errorType != "" && outcome.Thrown == "":
		return fmt.Errorf("it ended, and should throw a %s", meta.errorType)
	case meta.errorType != "" && !strings.HasPrefix(outcome.Thrown, meta.errorType):
		return fmt.Errorf("it should throw a %s, and threw %s", meta.errorType, outcome.Thrown)
	case meta.errorType != "":
		return nil
	case outcome.Thrown != "":
		return errors.New(outcome.Thrown)
	case meta.has("async") && failed:
		return errors.New(strings.TrimSpace(reason))
	case meta.has("async") && !strings.Contains(outcome.Output, asyncPassed):
		return errors.New("it never called $DONE")
	}
	return nil
}
