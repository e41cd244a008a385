package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/profile"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/internal/size"
	vendorc "github.com/kiln/kiln/vendor-c"
)

func init() { verbs = append(verbs, profileCommand()) }

func profileCommand() *cobra.Command {
	var (
		making    recipeFlags
		simulated bool
		heap      = size.Bytes(run.DefaultHeap)
		top       int
		output    string
	)
	command := &cobra.Command{
		Use:     "profile [FILE]",
		Short:   "Show where a program's time and memory go",
		Example: "  kiln profile app.ts\n  kiln profile -o app.pprof app.ts && kiln run --aot --profile app.pprof app.ts",
		Args:    takes(0, 1),
		PreRunE: func(*cobra.Command, []string) error {
			if top < 1 {
				return fmt.Errorf("--top is at least 1, not %d", top)
			}
			return vendorc.CheckHeapSize(int(heap))
		},
		RunE: func(command *cobra.Command, arguments []string) error {
			arguments, err := useProject(command, arguments)
			if err != nil {
				return err
			}
			recipe, err := making.recipe(command, command.ErrOrStderr())
			if err != nil {
				return err
			}
			observed, err := recipe.Observe(command.Context(), arguments[0])
			if err != nil {
				return err
			}
			if output == "" {
				observed.Plan = nil
			}
			engine, err := buildNative(command, making.native, run.Host)
			if err != nil {
				return err
			}
			stats, err := run.Image(command.Context(), observed.Image, run.Options{
				Heap: int(heap), Native: engine, SimulatedClock: simulated, Profile: true, Plan: observed.Plan,
				Stdin: command.InOrStdin(), Stdout: command.ErrOrStderr(), Stderr: command.ErrOrStderr(),
			})
			if stats.Profile == nil {
				return err
			}
			if output != "" {
				err = errors.Join(err, profile.WritePprof(output, stats.Profile, observed.Sightings()))
			}
			return errors.Join(err, profile.WriteTables(command.OutOrStdout(), stats.Profile, top))
		},
	}
	making.addTo(command)
	addClockFlag(command, &simulated)
	addHeapFlag(command, &heap)
	command.Flags().IntVar(&top, "top", 10, "the rows in each table")
	command.Flags().StringVarP(&output, "output", "o", "", "also write a `FILE` for go tool pprof, and for --aot --profile")
	return command
}
