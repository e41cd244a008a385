package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/snapshot"
)

// recipeFlags are those of the verbs that make an image from a file.
type recipeFlags struct {
	compile  compiler.Options
	snapshot bool
	native   string
	machine  machinecode.Settings
}

func (f *recipeFlags) addTo(command *cobra.Command) {
	addCompilerFlags(command, &f.compile)
	addNativeFlag(command, &f.native)
	command.Flags().BoolVar(&f.snapshot, "snapshot", false, "run the top level now, and leave the device only the exported main")
}

// recipe sends what start-up prints with console.log to `log`.
func (f *recipeFlags) recipe(command *cobra.Command, log io.Writer) (program.Recipe, error) {
	recipe := program.Recipe{Options: f.compile, Machine: f.machine, Notes: command.ErrOrStderr()}
	if err := checkMachineFlags(command, f.machine); err != nil {
		return recipe, err
	}
	if !f.snapshot {
		return recipe, nil
	}
	if f.compile.Script {
		return recipe, usageError{errors.New("--snapshot needs a module that exports main, and so does not go with --script")}
	}
	// Start-up runs on the host, whatever the target.
	engine, err := buildNative(command, f.native, run.Host)
	recipe.Snapshot = &snapshot.Options{Stdout: log, Stderr: command.ErrOrStderr(), Native: engine}
	return recipe, err
}

func addMachineFlags(command *cobra.Command, settings *machinecode.Settings) {
	flags := command.Flags()
	flags.VarPF(&settings.Scope, "aot", "", "compile to machine code; --aot=all includes the code that runs only once").NoOptDefVal = "true"
	flags.StringVar(&settings.Profile, "profile", "", "with --aot, a `FILE` from kiln profile -o, which says what to expect and to compile")
	flags.Var(&settings.Budget, "flash-budget", "with --aot, the most machine code: a size, or a multiple of the bytecode's such as 2x")
}

func checkMachineFlags(command *cobra.Command, settings machinecode.Settings) error {
	for _, name := range []string{"profile", "flash-budget", "check-guards"} {
		if !settings.On() && command.Flags().Changed(name) {
			return usageError{fmt.Errorf("--%s needs --aot", name)}
		}
	}
	return nil
}
