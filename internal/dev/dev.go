// Package dev keeps an app running on a device while its source is edited.
package dev

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/remote"
)

type session struct {
	device   *remote.Device
	printer  *remote.Printer
	watcher  *watcher
	settings func() (project.Project, error)
	project  project.Project
	// program is the last that compiled. It has no image before the first.
	program remote.Program
	// running is the name under which it was last sent, and began the time of the save or the restart.
	running string
	began   atomic.Pointer[time.Time]
}

// Run reloads a project's app whenever one of its files is saved or the device restarts, and shows the log,
// until ctx is cancelled. settings reads the project again. The client must follow the log.
func Run(ctx context.Context, device *remote.Device, p project.Project, settings func() (project.Project, error)) error {
	if err := device.CheckProgram(ctx, nil); err != nil {
		return err
	}
	watcher, err := newWatcher()
	if err != nil {
		return err
	}
	defer func() { _ = watcher.Close() }()
	s := &session{device: device, watcher: watcher, settings: settings, project: p}
	s.printer = &remote.Printer{Output: device.Stdout, Errors: device.Stderr, Focus: p.App.Name}
	defer s.printer.EndLine()

	var shower sync.WaitGroup
	defer shower.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	restarted, returned := make(chan struct{}, 1), make(chan struct{}, 1)
	shower.Go(func() {
		defer cancel()
		s.showLog(ctx, restarted, returned)
	})

	s.printer.Note("-- Watching %s, for %s. Ctrl-C ends it.", p.Entry, device.Name())
	for saved, sent := true, false; ctx.Err() == nil; {
		start := time.Now()
		// After a mistake, the device goes on with the last program that compiled.
		if (!saved || s.build(ctx)) && s.program.App.Image != nil {
			sent = s.reload(ctx, start)
		}
		wake := restarted
		if !sent {
			wake = returned
		}
		saved = watcher.wait(ctx, wake)
		// The next reload serves for all that has happened to the device so far.
		if !saved {
			drain(restarted)
			drain(returned)
		}
	}
	return nil
}

func drain(signal chan struct{}) {
	select {
	case <-signal:
	default:
	}
}

func raise(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func (s *session) showLog(ctx context.Context, restarted, returned chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case record := <-s.device.Records():
			switch {
			case record.Kind == link.Restarted:
				raise(restarted)
				raise(returned)
			case record.Kind == link.Reconnected:
				raise(returned)
			case record.Kind == link.Started && record.Text == "reload":
				// Here, the news comes between the old version's output and the new one's.
				if began := s.began.Swap(nil); began != nil {
					s.printer.Note("-- Reloaded %s in %d ms.", record.App, time.Since(*began).Milliseconds())
					continue
				}
			case record.Kind == link.Console, record.Kind == link.Stopped && s.began.Load() != nil:
				continue
			}
			if s.printer.Print(record) != nil {
				return
			}
		}
	}
}

// build compiles the project and watches its files. It reports whether there is a new program.
func (s *session) build(ctx context.Context) bool {
	for attempt := 1; ; attempt++ {
		start := time.Now()
		p, err := s.settings()
		var built remote.Program
		if err == nil {
			// No firmware has machine code for a program that is being edited.
			p.Machine = machinecode.Settings{}
			s.project = p
			built, err = remote.Compile(ctx, p, s.device.Stderr)
		}
		if ctx.Err() != nil {
			return false
		}
		added, watchError := s.watch(built.Files, err)
		if watchError != nil {
			s.printer.Note("-- %v", watchError)
		}
		// A save in a folder that was not yet watched made no event.
		if added && attempt < 4 && (err != nil || savedSince(built.Files, start)) {
			continue
		}
		if err != nil {
			s.printer.Note("%v\n-- Nothing was reloaded. Waiting for a save.", err)
			return false
		}
		s.program = built
		return true
	}
}

func (s *session) watch(files []string, buildError error) (added bool, err error) {
	root := s.project.Folder
	if root == "" {
		root = filepath.Dir(s.project.Entry)
	}
	root = realPath(root)
	if buildError == nil {
		return s.watcher.follow(slices.Concat(files, []string{realPath(s.project.Entry), filepath.Join(root, project.FileName)}))
	}
	others := []string{filepath.Dir(realPath(s.project.Entry))}
	if mistake, ok := errors.AsType[*frontend.Error](buildError); ok {
		others = append(others, filepath.Dir(realPath(mistake.File)))
	}
	return s.watcher.followAll(root, others...)
}

func (s *session) reload(ctx context.Context, start time.Time) bool {
	progress, finish := remote.ProgressBar(s.device.Stderr, false)
	if name := s.program.App.Name; s.running != name {
		if s.running != "" {
			_ = s.device.Control(ctx, link.Stop, s.running) // It may have gone with a restart.
		}
		s.running = name
	}
	s.began.Store(&start)
	_, _, err := s.device.Send(ctx, link.Reload, s.program, func(done, total int) {
		// The bar must be gone before the app writes.
		if progress(done, total); done == total {
			finish()
		}
	})
	if err != nil && ctx.Err() == nil {
		finish()
		s.began.Store(nil)
		s.printer.Note("-- Cannot reload: %v", err)
	}
	return err == nil
}
