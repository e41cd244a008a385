package divergences

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/kiln/kiln/provenance"
)

// Folder is where a project keeps its records, each as NAME.json.
const Folder = "divergences"

// Record explains some of a tree's changes.
type Record struct {
	Format provenance.Format `json:"format"`
	Name   string            `json:"-"`
	// Tree is the name of a pin.
	Tree   string `json:"tree"`
	Reason string `json:"reason"`
	// Upstream says whether the change was offered or taken there.
	Upstream string `json:"upstream"`
	// Until says when the change can go.
	Until string `json:"until"`
	Test  string `json:"test"`
	// AbsorbedIn is the upstream revision that made all of it needless.
	AbsorbedIn string   `json:"absorbed_in,omitempty"`
	Claims     []Change `json:"claims"`
}

func (r *Record) path() string { return Folder + "/" + r.Name + ".json" }

// Kind is a kind of change.
type Kind string

// Only an Edit has lines. Replace is for binary files and symbolic links.
const (
	Edit    Kind = "edit"
	Add     Kind = "add"
	Delete  Kind = "delete"
	Rename  Kind = "rename"
	Replace Kind = "replace"
)

// Change is one difference from the baseline. It is placed by the baseline's lines, which no edit
// of the fork moves.
type Change struct {
	Kind Kind `json:"kind"`
	// File is the path in the baseline, or that of an added file. To is the path after a Rename.
	File string `json:"file"`
	To   string `json:"to,omitempty"`
	// Hash is that of an added or replaced file.
	Hash     string `json:"sha256,omitempty"`
	Function string `json:"function,omitempty"`
	// Line is the first that is removed, or the one before which lines are added.
	Line int `json:"line,omitempty"`
	// Order ranks the changes at one Line.
	Order   int   `json:"order,omitempty"`
	Removed Lines `json:"removed,omitempty"`
	Added   Lines `json:"added,omitempty"`

	// record is the one that claims it, if any does.
	record *Record
	// forkFile and forkLine say where it is now.
	forkFile string
	forkLine int
}

func (c Change) start() int { return c.Line - 1 }
func (c Change) end() int   { return c.start() + len(c.Removed) }

// Lines are JSON strings, but for a line that is not UTF-8, which is an object with its bytes.
type Lines []string

type rawLine struct {
	Bytes []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (l Lines) MarshalJSON() ([]byte, error) {
	items := make([]any, len(l))
	for i, line := range l {
		if items[i] = line; !utf8.ValidString(line) {
			items[i] = rawLine{[]byte(line)}
		}
	}
	file, err := provenance.EncodeJSON(items)
	return file.Data, err
}

// UnmarshalJSON implements json.Unmarshaler.
func (l *Lines) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	*l = make(Lines, len(items))
	for i, item := range items {
		var raw rawLine
		if json.Unmarshal(item, &raw) == nil {
			(*l)[i] = string(raw.Bytes)
		} else if err := json.Unmarshal(item, &(*l)[i]); err != nil {
			return err
		}
	}
	return nil
}
