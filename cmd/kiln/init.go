package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/firmware"
	"github.com/kiln/kiln/internal/scaffold"
)

func init() { verbs = append(verbs, initCommand()) }

func initCommand() *cobra.Command {
	var target string
	command := &cobra.Command{
		Use:     "init [FOLDER]",
		Short:   "Start a TypeScript project, with typings and a test",
		Example: "  kiln init\n  kiln init --target esp32c3 thermostat",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, arguments []string) error {
			if err := firmware.CheckTarget(target); err != nil && target != "" {
				return usageError{err}
			}
			return scaffold.Init(optional(arguments), target, command.OutOrStdout())
		},
	}
	command.Flags().StringVar(&target, "target", "", "the board's `CHIP`, for kiln firmware build and kiln flash")
	return command
}
