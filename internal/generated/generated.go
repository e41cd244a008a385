// Package generated keeps committed files in step with what makes them.
package generated

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files are contents by their slash-separated paths within a directory.
type Files map[string][]byte

func (f Files) stale(directory string) (names []string) {
	for name, want := range f {
		if have, err := os.ReadFile(filepath.Join(directory, name)); err != nil || !bytes.Equal(have, want) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Write writes the files that differ, and leaves the others' times alone.
func (f Files) Write(directory string) error {
	for _, name := range f.stale(directory) {
		path := filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, f[name], 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Check names the files that differ, and the command that mends them.
func (f Files) Check(directory, command string) error {
	if names := f.stale(directory); len(names) > 0 {
		return fmt.Errorf("stale in %s: %s; run `%s`", directory, strings.Join(names, ", "), command)
	}
	return nil
}
