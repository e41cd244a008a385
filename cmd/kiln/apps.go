package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/remote"
)

func init() { verbs = append(verbs, appsCommand(), restartCommand()) }

func appsCommand() *cobra.Command {
	command := appsListCommand("apps", "List, stop, restart and remove a device's apps")
	restart := controlCommand("restart APP", "Start an app afresh, from safe mode too", link.Restart, 1)
	restart.Aliases = []string{"start"}
	command.AddCommand(
		appsListCommand("list", "List the apps"),
		controlCommand("stop APP", "Stop an app until it or the device is restarted", link.Stop, 1),
		restart,
		controlCommand("remove APP", "Remove an app, with its data and its variables", link.Remove, 1),
	)
	return command
}

func appsListCommand(use, short string) *cobra.Command {
	var asJSON bool
	command := reading(&cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return withDevice(command, link.Options{}, func(device *remote.Device) error {
				return device.ShowApps(command.Context(), asJSON)
			})
		},
	})
	addJSONFlag(command, &asJSON)
	return command
}

func restartCommand() *cobra.Command {
	return controlCommand("restart", "Restart a device", link.RestartDevice, 0)
}

func controlCommand(use, short string, action link.Action, arguments int) *cobra.Command {
	return changing(&cobra.Command{
		Use:   use,
		Short: short,
		Args:  takes(arguments, arguments),
		RunE: func(command *cobra.Command, arguments []string) error {
			return withDevice(command, link.Options{}, func(device *remote.Device) error {
				return device.Command(command.Context(), action, optional(arguments))
			})
		},
	})
}
