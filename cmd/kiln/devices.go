package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/remote"
)

func init() { verbs = append(verbs, devicesCommand()) }

func devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "devices",
		Short: "List the boards and simulators",
		Args:  takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			ports, err := link.Ports()
			if err != nil {
				return err
			}
			if len(ports) == 0 {
				command.PrintErrln(link.ErrNoDevice)
				return nil
			}
			return remote.ListDevices(command.Context(), ports, command.OutOrStdout())
		},
	}
}
