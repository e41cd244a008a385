// Package repl compiles what the user types, and has a device run it.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/remote"
)

const (
	longestEntry = 256 << 10
	// deviceApp is what a device calls the app that runs lines for no other.
	deviceApp = "(repl)"
)

const help = `Type JavaScript or TypeScript. An unfinished statement goes on in the next line, and _ is the last value.
Ctrl-C drops the entry, or interrupts it. Ctrl-D or .exit ends the session.`

var errInterrupted = errors.New("interrupted")

// input is where lines come from.
type input interface {
	// readLine gives io.EOF at the end, and errInterrupted for Ctrl-C.
	readLine(continued bool) (string, error)
	// continues reports whether the next line is at hand, and is indented under the first of an entry.
	continues(first string) bool
	// interrupts has a value for each Ctrl-C between two lines.
	interrupts() <-chan struct{}
}

type session struct {
	device  *remote.Device
	app     string
	input   input
	printer *remote.Printer
	// events has the records that can end a line, after all the output that came before them.
	events chan link.Record
}

// Run reads entries until stdin ends, and runs them in an app, or with no app in a context of their own.
// Unless stdin is a terminal, it is an error if any of them failed. The client must follow the log.
func Run(ctx context.Context, device *remote.Device, app string, stdin io.Reader) error {
	if err := device.CheckProgram(ctx, nil); err != nil {
		return err
	}
	s := &session{device: device, app: app, events: make(chan link.Record, 256)}
	s.printer = &remote.Printer{Output: device.Stdout, Errors: device.Stderr, Focus: app}
	if app == "" {
		s.printer.Focus = deviceApp
	}
	keyboard := openTerminal(stdin, device.Stdout)
	if keyboard != nil {
		defer keyboard.close()
		s.input, s.printer.Output, s.printer.Errors = keyboard, keyboard, keyboard
		info := device.Info().Fields
		s.printer.Note("Kiln on %s (%s). Type .help for help.", info["device"], info["chip"])
	} else {
		s.input = newPipe(stdin)
	}

	var shower sync.WaitGroup
	defer s.printer.EndLine()
	defer shower.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	shower.Go(func() { s.showLog(ctx) })

	for failures := 0; ; {
		image, err := s.readEntry(ctx)
		if err == nil {
			err = s.run(ctx, image)
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == io.EOF && keyboard == nil && failures > 0:
			return fmt.Errorf("%d of the entries failed", failures)
		case err == io.EOF:
			return nil
		case link.Refused(err, link.StatusNotFound):
			return fmt.Errorf("no app %q is running; kiln apps lists them", app)
		case keyboard == nil && errors.Is(err, link.ErrSilent):
			return err
		case err != nil && err != errInterrupted:
			failures++
			s.printer.Note("%v", err)
		}
	}
}

// readEntry reads lines until they are a whole entry, and compiles it.
func (s *session) readEntry(ctx context.Context) ([]byte, error) {
	s.printer.EndLine()
	var entry strings.Builder
	var first string
	for {
		line, err := s.readLine(ctx, entry.Len() > 0)
		switch {
		case err == io.EOF && entry.Len() > 0:
			return nil, errIncomplete
		case err != nil:
			return nil, err
		case strings.TrimSpace(line) == ".exit":
			return nil, io.EOF
		case entry.Len() > 0:
			entry.WriteByte('\n')
		case strings.TrimSpace(line) == ".help":
			s.printer.Note(help)
			continue
		case strings.TrimSpace(line) == "":
			continue
		default:
			first = line
		}
		if entry.WriteString(line); entry.Len() > longestEntry {
			return nil, fmt.Errorf("an entry may have %d KiB; import a file instead", longestEntry>>10)
		}
		if s.input.continues(first) {
			continue
		}
		if image, err := compile(entry.String()); !errors.Is(err, errIncomplete) {
			return image, err
		}
	}
}

// readLine leaves the read behind if ctx is cancelled, since nothing can end a read of stdin.
func (s *session) readLine(ctx context.Context, continued bool) (string, error) {
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = s.input.readLine(continued)
		done <- err
	}()
	select {
	case err := <-done:
		return line, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (s *session) run(ctx context.Context, image []byte) error {
	for len(s.events) > 0 {
		<-s.events
	}
	mark, err := s.device.RunLine(ctx, s.app, image)
	for err == nil {
		select {
		case event := <-s.events:
			switch {
			case event.Start.Before(mark):
			case event.Kind == link.LineReturned:
				return nil
			case event.Kind == link.LineThrew:
				return remote.Uncaught(event.Text)
			default:
				return errors.New("the entry did not run to its end")
			}
		case <-s.input.interrupts():
			err = s.device.Control(ctx, link.Interrupt, s.app)
		case <-ctx.Done():
			// An app must not be left spinning.
			parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			return s.device.Control(parting, link.Interrupt, s.app)
		}
	}
	return err
}

func (s *session) showLog(ctx context.Context) {
	// An entry prints its own value, so that a string has its quotes. This is for its error.
	var result strings.Builder
	for {
		var record link.Record
		select {
		case record = <-s.device.Records():
		case <-ctx.Done():
			return
		}
		if record.App != "" && record.App != s.printer.Focus {
			continue
		}
		switch record.Kind {
		case link.Result:
			result.WriteString(record.Text)
		case link.LineReturned, link.LineThrew:
			record.Text = "Uncaught " + strings.TrimSpace(result.String())
			result.Reset()
		case link.Started, link.Console:
		default:
			_ = s.printer.Print(record) // The entries still run.
		}
		switch record.Kind {
		case link.LineReturned, link.LineThrew, link.Failed, link.Stopped, link.Restarted, link.Leaving, link.Lost, link.Disconnected:
			select {
			case s.events <- record:
			default:
			}
		}
	}
}
