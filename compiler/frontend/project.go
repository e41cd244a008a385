package frontend

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// project is the files of one program.
type project struct {
	// entry, root and workingDirectory are absolute and have no symbolic links, like esbuild's paths.
	// Names in images are relative to root.
	entry, root, workingDirectory string

	// The bundler loads files in parallel.
	mutex sync.Mutex
	// sources is keyed by name.
	sources map[string]*source
}

func newProject(entry, root string) (*project, error) {
	workingDirectory, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", err)
	}
	p := &project{workingDirectory: withoutLinks(workingDirectory), sources: map[string]*source{}}
	if !filepath.IsAbs(entry) {
		entry = filepath.Join(p.workingDirectory, entry)
	}
	if !filepath.IsAbs(root) {
		root = filepath.Join(p.workingDirectory, root)
	}
	p.entry, p.root = withoutLinks(entry), withoutLinks(root)
	if !filepath.IsLocal(relative(p.root, p.entry)) || filepath.Dir(p.root) == p.root {
		p.root = filepath.Dir(p.entry)
	}
	return p, nil
}

func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

func relative(base, path string) string {
	if short, err := filepath.Rel(base, path); err == nil {
		return short
	}
	return path
}

// shown is how messages spell an absolute path.
func (p *project) shown(path string) string {
	if short := relative(p.workingDirectory, path); filepath.IsLocal(short) {
		return short
	}
	return path
}

func (p *project) add(path string, data []byte) (*source, error) {
	added, err := newSource(filepath.ToSlash(relative(p.root, path)), p.shown(path), data)
	if err != nil {
		return nil, err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.sources[added.name] = added
	return added, nil
}

func (p *project) files() (paths []string) {
	for name := range p.sources {
		paths = append(paths, filepath.Join(p.root, name))
	}
	slices.Sort(paths)
	return paths
}

// find gives a file by its name. One that was not loaded, such as a tsconfig.json, is read now.
func (p *project) find(name string) *source {
	if found := p.sources[name]; found != nil {
		return found
	}
	path := filepath.Join(p.root, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	found, _ := p.add(path, data)
	return found
}
