package remote

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/kiln/kiln/internal/link"
)

// Printer writes records for people. It may be used from several goroutines.
type Printer struct {
	// Output gets what apps write to their standard output, and Errors all else.
	Output, Errors io.Writer
	// Focus is the app whose lines do not start with its name.
	Focus string
	// Times starts each line with the seconds since the device booted.
	Times bool

	mutex sync.Mutex
	// open is the source of a line that has not ended, on openOn.
	open   source
	openOn io.Writer
	// held has the start of a character whose end is in a later record.
	held map[source]string
}

type source struct {
	app  string
	kind link.Kind
}

// Print writes a record.
func (p *Printer) Print(record link.Record) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	from, to, text := source{record.App, record.Kind}, p.Errors, record.Text
	prefix := ""
	if p.Times && record.Kind >= 0 {
		prefix = fmt.Sprintf("%9.3f ", record.Time.Seconds())
	}
	if record.Kind < link.Output || record.Kind > link.Result {
		if text = describe(record); text != "" {
			text += "\n"
		}
	} else {
		if record.Kind == link.Output {
			to = p.Output
		}
		if record.App != p.Focus {
			prefix += "[" + record.App + "] "
		}
		text = p.wholeCharacters(from, text)
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if p.open != from {
			p.endLine()
		}
		if p.openOn == nil {
			out.WriteString(prefix)
		}
		out.WriteString(line)
		if p.open, p.openOn = from, to; strings.HasSuffix(line, "\n") {
			p.openOn = nil
		}
	}
	if out.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(to, out.String())
	return err
}

func (p *Printer) wholeCharacters(from source, text string) string {
	text = p.held[from] + text
	delete(p.held, from)
	for start := len(text) - 1; start >= max(len(text)-utf8.UTFMax, 0); start-- {
		if !utf8.RuneStart(text[start]) {
			continue
		}
		if utf8.FullRuneInString(text[start:]) {
			break
		}
		if p.held == nil {
			p.held = map[source]string{}
		}
		p.held[from] = text[start:]
		return text[:start]
	}
	return text
}

// EndLine ends a line that an app has left open.
func (p *Printer) EndLine() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.endLine()
}

func (p *Printer) endLine() {
	if p.openOn != nil {
		_, _ = io.WriteString(p.openOn, "\n") // The next write reports a failure.
	}
	p.openOn = nil
}

// Note writes a line of the command's own among the records.
func (p *Printer) Note(format string, arguments ...any) {
	_ = p.Print(link.Record{Kind: link.Console, Text: fmt.Sprintf(format, arguments...)}) // There is nowhere else to tell.
}

func describe(record link.Record) string {
	app, text := "-- "+record.App, record.Text
	switch record.Kind {
	case link.Booted:
		return fmt.Sprintf("-- The device booted (%s).", text)
	case link.Started:
		return fmt.Sprintf("%s started (%s).", app, text)
	case link.Finished:
		return app + " finished."
	case link.Failed:
		return app + " failed: " + text
	case link.Stopped:
		return app + " stopped."
	case link.Confirmed:
		return app + " is confirmed."
	case link.RolledBack:
		return app + " was rolled back: " + text
	case link.SafeMode:
		if record.App == "" {
			app = "-- The device"
		}
		return app + " is in safe mode: " + text
	case link.Leaving:
		if span, err := time.ParseDuration(strings.TrimPrefix(text, "sleep ") + "ms"); err == nil {
			return fmt.Sprintf("-- The device sleeps for %s.", span)
		}
		return "-- The device restarts."
	case link.Lost:
		return fmt.Sprintf("-- %s bytes of the log were lost.", text)
	case link.Disconnected:
		return "-- The device has gone. Waiting for it."
	case link.Reconnected:
		return "-- The device is back."
	case link.Console:
		return text
	}
	return ""
}

// LogOptions choose what Logs shows.
type LogOptions struct {
	// App, if not empty, leaves out the other apps.
	App string
	// Once stops at the end of what the device had kept.
	Once bool
	// Console adds text from outside the link's frames.
	Console bool
	Times   bool
}

// Logs shows the device's log until ctx is cancelled. The client must follow it from its backlog.
func (d *Device) Logs(ctx context.Context, options LogOptions) error {
	printer := &Printer{Output: d.Stdout, Errors: d.Stdout, Focus: options.App, Times: options.Times}
	defer printer.EndLine()
	end := d.LogEnd()
	for {
		select {
		case <-ctx.Done():
			return nil
		case record := <-d.Records():
			if options.Once && record.Kind == link.Disconnected {
				return fmt.Errorf("%s %w", d.Name(), link.ErrSilent)
			}
			if (record.Kind != link.Console || options.Console) && (options.App == "" || record.App == "" || record.App == options.App) {
				if err := printer.Print(record); err != nil {
					return err
				}
			}
			if options.Once && !record.End.Before(end) {
				return nil
			}
		}
	}
}
