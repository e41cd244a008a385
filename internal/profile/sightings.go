package profile

// What a run saw, for --aot. It travels in the pprof file as a comment, which pprof does not show.

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/ssa"
)

const (
	sightingsMark = "#kiln sightings "
	// sightingsVersion changes with the records below, and with the bits of ssa.Guess.
	sightingsVersion = "1"
)

// Sources has a hash of each of a program's files, by its path from the entry file's folder.
type Sources map[string]string

// SourcesOf reads the files of a unit that was loaded from entry.
func SourcesOf(entry string, unit *frontend.Unit) (Sources, error) {
	entry, err := filepath.Abs(entry)
	if real, linkError := filepath.EvalSymlinks(entry); linkError == nil {
		entry = real
	}
	sources := Sources{}
	for _, path := range unit.Files {
		text, readError := os.ReadFile(path)
		name, nameError := filepath.Rel(filepath.Dir(entry), path)
		err = cmp.Or(err, readError, nameError)
		// Neither of these moves a position.
		text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
		sources[filepath.ToSlash(name)] = fmt.Sprintf("%x", sha256.Sum256(text))
	}
	return sources, err
}

// Sightings are what a run of some source saw.
type Sightings struct {
	Sources Sources
	Sites   map[ssa.Site]*ssa.Sighting
}

type storedSightings struct {
	Sources Sources
	Sites   []storedSite
}

type storedSite struct {
	At      ssa.Place
	Op      string
	Caller  ssa.Place      `json:",omitzero"`
	Count   uint64         `json:",omitzero"`
	Result  ssa.Guess      `json:",omitzero"`
	Args    []ssa.Guess    `json:",omitempty"`
	Shapes  int            `json:",omitzero"`
	Callees []storedCallee `json:",omitempty"`
}

type storedCallee struct {
	At    ssa.Place
	Name  image.Text
	Count uint64
}

func comparePlaces(a, b ssa.Place) int {
	return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

func (s *Sightings) encode() (string, error) {
	stored := storedSightings{Sources: s.Sources}
	for site, seen := range s.Sites {
		record := storedSite{site.At, site.Op.String(), site.Caller, seen.Count, seen.Result, seen.Args, seen.Shapes, nil}
		for callee, count := range seen.Callees {
			record.Callees = append(record.Callees, storedCallee{callee.At, callee.Name, count})
		}
		slices.SortFunc(record.Callees, func(a, b storedCallee) int { return cmp.Or(comparePlaces(a.At, b.At), cmp.Compare(a.Name, b.Name)) })
		stored.Sites = append(stored.Sites, record)
	}
	slices.SortFunc(stored.Sites, func(a, b storedSite) int {
		return cmp.Or(comparePlaces(a.At, b.At), cmp.Compare(a.Op, b.Op), comparePlaces(a.Caller, b.Caller))
	})
	text, err := json.Marshal(stored)
	return sightingsMark + sightingsVersion + " " + string(text), err
}

var errNoSightings = errors.New("it is not a profile that kiln profile -o made from source")

func findSightings(data []byte) (*Sightings, error) {
	parsed, err := pprof.ParseData(data)
	if err != nil || len(parsed.Comments) == 0 {
		return nil, errNoSightings
	}
	return decodeSightings(parsed.Comments[0])
}

func decodeSightings(comment string) (*Sightings, error) {
	comment, marked := strings.CutPrefix(comment, sightingsMark)
	if !marked {
		return nil, errNoSightings
	}
	version, text, _ := strings.Cut(comment, " ")
	if version != sightingsVersion {
		return nil, fmt.Errorf("it has version %.10q, and this kiln reads version %s", version, sightingsVersion)
	}
	var stored storedSightings
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	s := &Sightings{stored.Sources, make(map[ssa.Site]*ssa.Sighting)}
	for _, record := range stored.Sites {
		seen := &ssa.Sighting{Count: record.Count, Result: record.Result, Args: record.Args, Shapes: record.Shapes}
		for _, callee := range record.Callees {
			seen.Add(&ssa.Sighting{Callees: map[ssa.FuncName]uint64{{At: callee.At, Name: callee.Name}: callee.Count}})
		}
		if op, known := ssa.OpNamed(record.Op); known {
			s.Sites[ssa.Site{At: record.At, Op: op, Caller: record.Caller}] = seen
		}
	}
	return s, nil
}

// Read gives the sightings in a file's data, if they are of these sources.
func Read(data []byte, sources Sources) (map[ssa.Site]*ssa.Sighting, error) {
	s, err := findSightings(data)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if hash, known := s.Sources[name]; !known {
			return nil, fmt.Errorf("it is of another program, which has no %s", name)
		} else if hash != sources[name] {
			return nil, fmt.Errorf("%s has changed since it was made", name)
		}
	}
	if len(s.Sources) != len(sources) {
		return nil, errors.New("it is of another program, which has more files")
	}
	return s.Sites, nil
}
