package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/firmware"
)

func init() { verbs = append(verbs, flashCommand()) }

func flashCommand() *cobra.Command {
	var options firmware.FlashOptions
	command := &cobra.Command{
		Use:   "flash [FOLDER]",
		Short: "Write the firmware to a board, and enrol your key",
		Long: `Write the firmware to a board with esptool, and enrol your key. Apps, settings and files stay.

FOLDER is a finished build, by kiln firmware build or by idf.py. Without it the project's firmware is
built first, with the flags of its last build.`,
		Example: "  kiln flash\n  kiln flash --port /dev/ttyUSB0 --erase",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, arguments []string) error {
			if options.Baud <= 0 {
				return usageError{errors.New("--baud takes a positive number")}
			}
			if err := firmware.CheckChip(options.Target); err != nil && options.Target != "" {
				return usageError{err}
			}
			options.Folder, options.Port = optional(arguments), command.Flag("port").Value.String()
			return firmwareBuilder(command).Flash(command.Context(), options)
		},
	}
	addPortFlag(command)
	addKeyFlag(command)
	flags := command.Flags()
	flags.StringVar(&options.Target, "target", "", "the board's `CHIP` (default: the project's, or what the board says)")
	flags.IntVar(&options.Baud, "baud", firmware.DefaultBaud, "the speed at which esptool writes")
	flags.BoolVar(&options.Erase, "erase", false, "erase all of flash first, with its apps, settings and files")
	return command
}
