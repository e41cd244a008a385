package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/profile"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/internal/size"
	vendorc "github.com/kiln/kiln/vendor-c"
)

func init() { verbs = append(verbs, profileCommand()) }

func profileCommand() *cobra.Command {
	var (
		compile compiler.Options
		heap    = size.Bytes(run.DefaultHeap)
		top     int
		output  string
	)
	command := &cobra.Command{
		Use:     "profile FILE",
		Short:   "Show where a program's time and memory go",
		Example: "  kiln profile app.ts\n  kiln profile -o app.pprof app.ts",
		Args:    oneFile,
		PreRunE: func(*cobra.Command, []string) error {
			if top < 1 {
				return fmt.Errorf("--top is at least 1, not %d", top)
			}
			return vendorc.CheckHeapSize(int(heap))
		},
		RunE: func(command *cobra.Command, arguments []string) error {
			image, err := program.Load(arguments[0], compile)
			if err != nil {
				return err
			}
			stats, err := run.Image(command.Context(), image, run.Options{
				Heap: int(heap), Stdout: command.ErrOrStderr(), Stderr: command.ErrOrStderr(), Profile: true,
			})
			if stats.Profile == nil {
				return err
			}
			if output != "" {
				err = errors.Join(err, profile.WritePprof(output, stats.Profile))
			}
			return errors.Join(err, profile.WriteTables(command.OutOrStdout(), stats.Profile, top))
		},
	}
	addCompilerFlags(command, &compile)
	addHeapFlag(command, &heap)
	command.Flags().IntVar(&top, "top", 10, "the rows in each table")
	command.Flags().StringVarP(&output, "output", "o", "", "also write a pprof file")
	return command
}
