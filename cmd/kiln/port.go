package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/remote"
)

func addPortFlag(command *cobra.Command) {
	command.Flags().StringP("port", "p", "", "the device's serial `PORT` (default: $"+link.PortVariable+", or the only one)")
}

// choosePort gives the port of a command that has had addPortFlag.
func choosePort(command *cobra.Command) (link.Port, error) {
	port, err := link.Choose(command.Flag("port").Value.String())
	if errors.Is(err, link.ErrSeveral) {
		err = usageError{err}
	}
	return port, err
}

// withDevice connects for a command that has had addPortFlag, and with the key if it has had addKeyFlag.
func withDevice(command *cobra.Command, options link.Options, use func(*remote.Device) error) error {
	port, err := choosePort(command)
	if options.Catch && errors.Is(err, link.ErrNoDevice) {
		err = nil
	}
	if err == nil && command.Flag("key") != nil {
		options.Key, err = openKey(command)
	}
	if err != nil {
		return err
	}
	device, err := remote.Connect(command.Context(), port, options, command.OutOrStdout(), command.ErrOrStderr())
	if err != nil {
		return err
	}
	defer device.Close()
	return use(device)
}

// reading and changing add the flags of a verb that reads a device, or changes one.
func reading(command *cobra.Command) *cobra.Command {
	addPortFlag(command)
	return command
}

func changing(command *cobra.Command) *cobra.Command {
	addKeyFlag(command)
	return reading(command)
}
