package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/internal/size"
	vendorc "github.com/kiln/kiln/vendor-c"
)

func runCommand() *cobra.Command {
	var (
		compile   compiler.Options
		heap      = size.Bytes(run.DefaultHeap)
		target    string
		showStats bool
	)
	command := &cobra.Command{
		Use:     "run FILE",
		Short:   "Run JavaScript, TypeScript or an image",
		Example: "  kiln run app.ts\n  kiln run --heap 48k --target rv32 --stats app.kbc",
		Args:    oneFile,
		PreRunE: func(*cobra.Command, []string) error {
			if target != run.Host && target != run.RV32 {
				return fmt.Errorf("--target is %s or %s, not %q", run.Host, run.RV32, target)
			}
			return vendorc.CheckHeapSize(int(heap))
		},
		RunE: func(command *cobra.Command, arguments []string) error {
			image, err := program.Load(arguments[0], compile)
			if err != nil {
				return err
			}
			stats, err := run.Image(command.Context(), image, run.Options{
				Target: target, Heap: int(heap), Stdout: command.OutOrStdout(), Stderr: command.ErrOrStderr(),
			})
			if _, threw := errors.AsType[*run.Uncaught](err); showStats && (err == nil || threw) {
				return errors.Join(err, stats.Write(command.ErrOrStderr()))
			}
			return err
		},
	}
	addCompilerFlags(command, &compile)
	addHeapFlag(command, &heap)
	command.Flags().StringVar(&target, "target", run.Host, "host, or rv32 for bare metal under QEMU")
	command.Flags().BoolVar(&showStats, "stats", false, "print the run's figures on stderr")
	return command
}

func addHeapFlag(command *cobra.Command, heap *size.Bytes) {
	command.Flags().Var(heap, "heap", "all the RAM that the engine uses for the app, such as 48k or 2m")
}
