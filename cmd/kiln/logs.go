package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/remote"
)

func init() { verbs = append(verbs, logsCommand()) }

func logsCommand() *cobra.Command {
	var options remote.LogOptions
	command := reading(&cobra.Command{
		Use:     "logs [APP]",
		Short:   "Show a device's recent output and events, and follow them",
		Example: "  kiln logs\n  kiln logs --no-follow --times thermostat",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, arguments []string) error {
			options.App = optional(arguments)
			return withDevice(command, link.Options{Backlog: true}, func(device *remote.Device) error {
				return device.Logs(command.Context(), options)
			})
		},
	})
	command.Flags().BoolVar(&options.Once, "no-follow", false, "end after what the device has kept")
	command.Flags().BoolVar(&options.Times, "times", false, "start each line with the seconds since boot")
	command.Flags().BoolVar(&options.Console, "console", false, "also show the board's own text, such as boot and panic messages")
	return command
}
