package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/image"
)

func take(t testing.TB, source string, options Options) (*Result, error) {
	return Compile(t.Context(), "app.js", []byte(source), compiler.Options{}, options)
}

const emptyMain = "\nexport function main() {}"

func TestRefusals(t *testing.T) {
	const device = "start-up cannot use the hardware, the network, storage or anything else of the device"
	for _, test := range []struct{ source, place, message string }{
		{"console.log(new Date());", ":1:13", "start-up cannot use the clock"},
		{"try {\n  performance.now();\n} catch {} finally { for (;;); }", ":2:", "start-up cannot use the clock"},
		{"const roll = () => Math.random();\n[1].map(roll);", ":1:", "start-up cannot use randomness"},
		{"crypto.getRandomValues(new Uint8Array(1));", ":1:", "start-up cannot use randomness"},
		{"await 1;\nsetTimeout(() => {});", ":2:", "start-up cannot use timers"},
		{"console.log(import.meta.env.NAME);", ":1:", "start-up cannot use the environment"},
		{"import { readText } from 'kiln:fs';\nawait readText('a');", ":2:", device},
		{"import * as kv from 'kiln:kv';\nkv.get('a');", ":2:", device},
		{"import { deviceId } from 'kiln:sys';\nconsole.log(deviceId);", ":1:", device},
		{"import Digital from 'embedded:io/digital';\nnew Digital({ pin: 2, mode: Digital.Output });", ":2:", device},
		{"\nawait fetch('http://127.0.0.1:1/');", ":2:", "start-up cannot use"},
		{"\nfetch('http://127.0.0.1:1/');", ":2:", "start-up cannot use"},
		{"let n = 0;\nwhile (n >= 0) n = (n + 1) % 9;", ":2:", "start-up takes more than its limit of 100000 calls and jumps"},
		{"globalThis.big = new Uint8Array(2e6);", "", "start-up needs more than its heap of 1048576 bytes"},
		{"null.x;", "", "start-up threw TypeError"},
		{"Promise.reject(new RangeError('lost'));", "", "start-up threw RangeError: lost"},
		{"await new Promise(() => {});", "", "start-up awaits a promise that never settles"},
		{"import 'native:absent';", "", "this firmware has no module"},
		{"globalThis.heir = Object.create([].values());", "", "an object that others inherit from"},
	} {
		t.Run(test.source, func(t *testing.T) {
			_, err := take(t, test.source+emptyMain, Options{Heap: 1 << 20, Ticks: 100_000})
			if err == nil {
				t.Fatal("it was accepted")
			}
			heading, rest, _ := strings.Cut(err.Error(), "\n")
			showsLine := strings.Contains(rest, " | ")
			if !strings.HasPrefix(heading, "app.js"+test.place) || !strings.Contains(heading, test.message) || showsLine != (test.place != "") {
				t.Errorf("want %q at app.js%s, and got\n%v", test.message, test.place, err)
			}
		})
	}
}

func TestMainIsRequired(t *testing.T) {
	for _, source := range []string{"function main() {}\nconsole.log('ran')", "export const main = 1;"} {
		var output bytes.Buffer
		_, err := take(t, source, Options{Stdout: &output})
		if err == nil || !strings.Contains(err.Error(), "export function main") || output.Len() > 0 {
			t.Errorf("%s printed %q, and gave %v", source, &output, err)
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Compile(ctx, "app.js", []byte("for (;;);"+emptyMain), compiler.Options{}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("it gave %v", err)
	}
}

func TestBuildsRepeat(t *testing.T) {
	for _, path := range []string{"testdata/zoo.js", "testdata/waiting.js"} {
		p := compileFile(t, path)
		first := check(Take(t.Context(), p.unit, p.plain, Options{}))(t).Image
		for range 3 {
			again := check(Take(t.Context(), p.unit, p.plain, Options{}))(t).Image
			if !bytes.Equal(first.Snapshot.Data, again.Snapshot.Data) {
				t.Fatalf("two snapshots of %s differ", path)
			}
		}
		decoded := check(image.Decode(check(first.Encode())(t)))(t)
		if diff := cmp.Diff(first.Snapshot, decoded.Snapshot); diff != "" {
			t.Errorf("decoding changed the snapshot: %s", diff)
		}
		decoded.Snapshot = nil
		if !bytes.Equal(check(decoded.Encode())(t), check(p.plain.Encode())(t)) {
			t.Error("the rest of the image is not the compiler's")
		}
	}
}

func TestKnownStatics(t *testing.T) {
	result := check(take(t, `
		const same = (value) => [value].pop();
		const adder = (n) => function added(x) { return x + n; };
		function plain() {}
		const [add, alias, limit, name, on, none, table] = [[1, 2].map(adder)[0], plain, 2.5, "a" + same("b"), true, null, [1]].map(same);
		let count = same(7), early = same(8);
		early++;
		export const main = () => console.log(add, alias, limit, name, on, none, table, count++, early);`, Options{}))(t)
	got := map[string]bool{}
	for _, known := range result.Statics {
		if closure, ok := known.(Closure); ok {
			known = fmt.Sprint(result.Image.Strings[result.Image.Functions[closure.Function].Name], " ", closure.Constant)
		}
		got[fmt.Sprintf("%T %[1]v", known)] = true
	}
	want := map[string]bool{
		"string added false": true, "string plain true": true, "float64 2.5": true, "float64 9": true,
		"image.Text ab": true, "bool true": true, "snapshot.Null {}": true,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func usedAfter(t *testing.T, img *image.Image) (output string, used int) {
	d := newDevice(t, 64<<10, false)
	output = d.run(t.Context(), img)
	d.Collect()
	return output, d.Memory().Used
}

func TestRAMIsTakenOnlyByWrites(t *testing.T) {
	const source = `
		const make = (f) => Array.from({ length: %d }, (_, i) => f(i));
		const rows = make((i) => ({ i, pair: [i, i / 3], when: new Date(i), test: RegExp("x" + i), get: () => i, big: BigInt(i) }));
		const byName = Object.fromEntries(make((i) => ["name" + i, rows[i]])), byRow = new Map(make((i) => [rows[i], i]));
		const bytes = Uint16Array.from(make((i) => i)), scratch = make(() => "only start-up reads this".repeat(9));
		const measure = () => scratch.length;
		measure(), measure();
		export function main() {
			let sum = 0;
			for (const row of rows) {
				row.test.lastIndex = 0;
				sum += byRow.get(byName["name" + row.i]) + row.pair[0] + +row.when + row.get() + row.test.test("x" + row.i);
				sum += bytes.subarray(row.i)[0] + Number(row.big);
			}
			rows[1].pair.push(rows[2].i = sum);
			console.log(rows[1].pair[2] === rows[2].i, sum / rows.length);
		}`
	var used []int
	for _, count := range []int{50, 5000} {
		img := check(take(t, fmt.Sprintf(source, count), Options{}))(t).Image
		output, bytesUsed := usedAfter(t, img)
		if want := fmt.Sprintf("true %d\n<nil>", 3*(count-1)+1); output != want {
			t.Errorf("it printed %q, not %q", output, want)
		}
		if bytes.Contains(img.Snapshot.Data, []byte("reads this")) {
			t.Error("the snapshot has what no code can read")
		}
		used = append(used, bytesUsed)
	}
	if used[0] != used[1] || used[0] > 1024 {
		t.Errorf("50 rows take %d bytes of RAM, and 5000 take %d", used[0], used[1])
	}
}

func TestLargeAndDeepHeaps(t *testing.T) {
	result := check(take(t, `
		const wide = {}, set = new Set();
		let list = null, heir = { depth: 0 }, bound = () => "bottom";
		for (let i = 0; i < 70_000; i++) (wide["k" + i] = i), set.add(i / 2), (list = { list });
		for (let i = 0; i < 2000; i++) heir = Object.create(heir);
		for (let i = 0; i < 200; i++) bound = bound.bind(null, i);
		const holes = [];
		holes[200_000] = 1;
		export function main() {
			let length = 0;
			for (let link = list; link; link = link.list) length++;
			console.log(wide.k69999, wide.k70000, set.has(34999.5), set.has(-1), length, heir.depth, bound(), holes.length, holes.push(2));
		}`, Options{}))(t)
	if output, _ := usedAfter(t, result.Image); output != "69999 undefined true false 70000 0 bottom 200001 200002\n<nil>" {
		t.Errorf("it printed %q", output)
	}
}

func TestOtherImagesInTheContext(t *testing.T) {
	img := check(take(t, `
		const table = { ["early" + "Key".trim()]: 1, [Symbol.for("s")]: 2 };
		export const main = () => (globalThis.table = table), unused = 1;`, Options{}))(t).Image
	d := newDevice(t, 64<<10, false)
	check(d.Eval(t.Context(), `globalThis.before = { ["early".concat("Key")]: 3 }`))(t)
	d.run(t.Context(), img)
	if sum := check(d.Eval(t.Context(), `table.earlyKey + table[Symbol.for("s")] + before.earlyKey`))(t); sum.Float() != 6 {
		t.Errorf("the sum is %v", sum)
	}
	if output := d.run(t.Context(), img); !strings.Contains(output, "must run before other code") {
		t.Errorf("a second registry gave %q", output)
	}
}

// FuzzSection has the engine link, and if it can run, a snapshot whose bytes have been changed.
func FuzzSection(f *testing.F) {
	p := compileFile(f, "../tests/snapshots/writes.js")
	seed := check(Take(f.Context(), p.unit, p.plain, Options{}))(f).Image
	f.Add(seed.Snapshot.Data)
	f.Fuzz(func(t *testing.T, data []byte) {
		damaged := *seed
		damaged.Snapshot = &image.Snapshot{Data: data, LinkBytes: seed.Snapshot.LinkBytes + 256}
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		d := newDevice(t, 64<<10, false)
		if output := d.run(ctx, &damaged); bytes.Equal(data, seed.Snapshot.Data) && output != "<nil>" {
			t.Errorf("the undamaged snapshot gave %q", output)
		}
		d.Collect()
	})
}

func BenchmarkTake(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		source := fmt.Sprintf("const rows = Array.from({ length: %d }, (_, i) => ({ i, name: 'row' + i, pair: [i, i / 3] }));\n"+
			"export const main = () => rows.length;", count)
		b.Run(fmt.Sprint(count, " rows"), func(b *testing.B) {
			for b.Loop() {
				check(take(b, source, Options{}))(b)
			}
		})
	}
}
