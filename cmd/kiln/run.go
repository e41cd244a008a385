package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/internal/size"
	"github.com/kiln/kiln/internal/testrun"
	vendorc "github.com/kiln/kiln/vendor-c"
)

func init() { verbs = append(verbs, runCommand()) }

func runCommand() *cobra.Command {
	var (
		making    recipeFlags
		heap      = size.Bytes(run.DefaultHeap)
		target    string
		showStats bool
		simulated bool
		settings  appFlags
		data      string
	)
	command := &cobra.Command{
		Use:     "run [FILE...]",
		Short:   "Run JavaScript, TypeScript or an image",
		Example: "  kiln run app.ts\n  kiln run --heap 48k --target rv32 --stats app.kbc\n  kiln run --priority ui:4 ui.ts logger.ts",
		PreRunE: func(_ *cobra.Command, files []string) error {
			if index := slices.IndexFunc(files, testrun.IsTest); index >= 0 {
				// Nothing here would read its results, so a failure would exit with 0.
				return fmt.Errorf("%s is a test: run it with kiln test", files[index])
			}
			if target != run.Host && target != run.RV32 {
				return fmt.Errorf("--target is %s or %s, not %q", run.Host, run.RV32, target)
			}
			if making.machine.Checking && target != run.Host {
				return errors.New("--check-guards works only on the host")
			}
			return vendorc.CheckHeapSize(int(heap))
		},
		RunE: func(command *cobra.Command, arguments []string) error {
			arguments, err := useProject(command, arguments)
			if err != nil {
				return err
			}
			configs, err := settings.configure(arguments, int(heap))
			if err != nil {
				return usageError{err}
			}
			recipe, err := making.recipe(command, command.OutOrStdout())
			if err != nil {
				return err
			}
			var code []*machinecode.Code
			for i, file := range arguments {
				// A name of dots would be another folder.
				if name := configs[i].Name; strings.Trim(name, ".") != "" {
					configs[i].DataFolder = filepath.Join(data, name)
				}
				made, err := recipe.Make(command.Context(), file)
				if err != nil {
					return err
				}
				if configs[i].Image = made.Image; made.Code != nil {
					code = append(code, made.Code)
				}
				// A profile is of one program.
				recipe.Machine.Profile = ""
			}
			engine, err := buildNative(command, making.native, target)
			if err != nil {
				return err
			}
			stats, err := run.Apps(command.Context(), configs, run.Options{
				Target: target, Native: engine, Code: code, SimulatedClock: simulated,
				Stdin: command.InOrStdin(), Stdout: command.OutOrStdout(), Stderr: command.ErrOrStderr(),
			})
			if _, threw := errors.AsType[*run.Uncaught](err); showStats && (err == nil || threw) {
				return errors.Join(err, stats.Write(command.ErrOrStderr()))
			}
			return err
		},
	}
	making.addTo(command)
	addMachineFlags(command, &making.machine)
	addHeapFlag(command, &heap)
	command.Flags().StringVar(&target, "target", run.Host, "host, or rv32 for bare metal under QEMU")
	command.Flags().BoolVar(&showStats, "stats", false, "print the run's figures on stderr")
	command.Flags().BoolVar(&making.machine.Checking, "check-guards", false, "with --aot, list the guesses that proved wrong, on stderr")
	addClockFlag(command, &simulated)
	command.Flags().StringVar(&data, "data", filepath.Join(".kiln", "data"), "the folder that holds each app's files and values")
	settings.addTo(command)
	return command
}

func addHeapFlag(command *cobra.Command, heap *size.Bytes) {
	command.Flags().Var(heap, "heap", "all the RAM that the engine uses for the app, such as 48k or 2m")
}

func addClockFlag(command *cobra.Command, simulated *bool) {
	command.Flags().BoolVar(simulated, "simulated-clock", false, "skip the time in which every app is idle")
}
