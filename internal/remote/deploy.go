package remote

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/run"
)

// RolledBack says that a device has given up a deploy, and why.
type RolledBack struct{ App, Reason string }

func (r *RolledBack) Error() string {
	return fmt.Sprintf("%s was rolled back: %s", r.App, run.WithAdvice(r.Reason))
}

// Deploy installs a program, and shows its output until the device has confirmed it or rolled it back. The
// client must follow the log.
func (d *Device) Deploy(ctx context.Context, program Program) error {
	name := program.App.Name
	d.Say("Deploying %s (%s) to %s.", name, spellSize(len(program.App.Image)), d.Name())
	progress, finish := ProgressBar(d.Stderr, true)
	signed, mark, err := d.Send(ctx, link.Deploy, program, progress)
	if finish(); err != nil {
		return err
	}
	trial := time.Duration(d.Info().Number("trial_ms")) * time.Millisecond
	d.Say("On trial for %s.", trial)

	printer := &Printer{Output: d.Stderr, Errors: d.Stderr, Focus: name}
	err = d.awaitVerdict(ctx, name, signed, mark, trial, printer)
	if printer.EndLine(); err != nil {
		return err
	}
	_, err = fmt.Fprintf(d.Stdout, "%s is confirmed.\n", name)
	return err
}

// Recover is Deploy for a device whose apps keep it from taking one.
func (d *Device) Recover(ctx context.Context, program Program) error {
	if err := d.Control(ctx, link.Recover, ""); err != nil {
		return err
	}
	d.Say("Stopped every app. They start again once this deploy is confirmed.")
	return d.Deploy(ctx, program)
}

func (d *Device) awaitVerdict(ctx context.Context, name string, signed []byte, mark link.Mark, trial time.Duration, printer *Printer) error {
	// The verdict's record can be lost, to a restart above all, so the device is also asked.
	overdue := time.NewTicker(trial + time.Second)
	defer overdue.Stop()
	for {
		select {
		case record := <-d.Records():
			own := record.App == name
			switch {
			case record.Start.Before(mark):
				continue
			case own && record.Kind == link.Confirmed:
				return nil
			case own && record.Kind == link.RolledBack:
				return &RolledBack{name, record.Text}
			case own && record.Kind <= link.Report:
				_ = printer.Print(record) // The verdict still counts.
				continue
			case record.Kind != link.Restarted && record.Kind != link.Lost:
				continue
			}
		case <-overdue.C:
		case <-ctx.Done():
			return fmt.Errorf("the trial of %s goes on by itself; kiln apps shows how it ends", name)
		}
		list, err := d.Apps(ctx)
		if err != nil {
			return fmt.Errorf("%w, so it is not known whether %s was confirmed; kiln apps will show", err, name)
		}
		var app link.App
		if index := slices.IndexFunc(list, func(app link.App) bool { return app.Fields["name"] == name }); index >= 0 {
			app = list[index]
		}
		switch {
		case app.Fields["source"] == "trial":
		case app.Fields["rolled_back"] != "":
			return &RolledBack{name, app.Fields["rolled_back"]}
		case app.Has(signed):
			return nil
		default:
			return &RolledBack{name, "the device restarted during its trial"}
		}
	}
}

// ProgressBar draws an upload that takes a while on a terminal. Elsewhere it writes nothing, or if asked a
// line for each quarter. finish removes the bar.
func ProgressBar(output io.Writer, lines bool) (progress link.Progress, finish func()) {
	const width = 30
	file, _ := output.(*os.File)
	terminal := file != nil && term.IsTerminal(int(file.Fd()))
	start, shown := time.Now(), 0
	// Progress is not worth failing for.
	progress = func(done, total int) {
		percent := int(100 * int64(done) / int64(total))
		switch {
		case terminal && percent != shown && time.Since(start) > 200*time.Millisecond:
			_, _ = fmt.Fprintf(output, "\r[%-*s] %3d%% of %s", width, strings.Repeat("=", percent*width/100), percent, spellSize(total))
		case !terminal && lines && percent/25 != shown/25:
			_, _ = fmt.Fprintf(output, "Sent %d%%.\n", percent)
		default:
			return
		}
		shown = percent
	}
	return progress, func() {
		if terminal && shown > 0 {
			_, _ = io.WriteString(output, "\r\x1b[K")
		}
	}
}

func spellSize(bytes int) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}
