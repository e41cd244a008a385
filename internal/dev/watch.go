package dev

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/kiln/kiln/internal/project"
)

const (
	// settleTime is the quiet that ends a save, which can be several writes and renames.
	settleTime = 10 * time.Millisecond
	// mostFolders bounds the search for the cause of a failed build.
	mostFolders = 2000
)

// settingsFiles change a bundle without being part of it.
var settingsFiles = []string{project.FileName, "tsconfig.json", "package.json"}

var sourceExtensions = []string{".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx", ".json", ".txt", ".kbc"}

// watcher watches folders and not files, since many editors save by renaming a new file over the old.
type watcher struct {
	*fsnotify.Watcher
	files map[string]bool
	// broken says that the last build failed, so that its files are not all known.
	broken bool
}

func newWatcher() (*watcher, error) {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	return &watcher{Watcher: notifier}, nil
}

// follow watches a build's files. It reports whether a folder is new, in which case a change during the
// build may have been missed.
func (w *watcher) follow(files []string) (added bool, err error) {
	w.files, w.broken = map[string]bool{}, false
	var folders []string
	for _, file := range files {
		w.files[file], folders = true, append(folders, filepath.Dir(file))
	}
	return w.add(folders)
}

// followAll is for a failed build, whose mend may be any source below root, or one that is yet to be made.
func (w *watcher) followAll(root string, others ...string) (added bool, err error) {
	w.broken = true
	folders := others
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // What cannot be read holds no source.
		switch {
		case err != nil || !entry.IsDir():
			return nil
		case len(folders) >= mostFolders:
			return fs.SkipAll
		case path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		if folders = append(folders, path); entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		return nil
	})
	return w.add(folders)
}

func (w *watcher) add(folders []string) (added bool, err error) {
	watched := map[string]bool{}
	for _, folder := range w.WatchList() {
		watched[folder] = true
	}
	for _, folder := range folders {
		if watched[folder] {
			continue
		}
		watched[folder] = true
		if failure := w.Add(folder); failure == nil {
			added = true
		} else if !os.IsNotExist(failure) {
			err = fmt.Errorf("cannot watch %s: %w", folder, failure)
		}
	}
	return added, err
}

func (w *watcher) matters(event fsnotify.Event) bool {
	name := filepath.Base(event.Name)
	switch {
	case w.files[event.Name] || slices.Contains(settingsFiles, name):
		return true
	case event.Has(fsnotify.Remove | fsnotify.Rename):
		// A folder that is moved takes its files along, with no event for them.
		for file := range w.files {
			if strings.HasPrefix(file, event.Name+string(filepath.Separator)) {
				return true
			}
		}
	}
	if !w.broken || strings.HasPrefix(name, ".") {
		return false
	}
	info, err := os.Stat(event.Name)
	return slices.Contains(sourceExtensions, filepath.Ext(name)) || err == nil && info.IsDir() && event.Has(fsnotify.Create)
}

// wait returns once something has been saved, or wake has a value, and says which.
func (w *watcher) wait(ctx context.Context, wake <-chan struct{}) (saved bool) {
	var settled <-chan time.Time
	for {
		select {
		case event := <-w.Events:
			if !w.matters(event) {
				continue
			}
		case err := <-w.Errors:
			// Any of the events that were lost may have mattered.
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				continue
			}
		case <-settled:
			return true
		case <-wake:
			return false
		case <-ctx.Done():
			return false
		}
		settled, wake = time.After(settleTime), nil
	}
}

// realPath is a path as the compiler names it.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// savedSince reports whether a file has changed since a time, which it allows to be a tick of the file
// system's clock too late.
func savedSince(files []string, since time.Time) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return err != nil || info.ModTime().After(since.Add(-settleTime))
	})
}
