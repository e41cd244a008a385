package main

import (
	"github.com/spf13/cobra"
)

func init() { verbs = append(verbs, inspectCommand()) }

func inspectCommand() *cobra.Command {
	var (
		making    recipeFlags
		sizesOnly bool
	)
	command := &cobra.Command{
		Use:     "inspect [FILE]",
		Short:   "Show an image's sections and code",
		Long:    "Show an image's sections, their sizes and its code. A source file is compiled first.",
		Example: "  kiln inspect app.kbc\n  kiln inspect --sizes app.ts",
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
			return recipe.Inspect(command.Context(), command.OutOrStdout(), arguments[0], !sizesOnly)
		},
	}
	making.addTo(command)
	addMachineFlags(command, &making.machine)
	command.Flags().BoolVar(&sizesOnly, "sizes", false, "leave out the code")
	return command
}
