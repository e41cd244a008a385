package workflow

import (
	"io"
	"os"
	"testing"

	"github.com/creack/pty"
	"github.com/google/go-cmp/cmp"
)

func TestPipedREPL(t *testing.T) {
	d := newDesk(t)
	d.write("half.ts", "export const half = (n: number) => n / 2;")
	const input = "\ufeffimport { half } from './half'\r\nimport { name } from 'kiln:apps'\r\n" + `
class Box {
  constructor(public size: number) {}
}
const box = await new Promise<Box>((done) => setTimeout(done, 1, new Box(half(5))))
box
[1, 2]
  .map(half)
typeof name
`
	const want = "Box { size: 2.5 }\n[ 0.5, 1 ]\n'string'\n"
	if diff := cmp.Diff(want, d.pipe(input, 0, "repl --local")); diff != "" {
		t.Error(diff)
	}
	d.simulate("")
	if diff := cmp.Diff(want, d.pipe(input, 0, "repl")); diff != "" {
		t.Error(diff)
	}
	d.pipe("let kept = 1\nnull.x\n1 +* 2\nvoid Promise.reject(new Error('late'))\nkept + 1\nf(", 1, "repl",
		"^Uncaught TypeError", "repl.ts:1:4: error", "late", "^2$", "middle of a statement", "3 of the entries failed")

	d.write("app.ts", "export const state = { level: 3 };"+idle)
	d.run(0, "deploy app.ts")
	d.pipe("state.level++\nstate", 0, "repl app", "^3$", "^{ level: 4 }$")
	d.pipe("1", 1, "repl absent", `no app "absent" is running`)
}

func (d *desk) startAtTerminal(line string) (*process, *os.File) {
	p := d.prepare(line)
	keyboard, err := pty.Start(p.Cmd)
	d.check(err)
	d.Cleanup(func() { _ = keyboard.Close() })
	go func() { _, _ = io.Copy(p, keyboard) }()
	return p, keyboard
}

func TestREPLAtATerminal(t *testing.T) {
	d := newDesk(t)
	session := func(steps ...string) {
		t.Helper()
		repl, keyboard := d.startAtTerminal("repl --local")
		repl.expect("> ")
		for i := 0; i < len(steps); i += 2 {
			_, err := keyboard.WriteString(steps[i])
			d.check(err)
			repl.expect(steps[i+1])
		}
		d.check(repl.Wait())
	}
	const up, controlC, controlD = "\x1b[A", "\x03", "\x04"
	session(
		"function twice(n) {\r", `\.\.\. `,
		"\treturn\t2 * n }\r", "> ",
		"[1,\r", `\.\.\. `,
		"dropped"+controlC, "> ",
		"console.log('spin' + 'ning'); for (;;);\r", "spinning",
		controlC, `interrupted\r\n> `,
		"twice(111) + 1\r", `223\r\n> `,
		"1234 * 2\r", `2468\r\n> `,
		controlD, "",
	)
	session(up+"\r", `2468\r\n> `, ".exit\r", "")
}
