package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/native"
)

func addNativeFlag(command *cobra.Command, folder *string) {
	command.Flags().StringVar(folder, "native", "", "a `FOLDER` of C, *_tables.c and preludes to build into the engine")
}

// buildNative returns the engine that --native asks for, or nothing without that flag.
func buildNative(command *cobra.Command, folder, target string) (string, error) {
	if !command.Flags().Changed("native") {
		return "", nil
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return "", usageError{fmt.Errorf("--native takes a folder, and %q is not one", folder)}
	}
	return native.Build(command.Context(), folder, target)
}
