package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/internal/size"
	"github.com/kiln/kiln/internal/testrun"
	vendorc "github.com/kiln/kiln/vendor-c"
)

func init() { verbs = append(verbs, testCommand()) }

func testCommand() *cobra.Command {
	var options testrun.Options
	var folder string
	heap := size.Bytes(run.DefaultHeap)
	command := &cobra.Command{
		Use:     "test [PATH...]",
		Short:   "Run *.test.ts and *.test.js with a simulated clock",
		Example: "  kiln test\n  kiln test --heap 48k --target rv32 src/oven.test.ts",
		PreRunE: func(*cobra.Command, []string) error {
			if options.Target != run.Host && options.Target != run.RV32 {
				return fmt.Errorf("--target is %s or %s, not %q", run.Host, run.RV32, options.Target)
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
			if options.Native, err = buildNative(command, folder, options.Target); err != nil {
				return err
			}
			options.Heap, options.Stdout, options.Stderr = int(heap), command.OutOrStdout(), command.ErrOrStderr()
			return testrun.Run(command.Context(), files, options)
		},
	}
	addHeapFlag(command, &heap)
	addNativeFlag(command, &folder)
	command.Flags().StringVar(&options.Target, "target", run.Host, "host, or rv32 for bare metal under QEMU")
	command.Flags().DurationVar(&options.Timeout, "timeout", time.Minute, "the real time that one file may take")
	return command
}
