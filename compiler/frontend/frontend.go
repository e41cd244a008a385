// Package frontend turns JavaScript and TypeScript files into one syntax tree.
//
// A JavaScript file that imports nothing is parsed as it is written, and esbuild only checks it for
// early errors. Anything else is bundled by esbuild, and the bundle is parsed. What bundling changes
// is then put back from its source map: positions, names, and the kinds of declarations.
package frontend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
)

// Options say how to read a program. All code is strict.
type Options struct {
	// Script reads the entry file as a script instead of a module.
	Script bool
	// Root, if not empty, stands for the working directory in the names of files.
	Root string
}

// Position is a place in a source file. Lines and columns count from 1, columns in UTF-16 units.
type Position struct {
	// File has forward slashes. It is relative to the working directory if the entry file is below
	// that, and otherwise to the entry file's directory.
	File         string
	Line, Column int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Export says that the top-level binding Local is exported as Name.
type Export struct{ Name, Local string }

// Unit is a whole program.
type Unit struct {
	// Program has no import or export statement.
	Program *ast.Program
	Exports []Export
	// File is the entry file, as a Position names it.
	File string
	// Files has the absolute path of each file that was read.
	Files []string
	// Script is Options.Script, or says that a plain file makes sense only as a script: it uses `this`
	// at its top level, or has what a module may not, such as two functions of one name.
	Script bool

	// parsed is the text of Program. If it is a bundle, origins leads back from it.
	parsed  *source
	origins *sourceMap
}

// LoadFile reads the program whose entry file is at path.
func LoadFile(path string, options Options) (*Unit, error) {
	data, err := os.ReadFile(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, pathError.Err)
	} else if err != nil {
		return nil, err
	}
	return LoadSource(path, data, options)
}

// LoadSource is LoadFile with the entry file's contents given. The name's extension chooses the
// language, and imports start from its directory.
func LoadSource(name string, data []byte, options Options) (*Unit, error) {
	project, err := newProject(name, options.Root)
	if err != nil {
		return nil, err
	}
	entry, err := project.add(project.entry, data)
	if err != nil {
		return nil, err
	}
	var unit *Unit
	needs := needsBundler
	if isPlainJavaScript(name) {
		unit, needs, err = loadPlain(entry, options)
	}
	if needs != needsNothing {
		unit, err = project.bundle(entry, options, needs != needsCommonJS && extension(name) != ".cts")
	}
	if unit != nil {
		unit.Files = project.files()
	}
	return unit, err
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func isPlainJavaScript(name string) bool {
	switch extension(name) {
	case ".ts", ".mts", ".cts", ".tsx", ".jsx", ".json":
		return false
	}
	return true
}

// locate finds a node's place in the file that it came from.
func (u *Unit) locate(idx file.Idx) (*source, int) {
	offset := min(max(int(idx)-1, 0), len(u.parsed.text))
	if u.origins != nil {
		if found := u.origins.before(offset); found != nil {
			return found.source, int(found.offset)
		}
	}
	return u.parsed, offset
}

// Position is where the node at idx was written. The program starts in its entry file, and the
// bundler's own helpers are in "<bundler>".
func (u *Unit) Position(idx file.Idx) Position {
	if idx <= idxOf(0) {
		return Position{File: u.File, Line: 1, Column: 1}
	}
	source, offset := u.locate(idx)
	return source.position(offset)
}

// Errorf makes an *Error that points at the node at idx.
func (u *Unit) Errorf(idx file.Idx, format string, args ...any) error {
	source, offset := u.locate(idx)
	return source.errorAt(offset, fmt.Sprintf(format, args...))
}
