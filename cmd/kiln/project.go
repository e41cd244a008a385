package main

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/scaffold"
)

// optional is a command's one argument, or empty.
func optional(arguments []string) string {
	if len(arguments) == 0 {
		return ""
	}
	return arguments[0]
}

// openApp is project.App, for a verb.
func openApp(file string) (project.Project, error) {
	p, err := project.App(file)
	if errors.Is(err, project.ErrNoEntry) {
		return p, usageError{err}
	}
	scaffold.RefreshTypings(p)
	return p, err
}

// useProject gives a verb's files, which are the project's entry if none is named. The first one's
// project gives the defaults of the verb's flags.
func useProject(command *cobra.Command, files []string) ([]string, error) {
	p, err := openApp(optional(files))
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		files = []string{p.Entry}
	}
	if data := command.Flag("data"); data != nil && !data.Changed {
		// An app's files are the same from every folder of its project.
		err = data.Value.Set(filepath.Join(p.Folder, data.DefValue))
	}
	return files, errors.Join(err, setDefaults(command, p))
}

// setDefaults has a project's settings count as the flags that were not given.
func setDefaults(command *cobra.Command, p project.Project) (err error) {
	defaults := map[string]string{"native": p.Native}
	if p.Snapshot {
		defaults["snapshot"] = "true"
	}
	// With --aot=false the project's profile and budget do not count either.
	if aot := command.Flag("aot"); aot != nil && cmp.Or(*aot.Value.(*machinecode.Scope), p.Machine.Scope) > machinecode.Off {
		defaults["aot"], defaults["profile"] = p.Machine.Scope.String(), p.Machine.Profile
		defaults["flash-budget"] = p.Machine.Budget.String()
	}
	for name, value := range defaults {
		if flag := command.Flag(name); flag != nil && !flag.Changed && value != "" {
			err = errors.Join(err, command.Flags().Set(name, value))
		}
	}
	return err
}
