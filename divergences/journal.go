package divergences

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kiln/kiln/provenance"
)

// journalPath holds all that a command is about to write. It appears whole before any other file
// changes, and goes once they all have, so an interrupted command can always be finished.
const journalPath = provenance.Folder + "/unfinished.journal"

var errInterrupted = errors.New("an earlier command was interrupted: `kiln fork update` finishes it")

type journal struct {
	Format provenance.Format
	Steps  []step
	// Conflicts are for whoever finishes an update, who has not seen them.
	Conflicts []string
}

// step replaces a file. The zero File is one that is absent.
type step struct {
	Path     string
	Old, New provenance.File
}

func (p *Project) interrupted() bool {
	_, err := os.Stat(filepath.Join(p.root, journalPath))
	return err == nil
}

func (p *Project) current(file string) provenance.File {
	// What cannot be read counts as absent. Replacing it then fails with the real reason.
	contents, err := provenance.ReadFile(os.DirFS(p.root), file)
	if err != nil {
		return provenance.File{}
	}
	return contents
}

func identical(a, b provenance.File) bool {
	return (a.Mode == 0) == (b.Mode == 0) && bytes.Equal(a.Data, b.Data)
}

func (p *Project) commit(files provenance.Tree, conflicts []string) error {
	if p.interrupted() {
		return errInterrupted
	}
	var steps []step
	for _, file := range files.Paths() {
		if old := p.current(file); !identical(old, files[file]) || old.Mode != files[file].Mode {
			steps = append(steps, step{file, old, files[file]})
		}
	}
	// Removals come first, in case a file gives way to a folder.
	slices.SortStableFunc(steps, func(a, b step) int { return int(min(a.New.Mode, 1)) - int(min(b.New.Mode, 1)) })
	text, err := json.Marshal(journal{Steps: steps, Conflicts: conflicts})
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := provenance.WriteFile(root, journalPath, provenance.File{Data: text, Mode: provenance.Regular}); err != nil {
		return err
	}
	return p.takeSteps(root, steps)
}

// Finish completes a command that was interrupted, and reports whether there was one. The project
// must then be opened again. A file that was edited meanwhile stays. The error names it, and
// any conflicts of an update.
func (p *Project) Finish() (bool, error) {
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return false, err
	}
	defer func() { _ = root.Close() }()
	text, err := root.ReadFile(journalPath)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	var unfinished journal
	if err = errors.Join(err, json.Unmarshal(text, &unfinished)); err != nil {
		return true, fmt.Errorf("%s: %w", journalPath, err)
	}
	err = p.takeSteps(root, unfinished.Steps)
	if len(unfinished.Conflicts) > 0 {
		err = errors.Join(err, fmt.Errorf("%s\n%w", strings.Join(unfinished.Conflicts, "\n"), ErrConflicts))
	}
	return true, err
}

func (p *Project) takeSteps(root *os.Root, steps []step) error {
	var edited []error
	for _, s := range steps {
		if now := p.current(s.Path); !identical(now, s.Old) && !identical(now, s.New) {
			if s.New.Mode == 0 {
				edited = append(edited, fmt.Errorf("%s was edited meanwhile, so it was not deleted", s.Path))
				continue
			}
			edited = append(edited, fmt.Errorf("%s was edited meanwhile; what it should have become is in %[1]s.merged", s.Path))
			s.Path += ".merged"
		}
		if err := s.take(root); err != nil {
			return fmt.Errorf("%w\n%w", err, errInterrupted)
		}
	}
	return errors.Join(append(edited, root.Remove(journalPath))...)
}

func (s step) take(root *os.Root) error {
	if s.New.Mode != 0 {
		return provenance.WriteFile(root, s.Path, s.New)
	}
	if info, err := root.Lstat(s.Path); err == nil && !info.IsDir() {
		if err := root.Remove(s.Path); err != nil {
			return err
		}
	}
	for folder := path.Dir(s.Path); folder != "."; folder = path.Dir(folder) {
		if info, err := root.Lstat(folder); err != nil || !info.IsDir() || root.Remove(folder) != nil {
			break
		}
	}
	return nil
}
