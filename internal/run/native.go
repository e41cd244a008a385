package run

// The Go side of ports/hosted/main.c.

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kiln/kiln/apps"
)

type hostedReport struct {
	App, TextSize, OutOfMemory                                      uint64
	CPU, State, Starts, Failures, LinkBytes, LiveBytes, Collections uint64
}

// onHosted runs the apps in the process of Options.Native.
func (r *runner) onHosted(ctx context.Context) error {
	data, err := r.hostedJob()
	if err != nil {
		return err
	}
	job, err := os.CreateTemp("", "kiln-job-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(job.Name()) }()
	_, err = job.Write(data)
	if err = errors.Join(err, job.Close()); err != nil {
		return err
	}
	reports, reportsEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = reports.Close() }()

	command := exec.CommandContext(ctx, r.options.Native, job.Name())
	command.Stdin, command.Stdout, command.Stderr = r.options.Stdin, r.options.Stdout, r.options.Stderr
	command.ExtraFiles = []*os.File{reportsEnd}
	start := time.Now()
	err = command.Start()
	_ = reportsEnd.Close() // The process has its own.
	if err != nil {
		return err
	}
	r.readReports(reports)
	err = command.Wait()
	r.stats.Time = time.Since(start)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("the engine with your native code stopped: %w\nThe program is %s", err, r.options.Native)
}

func (r *runner) hostedJob() ([]byte, error) {
	var job []byte
	add := func(numbers ...int) {
		for _, number := range numbers {
			job = binary.NativeEndian.AppendUint32(job, uint32(number))
		}
	}
	simulated := 0
	if r.options.SimulatedClock {
		simulated = 1
	}
	add(simulated, len(r.configs))
	for _, config := range r.configs {
		if err := config.Check(); err != nil {
			return nil, err
		}
		for _, piece := range [][]byte{[]byte(config.Name), config.Environment(), config.Image} {
			add(len(piece))
			job = append(job, piece...)
		}
		add(config.Heap, config.MailboxSize(), int(config.Grace.Milliseconds()), int(config.Sleep.Milliseconds()),
			int(config.OnFailure), config.Priority, int(config.Rights))
	}
	return job, nil
}

// readReports reads to the end. If that comes early, the exit status says why.
func (r *runner) readReports(reports io.Reader) {
	r.stats.Apps = make([]apps.Status, len(r.configs))
	var report hostedReport
	for binary.Read(reports, binary.NativeEndian, &report) == nil && report.App < uint64(len(r.configs)) {
		status := &r.stats.Apps[report.App]
		status.Name = r.configs[report.App].Name
		if report.TextSize > 0 {
			var text strings.Builder
			_, _ = io.CopyN(&text, reports, int64(report.TextSize))
			r.report(status.Name, strings.TrimRight(text.String(), "\n"), report.OutOfMemory != 0)
			continue
		}
		status.State, status.CPU = apps.State(report.State), time.Duration(report.CPU)*time.Microsecond
		status.Starts, status.Failures, status.LinkBytes = int(report.Starts), int(report.Failures), int(report.LinkBytes)
		// These are 0 once the app has no context.
		status.HeapUsed = cmp.Or(int(report.LiveBytes), status.HeapUsed)
		status.Collections = cmp.Or(int(report.Collections), status.Collections)
	}
	_, _ = io.Copy(io.Discard, reports)
}
