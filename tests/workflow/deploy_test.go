package workflow

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kiln/kiln/internal/link"
)

const idle = "\nsetInterval(() => {}, 1000);\n"

func TestFromAnEmptyFolder(t *testing.T) {
	d := newDesk(t)
	d.run(0, "init", "wrote kiln.json", "wrote src/main.ts")
	d.run(0, "test", "1 passed, 0 failed")
	simulator := d.simulate("--flash flash.bin")
	d.run(0, "info", `^device: +\w{10}$`, `^key: +[0-9a-f]{16}$`, "kiln:sys")
	d.pipe("Ada\r\n", 0, "env set NAME", "Set NAME for my-cafe")
	d.run(0, "deploy", "Sent 100%", "Hello, Ada!", "my-cafe is confirmed")

	// The app and its variable outlast a restart, and then the power going.
	d.run(0, "restart")
	d.logged(`booted \(software\)`, `\[my-cafe\] Hello, Ada!`)
	d.check(simulator.Process.Kill())
	_ = simulator.Wait()
	d.simulate("--flash flash.bin")
	d.logged(`booted \(power-on\)`, "Hello, Ada!")

	// A reload lasts until the next restart.
	dev := d.start("dev")
	dev.expect("^Hello, Ada!")
	d.write("src/main.ts", `console.log("edited")`+idle)
	dev.expect("^edited")
	dev.interrupt()
	d.run(0, "apps", `^my-cafe +running +reload`)
	d.run(0, "restart")
	d.logged(`booted \(software\)`, "Hello, Ada!")

	d.write("src/main.ts", "function start(): void {\n  throw new RangeError('no sensor');\n}\nsetTimeout(start, 1);\n")
	d.run(1, "deploy", `at start \(src/main.ts:2:\d+\)`, "my-cafe was rolled back: .*no sensor")
	d.run(0, "apps", `^my-cafe +running +deployed`, "rolled back: .*no sensor")

	// A second app runs beside the first, and the two can talk.
	d.write("src/main.ts", `import { receive } from "kiln:apps"; for (;;) console.log("got", (await receive()).data);`)
	d.run(0, "deploy", "confirmed")
	d.write("sender.ts", `import { send } from "kiln:apps"; send("my-cafe", import.meta.env.NAME ?? "no name");`+idle)
	d.run(0, "deploy --heap 16k sender.ts", "sender is confirmed")
	d.logged(`\[my-cafe\] got no name`)
	d.run(0, "apps", `^my-cafe +running +deployed .* of 48.0 KiB`, `^sender +running +deployed .* of 16.0 KiB`)
	d.run(0, "apps stop sender")
	d.run(0, "apps --json", `"name": "sender"`, `"state": "stopped"`)
	d.run(0, "apps remove sender")
	d.run(1, "apps restart sender", `has no app "sender"`)
}

func TestRecover(t *testing.T) {
	d := newDesk(t)
	d.simulate("")
	// It passes its trial, and from the next boot on restarts the device at once.
	d.write("app.ts", `import { resetReason, restart } from "kiln:sys"; if (resetReason !== "power-on") restart();`+idle)
	d.run(0, "deploy app.ts", "confirmed")
	d.run(0, "restart")
	d.write("app.ts", `console.log("mended")`+idle)
	d.run(0, "deploy --recover app.ts", "Stopped every app", "mended", "confirmed")
	d.run(0, "info", `^safe mode: +no$`)
	d.run(0, "apps", `^app +running +deployed`)
}

func TestRecoverWaitsForThePort(t *testing.T) {
	d := newDesk(t)
	d.write("app.ts", "")
	deploy := d.start("deploy --recover --port board app.ts")
	deploy.expect("Reset it")
	d.simulate("")
	d.check(os.Symlink(d.port, filepath.Join(d.folder, "board")))
	deploy.expect("app is confirmed")
	d.check(deploy.Wait())
}

func TestAppsThatLeaveDuringTheirTrial(t *testing.T) {
	d := newDesk(t)
	d.simulate("")
	d.write("app.ts", `import { restart } from "kiln:sys"; restart();`)
	d.run(1, "deploy app.ts", "app was rolled back: .*restarted")
	d.write("app.ts", `import { sleep } from "kiln:sys"; sleep(3_600_000);`)
	d.run(0, "deploy app.ts", "confirmed")
}

func TestSnapshot(t *testing.T) {
	d := newDesk(t)
	d.simulate("")
	d.write("app.ts", `const squares = Array.from({ length: 20000 }, (_, i) => i * i);
console.log("built");
export function main() { console.log("on the device", squares[Number(import.meta.env.INDEX ?? 19999)]); }`)
	d.run(1, "deploy --heap 16k app.ts", "out of memory")
	d.run(0, "deploy --heap 16k --snapshot app.ts", "^built$", "Deploying", "^on the device 399960001$", "confirmed")
	d.write("kiln.json", `{"entry": "app.ts", "heap": "16k", "snapshot": true}`)
	d.run(0, "env set INDEX=12")
	d.start("dev").expect("^on the device 144$")
}

func TestRefusals(t *testing.T) {
	d := newDesk(t)
	d.simulate("")
	d.write("app.ts", `import { read } from "native:sensor"; read();`)
	d.run(1, "deploy app.ts", `has no module "native:sensor"`, "kiln firmware build")
	d.run(0, "build app.ts")
	d.run(1, "deploy app.kbc", `has no module "native:sensor"`, "kiln firmware build")
	d.write("app.ts", idle)
	d.run(1, "deploy --heap 100m app.ts", "has no RAM for a heap")
	d.run(2, "deploy --name a/b app.ts", "cannot name an app")
	d.run(2, "deploy", "name a file, or work in a project")
	d.run(1, "info --port app.ts", "app.ts is not a serial port")

	stranger := &desk{TB: t, home: t.TempDir(), folder: d.folder, port: d.port}
	stranger.run(1, "deploy app.ts", "Made a signing key", "it obeys the key [0-9a-f]{16}, and yours", "--key")
	configuration, err := filepath.Glob(filepath.Join(d.home, "*/kiln/key.pem"))
	d.check(err)
	stranger.run(0, "deploy app.ts --key "+strings.Join(configuration, ""), "confirmed")

	logs := d.start("logs")
	logs.expect("confirmed")
	d.run(1, "apps", "is in use: stop the kiln dev")
	d.check(logs.Process.Kill())
	_ = logs.Wait()
	d.run(0, "logs --no-follow --times app", `^ +\d+\.\d{3} -- app is confirmed\.\n\z`)
}

func TestChoosingAPort(t *testing.T) {
	if ports, _ := link.Ports(); len(ports) > 0 {
		t.Skip("a real device is in the way")
	}
	d := newDesk(t)
	d.run(1, "info", "no device was found")
	first := d.simulate("")
	firstPort := d.port
	d.port = ""
	d.run(0, "info", "^port: +"+firstPort+"$")
	d.simulate("--flash second.bin")
	secondPort := d.port
	d.port = ""
	d.run(2, "info", "several devices")
	d.run(0, "devices", "^"+secondPort+` +\w{10} .* ready +simulator .*second.bin$`)
	d.check(first.Process.Kill())
	_ = first.Wait()
	d.run(0, "info", "^port: +"+secondPort+"$")
}

func TestVariables(t *testing.T) {
	d := newDesk(t)
	d.simulate("")
	d.write("app.ts", `console.log(JSON.stringify(import.meta.env, ["A", "B", "PEM"]))`)
	d.write("ca.pem", "\ufeffone\ntwo\n")
	d.run(0, "env set A=shared B=x=é")
	d.run(0, "env set --app app A=own")
	d.run(0, "env set PEM --file ca.pem")
	d.run(0, "deploy app.ts", `{"A":"own","B":"x=é","PEM":"one\\ntwo"}`)
	if list := d.run(0, "env", "^A +every app$", "^PEM +every app$", "^A +app$"); strings.Contains(list, "shared") {
		t.Errorf("a value is shown:\n%s", list)
	}
	d.run(0, "env unset --app app A")
	d.run(1, "env unset C", "C is not set for every app")
	d.run(2, "env set A secret", "give each variable as NAME=VALUE")
	d.pipe(strings.Repeat("x", 60000), 1, "env set LONG", "cannot set LONG")
	d.write("my.env", "# Two more\nB='y #1'\nPEM=\n")
	d.run(0, "env set --env-file my.env", "Set B for every app", "Set PEM for every app")
	d.run(0, "apps start app")
	d.logged(`{"A":"shared","B":"y #1","PEM":""}`)
	d.run(0, "apps list", "^app +finished|^app +running")
}

func TestTestsOnADevice(t *testing.T) {
	d := newDesk(t)
	d.simulate("")
	const header = `import { assertEqual, test } from "kiln:test";` + "\n"
	d.write("a.test.ts", header+`test("waits", () => new Promise((done) => setTimeout(done, 5)));`+idle)
	d.run(0, "test --target device", "ok   waits", "1 passed, 0 failed")
	d.write("b.test.ts", header+`test("chatters", () => { for (let i = 0; i < 3000; i++) console.log("line", i); });
test("sums", () => assertEqual(1 + 1, 3));`)
	d.write("c.test.ts", header+`throw new Error("at the top");`)
	d.run(1, "test --port "+d.port, "^line 2999$", "FAIL sums", "b.test.ts:3", "FAIL c.test.ts", "at the top", "2 passed, 2 failed")
	d.write("spins.ts", header+`test("spins", () => { for (;;); });`)
	d.run(1, "test --target device --timeout 500ms spins.ts", "took more than 500ms")
	d.run(0, "apps", "has no apps")
}

func TestInit(t *testing.T) {
	d := newDesk(t)
	d.write(".gitignore", "mine\n")
	d.run(0, "init --target esp32c3", `kept  \.gitignore`)
	d.write("src/main.ts", `import { info } from "kiln:sys"; import { name } from "kiln:apps"; console.log(name, info().heapSize);`)
	d.run(0, "init", "kept  kiln.json")
	if ignored, _ := os.ReadFile(filepath.Join(d.folder, ".gitignore")); string(ignored) != "mine\n" {
		t.Errorf(".gitignore now has %q", ignored)
	}

	// Any command mends the typings, from any folder of the project.
	d.write(".kiln/types/kiln.d.ts", "stale")
	inner := &desk{TB: t, home: d.home, folder: filepath.Join(d.folder, "src")}
	inner.run(0, "run", "^my-cafe 49152$")
	inner.run(0, "run --heap 20k main.ts", "^my-cafe 20480$")

	tsc, err := filepath.Abs("../../node_modules/.bin/tsc")
	d.check(err)
	if _, err := os.Stat(tsc); err != nil && os.Getenv("CI") == "" {
		t.Skip("tsc is missing: run npm ci")
	}
	d.run(0, "init fresh")
	if output, err := exec.CommandContext(t.Context(), tsc, "--strict", "-p", filepath.Join(d.folder, "fresh")).CombinedOutput(); err != nil {
		t.Errorf("tsc: %v\n%s", err, output)
	}
	if typings, _ := os.ReadFile(filepath.Join(d.folder, ".kiln/types/kiln.d.ts")); !strings.Contains(string(typings), "kiln:test") {
		t.Errorf("the typings are still %q", typings)
	}
}
