package repl

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"golang.org/x/term"
)

// pipe is input that no one types, and so has no prompts.
type pipe struct{ *bufio.Reader }

func newPipe(stdin io.Reader) pipe { return pipe{bufio.NewReaderSize(stdin, longestEntry+1)} }

func (p pipe) readLine(bool) (string, error) {
	line, err := p.ReadString('\n')
	if line == "" && err != nil {
		return "", io.EOF
	}
	return strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), "\r\n"), nil
}

func (p pipe) continues(first string) bool {
	waiting, _ := p.Peek(p.Buffered()) // It is all there.
	waiting = bytes.TrimLeft(waiting, "\r\n")
	return len(waiting)-len(bytes.TrimLeft(waiting, " \t")) > len(first)-len(strings.TrimLeft(first, " \t"))
}

func (pipe) interrupts() <-chan struct{} { return nil }

// terminal edits lines, and keeps the prompt below whatever is written meanwhile.
type terminal struct {
	*term.Terminal
	descriptor int
	state      *term.State
	typed      chan byte
	interrupt  chan struct{}
	// reading says that a line is being edited, and dropped that Ctrl-C has ended it.
	reading, dropped atomic.Bool
}

// openTerminal gives nil unless both streams are a terminal.
func openTerminal(stdin io.Reader, stdout io.Writer) *terminal {
	in, _ := stdin.(*os.File)
	out, _ := stdout.(*os.File)
	if in == nil || out == nil || !term.IsTerminal(int(out.Fd())) {
		return nil
	}
	t := &terminal{descriptor: int(in.Fd()), typed: make(chan byte, 64<<10), interrupt: make(chan struct{}, 1)}
	var err error
	if t.state, err = term.MakeRaw(t.descriptor); err != nil {
		return nil
	}
	t.Terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keystrokes(t.typed), out}, "")
	t.History = loadHistory()
	go t.listen(in)
	return t
}

// listen takes Ctrl-C out of what is typed, since the editor would end the session for it.
func (t *terminal) listen(in io.Reader) {
	const controlC, dropLine = 3, "\x05\x15\r"
	defer close(t.typed)
	for reader := bufio.NewReader(in); ; {
		key, err := reader.ReadByte()
		switch {
		case err != nil:
			return
		case key == controlC && t.reading.Load():
			t.dropped.Store(true)
			for _, key := range []byte(dropLine) {
				t.typed <- key
			}
		case key == controlC:
			select {
			case t.interrupt <- struct{}{}:
			default:
			}
		case key == '\t':
			// The editor drops a tab, which would join the words around it.
			t.typed <- ' '
		default:
			t.typed <- key
		}
	}
}

// keystrokes reads all that has been typed, and waits for one key.
type keystrokes chan byte

func (k keystrokes) Read(buffer []byte) (count int, err error) {
	for ; count < len(buffer) && (count == 0 || len(k) > 0); count++ {
		var open bool
		if buffer[count], open = <-k; !open {
			return count, io.EOF
		}
	}
	return count, nil
}

func (t *terminal) readLine(continued bool) (string, error) {
	if t.SetPrompt("> "); continued {
		t.SetPrompt("... ")
	}
	if width, height, err := term.GetSize(t.descriptor); err == nil && width > 0 {
		_ = t.SetSize(width, height) // ReadLine reports a terminal that has gone.
	}
	t.reading.Store(true)
	select {
	case <-t.interrupt:
	default:
	}
	line, err := t.ReadLine()
	t.reading.Store(false)
	switch {
	case err != nil:
		return "", io.EOF
	case t.dropped.Swap(false):
		return "", errInterrupted
	}
	return line, nil
}

func (*terminal) continues(string) bool { return false }

func (t *terminal) interrupts() <-chan struct{} { return t.interrupt }

func (t *terminal) close() {
	// These fail only for a terminal that has gone.
	t.SetPrompt("")
	_, _ = t.Write(nil)
	_ = term.Restore(t.descriptor, t.state)
}

const historyLines = 1000

// history is the lines of this session and earlier ones. Without its file it only forgets them.
type history struct {
	path  string
	lines []string
}

func loadHistory() *history {
	folder, err := os.UserConfigDir()
	if err != nil {
		return &history{}
	}
	h := &history{path: filepath.Join(folder, "kiln", "history-1")}
	_ = os.MkdirAll(filepath.Dir(h.path), 0o700)
	text, _ := os.ReadFile(h.path)
	h.lines = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	if len(h.lines) > 2*historyLines {
		h.lines = h.lines[len(h.lines)-historyLines:]
		_ = os.WriteFile(h.path, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
	return h
}

func (h *history) Len() int { return len(h.lines) }

func (h *history) At(index int) string { return h.lines[len(h.lines)-1-index] }

func (h *history) Add(line string) {
	if strings.TrimSpace(line) == "" || h.Len() > 0 && h.At(0) == line {
		return
	}
	h.lines = append(h.lines, line)
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.WriteString(line + "\n")
		_ = file.Close()
	}
}
