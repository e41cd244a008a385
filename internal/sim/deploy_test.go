package sim

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/snapshot"
)

func TestDeploysAlternateAndLast(t *testing.T) {
	t.Parallel()
	options := Options{FlashFile: filepath.Join(t.TempDir(), "flash é.bin"), Trial: time.Millisecond}
	r := start(t, options)
	id := r.Info().Fields["device"]
	for i, slot := range []string{"A", "B", "A"} {
		r.deploy(app("clock", fmt.Sprint("console.log(", i, ")", stayUp)))
		r.equal(r.list("state", "source", "slot"), "clock running deployed "+slot)
	}
	r.check(r.halt())
	r = start(t, options)
	r.equal(r.expect("2\n"), "[booted power-on][clock started deployed]2\n")
	r.equal(r.Info().Fields["device"], id)
	r.control(link.RestartDevice, "")
	r.expect("[booted software][clock started deployed]2\n")
}

func TestRollbacks(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	r.deploy(app("a", `console.log("old")`))
	const back = "[a started deployed]old\n"

	r.send(link.Deploy, app("a", `setTimeout(() => null.x, 1)`))
	r.expect("[a rolled back TypeError")
	r.equal(r.expect("old\n"), back)

	r.send(link.Deploy, app("a", stayUp))
	r.equal(r.list("source"), "a trial")
	r.restart("watchdog")
	const reason = "the device was reset during its trial (watchdog)"
	r.expect("[a rolled back " + reason + "]" + back)
	r.restart("power-on")
	r.equal(r.list("source", "rolled_back"), "a deployed "+reason)

	r.send(link.Deploy, app("a", `import { restart } from "kiln:sys"; restart()`))
	r.expect("[a rolled back the device restarted 3 times during its trial]" + back)

	large := app("a", "")
	large.Heap = DefaultMemory
	_, err := r.Upload(t.Context(), link.Deploy, signed(large), nil)
	r.refused(err, "no RAM for a heap of 262144 bytes")
	r.expect(back)

	r.deploy(app("a", ""))
	r.equal(r.list("rolled_back"), "a ")
}

func TestAnotherAppCannotEndATrialWell(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	r.deploy(app("a", `console.log("old")`))
	r.send(link.Deploy, app("a", stayUp))
	stopper := app("stopper", `import { stop } from "kiln:apps"; stop("a")`)
	stopper.Rights = apps.RightApps
	r.send(link.Deploy, stopper)
	r.expect("[a rolled back another app stopped it during its trial]")
	r.expect("old\n")
}

func TestABadImageLeavesTheAppRunning(t *testing.T) {
	t.Parallel()
	r := start(t, Options{Trial: time.Millisecond})
	r.deploy(app("a", stayUp))
	damaged := app("a", `console.log("new")`)
	damaged.Image[len(damaged.Image)-1] ^= 1
	_, err := r.Upload(t.Context(), link.Deploy, signed(damaged), nil)
	r.refused(err, "its checksum is wrong")
	_, err = r.Upload(t.Context(), link.Deploy, must(link.Package(app("a", ""), keys.Generate())), nil)
	r.refused(err, "the package is not signed by the device's key")
	huge := app("a", "")
	huge.Image = append(huge.Image, make([]byte, cgo.DefaultFlashSize)...)
	_, err = r.Upload(t.Context(), link.Deploy, signed(huge), nil)
	r.refused(err, "the largest free slot has")
	r.equal(r.list("state", "starts", "slot"), "a running 1 A")
}

func TestAReusedSlotIsVerifiedAgain(t *testing.T) {
	t.Parallel()
	r, config := start(t, Options{}), app("a", "")
	r.deploy(config)
	r.control(link.Remove, "a")
	// Its header is the same, and so would fit the link data that is still there.
	config.Image[len(config.Image)-1] ^= 1
	_, err := r.Upload(t.Context(), link.Deploy, signed(config), nil)
	r.refused(err, "its checksum is wrong")
}

func TestNoAppLocksOutTheNext(t *testing.T) {
	t.Parallel()
	r := start(t, Options{Memory: 32 << 10})
	greedy := app("a", "")
	for greedy.Heap = 24 << 10; ; greedy.Heap -= 64 {
		_, err := r.Upload(t.Context(), link.Reload, signed(greedy), nil)
		if err == nil {
			break
		}
		r.refused(err, "RAM")
	}
	r.deploy(app("a", ""))
}

func TestSleepConfirmsAndKeepsRetainedMemory(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	r.send(link.Deploy, app("logger", `
		import { sleep, resetReason } from "kiln:sys"
		import { get, set } from "kiln:retained"
		const wakes = get() ?? 0
		set(wakes + 1)
		console.log(resetReason, wakes)
		if (wakes < 2) sleep(1)`))
	r.expect("power-on 0\n[logger confirmed]")
	r.expect("[logger started deployed]deep-sleep 2\n")
}

func TestAnAppThatAlwaysSleepsCanBeReplaced(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	r.deploy(app("a", `import { sleep } from "kiln:sys"; sleep(20)`))
	r.send(link.Deploy, app("a", `console.log("awake")`))
	r.expect("awake\n[a finished][a confirmed]")
}

func TestAppsSideBySide(t *testing.T) {
	t.Parallel()
	r := start(t, Options{Trial: time.Millisecond})
	r.deploy(app("echo", `
		import { receive } from "kiln:apps"
		import { restart } from "kiln:sys"
		for (;;) {
			const { from, data } = await receive()
			try { restart() } catch (error) { console.log(from, data, error.message) }
		}`))
	spinner := app("spinner", `import { send } from "kiln:apps"; send("echo", 7); for (;;);`)
	spinner.Priority, spinner.Heap = 3, 8<<10
	r.send(link.Deploy, spinner)
	const message = "spinner 7 echo lacks the right \"device\"\n"
	r.expect(message)
	r.equal(r.list("state", "priority", "heap_size", "starts"), "echo running 1 16384 1; spinner running 3 8192 1")
	r.control(link.Restart, "spinner")
	r.expect(message)
	r.control(link.Stop, "echo")
	r.control(link.Remove, "spinner")
	r.equal(r.list("state"), "echo stopped")
	r.refused(r.Control(t.Context(), link.Stop, "spinner"), "there is no app spinner")
	r.restart("power-on")
	r.equal(r.list("state"), "echo running")
}

func TestMessagesKeepTheirSendersWhenAnAppGoes(t *testing.T) {
	t.Parallel()
	r := start(t, Options{Trial: time.Millisecond})
	r.deploy(app("reader", `import { receive } from "kiln:apps"; globalThis.receive = receive`+stayUp))
	for _, name := range []string{"first", "second"} {
		r.send(link.Deploy, app(name, `import { send } from "kiln:apps"; send("reader", 1)`))
		r.until(link.Finished)
	}
	r.control(link.Remove, "first")
	r.equal(strings.Contains(r.evaluate("reader", "receive()"), "{ from: 'second', data: 1 }"), true)
}

func TestVariablesAndDataGoWithTheirApp(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	certificate := strings.Repeat("é=\n", 700)
	for _, v := range [][3]string{{"", "SITE", "all"}, {"", "LEVEL", "1"}, {"a", "LEVEL", "2"}, {"a", "CA", certificate}, {"a", "GONE", ""}} {
		r.check(r.SetVariable(t.Context(), v[0], v[1], v[2]))
	}
	r.check(r.RemoveVariable(t.Context(), "a", "GONE"))
	r.equal(must(r.Variables(t.Context(), "a")), []string{"CA", "LEVEL"})
	r.refused(r.SetVariable(t.Context(), "a", "BIG", strings.Repeat("x", 4000)), "the most is")
	counter := app("a", `
		import { get, set } from "kiln:kv"
		const { SITE, LEVEL, CA, GONE } = import.meta.env
		set("runs", (get("runs") ?? 0) + 1)
		console.log(SITE, LEVEL, CA?.length, GONE, get("runs"))`)
	r.send(link.Deploy, counter)
	r.expect("all 2 2100 undefined 1\n[a finished][a confirmed]")
	r.restart("power-on")
	r.expect("all 2 2100 undefined 2\n")
	r.control(link.Remove, "a")
	r.send(link.Deploy, counter)
	r.expect("all 1 undefined undefined 1\n")
}

func TestDataOfAnAppThatWasOnlyReloadedCanBeRemoved(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	counter := app("a", `import { get, set } from "kiln:kv"; set("runs", (get("runs") ?? 0) + 1); console.log("run", get("runs"))`)
	r.send(link.Reload, counter)
	r.until(link.Finished)
	r.restart("power-on")
	r.control(link.Remove, "a")
	r.refused(r.Control(t.Context(), link.Remove, "a"), "there is no app a")
	r.send(link.Reload, counter)
	r.equal(strings.Contains(r.until(link.Finished), "run 1\n"), true)
}

func TestCrashesEndInSafeMode(t *testing.T) {
	t.Parallel()
	// The variable is set once the app has passed its trial.
	fragile := app("fragile", `if (import.meta.env.FAIL) throw new Error("no")`)
	fragile.Grace = time.Millisecond
	prepare := func(t *testing.T, action apps.Action) *rig {
		t.Parallel()
		r := start(t, Options{})
		config := fragile
		config.OnFailure = action
		r.deploy(app("other", `console.log("other")`))
		r.deploy(config)
		return r
	}
	fail := func(r *rig) string {
		r.check(r.SetVariable(r.Context(), "", "FAIL", "1"))
		r.control(link.Restart, "fragile")
		return r.until(link.SafeMode)
	}
	mend := func(r *rig) {
		r.equal(r.list("state"), "fragile safe-mode; other safe-mode")
		r.send(link.Deploy, app("fragile", ""))
		r.expect("[fragile confirmed][other started deployed]other\n")
	}
	t.Run("of an app", func(t *testing.T) {
		r := prepare(t, apps.RestartApp)
		r.equal(strings.Count(fail(r), "[fragile failed Error: no]"), 5)
		r.equal(r.list("state"), "fragile safe-mode; other finished")
	})
	t.Run("that restart the device", func(t *testing.T) {
		r := prepare(t, apps.RestartDevice)
		r.equal(strings.HasSuffix(fail(r), "last in fragile: Error: no]"), true)
		mend(r)
	})
	t.Run("of the firmware", func(t *testing.T) {
		r := prepare(t, apps.RestartApp)
		for range 4 {
			r.restart("panic")
			r.expect("other\n")
		}
		r.restart("panic")
		r.expect("[safe mode the device crashed 5 times in a row, last in the firmware: panic]")
		r.equal(r.Info().Number("safe_mode"), 1)
		mend(r)
	})
	t.Run("on request", func(t *testing.T) {
		r := prepare(t, apps.RestartApp)
		r.control(link.Recover, "")
		mend(r)
	})
}

func TestReloadsAndRunsLeaveNothing(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	r.deploy(app("a", `console.log("deployed")`))
	r.send(link.Reload, app("a", `console.log("first")`+stayUp))
	r.expect("[a started reload]first\n")
	r.send(link.Reload, app("a", `throw new RangeError("second")`))
	r.expect("[a stopped][a started reload][a failed RangeError: second]")

	probe := app("probe", `import { get, set } from "kiln:kv"; console.log(get("x")); set("x", 1)`)
	for range 2 {
		r.send(link.RunOnce, probe)
		r.equal(r.until(link.Finished), "[probe started temporary]undefined\n[probe finished]")
	}
	r.equal(r.list("state", "source"), "a failed reload")
	_, err := r.Upload(t.Context(), link.RunOnce, signed(app("a", "")), nil)
	r.refused(err, "there is already an app named a")
	r.restart("power-on")
	r.expect("[a started deployed]deployed\n")
}

func TestABakedAppIsInstalledOnce(t *testing.T) {
	t.Parallel()
	flash := newFlash(t)
	boot := func(source, want string) *rig {
		r := start(t, Options{Flash: flash, Baked: signed(app("a", source))})
		r.equal(r.until(link.Finished), "[booted power-on][a started deployed]"+want+"\n[a finished]")
		return r
	}
	r := boot("console.log(1)", "1")
	r.deploy(app("a", "console.log(2)"))
	r.check(r.halt())
	r.check(boot("console.log(1)", "2").halt())
	boot("console.log(3)", "3")
}

func TestOnlyTheOwnersAppsBoot(t *testing.T) {
	t.Parallel()
	r := start(t, Options{Flash: newFlash(t)})
	flash := r.sim.flash
	r.deploy(app("a", `console.log("original")`))
	r.check(r.halt())
	good, key := flash.Bytes(), cgo.DefaultFlashLayout.Key
	for want, change := range map[string]func(){
		"the package is not signed by the device's key":  func() { flash.Load(bytes.Index(good, []byte("priority=1")), []byte("priority=9")) },
		"the package is not signed by the device's key]": func() { flash.Load(key.Offset, must(cgo.KeySector(keys.Generate().Public()))) },
		"the device has no key enrolled":                 func() { flash.Load(key.Offset, make([]byte, key.Size)) },
	} {
		flash.Load(0, good)
		change()
		s := must(Start(Options{Flash: flash}))
		r := &rig{TB: t, Client: must(link.New(t.Context(), must(s.Dial()), link.Options{Key: owner, Backlog: true}))}
		r.expect("[booted power-on][a failed " + want)
		r.equal(r.list("state"), "a stopped")
		r.Close()
		r.check(s.Close())
	}
}

// manyFunctions makes an image of about a size, whose code allocates nothing.
func manyFunctions(size int) apps.Config {
	var source strings.Builder
	for i := range size / 250 {
		fmt.Fprintf(&source, "function f%d(n) { return n > 0 ? f%d(n - 1) + f%[2]d(n - %[1]d.5) : { k%[1]d: %[3]q } }\n",
			i, (i+1)%(size/250), fmt.Sprintf("%0150d", i))
	}
	return app("a", source.String()+"globalThis.f = f0; setTimeout(console.log, 1, 'up')"+stayUp)
}

func TestRAMDoesNotGrowWithTheImage(t *testing.T) {
	t.Parallel()
	var figures []string
	for _, size := range []int{5_000, 500_000} {
		config := manyFunctions(size)
		config.Heap = 4 << 10
		if len(config.Image) < size || len(config.Image) > size*5/4 {
			t.Fatalf("the image has %d bytes, not about %d", len(config.Image), size)
		}
		r := start(t, Options{Trial: time.Millisecond, Memory: 20 << 10})
		r.deploy(config)
		// The flash has moved, so this boot links the image again.
		r.restart("power-on")
		r.expect("up\n")
		peak := r.Info().Number("total_memory") - r.Info().Number("least_free_memory")
		figures = append(figures, fmt.Sprintf("a peak of %d bytes; heap used by %s", peak, r.list("heap_used")))
		t.Logf("an image of %d bytes: %s", len(config.Image), figures[len(figures)-1])
	}
	if figures[0] != figures[1] {
		t.Errorf("the small image has %s, and the large one %s", figures[0], figures[1])
	}
}

func TestASnapshotWithALargeRegExp(t *testing.T) {
	t.Parallel()
	r, file := start(t, Options{}), filepath.Join(t.TempDir(), "main.js")
	r.check(os.WriteFile(file, []byte(`
		const words = new RegExp("^(" + Array.from({ length: 400 }, (_, i) => i + "th").join("|") + ")$")
		export function main() { console.log(words.test("399th"), words.test("400th")) }`), 0o600))
	image := must(program.Recipe{Snapshot: &snapshot.Options{}}.Load(t.Context(), file))
	r.send(link.Deploy, apps.Config{Name: "a", Heap: 4 << 10, Image: image})
	r.expect("true false\n[a finished][a confirmed]")
	r.restart("power-on")
	r.expect("true false\n")
}
