// Package program gets from a file that the user names, source or image, to an image.
package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/snapshot"
)

const imageExtension = ".kbc"

// Recipe says how to make an image from source.
type Recipe struct {
	compiler.Options
	// Snapshot, if not nil, runs the top level now, and leaves the device only main.
	Snapshot *snapshot.Options
	// Machine says what is also compiled to C.
	Machine machinecode.Settings
	// Notes, if not nil, is told when a large program gets machine code for only a part.
	Notes io.Writer
	// Root is as in frontend.Options.
	Root string
	// Loaded, if not nil, is shown the source once it has been read.
	Loaded func(*frontend.Unit)
	// Compiled, if not nil, is shown the image before any snapshot is taken, or the one that was read.
	Compiled func(*image.Image)
}

// Load is [Recipe.Load] without a snapshot.
func Load(path string, options compiler.Options) ([]byte, error) {
	return Recipe{Options: options}.Load(context.Background(), path)
}

// Program is an encoded image, with its machine code if the recipe asks for that.
type Program struct {
	Image []byte
	Code  *machinecode.Code
}

// Load gives the image in a file, or compiles one from it.
func (r Recipe) Load(ctx context.Context, path string) ([]byte, error) {
	made, err := r.Make(ctx, path)
	return made.Image, err
}

// Make is Load, with the machine code too.
func (r Recipe) Make(ctx context.Context, path string) (Program, error) {
	unit, data, err := r.read(path)
	if unit == nil {
		return Program{Image: data}, err
	}
	made, err := r.compileOrRecall(ctx, path, unit)
	if err == nil && made.Code != nil && made.Code.Limited && r.Notes != nil {
		_, err = fmt.Fprintf(r.Notes, "%s is large, so only %d of its %d functions get machine code. --profile chooses them better, "+
			"and --flash-budget sets how much.\n", path, made.Code.Compiled, made.Code.Functions)
	}
	return made, err
}

// Compile is Make for source that has been loaded.
func (r Recipe) Compile(ctx context.Context, path string, unit *frontend.Unit) (Program, error) {
	if r.Machine.On() {
		return r.compileAhead(ctx, path, unit)
	}
	compiled, err := compiler.CompileUnit(unit, r.Options)
	if err != nil {
		return Program{}, err
	}
	data, err := r.encode(ctx, unit, compiled)
	return Program{Image: data}, err
}

// read gives the source in a file, or else its image.
func (r Recipe) read(path string) (*frontend.Unit, []byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, fileError("read", path, err)
	}
	if isImage(path, data) {
		return nil, data, inFile(path, r.checkImage(data))
	}
	unit, err := frontend.LoadSource(path, data, frontend.Options{Script: r.Script || r.Eval, Root: r.Root})
	if err != nil {
		return nil, nil, err
	}
	if r.Loaded != nil {
		r.Loaded(unit)
	}
	return unit, nil, nil
}

func (r Recipe) checkImage(data []byte) error {
	if r.Machine.On() {
		return errors.New("this is an image, and --aot makes machine code only from source")
	}
	if r.Snapshot == nil && r.Compiled == nil {
		return image.CheckHeader(data)
	}
	decoded, err := image.Decode(data)
	if err != nil {
		return err
	}
	if r.Snapshot != nil && decoded.Snapshot == nil {
		return errors.New("the image has no snapshot, and one can be taken only from source")
	}
	if r.Compiled != nil {
		r.Compiled(decoded)
	}
	return nil
}

// encode first takes the snapshot, if there is to be one.
func (r Recipe) encode(ctx context.Context, unit *frontend.Unit, compiled *image.Image) ([]byte, error) {
	if r.Compiled != nil {
		r.Compiled(compiled)
	}
	if r.Snapshot != nil {
		result, err := snapshot.Take(ctx, unit, compiled, *r.Snapshot)
		if err != nil {
			return nil, err
		}
		*compiled = *result.Image
	}
	data, err := compiled.Encode()
	return data, inFile(unit.File, err)
}

// isImage knows an image under another name by its version, which has zeros that no source has.
func isImage(path string, data []byte) bool {
	return strings.EqualFold(filepath.Ext(path), imageExtension) ||
		len(data) >= image.HeaderSize && bytes.HasPrefix(data, []byte(image.Magic)) && data[7] == 0
}

// Build writes a program's image to output, or if that is empty to a file in the working directory
// that is named after it. The C of any machine code goes beside it, with .c added to its name.
func (r Recipe) Build(ctx context.Context, path, output string) error {
	if output == "" {
		output = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + imageExtension
	}
	made, err := r.Make(ctx, path)
	if err != nil {
		return err
	}
	// SameFile is false for a file that does not exist.
	input, _ := os.Stat(path)
	if existing, _ := os.Stat(output); os.SameFile(input, existing) {
		return fmt.Errorf("the image would overwrite %s, which is the input; name another file with -o", path)
	}
	if err := writeFile(output, made.Image); err != nil || made.Code == nil {
		return err
	}
	return writeFile(output+".c", made.Code.C)
}

func writeFile(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, data, 0o666)
	}
	return fileError("write", path, err)
}

// Inspect shows the sections of a program's image, and its code if asked.
func (r Recipe) Inspect(ctx context.Context, w io.Writer, path string, withCode bool) error {
	data, err := r.Load(ctx, path)
	if err != nil {
		return err
	}
	decoded, err := image.Decode(data)
	if err != nil {
		return inFile(path, err)
	}
	if err := image.Summarize(w, decoded); err != nil || !withCode {
		return err
	}
	if _, err := fmt.Fprintln(w); err != nil {
		return err
	}
	return image.Disassemble(w, decoded)
}

func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

// fileError leaves out the name of the system call.
func fileError(action, path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot %s %s: %w", action, path, pathError.Err)
	}
	return err
}
