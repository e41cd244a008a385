// Package provenance says what a vendored tree comes from.
//
// A project's provenance folder has two files for each tree: NAME.json, the [Pin], and NAME.tar.gz,
// the upstream files as they were pinned. An audit therefore needs no network, and no setting of
// git's can alter or hide a file of the baseline. docs/fork.md describes the commands.
package provenance

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Folder is where a project keeps its pins.
const Folder = "provenance"

// Pin ties a folder of the project to one revision of its upstream.
type Pin struct {
	Format Format `json:"format"`
	Name   string `json:"-"`
	// Folder is the vendored tree, from the project's root.
	Folder string `json:"folder"`
	Upstream
	// License is the path of the licence's text in the tree.
	License string `json:"license"`
	// Track and Ignore are patterns, as for [Matches]. With no Track, everything is tracked.
	Track  []string `json:"track,omitempty"`
	Ignore []string `json:"ignore,omitempty"`
	// Files has the [File.Hash] of each upstream file.
	Files map[string]string `json:"files"`
}

var (
	validName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.-]{0,99}$`)
	notInName = regexp.MustCompile(`[^\pL\pM\pN_.-]+`)
)

// NameAfter makes a tree's name from that of its folder.
func NameAfter(folder string) string {
	return strings.Trim(notInName.ReplaceAllString(folder, "-"), "_.-")
}

// CheckName says why a tree or a record cannot have this name, if it cannot.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q is no name: use up to 100 letters, digits, '-', '_' and '.'", name)
	}
	return nil
}

// Matches reports whether a pattern, as for path.Match, matches a file or a folder above it. A
// pattern without a slash matches at any depth.
func Matches(patterns []string, file string) bool {
	for ; file != "."; file = path.Dir(file) {
		for _, pattern := range patterns {
			subject := file
			if pattern = strings.TrimSuffix(pattern, "/"); !strings.Contains(pattern, "/") {
				subject = path.Base(file)
			}
			// Check has refused malformed patterns.
			if matched, _ := path.Match(strings.TrimPrefix(pattern, "/"), subject); matched {
				return true
			}
		}
	}
	return false
}

// Tracked is the part of a tree that the pin covers. The licence always is.
func (p *Pin) Tracked(tree Tree) Tree {
	tracked := maps.Clone(tree)
	maps.DeleteFunc(tracked, func(file string, _ File) bool {
		return file != p.License && (Matches(p.Ignore, file) || len(p.Track) > 0 && !Matches(p.Track, file))
	})
	return tracked
}

// Check says what is wrong with the pin's own fields.
func (p *Pin) Check() error {
	if !fs.ValidPath(p.Folder) {
		return fmt.Errorf("the folder %q does not lie within the project", p.Folder)
	}
	for _, pattern := range slices.Concat(p.Track, p.Ignore) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
	}
	return CheckName(p.Name)
}

var licenseName = regexp.MustCompile(`(?i)^(licen[sc]e|copying|unlicense)([.-][^/]*)?$`)

// Set makes the tracked part of upstream the pin's baseline, and returns that part.
func (p *Pin) Set(upstream Tree) Tree {
	if p.License == "" {
		if i := slices.IndexFunc(upstream.Paths(), licenseName.MatchString); i >= 0 {
			p.License = upstream.Paths()[i]
		}
	}
	baseline := p.Tracked(upstream)
	p.Files = map[string]string{}
	for file, contents := range baseline {
		p.Files[file] = contents.Hash()
	}
	return baseline
}

// Amend takes the settings that changes has. Another origin comes with its own revision.
func (p *Pin) Amend(changes Pin) {
	// A hash of the files does not hold for another part of the origin.
	if changes.Origin == "" && (changes.Subfolder == "" || p.inGit()) {
		changes.Revision = cmp.Or(changes.Revision, p.Revision)
	}
	p.Aim(changes.Upstream)
	p.License = cmp.Or(changes.License, p.License)
	if changes.Track != nil {
		p.Track = changes.Track
	}
	if changes.Ignore != nil {
		p.Ignore = changes.Ignore
	}
}

// Path is that of the pin's file in the project.
func (p *Pin) Path() string { return Folder + "/" + p.Name + ".json" }

// BaselinePath is that of the baseline's archive in the project.
func (p *Pin) BaselinePath() string { return Folder + "/" + p.Name + ".tar.gz" }

// Encode gives the pin's two files, by their paths in the project.
func (p *Pin) Encode(baseline Tree) (Tree, error) {
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	writer := tar.NewWriter(compressor)
	for _, name := range baseline.Paths() {
		file := baseline[name]
		header := &tar.Header{Name: name, Mode: int64(file.Mode & 0o777), Size: int64(len(file.Data))}
		if file.Mode == Symlink {
			header.Typeflag, header.Linkname, header.Size, file.Data = tar.TypeSymlink, string(file.Data), 0, nil
		}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(file.Data); err != nil {
			return nil, err
		}
	}
	text, err := EncodeJSON(p)
	err = errors.Join(err, writer.Close(), compressor.Close())
	return Tree{p.Path(): text, p.BaselinePath(): {archive.Bytes(), Regular}}, err
}

// ReadPins reads a project's pins, in order of name.
func ReadPins(project fs.FS) ([]*Pin, error) {
	return ReadAll(project, Folder, func(pin *Pin, name string) error {
		pin.Name = name
		return pin.Check()
	})
}

// Baseline reads the pinned files, and fails unless they are exactly those that the pin lists.
func (p *Pin) Baseline(project fs.FS) (Tree, error) {
	archive, err := fs.ReadFile(project, p.BaselinePath())
	if err != nil {
		return nil, err
	}
	baseline, err := unpack(archive)
	if err != nil {
		return nil, fmt.Errorf("the baseline is damaged: %w", err)
	}
	var wrong []string
	for file, contents := range baseline {
		if p.Files[file] != contents.Hash() {
			wrong = append(wrong, file)
		}
	}
	for file := range p.Files {
		if _, present := baseline[file]; !present {
			wrong = append(wrong, file)
		}
	}
	if slices.Sort(wrong); len(wrong) > 0 {
		return nil, fmt.Errorf("the baseline does not match %s in %s", p.Path(), strings.Join(wrong, ", "))
	}
	return baseline, nil
}

func unpack(archive []byte) (Tree, error) {
	decompressor, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	tree, reader := Tree{}, tar.NewReader(io.LimitReader(decompressor, 2*MaxTreeBytes))
	for {
		header, err := reader.Next()
		if err == io.EOF {
			return tree, nil
		} else if err != nil {
			return nil, err
		}
		if !fs.ValidPath(header.Name) || header.Size > MaxTreeBytes {
			return nil, fmt.Errorf("it cannot hold %q", header.Name)
		}
		file := File{Mode: Regular}
		if file.Data, err = io.ReadAll(reader); err != nil {
			return nil, err
		}
		if header.Typeflag == tar.TypeSymlink {
			file = File{[]byte(header.Linkname), Symlink}
		} else if header.Mode&0o100 != 0 {
			file.Mode = Executable
		}
		tree[header.Name] = file
	}
}
