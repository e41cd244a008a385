package web

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/internal/run"
)

const (
	smallHeap = 24 << 10
	largeHeap = 4 << 20
	// patience only ends a test that hangs.
	patience = 2 * time.Minute
)

type env = map[string]string

// prelude starts every program.
const prelude = `
const { env } = import.meta;
const show = (promise) => promise.then(
	(value) => console.log(value),
	(error) => console.log(error.code ?? error.name, String(error.message ?? error).replace(/[\d.]+:\d+/, "peer")));
`

func encode(tb testing.TB, compiled *image.Image, err error) []byte {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
	encoded, err := compiled.Encode()
	if err != nil {
		tb.Fatal(err)
	}
	return encoded
}

func program(tb testing.TB, source string, heap int, environment env) apps.Config {
	tb.Helper()
	compiled, err := compiler.CompileSource("test.js", []byte(prelude+source), compiler.Options{})
	return apps.Config{Name: "test", Image: encode(tb, compiled, err), Heap: heap, Env: environment}
}

func output(tb testing.TB, app apps.Config) string {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	var printed bytes.Buffer
	if _, err := run.Apps(ctx, []apps.Config{app}, run.Options{Stdout: &printed, Stderr: &printed}); err != nil {
		tb.Fatalf("%v\n%s", err, &printed)
	}
	return printed.String()
}

// check runs a program in a small heap, and compares its lines with those wanted, less their indentation.
func check(t *testing.T, environment env, source, want string) {
	t.Helper()
	lines := func(text string) (list []string) {
		for line := range strings.Lines(strings.TrimSpace(text)) {
			list = append(list, strings.TrimSpace(line))
		}
		return list
	}
	same(t, lines(want), lines(output(t, program(t, source, smallHeap, environment))))
}

func same[T any](tb testing.TB, want, got T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("(-want +got):\n%s", diff)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// running is an app that runs until its test ends.
type running struct {
	tb    testing.TB
	input io.Writer
	lines chan string
}

func start(tb testing.TB, configs ...apps.Config) *running {
	ctx, cancel := context.WithCancel(context.Background())
	stdin, input := io.Pipe()
	printed, stdout := io.Pipe()
	app := &running{tb, input, make(chan string, 1000)}
	go func() {
		_, err := run.Apps(ctx, configs, run.Options{Stdin: stdin, Stdout: stdout, Stderr: stdout})
		if ctx.Err() == nil {
			_, _ = fmt.Fprintln(stdout, "ended:", err)
		}
		_ = stdout.Close()
	}()
	go func() {
		defer close(app.lines)
		for scanner := bufio.NewScanner(printed); scanner.Scan(); {
			app.lines <- scanner.Text()
		}
	}()
	tb.Cleanup(func() {
		cancel()
		_ = input.Close()
		for line := range app.lines {
			tb.Log("unread output:", line)
		}
	})
	return app
}

func (r *running) line() string {
	r.tb.Helper()
	select {
	case line := <-r.lines:
		return line
	case <-time.After(patience):
		r.tb.Fatal("the app printed nothing")
		return ""
	}
}

// goServer gives the URL of a server that lasts as long as the test.
func goServer(tb testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	return server.URL
}

// rawServer has `answer` deal with each connection, once a request's head has come.
func rawServer(tb testing.TB, answer func(conn net.Conn, request *http.Request)) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	tb.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer func() { _ = conn.Close() }()
				if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
					answer(conn, request)
				}
			}()
		}
	}()
	return "http://" + listener.Addr().String()
}

// put writes text to a peer that may have gone, which the tests see in other ways.
func put(w io.Writer, text string) {
	_, _ = io.WriteString(w, text)
}

func drain(r io.Reader) int64 {
	count, _ := io.Copy(io.Discard, r)
	return count
}

// pattern is an endless stream in which each byte is its offset modulo 251.
type pattern struct{ offset int }

func (p *pattern) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = byte((p.offset + i) % 251)
	}
	p.offset += len(buffer)
	return len(buffer), nil
}
