package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/remote"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/internal/scaffold"
	"github.com/kiln/kiln/internal/size"
	"github.com/kiln/kiln/internal/testrun"
	vendorc "github.com/kiln/kiln/vendor-c"
)

func init() { verbs = append(verbs, testCommand()) }

const deviceTarget = "device"

func testCommand() *cobra.Command {
	var options testrun.Options
	var folder string
	heap := size.Bytes(run.DefaultHeap)
	command := changing(&cobra.Command{
		Use:     "test [PATH...]",
		Short:   "Run *.test.ts and *.test.js, with a simulated clock or on a device",
		Example: "  kiln test\n  kiln test --heap 48k --target rv32 src/oven.test.ts\n  kiln test --target device",
		PreRunE: func(command *cobra.Command, _ []string) error {
			given := command.Flags().Changed
			if given("port") && !given("target") {
				options.Target = deviceTarget
			}
			if given("heap") {
				options.Heap = int(heap)
			}
			switch onDevice := options.Target == deviceTarget; {
			case !onDevice && options.Target != run.Host && options.Target != run.RV32:
				return fmt.Errorf("--target is %s, %s or %s, not %q", run.Host, run.RV32, deviceTarget, options.Target)
			case !onDevice && given("port"):
				return errors.New("--port is for --target " + deviceTarget)
			case onDevice && given("native"):
				return errors.New("a device has the native modules of its firmware, so --native cannot be used with one")
			}
			return vendorc.CheckHeapSize(int(heap))
		},
		RunE: func(command *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			files, err := testrun.Find(paths)
			if err != nil {
				return err
			}
			p, err := project.Of(paths[0])
			if err != nil {
				return err
			}
			scaffold.RefreshTypings(p)
			options.Stdout, options.Stderr = command.OutOrStdout(), command.ErrOrStderr()
			if options.Target == deviceTarget {
				return withDevice(command, link.Options{Follow: true}, func(device *remote.Device) error {
					options.Device = device
					return testrun.Run(command.Context(), files, options)
				})
			}
			if err := setDefaults(command, p); err != nil {
				return err
			}
			if options.Native, err = buildNative(command, folder, options.Target); err != nil {
				return err
			}
			return testrun.Run(command.Context(), files, options)
		},
	})
	addHeapFlag(command, &heap)
	addNativeFlag(command, &folder)
	command.Flags().StringVar(&options.Target, "target", run.Host, "host, rv32 for bare metal under QEMU, or device for a board or the simulator")
	command.Flags().DurationVar(&options.Timeout, "timeout", time.Minute, "the real time that one file may take")
	return command
}
