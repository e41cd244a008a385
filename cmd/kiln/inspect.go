package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/program"
)

func init() { verbs = append(verbs, inspectCommand()) }

func inspectCommand() *cobra.Command {
	var (
		compile   compiler.Options
		sizesOnly bool
	)
	command := &cobra.Command{
		Use:     "inspect FILE",
		Short:   "Show an image's sections and code",
		Long:    "Show an image's sections, their sizes and its code. A source file is compiled first.",
		Example: "  kiln inspect app.kbc\n  kiln inspect --sizes app.ts",
		Args:    oneFile,
		RunE: func(command *cobra.Command, arguments []string) error {
			return program.Inspect(command.OutOrStdout(), arguments[0], compile, !sizesOnly)
		},
	}
	addCompilerFlags(command, &compile)
	command.Flags().BoolVar(&sizesOnly, "sizes", false, "leave out the code")
	return command
}
