// Kiln compiles JavaScript and TypeScript for microcontrollers, and runs them. docs/cli.md is its
// manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// failure is an error of a verb that was used rightly. Any other error is wrong usage.
type failure struct{ error }

// usageError is for a verb to report wrong usage that cobra cannot see.
type usageError struct{ error }

// verbs has a command from each of the other files.
var verbs []*cobra.Command

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "kiln",
		Short:         "JavaScript and TypeScript for microcontrollers",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("kiln {{.Version}}\n")
	root.AddCommand(verbs...)
	markFailures(root)
	return root
}

func markFailures(command *cobra.Command) {
	if verb := command.RunE; verb != nil {
		command.RunE = func(command *cobra.Command, arguments []string) error {
			err := verb(command, arguments)
			if _, usage := errors.AsType[usageError](err); err == nil || usage {
				return err
			}
			return failure{err}
		}
	}
	for _, child := range command.Commands() {
		markFailures(child)
	}
}

// takes checks the number of a verb's arguments. Unlike cobra's checks, it says what they are.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		_, names, _ := strings.Cut(command.Use, " ")
		switch verb := strings.TrimPrefix(command.CommandPath(), "kiln "); {
		case len(arguments) < least:
			return fmt.Errorf("%s needs %s", verb, names)
		case len(arguments) <= most:
			return nil
		case most == 0:
			return fmt.Errorf("%s takes no argument, and was given %q", verb, arguments)
		default:
			return fmt.Errorf("%s takes %s, and was given %q; put a path that has spaces in quotes", verb, names, arguments)
		}
	}
}

func main() {
	// Compiling makes much garbage, in a process that soon ends.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}

	// The first signal stops the program, and an emulator with it. A second one kills the process.
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restoreSignals)

	command, err := rootCommand().ExecuteContextC(ctx)
	if err == nil {
		return
	}
	if _, failed := errors.AsType[failure](err); failed {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitFailure)
	}
	fmt.Fprintf(os.Stderr, "kiln: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
	os.Exit(exitUsage)
}
