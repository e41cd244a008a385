// Package project finds and reads kiln.json, which holds an app's settings. docs/devices.md lists them.
package project

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/size"
	vendorc "github.com/kiln/kiln/vendor-c"
)

// FileName is the name of a project's file, and Version the format that this package reads.
const (
	FileName = "kiln.json"
	Version  = 1
)

// Project is a project's settings. What the file leaves out is zero, and so is everything outside a
// project. Paths lead there from the working directory.
type Project struct {
	// Folder holds the file.
	Folder string
	// Entry is the app's first source file.
	Entry string
	// Native is the folder of native modules.
	Native string
	// Target is the chip, such as esp32c3.
	Target string
	// Snapshot runs the app's start-up at build time.
	Snapshot bool
	// Machine says what of the entry becomes machine code.
	Machine machinecode.Settings
	// App has no image, environment or data folder.
	App apps.Config
}

// Find reads the nearest project file in a folder or above it. If there is none it gives the zero Project.
func Find(folder string) (Project, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return Project{}, err
	}
	for ; ; absolute = filepath.Dir(absolute) {
		path := fromWorkingDirectory(filepath.Join(absolute, FileName))
		data, err := os.ReadFile(path)
		if err == nil {
			return parse(path, data)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return Project{}, err
		}
		if filepath.Dir(absolute) == absolute {
			return Project{}, nil
		}
	}
}

// Of finds the project that a file or a folder belongs to. An empty path is the working directory.
func Of(path string) (Project, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		// Whoever reads the file will say what is wrong.
		return Project{}, nil
	}
	return Find(path)
}

// ErrNoEntry is wrong usage.
var ErrNoEntry = errors.New("name a file, or work in a project whose " + FileName + " has an entry; kiln init makes one")

// App gives the project of a file, with Entry set to that file and the app named. An empty file means the
// entry of the working directory's project. Only a project's entry takes the project's name and machine
// code: any other file is an app of its own name.
func App(file string) (Project, error) {
	p, err := Of(file)
	if err != nil {
		return p, err
	}
	if file != "" && !p.isEntry(file) {
		p.App.Name, p.Machine = "", machinecode.Settings{}
	}
	if p.Entry = cmp.Or(file, p.Entry); p.Entry == "" {
		return p, ErrNoEntry
	}
	p.App.Name = cmp.Or(p.App.Name, strings.TrimSuffix(filepath.Base(p.Entry), filepath.Ext(p.Entry)))
	return p, nil
}

func (p Project) isEntry(file string) bool {
	// SameFile is false for a file that does not exist.
	entry, _ := os.Stat(p.Entry)
	other, _ := os.Stat(file)
	return os.SameFile(entry, other)
}

func fromWorkingDirectory(path string) string {
	if working, err := os.Getwd(); err == nil {
		// The system follows .. from where the folder really is, which a link hides.
		real, _ := filepath.EvalSymlinks(working)
		if short, err := filepath.Rel(working, path); err == nil && (real == working || filepath.IsLocal(short)) {
			return short
		}
	}
	return path
}

func parse(path string, data []byte) (Project, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	at := func(offset int64, err error) (Project, error) {
		before := data[:min(int(offset), len(data))]
		return Project{}, fmt.Errorf("%s:%d: %w", path, 1+bytes.Count(bytes.TrimSpace(before), []byte("\n")), err)
	}
	var whole map[string]json.RawMessage
	if err := json.Unmarshal(data, &whole); err != nil || whole == nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return at(syntax.Offset, fmt.Errorf("this is not JSON: %w", err))
		}
		return at(0, errors.New("the settings must be an object"))
	}
	if version, given := whole["version"]; given && string(version) != fmt.Sprint(Version) {
		return Project{}, fmt.Errorf("%s has version %s, and this kiln reads version %d", path, version, Version)
	}

	p := Project{Folder: filepath.Dir(path)}
	settings, seen := p.settings(), map[string]bool{}
	// The text is known to be an object, so the decoder cannot fail.
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, _ = decoder.Token()
	for decoder.More() {
		token, _ := decoder.Token()
		name, offset := token.(string), decoder.InputOffset()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		set, known := settings[name]
		switch {
		case !known:
			return at(offset, fmt.Errorf("there is no setting %q; the settings are %s", name, strings.Join(slices.Sorted(maps.Keys(settings)), ", ")))
		case seen[name]:
			return at(offset, fmt.Errorf("%s is set twice", name))
		}
		seen[name] = true
		if err := set(value); err != nil {
			return at(offset, fmt.Errorf("%s: %w", name, err))
		}
	}
	return p, nil
}

type setter func(json.RawMessage) error

func (p *Project) settings() map[string]setter {
	app := &p.App
	return map[string]setter{
		"version":     func(json.RawMessage) error { return nil },
		"name":        text(func(name string) error { app.Name = name; return link.CheckName(name) }),
		"entry":       p.path(&p.Entry),
		"native":      p.path(&p.Native),
		"target":      text(func(chip string) error { p.Target = chip; return nil }),
		"snapshot":    typed("true or false", func(on bool) error { p.Snapshot = on; return nil }),
		"aot":         plain(p.Machine.Scope.Set),
		"profile":     p.path(&p.Machine.Profile),
		"flashBudget": plain(p.Machine.Budget.Set),
		"heap":        amount(func(bytes int) error { app.Heap = bytes; return vendorc.CheckHeapSize(bytes) }),
		"quota":       amount(func(bytes int) error { app.Quota = uint32(bytes); return nil }),
		"readLimit":   amount(func(bytes int) error { app.ReadLimit = uint32(bytes); return nil }),
		"priority":    func(value json.RawMessage) error { return app.SetPriority(string(value)) },
		"onFailure":   text(app.OnFailure.Set),
		"grace":       duration(&app.Grace),
		"sleep":       duration(&app.Sleep),
		"rights": typed("a list of strings", func(names []string) (err error) {
			for _, name := range names {
				err = cmp.Or(err, app.Allow(name))
			}
			return err
		}),
	}
}

func typed[T any](kind string, set func(T) error) setter {
	return func(encoded json.RawMessage) error {
		var value *T
		if json.Unmarshal(encoded, &value) != nil || value == nil {
			return fmt.Errorf("it must be %s, not %s", kind, encoded)
		}
		return set(*value)
	}
}

func text(set func(string) error) setter { return typed("a string", set) }

func (p *Project) path(path *string) setter {
	return text(func(name string) error {
		if name == "" {
			return errors.New("the path is empty")
		}
		if *path = filepath.FromSlash(name); !filepath.IsAbs(*path) {
			*path = filepath.Join(p.Folder, *path)
		}
		return nil
	})
}

// plain reads a value that may be in quotes, as a flag would.
func plain(set func(string) error) setter {
	return func(encoded json.RawMessage) error { return set(strings.Trim(string(encoded), `"`)) }
}

// amount reads "48k", or a number of bytes.
func amount(set func(int) error) setter {
	return plain(func(spelled string) error {
		var bytes size.Bytes
		if err := bytes.Set(spelled); err != nil {
			return err
		}
		return set(int(bytes))
	})
}

func duration(field *time.Duration) setter {
	return typed(`a time such as "500ms" or "2m"`, func(spelled string) (err error) {
		const longest = 1000 * time.Hour
		if *field, err = time.ParseDuration(spelled); err != nil || *field < time.Millisecond || *field > longest {
			return fmt.Errorf(`a time is from "1ms" to "1000h", not %q`, spelled)
		}
		return nil
	})
}
