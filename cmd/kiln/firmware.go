package main

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/firmware"
	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/project"
)

func init() { verbs = append(verbs, firmwareCommand()) }

func firmwareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "firmware",
		Short: "Build the firmware with ESP-IDF",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(firmwareBuildCommand(), firmwareComponentCommand())
	return command
}

func firmwareBuildCommand() *cobra.Command {
	var (
		request firmware.Request
		output  string
	)
	command := &cobra.Command{
		Use:     "build [APP]",
		Short:   "Build flash images and a factory image, with an app baked in if one is named",
		Example: "  kiln firmware build --target esp32c3\n  kiln firmware build --target esp32s3 --native native src/main.ts",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, arguments []string) error {
			if err := chooseApp(command, &request.Contents, optional(arguments)); err != nil {
				return err
			}
			p, err := project.Of(request.App)
			if err != nil {
				return err
			}
			request.Target = cmp.Or(request.Target, p.Target)
			if err := firmware.CheckTarget(request.Target); err != nil {
				return usageError{err}
			}
			return firmwareBuilder(command).Build(command.Context(), request, cmp.Or(output, firmware.DefaultFolder(p, request.Target)))
		},
	}
	addContentsFlags(command, &request.Contents)
	flags := command.Flags()
	flags.StringVar(&request.Target, "target", "", "the `CHIP`: "+strings.Join(firmware.Chips, ", ")+", or linux (default: the project's)")
	flags.StringVarP(&output, "output", "o", "", "the `FOLDER` to build in (default: build/firmware/CHIP)")
	flags.StringVar(&request.Settings, "sdkconfig", "", "a `FILE` of ESP-IDF's settings (default: the project's sdkconfig.defaults)")
	flags.StringVar(&request.Partitions, "partitions", "", "a partition table's `FILE` (default: the project's partitions.csv)")
	return command
}

func firmwareComponentCommand() *cobra.Command {
	var contents firmware.Contents
	command := &cobra.Command{
		Use:     "component FOLDER [APP]",
		Short:   "Write the ESP-IDF component, for a project of your own",
		Example: "  kiln firmware component components/kiln",
		Args:    takes(1, 2),
		RunE: func(command *cobra.Command, arguments []string) error {
			if err := chooseApp(command, &contents, optional(arguments[1:])); err != nil {
				return err
			}
			return firmwareBuilder(command).WriteComponent(command.Context(), arguments[0], contents)
		},
	}
	addContentsFlags(command, &contents)
	return command
}

func addContentsFlags(command *cobra.Command, contents *firmware.Contents) {
	addKeyFlag(command)
	addNativeFlag(command, &contents.Native)
	command.Flags().StringVar(&contents.Engine, "engine", "", "the `FOLDER` of your fork of the engine")
	addMachineFlags(command, &contents.Machine)
	contents.Snapshot = command.Flags().Bool("snapshot", false, "run APP's top level now, and leave the device only the exported main")
}

// chooseApp completes the contents of a command that has had addContentsFlags.
func chooseApp(command *cobra.Command, contents *firmware.Contents, app string) error {
	contents.App = app
	if !command.Flags().Changed("snapshot") {
		contents.Snapshot = nil
	}
	if app == "" && (contents.Snapshot != nil || contents.Machine.On()) {
		return usageError{errors.New("--snapshot and --aot need an app to bake in: name its file")}
	}
	p, err := project.Of(app)
	return cmp.Or(err, checkMachineFlags(command, contents.Machine.Or(p.Machine)))
}

func firmwareBuilder(command *cobra.Command) firmware.Builder {
	return firmware.Builder{
		Key:     sync.OnceValues(func() (*keys.Key, error) { return openKey(command) }),
		Results: command.OutOrStdout(), Progress: command.ErrOrStderr(),
	}
}
