package main

import (
	"github.com/spf13/cobra"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/internal/sim"
	"github.com/kiln/kiln/internal/size"
)

func init() { verbs = append(verbs, simCommand()) }

func simCommand() *cobra.Command {
	var (
		options sim.Options
		folder  string
		memory  = size.Bytes(sim.DefaultMemory)
	)
	command := &cobra.Command{
		Use:   "sim",
		Short: "Run a whole device on a pseudo-terminal",
		Long: "Sim runs the firmware on a pseudo-terminal until it is interrupted, and prints the port's path.\n" +
			"The other commands find it as they would a board. SIGUSR1 presses its reset button.",
		Example: "  kiln sim --flash board.bin",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			p, err := project.Of("")
			if err == nil {
				err = setDefaults(command, p)
			}
			if err != nil {
				return err
			}
			library, err := buildNative(command, folder, run.Host)
			if err != nil {
				return err
			}
			if options.Library, err = cgo.LoadNative(library); err != nil {
				return err
			}
			key, err := openKey(command)
			if err != nil {
				return err
			}
			options.Key, options.Memory, options.Firmware = key.Public(), int(memory), version()
			return sim.Serve(command.Context(), options, command.OutOrStdout(), command.ErrOrStderr())
		},
	}
	command.Flags().StringVar(&options.FlashFile, "flash", "", "the `FILE` that keeps the flash, made if missing (default: it is lost at the end)")
	command.Flags().Var(&memory, "ram", "the RAM for the firmware and the apps' heaps")
	command.Flags().DurationVar(&options.Trial, "trial", 0, "how long a deployed app must run to be confirmed (default 3s)")
	addNativeFlag(command, &folder)
	addKeyFlag(command)
	return command
}
