// Package passes takes a program from the form that lowering gives to the form that a back end
// takes, in which no variables are left. Each pass has a file, and the table has their order.
package passes

import (
	"fmt"
	"io"

	"github.com/kiln/kiln/compiler/ssa"
)

// Options say which passes run, and what they show.
type Options struct {
	// NoOptimize runs only the passes that a back end needs.
	NoOptimize bool
	// Verify checks the program after every pass.
	Verify bool
	// Dump receives the program after each pass named DumpAfter, or after every one if that is "all".
	Dump      io.Writer
	DumpAfter string
}

type pass struct {
	name     string
	run      func(*ssa.Program)
	required bool
}

var table = []pass{
	{"lower", func(*ssa.Program) {}, true},
	// Plain values first, so that the passes over variables see which closure or constant is stored.
	{"promote", promoteVariables, false},
	{"simplify", simplifyAll, false},
	// A static is in scope everywhere, which lets more functions count as known.
	{"statics", chooseStatics, false},
	{"bindings", propagateBindings, false},
	// Constants may be defined by other constants.
	{"simplify", simplifyAll, false},
	{"bindings", propagateBindings, false},
	// Before inlining hides which function a constructor hands its instance to.
	{"slots", guessInstanceSlots, false},
	{"inline", inlineCalls, false},
	{"literals", dissolveLiterals, false},
	// After inlining, which removes calls and so captures.
	{"functions", useFunctionConstants, false},
	{"unused", removeUnusedVariables, false},
	// Some variables are no longer captured.
	{"promote", promoteVariables, false},
	// While variables still link stores to loads, and once all direct calls are known.
	{"types", inferTypes, false},
	{"simplify", simplifyAll, false},
	{"arguments", each(useArgumentsArray), false},
	// A closure that is made later can copy more of what it captures.
	{"delay", delayClosures, false},
	{"closures", convertClosures, true},
	{"promote", promoteVariables, true},
	{"redundant", each(removeRedundancy), false},
	{"simplify", simplifyAll, false},
	{"switches", each(searchSwitches), false},
	{"concat", joinAdditions, false},
	{"unbox", each(unbox), false},
	// Unboxing converts a value at each of its uses.
	{"redundant", each(removeRedundancy), false},
	// Last, as no other pass knows that a Hold is a constant.
	{"hoist", hoistInvariants, false},
	{"schedule", each(scheduleSteps), false},
	{"deadcode", each(removeDeadCode), true},
}

func each(run func(*ssa.Func)) func(*ssa.Program) {
	return func(p *ssa.Program) {
		for _, f := range p.Funcs {
			run(f)
		}
	}
}

// Run runs the passes.
func Run(program *ssa.Program, options Options) error {
	dumped := options.DumpAfter == ""
	for _, step := range table {
		if options.NoOptimize && !step.required {
			continue
		}
		step.run(program)
		if options.Dump != nil && (options.DumpAfter == step.name || options.DumpAfter == "all") {
			if _, err := fmt.Fprintf(options.Dump, "after %s\n%s", step.name, program); err != nil {
				return err
			}
			dumped = true
		}
		if options.Verify {
			if err := program.Verify(); err != nil {
				return fmt.Errorf("internal error after the %s pass: %w", step.name, err)
			}
		}
	}
	if !dumped {
		return fmt.Errorf("no pass named %q ran", options.DumpAfter)
	}
	return nil
}
