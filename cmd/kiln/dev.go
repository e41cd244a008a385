package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/dev"
	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/remote"
)

func init() { verbs = append(verbs, devCommand()) }

func devCommand() *cobra.Command {
	command := changing(&cobra.Command{
		Use:   "dev [FILE]",
		Short: "Run an app on a device, reload it at each save, and show its output",
		Args:  takes(0, 1),
	})
	settings := addAppFlags(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		read := func() (project.Project, error) { return settings(optional(arguments)) }
		first, err := read()
		if err != nil {
			return err
		}
		return withDevice(command, link.Options{Follow: true}, func(device *remote.Device) error {
			return dev.Run(command.Context(), device, first, read)
		})
	}
	return command
}
