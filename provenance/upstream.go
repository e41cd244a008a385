package provenance

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	vendorc "github.com/kiln/kiln/vendor-c"
)

// Kiln is the origin that means the engine within this program.
const Kiln = "kiln"

// contentPrefix starts the revision of an origin that has no history.
const contentPrefix = "sha256:"

// Upstream says where a tree is to be had.
type Upstream struct {
	// Origin is [Kiln], a folder, or anything that git can clone. A relative folder starts at the
	// project's root.
	Origin string `json:"origin"`
	// Revision is a git revision. Without one, a folder is read as it is and a URL at its HEAD.
	Revision string `json:"revision"`
	// Subfolder is the part of the origin that is vendored.
	Subfolder string `json:"subfolder,omitempty"`
}

func (u *Upstream) inGit() bool {
	return u.Revision != "" && !strings.HasPrefix(u.Revision, contentPrefix)
}

// Aim names a new upstream. Unless next says otherwise it is in the same place, and if that was
// read through git, at its HEAD.
func (u *Upstream) Aim(next Upstream) {
	if next.Origin == "" {
		next.Origin, next.Subfolder = u.Origin, cmp.Or(next.Subfolder, u.Subfolder)
		if next.Revision == "" && u.inGit() {
			next.Revision = "HEAD"
		}
	}
	*u = next
}

// Fetch reads the upstream's files, and sets Revision to a commit's hash or a hash of the files.
func (u *Upstream) Fetch(ctx context.Context, projectRoot string) (tree Tree, err error) {
	wantedHash := ""
	if !u.inGit() {
		wantedHash, u.Revision = u.Revision, ""
	}
	location := u.Origin
	if !filepath.IsAbs(location) {
		location = filepath.Join(projectRoot, location)
	}
	_, missing := os.Stat(location)
	switch {
	case u.Origin == Kiln && u.Revision != "":
		return nil, fmt.Errorf("this program holds one version of its engine; for revision %s, name Kiln's repository and its vendor-c subfolder", u.Revision)
	case u.Origin == Kiln:
		tree, err = ReadTree(vendorc.Sources, nil)
	case missing == nil && u.Revision == "" && !isBareRepository(location):
		tree, err = ReadFolder(location, nil)
	case missing == nil:
		tree, err = u.clone(ctx, location)
	case strings.Contains(u.Origin, ":"):
		tree, err = u.clone(ctx, u.Origin)
	default:
		return nil, fmt.Errorf("the upstream %s is neither a folder nor a git URL", u.Origin)
	}
	if err != nil {
		return nil, err
	}
	if tree = u.narrow(tree); len(tree) == 0 {
		return nil, fmt.Errorf("the upstream %s has no files", path.Join(u.Origin, u.Subfolder))
	}
	if u.Revision == "" {
		var listing []byte
		for _, file := range tree.Paths() {
			listing = fmt.Appendf(listing, "%s %q\n", tree[file].Hash(), file)
		}
		u.Revision = fmt.Sprintf("%s%.10x", contentPrefix, sha256.Sum256(listing))
	}
	if wantedHash != "" && wantedHash != u.Revision {
		return nil, fmt.Errorf("the upstream %s is no longer at %s: `kiln fork update` moves the tree to it, and `kiln fork pin --from` only the pin", u.Origin, wantedHash)
	}
	return tree, nil
}

func isBareRepository(folder string) bool {
	_, noHead := os.Stat(filepath.Join(folder, "HEAD"))
	_, noObjects := os.Stat(filepath.Join(folder, "objects"))
	return noHead == nil && noObjects == nil
}

// narrow keeps the subfolder, with the licence from above it.
func (u *Upstream) narrow(whole Tree) Tree {
	if path.Clean(u.Subfolder) == "." {
		return whole
	}
	part, licenses := Tree{}, Tree{}
	for file, contents := range whole {
		if rest, ok := strings.CutPrefix(file, path.Clean(u.Subfolder)+"/"); ok {
			part[rest] = contents
		} else if licenseName.MatchString(file) {
			licenses[file] = contents
		}
	}
	if len(part) == 0 {
		return nil
	}
	maps.Copy(licenses, part)
	return licenses
}

// clone reads git's objects themselves, so that no attribute or setting changes them.
func (u *Upstream) clone(ctx context.Context, location string) (Tree, error) {
	repository, err := os.MkdirTemp("", "kiln-fork")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(repository) }()
	git := func(input string, arguments ...string) ([]byte, error) {
		command := exec.CommandContext(ctx, "git", append([]string{"--git-dir=" + repository}, arguments...)...)
		var complaint bytes.Buffer
		command.Stdin, command.Stderr = strings.NewReader(input), &complaint
		output, err := command.Output()
		if err != nil {
			return nil, fmt.Errorf("git %s: %w\n%s", arguments[0], err, bytes.TrimSpace(complaint.Bytes()))
		}
		return output, nil
	}
	if _, err := git("", "clone", "--quiet", "--mirror", "--", location, repository); err != nil {
		return nil, err
	}
	if u.Revision == "" {
		u.Revision = "HEAD"
	}
	commit, err := git("", "rev-parse", "--verify", "--end-of-options", u.Revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("%s has no revision %s", u.Origin, u.Revision)
	}
	u.Revision = strings.TrimSpace(string(commit))
	listing, err := git("", "ls-tree", "-r", "-z", "-l", u.Revision)
	if err != nil {
		return nil, err
	}
	blobs, request, err := parseListing(string(listing))
	if err != nil {
		return nil, err
	}
	contents, err := git(request, "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	tree := Tree{}
	for _, listed := range blobs {
		_, contents, _ = bytes.Cut(contents, []byte("\n"))
		if len(contents) <= listed.size {
			return nil, fmt.Errorf("git gave only a part of %s", listed.path)
		}
		tree[listed.path] = File{contents[:listed.size:listed.size], listed.mode}
		contents = contents[listed.size+1:]
	}
	return tree, nil
}

type blob struct {
	path string
	mode Mode
	size int
}

// parseListing reads ls-tree's output, less submodules, and writes the request for cat-file.
func parseListing(listing string) ([]blob, string, error) {
	var blobs []blob
	var request strings.Builder
	total := 0
	for entry := range strings.SplitSeq(listing, "\x00") {
		description, file, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(description)
		if len(fields) != 4 || fields[1] != "blob" {
			continue
		}
		size, err := strconv.Atoi(fields[3])
		if total += size; err != nil || total > MaxTreeBytes {
			return nil, "", fmt.Errorf("the upstream is incomplete, or larger than %d MiB, at %s", MaxTreeBytes>>20, file)
		}
		if !fs.ValidPath(file) || strings.Contains(strings.ToLower("/"+file+"/"), "/.git/") {
			return nil, "", fmt.Errorf("the upstream has the path %q, which cannot be vendored", file)
		}
		mode, special := map[string]Mode{"100755": Executable, "120000": Symlink}[fields[0]]
		if !special {
			mode = Regular
		}
		blobs = append(blobs, blob{file, mode, size})
		request.WriteString(fields[2] + "\n")
	}
	return blobs, request.String(), nil
}
