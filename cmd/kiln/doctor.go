package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/doctor"
)

func init() { verbs = append(verbs, doctorCommand()) }

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the tools, and say how to get what is missing",
		Args:  takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return doctor.Run(command.Context(), command.OutOrStdout())
		},
	}
}
