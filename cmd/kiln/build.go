package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/compiler"
)

func init() { verbs = append(verbs, buildCommand()) }

func buildCommand() *cobra.Command {
	var (
		making recipeFlags
		output string
	)
	command := &cobra.Command{
		Use:     "build [FILE]",
		Short:   "Compile a program to an image",
		Example: "  kiln build app.ts -o app.kbc\n  kiln build --aot app.ts   # app.kbc, and app.kbc.c for a firmware",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, arguments []string) error {
			arguments, err := useProject(command, arguments)
			if err != nil {
				return err
			}
			recipe, err := making.recipe(command, command.ErrOrStderr())
			if err != nil {
				return err
			}
			return recipe.Build(command.Context(), arguments[0], output)
		},
	}
	making.addTo(command)
	addMachineFlags(command, &making.machine)
	command.Flags().StringVarP(&output, "output", "o", "", "the image to write (default: FILE's name with .kbc, in this directory)")
	return command
}

func addCompilerFlags(command *cobra.Command, options *compiler.Options) {
	command.Flags().BoolVar(&options.Script, "script", false, "read FILE as a strict script instead of a module")
	command.Flags().BoolVar(&options.NoOptimize, "no-optimize", false, "compile without the optimiser")
}
