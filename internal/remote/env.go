package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/kiln/kiln/internal/envfile"
	"github.com/kiln/kiln/internal/link"
)

// longestValue bounds what is read for a value. The device has a smaller limit, and says so.
const longestValue = 64 << 10

// CheckVariableName says why a name cannot be a variable's, if it cannot.
func CheckVariableName(name string) error {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '=' }) {
		// The name is not shown, in case it is a secret in the wrong place.
		return errors.New("a variable's name is not empty, and has no =, space or control character")
	}
	return nil
}

// ReadValue reads a value to the end, and drops a byte order mark and one last line end. At a terminal it
// asks for one line, which is not shown.
func ReadValue(ctx context.Context, name string, input io.Reader, prompts io.Writer) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(input, longestValue+1)) }
	if file, ok := input.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		state, err := term.GetState(int(file.Fd()))
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(prompts, "Value of %s: ", name) // It can be typed all the same.
		defer func() {
			// After Ctrl-C the echo would stay off.
			_ = term.Restore(int(file.Fd()), state)
			_, _ = fmt.Fprintln(prompts)
		}()
		read = func() ([]byte, error) { return term.ReadPassword(int(file.Fd())) }
	}
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("cannot read the value of %s: %w", name, err)
		}
	}
	value, cut := strings.CutSuffix(strings.TrimPrefix(string(data), "\ufeff"), "\n")
	if cut {
		value = strings.TrimSuffix(value, "\r")
	}
	if len(data) > longestValue || strings.ContainsRune(value, 0) {
		return "", fmt.Errorf("the value of %s must be UTF-8 text of at most %s", name, spellSize(longestValue))
	}
	return value, nil
}

// scope words whose variables are meant.
func scope(app string) string {
	if app == "" {
		return "every app"
	}
	return app
}

// SetVariables sets variables for an app, or with no app for every app.
func (d *Device) SetVariables(ctx context.Context, app string, variables []envfile.Variable) error {
	for _, variable := range variables {
		if err := d.SetVariable(ctx, app, variable.Name, variable.Value); err != nil {
			return fmt.Errorf("cannot set %s: %w", variable.Name, err)
		}
		d.Say("Set %s for %s, from its next start.", variable.Name, scope(app))
	}
	return nil
}

// RemoveVariables undoes SetVariables.
func (d *Device) RemoveVariables(ctx context.Context, app string, names []string) error {
	present, err := d.Variables(ctx, app)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.Contains(present, name) {
			return fmt.Errorf("%s is not set for %s; kiln env lists what is", name, scope(app))
		}
	}
	for _, name := range names {
		if err := d.RemoveVariable(ctx, app, name); err != nil && !link.Refused(err, link.StatusNotFound) {
			return err
		}
		d.Say("Removed %s for %s, from its next start.", name, scope(app))
	}
	return nil
}

// ShowVariables lists the names of the variables for every app, for the installed apps, and for one more app.
func (d *Device) ShowVariables(ctx context.Context, app string) error {
	installed, err := d.Apps(ctx)
	if err != nil {
		return err
	}
	owners := []string{"", app}
	for _, app := range installed {
		if name := app.Fields["name"]; link.CheckName(name) == nil {
			owners = append(owners, name)
		}
	}
	slices.Sort(owners)
	rows := [][]string{{"NAME", "FOR"}}
	for _, owner := range slices.Compact(owners) {
		names, err := d.Variables(ctx, owner)
		if err != nil {
			return err
		}
		for _, name := range names {
			rows = append(rows, []string{name, scope(owner)})
		}
	}
	if len(rows) == 1 {
		d.Say("%s has no variables; kiln env set adds one.", d.Name())
		return nil
	}
	return writeTable(d.Stdout, rows)
}
