package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/link"
)

// Device is a connection, with the user's key and streams.
type Device struct {
	*link.Client
	// Key is nil for a command that only reads.
	Key            *keys.Key
	Stdout, Stderr io.Writer
}

// Connect opens a port. With a key, it makes sure that the device obeys it.
func Connect(ctx context.Context, port link.Port, options link.Options, stdout, stderr io.Writer) (*Device, error) {
	d := &Device{Key: options.Key, Stdout: stdout, Stderr: stderr}
	if options.Waiting == nil {
		options.Waiting = func() { d.Say("Waiting for %s to answer.", port.Path) }
	}
	var err error
	if d.Client, err = link.Open(ctx, port, options); err != nil {
		return nil, err
	}
	if d.Key != nil {
		if err := d.Info().CheckKey(d.Key); err != nil {
			d.Close()
			return nil, fmt.Errorf("%s would refuse: %w", d.Name(), err)
		}
	}
	return d, nil
}

// Say writes a line that is no result.
func (d *Device) Say(format string, arguments ...any) {
	_, _ = fmt.Fprintf(d.Stderr, format+"\n", arguments...) // There is nowhere else to tell.
}

// Send checks that the device can run a program, and signs and uploads it.
func (d *Device) Send(ctx context.Context, purpose link.Purpose, program Program, progress link.Progress) (signed []byte, mark link.Mark, err error) {
	if err = d.CheckProgram(ctx, program.Imports); err != nil {
		return nil, mark, err
	}
	if signed, err = link.Package(program.App, d.Key); err != nil {
		return nil, mark, err
	}
	mark, err = d.Upload(ctx, purpose, signed, progress)
	return signed, mark, err
}

// Command does something to an app, or with no app to the device.
func (d *Device) Command(ctx context.Context, action link.Action, app string) error {
	err := d.Control(ctx, action, app)
	if link.Refused(err, link.StatusNotFound) {
		return fmt.Errorf("%s has no app %q; kiln apps lists them", d.Name(), app)
	}
	return err
}

// RunOnce runs a program as a temporary app until it ends, and gives its uncaught error as an error.
// Cancelling ctx stops it. The client must follow the log.
func (d *Device) RunOnce(ctx context.Context, program Program, stdout io.Writer) error {
	defer func() {
		if ctx.Err() != nil {
			parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
			defer cancel()
			_ = d.Control(parting, link.Stop, program.App.Name) // It may have ended. If not, it ends with the session.
		}
	}()
	_, mark, err := d.Send(ctx, link.RunOnce, program, nil)
	if err != nil {
		return err
	}
	var report []byte
	for {
		var record link.Record
		select {
		case record = <-d.Records():
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if record.Start.Before(mark) || record.App != "" && record.App != program.App.Name {
			continue
		}
		switch record.Kind {
		case link.Output:
			_, err = io.WriteString(stdout, record.Text)
		case link.Errors:
			_, err = io.WriteString(d.Stderr, record.Text)
		case link.Report:
			report = append(report, record.Text...)
		case link.Finished:
			return nil
		case link.Failed:
			if len(report) == 0 {
				report = []byte(record.Text)
			}
			return Uncaught(report)
		case link.Stopped:
			return errors.New("it was stopped")
		case link.Lost:
			return errors.New("some of its output was lost")
		case link.Restarted, link.Leaving:
			return errors.New("the device restarted, or went to sleep")
		}
		if err != nil {
			return err
		}
	}
}

// Uncaught is the report of an error that ended an app.
type Uncaught string

func (u Uncaught) Error() string { return string(u) }
