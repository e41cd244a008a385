package sim

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/link"
)

// patience only bounds a test that has already failed.
const patience = time.Minute

// stayUp keeps an app from finishing.
const stayUp = ";setInterval(() => {}, 1e6)"

var owner = keys.Generate()

// rig is a simulator with a client that follows its log.
type rig struct {
	testing.TB
	*link.Client
	sim *Simulator
	// halt closes both, and gives what Simulator.Close does.
	halt func() error
}

// start's trials last until the app finishes or sleeps, unless the options say otherwise.
func start(t testing.TB, options Options) *rig {
	return startThrough(t, options, func(line io.ReadWriteCloser) io.ReadWriteCloser { return line })
}

func startThrough(t testing.TB, options Options, cable func(io.ReadWriteCloser) io.ReadWriteCloser) *rig {
	t.Helper()
	options.Key, options.Trial = owner.Public(), cmp.Or(options.Trial, time.Hour)
	s := must(Start(options))
	client, err := link.New(t.Context(), cable(must(s.Dial())), link.Options{Key: owner, Backlog: true, Retry: 50 * time.Millisecond, Patience: patience})
	if err != nil {
		t.Fatal(err, s.Close())
	}
	r := &rig{t, client, s, sync.OnceValue(func() error {
		client.Close()
		return s.Close()
	})}
	t.Cleanup(func() { r.check(r.halt()) })
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFlash(t testing.TB) *cgo.Flash {
	flash := must(cgo.NewFlash(cgo.DefaultFlashSize))
	t.Cleanup(func() { _ = flash.Close() }) // The simulator reports a broken rule.
	return flash
}

func compile(source string, options compiler.Options) []byte {
	return must(must(compiler.CompileSource("main.js", []byte(source), options)).Encode())
}

func app(name, source string) apps.Config {
	return apps.Config{Name: name, Heap: 16 << 10, Image: compile(source, compiler.Options{})}
}

func signed(config apps.Config) []byte { return must(link.Package(config, owner)) }

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) send(purpose link.Purpose, config apps.Config) {
	r.Helper()
	_, err := r.Upload(r.Context(), purpose, signed(config), nil)
	r.check(err)
}

// deploy waits for the app to be confirmed.
func (r *rig) deploy(config apps.Config) string {
	r.Helper()
	r.send(link.Deploy, config)
	return r.until(link.Confirmed)
}

func (r *rig) control(action link.Action, name string) {
	r.Helper()
	r.check(r.Control(r.Context(), action, name))
}

func (r *rig) restart(reason string) {
	r.Helper()
	r.sim.Reset(reason)
	r.until(link.Restarted)
}

var eventNames = map[link.Kind]string{
	link.Booted: "booted", link.Started: "started", link.Finished: "finished", link.Failed: "failed", link.Stopped: "stopped",
	link.Confirmed: "confirmed", link.RolledBack: "rolled back", link.SafeMode: "safe mode", link.Lost: "lost",
	link.LineReturned: "returned", link.LineThrew: "threw",
}

// read gives the log, with events in brackets, up to the record that ends it.
func (r *rig) read(ends func(record link.Record, log string) bool) string {
	r.Helper()
	var log strings.Builder
	for deadline := time.After(patience); ; {
		select {
		case record := <-r.Records():
			if name, ok := eventNames[record.Kind]; ok {
				fmt.Fprintf(&log, "[%s]", strings.Join(strings.Fields(record.App+" "+name+" "+record.Text), " "))
			} else if record.Kind == link.Output || record.Kind == link.Result {
				log.WriteString(record.Text)
			}
			if ends(record, log.String()) {
				return log.String()
			}
		case <-deadline:
			r.Fatalf("the log ends after %q", &log)
		}
	}
}

func (r *rig) until(kind link.Kind) string {
	r.Helper()
	return r.read(func(record link.Record, _ string) bool { return record.Kind == kind })
}

// expect reads the log until it has had a text.
func (r *rig) expect(text string) string {
	r.Helper()
	return r.read(func(_ link.Record, log string) bool { return strings.Contains(log, text) })
}

// evaluate gives the log of a line.
func (r *rig) evaluate(name, source string) string {
	r.Helper()
	_, err := r.RunLine(r.Context(), name, compile(source, compiler.Options{Script: true}))
	r.check(err)
	return r.read(func(record link.Record, _ string) bool {
		return record.Kind == link.LineReturned || record.Kind == link.LineThrew
	})
}

// list gives some fields of each app.
func (r *rig) list(fields ...string) string {
	r.Helper()
	all, err := r.Apps(r.Context())
	r.check(err)
	var rows []string
	for _, app := range all {
		row := app.Fields["name"]
		for _, field := range fields {
			row += " " + app.Fields[field]
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, "; ")
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		r.Fatalf("-want +got:\n%s", diff)
	}
}

func (r *rig) refused(err error, reason string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		r.Fatalf("got the error %v, want one with %q", err, reason)
	}
}
