// Package workflow drives the real kiln command against kiln sim, as a user would.
package workflow

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience only bounds a test that has gone wrong.
const patience = 2 * time.Minute

var kiln string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "kiln-workflow-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	kiln = filepath.Join(folder, "kiln")
	if output, err := exec.Command("go", "build", "-ldflags=-w", "-o", kiln, "github.com/kiln/kiln/cmd/kiln").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// desk is a user: a home folder, and a folder to work in.
type desk struct {
	testing.TB
	home, folder string
	// port is the latest simulator's. Commands are given it unless they should find it themselves, so that no
	// test reaches a real board.
	port string
}

func newDesk(t testing.TB) *desk {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	d := &desk{TB: t, home: t.TempDir(), folder: filepath.Join(t.TempDir(), "my café")}
	d.check(os.Mkdir(d.folder, 0o777))
	return d
}

func (d *desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) write(name, text string) {
	d.Helper()
	path := filepath.Join(d.folder, name)
	d.check(os.MkdirAll(filepath.Dir(path), 0o777))
	d.check(os.WriteFile(path, []byte(text), 0o666))
}

// replace saves a file as many editors do.
func (d *desk) replace(name, text string) {
	d.Helper()
	d.write(name+"~", text)
	d.check(os.Rename(filepath.Join(d.folder, name+"~"), filepath.Join(d.folder, name)))
}

func (d *desk) command(line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	d.Cleanup(cancel)
	command := exec.CommandContext(ctx, kiln, strings.Fields(line)...)
	command.Dir = d.folder
	command.Env = []string{"HOME=" + d.home, "PATH=" + os.Getenv("PATH"), "KILN_PORT=" + d.port}
	return command
}

// run checks a command's exit status, and that its output matches the patterns in order. It gives that output.
func (d *desk) run(status int, line string, patterns ...string) string {
	d.Helper()
	return d.pipe("", status, line, patterns...)
}

func (d *desk) pipe(input string, status int, line string, patterns ...string) string {
	d.Helper()
	command := d.command(line)
	command.Stdin = strings.NewReader(input)
	output, _ := command.CombinedOutput() // The status tells.
	want := regexp.MustCompile("(?m)" + strings.Join(patterns, "(?s:.*)"))
	if got := command.ProcessState.ExitCode(); got != status || !want.Match(output) {
		d.Fatalf("kiln %s: want status %d and %q, got %d and:\n%s", line, status, patterns, got, output)
	}
	return string(output)
}

// process is a command that goes on running.
type process struct {
	*exec.Cmd
	desk *desk

	mutex sync.Mutex
	// output[:seen] has been matched.
	output []byte
	seen   int
	grown  chan struct{}
}

func (d *desk) start(line string) *process {
	p := d.prepare(line)
	p.Stdout, p.Stderr = p, p
	d.check(p.Start())
	return p
}

func (d *desk) prepare(line string) *process {
	p := &process{Cmd: d.command(line), desk: d, grown: make(chan struct{}, 1)}
	d.Cleanup(func() {
		if p.Process != nil && p.ProcessState == nil {
			_ = p.Process.Kill()
			_ = p.Wait()
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.output = append(p.output, data...)
	select {
	case p.grown <- struct{}{}:
	default:
	}
	return len(data), nil
}

// expect waits for output that matches, after the last that did.
func (p *process) expect(pattern string) string {
	p.desk.Helper()
	want, deadline := regexp.MustCompile("(?m)"+pattern), time.After(patience/2)
	for {
		p.mutex.Lock()
		output := p.output
		p.mutex.Unlock()
		rest := output[p.seen:]
		if found := want.FindIndex(rest); found != nil {
			p.seen += found[1]
			return string(rest[found[0]:found[1]])
		}
		select {
		case <-p.grown:
		case <-deadline:
			p.desk.Fatalf("%s: %q never came:\n%s", p.Args[1], pattern, output)
		}
	}
}

// interrupt presses Ctrl-C, after which a command ends well.
func (p *process) interrupt() {
	p.desk.Helper()
	p.desk.check(p.Process.Signal(os.Interrupt))
	if err := p.Wait(); err != nil {
		p.desk.Fatalf("%s: %v\n%s", p.Args[1], err, p.output)
	}
}

// simulate starts a simulator with a trial that a failing app cannot outlast by accident.
func (d *desk) simulate(flags string) *process {
	d.Helper()
	simulator := d.start("sim --trial 700ms " + flags)
	d.port = strings.TrimSpace(simulator.expect(`^/dev/\S+\n`))
	return simulator
}

// logged waits until the device's log has something.
func (d *desk) logged(patterns ...string) {
	d.Helper()
	logs := d.start("logs")
	for _, pattern := range patterns {
		logs.expect(pattern)
	}
	logs.interrupt()
}
