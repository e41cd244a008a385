package provenance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

const formatVersion = "1"

// Format is the first field of a stored file. It is written as the current version, and no other
// version can be read.
type Format struct{}

// MarshalJSON implements json.Marshaler.
func (Format) MarshalJSON() ([]byte, error) { return []byte(formatVersion), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (*Format) UnmarshalJSON(version []byte) error {
	if string(version) != formatVersion {
		return fmt.Errorf("it is in format %s, and this kiln reads format %s: use a newer kiln", version, formatVersion)
	}
	return nil
}

// WithoutBOM drops the mark that some editors put at the start of a text.
func WithoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

// EncodeJSON gives a file that people can read and git can merge.
func EncodeJSON(value any) (File, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return File{text.Bytes(), Regular}, err
}

// ReadAll decodes each JSON file in a folder of the project, and has name tell it its name.
func ReadAll[T any](project fs.FS, folder string, name func(*T, string) error) ([]*T, error) {
	paths, err := fs.Glob(project, folder+"/*.json")
	if err != nil {
		return nil, err
	}
	var all []*T
	for _, file := range paths {
		text, err := fs.ReadFile(project, file)
		if err != nil {
			return nil, err
		}
		text = WithoutBOM(text)
		value, decoder := new(T), json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(value); err != nil {
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				file += fmt.Sprintf(":%d", 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
			}
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if err := name(value, strings.TrimSuffix(path.Base(file), ".json")); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		all = append(all, value)
	}
	return all, nil
}
