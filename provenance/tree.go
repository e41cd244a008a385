package provenance

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// MaxTreeBytes is the most that a tree may hold, because it is read into memory.
const MaxTreeBytes = 1 << 30

// Mode is a kind of file, with git's numbers.
type Mode uint32

// The modes.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
)

// File is a file's contents, or a symbolic link's target.
type File struct {
	Data []byte
	Mode Mode
}

// Tree maps paths, with forward slashes, to files.
type Tree map[string]File

// Paths are in order.
func (t Tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

// Binary reports whether the file has a NUL.
func (f File) Binary() bool { return bytes.IndexByte(f.Data, 0) >= 0 }

// CRLF reports whether the file is text with line ends, all of which are CRLF.
func (f File) CRLF() bool {
	ends := bytes.Count(f.Data, []byte("\n"))
	return ends > 0 && ends == bytes.Count(f.Data, []byte("\r\n")) && !f.Binary()
}

// Normal is the contents as they are whichever line ends a checkout has chosen.
func (f File) Normal() []byte {
	if f.CRLF() {
		return bytes.ReplaceAll(f.Data, []byte("\r\n"), []byte("\n"))
	}
	return f.Data
}

// WithEndsOf gives a text file the line ends of another.
func (f File) WithEndsOf(other File) File {
	if f.Binary() || !bytes.Contains(other.Data, []byte("\n")) {
		return f
	}
	f.Data = f.Normal()
	if other.CRLF() {
		f.Data = bytes.ReplaceAll(f.Data, []byte("\n"), []byte("\r\n"))
	}
	return f
}

// Hash is the SHA-256 of the Normal contents.
func (f File) Hash() string {
	sum := sha256.Sum256(f.Normal())
	return hex.EncodeToString(sum[:])
}

// ReadFolder reads the files below a folder, as ReadTree does.
func ReadFolder(folder string, skip func(path string) bool) (Tree, error) {
	if info, err := os.Stat(folder); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", folder)
	}
	tree, err := ReadTree(os.DirFS(folder), skip)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	return tree, nil
}

// ReadTree reads all files but git's own, and the files and folders for which skip, if given, is true.
func ReadTree(files fs.FS, skip func(path string) bool) (Tree, error) {
	tree, room := Tree{}, int64(MaxTreeBytes)
	return tree, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if entry.Name() == ".git" || skip != nil && skip(path) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
			return err
		}
		if room -= info.Size(); room < 0 {
			return fmt.Errorf("the tree is larger than %d MiB at %s", MaxTreeBytes>>20, path)
		}
		tree[path], err = ReadFile(files, path)
		return err
	})
}

// ReadFile reads one file. It does not follow a symbolic link.
func ReadFile(files fs.FS, path string) (File, error) {
	info, err := fs.Lstat(files, path)
	if err != nil {
		return File{}, err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := fs.ReadLink(files, path)
		return File{[]byte(target), Symlink}, err
	}
	data, err := fs.ReadFile(files, path)
	if info.Mode()&0o100 != 0 {
		return File{data, Executable}, err
	}
	return File{data, Regular}, err
}

// WriteFile replaces a file below root in one step, so that an interruption leaves the old or the new.
func WriteFile(root *os.Root, path string, file File) error {
	path = filepath.FromSlash(path)
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporary := path + ".kiln-new"
	if err := root.Remove(temporary); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := create(root, temporary, file); err != nil {
		return err
	}
	return root.Rename(temporary, path)
}

func create(root *os.Root, path string, file File) error {
	if file.Mode == Symlink {
		return root.Symlink(string(file.Data), path)
	}
	out, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(file.Mode&0o111)|0o644)
	if err != nil {
		return err
	}
	_, err = out.Write(file.Data)
	return errors.Join(err, out.Sync(), out.Close())
}
