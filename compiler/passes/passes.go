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
	// MachineCode prepares the program for package aot too. With Everything, that includes the code that
	// runs only once.
	MachineCode, Everything bool
	// Verify checks the program after every pass.
	Verify bool
	// Dump receives the program after each pass named DumpAfter, or after every one if that is "all".
	Dump      io.Writer
	DumpAfter string
}

type pass struct {
	name string
	run  func(*ssa.Program)
	when when
}

// when says which builds run a pass.
type when uint8

const (
	always when = iota
	optimised
	// onlyBytecode is for an optimised program that gets no machine code.
	onlyBytecode
	machineCode
	// sparing is for machine code, unless that is to be for everything.
	sparing
	// speculating is for optimised machine code.
	speculating
)

func (o Options) runs(w when) bool {
	return [...]bool{
		always: true, optimised: !o.NoOptimize, onlyBytecode: !o.NoOptimize && !o.MachineCode, machineCode: o.MachineCode,
		sparing: o.MachineCode && !o.Everything, speculating: o.MachineCode && !o.NoOptimize,
	}[w]
}

var table = []pass{
	{"lower", func(*ssa.Program) {}, always},
	// Plain values first, so that the passes over variables see which closure or constant is stored.
	{"promote", promoteVariables, optimised},
	{"simplify", simplifyAll, optimised},
	// A static is in scope everywhere, which lets more functions count as known.
	{"statics", chooseStatics, optimised},
	{"bindings", propagateBindings, optimised},
	// Constants may be defined by other constants.
	{"simplify", simplifyAll, optimised},
	{"bindings", propagateBindings, optimised},
	// Before inlining hides which function a constructor hands its instance to.
	{"slots", guessInstanceSlots, optimised},
	{"once", markRunOnce, sparing},
	{"inline", forBytecode.inlineCalls, optimised},
	{"literals", dissolveLiterals, optimised},
	// After inlining, which removes calls and so captures.
	{"functions", useFunctionConstants, optimised},
	// Before more is inlined into them, and again for the values that later passes make.
	{"finished", markFinished, machineCode},
	// An inlined constructor may hand on its arguments, to a function that is then called directly.
	{"arguments", each(useArgumentsArray), speculating},
	{"constructors", inlineConstructors, speculating},
	{"forward", forwardCalls, speculating},
	{"visits", expandVisits, speculating},
	{"functions", useFunctionConstants, speculating},
	// Once it is known which functions are constants.
	{"methods", guardCalls, speculating},
	{"inline", inlineForMachineCode, speculating},
	{"literals", dissolveLiterals, speculating},
	{"unused", removeUnusedVariables, optimised},
	// Some variables are no longer captured.
	{"promote", promoteVariables, optimised},
	// While variables still link stores to loads, and once all direct calls are known.
	{"types", inferTypes, optimised},
	{"simplify", simplifyAll, optimised},
	{"arguments", each(useArgumentsArray), optimised},
	// A closure that is made later can copy more of what it captures.
	{"delay", delayClosures, optimised},
	{"closures", convertClosures, always},
	{"promote", promoteVariables, always},
	{"redundant", each(removeRedundancy), optimised},
	{"simplify", simplifyAll, optimised},
	{"switches", each(searchSwitches), optimised},
	{"concat", joinAdditions, optimised},
	{"unbox", each(unbox), optimised},
	// Unboxing converts a value at each of its uses.
	{"redundant", each(removeRedundancy), optimised},
	// Last, as no other pass knows that a Hold is a constant.
	{"hoist", hoistInvariants, onlyBytecode},
	{"schedule", each(scheduleSteps), optimised},
	{"deadcode", each(removeDeadCode), always},
	{"guess", guessValues, machineCode},
	{"seen", useSightings, machineCode},
	{"unseen", markUnseen, sparing},
	{"finished", markFinished, machineCode},
	{"choose", chooseCompiled, machineCode},
	{"budget", spendBudget, machineCode},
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
		if !options.runs(step.when) {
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
