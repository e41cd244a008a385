package main

import (
	"errors"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/envfile"
	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/remote"
)

func init() { verbs = append(verbs, envCommand()) }

func envCommand() *cobra.Command {
	command := envListCommand("env", "List, set and remove the variables of import.meta.env on a device")
	command.AddCommand(envListCommand("list", "List the variables' names; a value cannot be read back"), envSetCommand(), envUnsetCommand())
	return command
}

// withScope makes a verb that is about one app's variables, or with no app about those for every app.
func withScope(command *cobra.Command, verb func(app string, arguments []string) error) *cobra.Command {
	app := command.Flags().String("app", "", "the `APP` whose variables are meant (default: the project's, or else every app)")
	all := command.Flags().Bool("all", false, "mean the variables that every app gets")
	command.MarkFlagsMutuallyExclusive("app", "all")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		if command.Flags().Changed("app") {
			if err := link.CheckName(*app); err != nil {
				return usageError{err}
			}
		} else if !*all {
			p, err := project.App("")
			if err != nil && !errors.Is(err, project.ErrNoEntry) {
				return err
			}
			*app = p.App.Name
		}
		return verb(*app, arguments)
	}
	return command
}

func envListCommand(use, short string) *cobra.Command {
	command := reading(&cobra.Command{Use: use, Short: short, Args: cobra.NoArgs})
	return withScope(command, func(app string, _ []string) error {
		return withDevice(command, link.Options{}, func(device *remote.Device) error {
			return device.ShowVariables(command.Context(), app)
		})
	})
}

func envSetCommand() *cobra.Command {
	command := changing(&cobra.Command{
		Use:     "set NAME=VALUE... | NAME",
		Short:   "Set variables; a lone NAME takes its value from stdin or a file",
		Example: "  kiln env set LEVEL=debug\n  kiln env set WIFI_PASSWORD\n  kiln env set CERTIFICATE --file ca.pem\n  kiln env set --env-file .env",
	})
	file := command.Flags().String("file", "", "the `FILE` that holds the value")
	envFile := addEnvFileFlag(command)
	command.MarkFlagsMutuallyExclusive("file", "env-file")
	return withScope(command, func(app string, arguments []string) error {
		if len(arguments) == 0 && *envFile == "" {
			return usageError{errors.New("give NAME=VALUE, a NAME, or a file of variables with --env-file")}
		}
		variables, err := readEnvFile(*envFile)
		if err != nil {
			return err
		}
		for _, argument := range arguments {
			name, value, given := strings.Cut(argument, "=")
			err := remote.CheckVariableName(name)
			if !given && len(arguments) > 1 || given && *file != "" {
				err = errors.New("give each variable as NAME=VALUE, or one NAME whose value is on stdin or in --file")
			}
			if err != nil {
				return usageError{err}
			}
			if !given {
				if value, err = readValue(command, name, *file); err != nil {
					return err
				}
			}
			variables = append(variables, envfile.Variable{Name: name, Value: value})
		}
		return withDevice(command, link.Options{}, func(device *remote.Device) error {
			return device.SetVariables(command.Context(), app, variables)
		})
	})
}

func addEnvFileFlag(command *cobra.Command) *string {
	return command.Flags().String("env-file", "", "a `FILE` with a NAME=VALUE for import.meta.env on each line")
}

func readEnvFile(path string) ([]envfile.Variable, error) {
	if path == "" {
		return nil, nil
	}
	return envfile.Read(path)
}

func readValue(command *cobra.Command, name, path string) (string, error) {
	input := command.InOrStdin()
	if path != "" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		input = file
	}
	return remote.ReadValue(command.Context(), name, input, command.ErrOrStderr())
}

func envUnsetCommand() *cobra.Command {
	command := changing(&cobra.Command{Use: "unset NAME...", Short: "Remove variables", Args: takes(1, math.MaxInt)})
	return withScope(command, func(app string, names []string) error {
		return withDevice(command, link.Options{}, func(device *remote.Device) error {
			return device.RemoveVariables(command.Context(), app, names)
		})
	})
}
