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
	"github.com/kiln/kiln/snapshot"
)

const imageExtension = ".kbc"

// Recipe says how to make an image from source.
type Recipe struct {
	compiler.Options
	// Snapshot, if not nil, runs the top level now, and leaves the device only main.
	Snapshot *snapshot.Options
	// Loaded, if not nil, is shown the source once it has been read.
	Loaded func(*frontend.Unit)
}

// Load is [Recipe.Load] without a snapshot.
func Load(path string, options compiler.Options) ([]byte, error) {
	return Recipe{Options: options}.Load(context.Background(), path)
}

// Load gives the image in a file, or compiles one from it.
func (r Recipe) Load(ctx context.Context, path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fileError("read", path, err)
	}
	if isImage(path, data) {
		return data, inFile(path, r.checkImage(data))
	}
	compiled, err := r.compile(ctx, path, data)
	if err != nil {
		return nil, err
	}
	data, err = compiled.Encode()
	return data, inFile(path, err)
}

func (r Recipe) checkImage(data []byte) error {
	if r.Snapshot == nil {
		return image.CheckHeader(data)
	}
	decoded, err := image.Decode(data)
	if err == nil && decoded.Snapshot == nil {
		return errors.New("the image has no snapshot, and one can be taken only from source")
	}
	return err
}

func (r Recipe) compile(ctx context.Context, path string, source []byte) (*image.Image, error) {
	unit, err := frontend.LoadSource(path, source, frontend.Options{Script: r.Script || r.Eval})
	if err != nil {
		return nil, err
	}
	if r.Loaded != nil {
		r.Loaded(unit)
	}
	compiled, err := compiler.CompileUnit(unit, r.Options)
	if err != nil || r.Snapshot == nil {
		return compiled, err
	}
	result, err := snapshot.Take(ctx, unit, compiled, *r.Snapshot)
	if err != nil {
		return nil, err
	}
	return result.Image, nil
}

// isImage knows an image under another name by its version, which has zeros that no source has.
func isImage(path string, data []byte) bool {
	return strings.EqualFold(filepath.Ext(path), imageExtension) ||
		len(data) >= image.HeaderSize && bytes.HasPrefix(data, []byte(image.Magic)) && data[7] == 0
}

// Build writes a program's image to output, or if that is empty to a file in the working directory
// that is named after it.
func (r Recipe) Build(ctx context.Context, path, output string) error {
	if output == "" {
		output = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + imageExtension
	}
	data, err := r.Load(ctx, path)
	if err != nil {
		return err
	}
	// SameFile is false for a file that does not exist.
	input, _ := os.Stat(path)
	if existing, _ := os.Stat(output); os.SameFile(input, existing) {
		return fmt.Errorf("the image would overwrite %s, which is the input; name another file with -o", path)
	}
	if err = os.MkdirAll(filepath.Dir(output), 0o777); err == nil {
		err = os.WriteFile(output, data, 0o666)
	}
	return fileError("write", output, err)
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
