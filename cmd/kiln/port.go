package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/link"
)

func addPortFlag(command *cobra.Command) {
	command.Flags().StringP("port", "p", "", "the device's serial `PORT` (default: $"+link.PortVariable+", or the only one)")
}

// choosePort gives the port of a command that has had addPortFlag.
func choosePort(command *cobra.Command) (link.Port, error) {
	return link.Choose(command.Flag("port").Value.String())
}
