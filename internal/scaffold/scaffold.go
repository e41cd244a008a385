// Package scaffold starts a project, and keeps its typings those of the kiln in use.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/types"
)

//go:embed template
var template embed.FS

// typingsFolder is Kiln's own part of a project, which git ignores.
const typingsFolder = ".kiln/types"

// Init makes a project in a folder, and lists what it wrote and what it kept. It overwrites nothing of
// the user's, and adds no sample to a project that has a project file or a main file already.
func Init(folder, target string, output io.Writer) error {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	settings := fmt.Sprintf("{\n  \"version\": %d,\n  \"name\": %q,\n  \"entry\": \"src/main.ts\",\n  \"heap\": \"48k\"", project.Version, appName(absolute))
	if target != "" {
		settings += fmt.Sprintf(",\n  \"target\": %q", target)
	}
	type file struct {
		name     string
		contents []byte
	}
	sample := func(name string) []byte {
		contents, _ := template.ReadFile("template/" + name) // It is embedded.
		return contents
	}
	files := []file{{project.FileName, []byte(settings + "\n}\n")}, {"tsconfig.json", sample("tsconfig.json")}, {".gitignore", sample("gitignore")}}
	if !exists(folder, project.FileName) && !exists(folder, "src/main.ts") {
		for _, name := range []string{"src/main.ts", "src/uptime.ts", "src/uptime.test.ts"} {
			files = append(files, file{name, sample(name)})
		}
	}
	for _, file := range files {
		path, outcome := filepath.Join(folder, file.name), "wrote"
		if err := writeNew(path, file.contents); errors.Is(err, fs.ErrExist) {
			outcome = "kept "
		} else if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(output, outcome, path); err != nil {
			return err
		}
	}
	if err := writeTypings(folder); err != nil {
		return err
	}
	note := ""
	if !usesTypings(folder) {
		note = fmt.Sprintf(": add \"%s/kiln.d.ts\" to the include list of tsconfig.json", typingsFolder)
	}
	_, err = fmt.Fprintf(output, "wrote %s%s\n", filepath.Join(folder, typingsFolder), note)
	return err
}

var (
	accents      = regexp.MustCompile(`\p{Mn}`)
	unfitForName = regexp.MustCompile(`[^a-z0-9_]+`)
)

// appName makes a name that a device takes from a folder's.
func appName(folder string) string {
	name := accents.ReplaceAllString(norm.NFD.String(strings.ToLower(filepath.Base(folder))), "")
	name = strings.Trim(unfitForName.ReplaceAllString(name, "-"), "-")
	if name = strings.TrimRight(name[:min(len(name), link.MaxName)], "-"); name == "" {
		return "app"
	}
	return name
}

func exists(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, name))
	return err == nil
}

func writeNew(path string, contents []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(contents)
	return errors.Join(err, file.Close())
}

// RefreshTypings brings a project's typings up to date, if its tsconfig.json uses them. They only serve
// editors and tsc, so a failure, as in a read-only checkout, is no reason to stop a command.
func RefreshTypings(p project.Project) {
	if p.Folder != "" && usesTypings(p.Folder) {
		_ = writeTypings(p.Folder)
	}
}

func usesTypings(folder string) bool {
	configuration, _ := os.ReadFile(filepath.Join(folder, "tsconfig.json")) // Without one, nothing does.
	return bytes.Contains(configuration, []byte(typingsFolder))
}

// writeTypings touches only the files that differ.
func writeTypings(folder string) error {
	folder = filepath.Join(folder, typingsFolder)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	entries, _ := types.Files.ReadDir(".") // They are embedded.
	for _, entry := range entries {
		contents, _ := types.Files.ReadFile(entry.Name())
		contents = append([]byte("// Written by kiln, which replaces it whenever it differs. DO NOT EDIT.\n"), contents...)
		path := filepath.Join(folder, entry.Name())
		if present, _ := os.ReadFile(path); !bytes.Equal(present, contents) {
			if err := os.WriteFile(path, contents, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}
