package tests

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/ports"
	vendorc "github.com/kiln/kiln/vendor-c"
)

const appPrelude = `import * as apps from "kiln:apps"; import * as sys from "kiln:sys";
const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));
`

func newApp(t *testing.T, name, source string) apps.Config {
	t.Helper()
	return apps.Config{Name: name, Image: compileText(t, name+".js", appPrelude+source), Heap: 32 << 10}
}

func manager(t *testing.T, source string) apps.Config {
	t.Helper()
	config := newApp(t, "manager", source)
	config.Rights = apps.RightApps
	return config
}

// runApps returns the apps' output and errors, together. An app's failure is no error.
func runApps(t *testing.T, options run.Options, configs ...apps.Config) (string, run.Stats) {
	t.Helper()
	var output bytes.Buffer
	options.Stdout, options.Stderr = &output, &output
	stats, err := run.Apps(withTimeout(t), configs, options)
	if _, uncaught := errors.AsType[*run.Uncaught](err); err != nil && (!uncaught || len(configs) == 1) {
		t.Fatalf("%v\n%s", err, &output)
	}
	return output.String(), stats
}

// spinners never end.
var spinners = map[string]string{
	"loop":       `for (;;);`,
	"arithmetic": `for (let x = 1.5;;) globalThis.x = x = Math.sin(x) + Math.pow(x * x, 0.3);`,
	"slow ticks": `for (let i = 0; i < 2e4; i++) globalThis.i = i; const s = "ab".repeat(700), a = [...s.slice(0, 99)];
			for (let x = 2.5;; x++) globalThis.y = x < 900 ? x ** 0.3 : x < 1800 ? s + x + s : Object.keys(a);`,
	"getter":     `console.log({ get x() { for (;;); } }.x)`,
	"generator":  `Math.max(...(function* () { for (;;); })())`,
	"yielding":   `for (const x of (function* () { for (;;) yield 1; })());`,
	"promises":   `const again = () => { Promise.resolve().then(again); }; again();`,
	"regexp":     `console.log(/^(a+)+$/.test("a".repeat(60) + "b"))`,
	"comparator": `[3, 1, 2].sort(() => { for (;;); })`,
	"valueOf":    `console.log(Math.abs({ valueOf() { for (;;); } }))`,
	"toJSON":     `JSON.stringify([{ toJSON() { for (;;); } }])`,
	"timer":      `setTimeout(() => { for (;;); })`,
}

// tickerSource prints "running true" if its timer is on time beside an app named spinner, and stops that.
const tickerSource = `let ticks = 0, last = performance.now(), gap = 0;
			const id = setInterval(() => {
				gap = Math.max(gap, -last + (last = performance.now()));
				if (++ticks < 2) return;
				console.log(apps.list()[0].state, gap < 11.5);
				apps.stop("spinner");
				clearInterval(id);
			}, 10);`

func TestSpinningStopsNoTimer(t *testing.T) {
	onEachTarget(t, func(t *testing.T, target string) {
		ticker := manager(t, tickerSource)
		for name, source := range spinners {
			// The host's own clock depends on its load; that of rv32 counts instructions.
			output, stats := runApps(t, run.Options{Target: target, SimulatedClock: target == run.Host}, newApp(t, "spinner", source), ticker)
			if output != "running true\n" || stats.LongestSlice >= 200_000 {
				t.Errorf("%s: printed %q, with a longest slice of %d instructions", name, output, stats.LongestSlice)
			} else if target == run.RV32 {
				t.Logf("%s: the longest slice had %d instructions", name, stats.LongestSlice)
			}
		}
	})
}

func TestSharesFollowPriorities(t *testing.T) {
	needRV32(t)
	configs := []apps.Config{
		newApp(t, "integers", `for (;;);`),
		newApp(t, "doubles", `for (let x = 1.5;;) globalThis.x = x = Math.sin(x) + 1;`),
		newApp(t, "garbage", `for (let i = 0;; i++) globalThis.x = [i, "n" + i];`),
		newApp(t, "urgent", `for (;;);`),
		manager(t, `await sleep(60); for (const app of apps.list()) apps.stop(app.name);`),
	}
	configs[3].Priority = 3
	_, stats := runApps(t, run.Options{Target: run.RV32}, configs...)
	for i, app := range stats.Apps[:4] {
		share := float64(app.CPU) / float64(max(configs[i].Priority, 1)) / float64(stats.Apps[0].CPU)
		t.Logf("%s ran for %v", app.Name, app.CPU)
		if !(share > 0.95 && share < 1.05) {
			t.Errorf("%s got %.2f of its share", app.Name, share)
		}
	}
}

func TestEightAppsIn64KiB(t *testing.T) {
	needRV32(t)
	var configs []apps.Config
	for i := range 8 {
		config := newApp(t, fmt.Sprint("app", i), `const readings = [];
			for (let i = 0; i < 50; i++) { await sleep(10); readings[i % 8] = { i, text: "reading " + i }; }
			console.log(readings[1].text);`)
		config.Heap = 5 << 10
		configs = append(configs, config)
	}
	output, stats := runApps(t, run.Options{Target: run.RV32}, configs...)
	checkOutput(t, bytes.Repeat([]byte("reading 49\n"), 8), []byte(output))
	t.Logf("%d bytes of RAM, and %d of link data", stats.RAMBytes, stats.LinkBytes)
	if stats.RAMBytes < stats.HeapBytes || stats.RAMBytes+stats.LinkBytes > 64<<10 {
		t.Error("they do not fit")
	}
	// Half a second passes, in which a loop that polled would run 500 million instructions.
	if stats.Instructions > 10_000_000 {
		t.Errorf("the loop ran %d instructions", stats.Instructions)
	}
}

func TestPreemptionIsCheap(t *testing.T) {
	needRV32(t)
	scripts, err := allScripts()
	if err != nil {
		t.Fatal(err)
	}
	empty := apps.Config{Name: "empty", Image: compileText(t, "empty.js", ""), Heap: 2 << 10}
	product, count, worst := 1.0, 0.0, 0.0
	for _, s := range scripts {
		if !strings.HasPrefix(s.path, "bench/") {
			continue
		}
		// A lone app has slices a hundred times as long.
		config := apps.Config{Name: "bench", Image: s.compile(t).Image, Heap: scriptHeap}
		_, alone := runApps(t, run.Options{Target: run.RV32}, config)
		output, shared := runApps(t, run.Options{Target: run.RV32}, config, empty)
		checkOutput(t, s.compile(t).Output, []byte(output))
		ratio := float64(shared.Instructions) / float64(alone.Instructions)
		product, count, worst = product*ratio, count+1, max(worst, ratio)
	}
	mean := math.Pow(product, 1/count)
	t.Logf("preemption costs %.2f%% on average, and %.2f%% at worst", mean*100-100, worst*100-100)
	if !(mean < 1.03) {
		t.Error("that is too much")
	}
}

func TestADayOfTimers(t *testing.T) {
	const source = `const start = Date.now(); let ticks = 0;
		const id = setInterval(() => {
			clearTimeout(setTimeout(console.log, 5000));
			setTimeout(() => {}, 1500);
			if (++ticks === +import.meta.env.SECONDS) { clearInterval(id); console.log(Date.now() - start); }
		}, 1000);`
	var live []int
	for _, seconds := range []int{600, 86400} {
		config := newApp(t, "day", source)
		config.Heap, config.Env = 4<<10, map[string]string{"SECONDS": fmt.Sprintf("%05d", seconds)}
		output, stats := runApps(t, run.Options{SimulatedClock: true}, config)
		checkOutput(t, fmt.Appendln(nil, seconds*1000), []byte(output))
		live = append(live, stats.LiveBytes)
		t.Logf("%d seconds took %v, and left %d bytes alive", seconds, stats.Time, stats.LiveBytes)
	}
	if live[1] > live[0]+16 {
		t.Errorf("the live heap grew: %d bytes", live)
	}
}

func TestTimersCostLogN(t *testing.T) {
	needRV32(t)
	cost := func(count int) float64 {
		config := newApp(t, "many", fmt.Sprintf(`let last = 0, fired = 0, ordered = true; const ids = [];
			const fire = (delay) => { ordered &&= delay >= last; last = delay; fired++; };
			for (let i = 0; i < %d; i++) { const delay = 1000 * (1 + i * 7919 %% 10007); ids.push(setTimeout(fire, delay, delay)); }
			for (let i = 0; i < ids.length; i += 2) clearTimeout(ids[i]);
			setTimeout(() => console.log(ordered, fired), 2e7);`, count))
		config.Heap = 4 << 20
		output, stats := runApps(t, run.Options{Target: run.RV32, SimulatedClock: true}, config)
		checkOutput(t, fmt.Appendln(nil, true, count/2), []byte(output))
		return float64(stats.Instructions) / float64(count)
	}
	few, many := cost(100), cost(10_000)
	t.Logf("a timer costs %.0f instructions among 100, and %.0f among 10,000", few, many)
	if many > 2*few {
		t.Error("that is more than logarithmic")
	}
}

func TestLifecycle(t *testing.T) {
	with := func(config apps.Config, change func(*apps.Config)) apps.Config {
		change(&config)
		return config
	}
	const booting = `console.log(sys.resetReason, Math.floor(sys.info().uptime / 100));`
	tests := []struct {
		name, want string
		apps       []apps.Config
	}{
		{"a failed app restarts with back-off", "0\nbad: 1\n10\nbad: 1\n30\nbad: 1\n70\nbad: 1\nfailed 4 4\n", []apps.Config{
			newApp(t, "bad", `console.log(Math.floor(sys.info().uptime / 100)); throw 1;`),
			newApp(t, "good", `await sleep(9000); const [bad] = apps.list(); console.log(bad.state, bad.starts, bad.failures);`),
		}},
		{"pause, resume, restart and stop", "paused true\nrunning true\n2\nstopped 0\n", []apps.Config{
			newApp(t, "worker", `for (;;);`),
			manager(t, `const worker = () => apps.list()[0];
				await sleep(2); apps.pause("worker"); const time = worker().cpuTime;
				await sleep(2); console.log(worker().state, worker().cpuTime === time); apps.resume("worker");
				await sleep(2); console.log(worker().state, worker().cpuTime > time); apps.restart("worker");
				await sleep(2); console.log(worker().starts); apps.stop("worker");
				console.log(worker().state, worker().heapUsed);`),
		}},
		{"rights and environment", "1 true\na lacks the right \"apps\"\na lacks the right \"device\"\nundefined\n", []apps.Config{
			with(newApp(t, "a", `console.log(import.meta.env.KEY, Object.isFrozen(import.meta.env));
				for (const act of [() => apps.stop("b"), sys.restart]) try { act(); } catch (error) { console.log(error.message); }`),
				func(c *apps.Config) { c.Env = map[string]string{"KEY": "1"} }),
			newApp(t, "b", `await sleep(5); console.log(import.meta.env.KEY);`),
		}},
		{"a lone app may sleep", "unknown 0\ndeep-sleep 50\n", []apps.Config{
			newApp(t, "lone", booting+`if (sys.resetReason === "unknown") try { sys.sleep(5000); } finally { console.log("no"); }`),
		}},
		{"a failure can restart the device", "unknown 0\nbad: 1\nsoftware 3\n", []apps.Config{
			with(newApp(t, "bad", `await sleep(5); if (sys.resetReason === "unknown") throw 1;`),
				func(c *apps.Config) { c.OnFailure, c.Grace = apps.RestartDevice, 300*time.Millisecond }),
			newApp(t, "good", booting+`await sleep(1000);`),
		}},
		{"messages are bounded", "true true false\nRangeError\nclient é1\nclient é2\n", []apps.Config{
			with(newApp(t, "server", `await sleep(9); for (;;) { const { from, data } = await apps.receive(); console.log(from, data.text); }`),
				func(c *apps.Config) { c.Mailbox = 50 }),
			newApp(t, "client", `await sleep(1);
				console.log(...[1, 2, 3].map((n) => apps.send("server", { text: "é" + n })));
				try { apps.send("server", "x".repeat(50)); } catch (error) { console.log(error.name); }`),
		}},
	}
	onEachTarget(t, func(t *testing.T, target string) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				output, _ := runApps(t, run.Options{Target: target, SimulatedClock: true}, test.apps...)
				checkOutput(t, []byte(test.want), []byte(output))
			})
		}
	})
}

func TestRuntimeCyclesLeakNothing(t *testing.T) {
	source, err := os.ReadFile("driver/runtime.js")
	if err != nil {
		t.Fatal(err)
	}
	image := writeImage(t, compileText(t, "runtime.js", string(source)))
	driver := needDriver(t)
	output, err := exec.CommandContext(withTimeout(t), driver, "--heap", "8k", "--check-runtime", "10000", image).CombinedOutput()
	if err != nil || string(output) != "cycles: 10000\n" {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestPOSIXPort(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		missingTool(t, err)
	}
	port, err := cbuild.Program{
		Name: "posix", Compiler: "cc", Trees: map[string]fs.FS{"vendor-c": vendorc.Sources, "ports": ports.Sources},
		Units: append(engineUnits(), cbuild.Unit{Path: "ports/posix/main.c"}), Flags: strictFlags, LinkFlags: []string{"-lm"},
	}.Build(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// The app fails once, is restarted by the loop, and then sleeps until a signal stops the port.
	app := newApp(t, "app", `await sleep(1); if (apps.list()[0].starts === 1) throw new Error("once");
		console.log("restarted"); await sleep(1e9);`)
	command := exec.CommandContext(withTimeout(t), port, "--configure", "grace_ms=5", writeImage(t, app.Image))
	var errorOutput bytes.Buffer
	command.Stderr = &errorOutput
	output, err := command.StdoutPipe()
	if err = errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	var word string
	_, err = fmt.Fscan(output, &word)
	err = errors.Join(err, command.Process.Signal(syscall.SIGTERM))
	_ = command.Wait() // Its status is checked below.
	if err != nil || word != "restarted" || command.ProcessState.ExitCode() != 1 || !strings.Contains(errorOutput.String(), "app.kbc: Error: once") {
		t.Errorf("printed %q and %q, and ended with %v; %v", word, &errorOutput, command.ProcessState, err)
	}
}
