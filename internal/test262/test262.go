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
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/program"
)

// Engine runs compiled scripts.
type Engine interface {
	// Run runs the images in order in a new context, until one throws; and then all promise jobs,
	// whether or not a rejection is handled. If code is not nil there is one image, and that is its own.
	Run(ctx context.Context, images [][]byte, code *machinecode.Code) (Outcome, error)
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
	// Functions counts those of a test that ran as machine code, with its harness, and Compiled those of
	// them that had any.
	Functions, Compiled int
}

// Runner judges tests, one at a time.
type Runner struct {
	// Checkout has test262's harness and test folders.
	Checkout fs.FS
	Engine   Engine
	// Bundle sends each test through the bundler, as an app with imports goes.
	Bundle     bool
	NoOptimize bool
	// Machine says how much of each test and its harness becomes machine code.
	Machine machinecode.Scope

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
	var code machinecode.Code
	verdict := func(status Status, message string) Result {
		return Result{path, status, message, code.Functions, code.Compiled}
	}
	data, err := fs.ReadFile(r.Checkout, path)
	if err != nil {
		return verdict(Failed, err.Error())
	}
	source := string(data)
	meta, err := parseMetadata(source)
	switch {
	case err != nil:
		return verdict(Failed, err.Error())
	case meta.has("noStrict") || meta.has("module"):
		return verdict(Skipped, "it is not for strict scripts")
	case meta.phase == "parse":
		err = r.expectSyntaxError(ctx, source)
	default:
		err = r.execute(ctx, source, meta, &code)
	}
	switch crash, crashed := errors.AsType[crashError](err); {
	case err == nil:
		return verdict(Passed, "")
	case ctx.Err() != nil:
		return verdict(TimedOut, "it did not end in time")
	case crashed:
		return verdict(Crashed, crash.Error())
	case r.Engine.Device() && meta.phase != "parse" && (compilerUse.MatchString(source) || strings.Contains(err.Error(), "EvalError")):
		return verdict(Skipped, "it needs a compiler at run time")
	default:
		return verdict(Failed, err.Error())
	}
}

// crashError is a failure of the engine or the compiler themselves.
type crashError struct{ error }

func (r *Runner) compile(ctx context.Context, name, source string) (made program.Program, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = crashError{fmt.Errorf("the compiler panicked: %v", failure)}
		}
	}()
	unit, err := frontend.LoadSource(name, []byte(source), frontend.Options{Script: true})
	if err != nil {
		return made, err
	}
	return program.Recipe{
		Options: compiler.Options{Script: true, NoOptimize: r.NoOptimize}, Machine: machinecode.Settings{Scope: r.Machine},
	}.Compile(ctx, name, unit)
}

func (r *Runner) compileTest(ctx context.Context, source string) (program.Program, error) {
	if r.Bundle {
		// JSX is a superset of JavaScript that always needs the bundler.
		return r.compile(ctx, "test.jsx", source)
	}
	return r.compile(ctx, "test.js", source)
}

func (r *Runner) expectSyntaxError(ctx context.Context, source string) error {
	_, err := r.compileTest(ctx, source)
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
func (r *Runner) images(ctx context.Context, source string, meta metadata) (images [][]byte, code *machinecode.Code, err error) {
	// Only a context's first image can have machine code.
	oneImage := r.Engine.Device() || r.Machine > machinecode.Off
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
			return nil, nil, err
		}
		if file.image == nil && (oneImage || lexicalDeclaration.MatchString(file.source)) || joined != "" {
			joined += file.source + "\n"
			continue
		}
		if file.image == nil {
			made, err := r.compile(ctx, name, file.source)
			if err != nil {
				return nil, nil, err
			}
			file.image = made.Image
		}
		images = append(images, file.image)
	}
	if rest, ok := strings.CutPrefix(source, "#!"); ok && oneImage {
		source = "//" + rest
	}
	if r.Engine.Device() {
		joined += "const announceEnd = print;\n"
		source += fmt.Sprintf("\n;announceEnd(%q);", scriptEnded)
	}
	test, err := r.compileTest(ctx, joined+source)
	return append(images, test.Image), test.Code, err
}

// execute copies any machine code to used.
func (r *Runner) execute(ctx context.Context, source string, meta metadata, used *machinecode.Code) error {
	images, code, err := r.images(ctx, source, meta)
	if err != nil {
		return err
	}
	if code != nil {
		*used = *code
	}
	outcome, err := r.Engine.Run(ctx, images, code)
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
