package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/keys"
)

func addKeyFlag(command *cobra.Command) {
	command.Flags().String("key", "", "the signing key's `FILE` (default: $"+keys.Variable+", or your own, made on first use)")
}

// openKey gives the key of a command that has had addKeyFlag.
func openKey(command *cobra.Command) (*keys.Key, error) {
	return keys.Open(command.Flag("key").Value.String(), command.ErrOrStderr())
}
