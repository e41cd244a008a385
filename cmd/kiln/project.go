package main

import (
	"errors"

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
