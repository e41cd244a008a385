package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/remote"
)

func init() { verbs = append(verbs, infoCommand()) }

func infoCommand() *cobra.Command {
	var asJSON bool
	command := reading(&cobra.Command{
		Use:   "info",
		Short: "Show a device's firmware, key, memory and modules",
		Args:  takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return withDevice(command, link.Options{}, func(device *remote.Device) error {
				return device.ShowInfo(command.Context(), asJSON)
			})
		},
	})
	addJSONFlag(command, &asJSON)
	return command
}

func addJSONFlag(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print the device's own fields as JSON")
}
