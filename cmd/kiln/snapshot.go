package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/snapshot"
)

// recipeFlags are those of the verbs that make an image from a file.
type recipeFlags struct {
	compile  compiler.Options
	snapshot bool
	native   string
}

func (f *recipeFlags) addTo(command *cobra.Command) {
	addCompilerFlags(command, &f.compile)
	addNativeFlag(command, &f.native)
	command.Flags().BoolVar(&f.snapshot, "snapshot", false, "run the top level now, and leave the device only the exported main")
}

// recipe sends what start-up prints with console.log to `log`.
func (f *recipeFlags) recipe(command *cobra.Command, log io.Writer) (program.Recipe, error) {
	recipe := program.Recipe{Options: f.compile}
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
