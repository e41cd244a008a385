package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/remote"
	"github.com/kiln/kiln/internal/size"
	vendorc "github.com/kiln/kiln/vendor-c"
)

func init() { verbs = append(verbs, deployCommand()) }

func deployCommand() *cobra.Command {
	var (
		recovering bool
		machine    machinecode.Settings
	)
	command := changing(&cobra.Command{
		Use:     "deploy [FILE]",
		Short:   "Install an app on a device, and wait until it is confirmed",
		Example: "  kiln deploy\n  kiln deploy --name logger --heap 24k logger.ts\n  kiln deploy --recover",
		Args:    takes(0, 1),
	})
	settings := addAppFlags(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		p, err := settings(optional(arguments))
		if err != nil {
			return err
		}
		p.Machine = machine.Or(p.Machine)
		if err := checkMachineFlags(command, p.Machine); err != nil {
			return err
		}
		program, err := remote.Compile(command.Context(), p, command.ErrOrStderr())
		if err != nil {
			return err
		}
		options := link.Options{Follow: true}
		if recovering {
			options.Catch, options.Patience = true, 2*time.Minute
			options.Waiting = func() { command.PrintErrln("Waiting for the device. Reset it, or switch it off and on.") }
		}
		return withDevice(command, options, func(device *remote.Device) error {
			if recovering {
				return device.Recover(command.Context(), program)
			}
			return device.Deploy(command.Context(), program)
		})
	}
	addMachineFlags(command, &machine)
	command.Flags().BoolVar(&recovering, "recover", false, "catch a device that crashes or sleeps, and stop its apps first")
	return command
}

// addAppFlags adds the flags that override a project's settings on a device, and gives what applies them.
func addAppFlags(command *cobra.Command) func(file string) (project.Project, error) {
	var (
		name string
		heap size.Bytes
	)
	command.Flags().StringVar(&name, "name", "", "the app's `NAME` (default: the project's, or FILE's)")
	command.Flags().Var(&heap, "heap", "the app's RAM (default: the project's, or "+size.Bytes(remote.DefaultHeap).String()+")")
	snapshot := command.Flags().Bool("snapshot", false, "run the top level now, and leave the device only the exported main")
	command.PreRunE = func(*cobra.Command, []string) error {
		if command.Flags().Changed("heap") {
			return vendorc.CheckHeapSize(int(heap))
		}
		return nil
	}
	return func(file string) (project.Project, error) {
		p, err := openApp(file)
		if err != nil {
			return p, err
		}
		p.App.Name, p.App.Heap = cmp.Or(name, p.App.Name), cmp.Or(int(heap), p.App.Heap)
		if command.Flags().Changed("snapshot") {
			p.Snapshot = *snapshot
		}
		if err := link.CheckName(p.App.Name); err != nil {
			return p, usageError{fmt.Errorf("%w; give it another with --name", err)}
		}
		return p, nil
	}
}
