// Package program gets from a file that the user names, source or image, to an image.
package program

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/image"
)

const imageExtension = ".kbc"

// Load gives the image in a file, or compiles one from it.
func Load(path string, options compiler.Options) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fileError("read", path, err)
	}
	if isImage(path, data) {
		return data, inFile(path, image.CheckHeader(data))
	}
	compiled, err := compiler.CompileSource(path, data, options)
	if err != nil {
		return nil, err
	}
	data, err = compiled.Encode()
	return data, inFile(path, err)
}

// isImage knows an image under another name by its version, which has zeros that no source has.
func isImage(path string, data []byte) bool {
	return strings.EqualFold(filepath.Ext(path), imageExtension) ||
		len(data) >= image.HeaderSize && bytes.HasPrefix(data, []byte(image.Magic)) && data[7] == 0
}

// Build writes a program's image to output, or if that is empty to a file in the working directory
// that is named after it.
func Build(path, output string, options compiler.Options) error {
	if output == "" {
		output = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + imageExtension
	}
	data, err := Load(path, options)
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
func Inspect(w io.Writer, path string, options compiler.Options, withCode bool) error {
	data, err := Load(path, options)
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
