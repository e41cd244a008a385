package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/remote"
	"github.com/kiln/kiln/internal/repl"
)

func init() { verbs = append(verbs, replCommand()) }

func replCommand() *cobra.Command {
	var local bool
	command := changing(&cobra.Command{
		Use:     "repl [APP]",
		Short:   "Evaluate JavaScript and TypeScript on a device, or here if there is none",
		Example: "  kiln repl\n  kiln repl thermostat\n  echo '2 ** 10' | kiln repl --local",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, arguments []string) error {
			app := optional(arguments)
			if local && app != "" {
				return usageError{errors.New("an app is on a device, so --local takes none")}
			}
			if _, err := choosePort(command); local || app == "" && errors.Is(err, link.ErrNoDevice) {
				if !local {
					command.PrintErrln("No device was found, so this runs here.")
				}
				return repl.RunLocal(command.Context(), command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr())
			}
			return withDevice(command, link.Options{Follow: true}, func(device *remote.Device) error {
				return repl.Run(command.Context(), device, app, command.InOrStdin())
			})
		},
	})
	command.Flags().BoolVar(&local, "local", false, "run in this process, even if there is a device")
	command.MarkFlagsMutuallyExclusive("local", "port")
	return command
}
