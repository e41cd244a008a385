package workflow

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestDev(t *testing.T) {
	d := newDesk(t)
	simulator := d.simulate("--flash flash.bin")
	d.write("kiln.json", `{"entry": "src/main.ts"}`)
	d.write("src/main.ts", "const = 1;")
	dev := d.start("dev")
	dev.expect(`src/main.ts:1:7: error`)

	// What is missing may be made later, in a folder that is new too.
	d.write("src/main.ts", `import { info } from "kiln:sys"; import { word } from "../lib/deep/word"; import data from "./data.json";
console.log(word(), data, info().heapSize);`+idle)
	dev.expect(`src/main.ts:1:\d+: error`)
	d.write("src/data.json", "1")
	d.write("lib/deep/word.ts", `export const word = () => "one";`)
	dev.expect("^one 1 49152$")

	for _, word := range []string{"two", "three"} {
		d.replace("lib/deep/word.ts", "\ufeff// A note.\r\nexport const word = () => '"+word+"';\r\n")
		dev.expect("^" + word + " 1 ")
	}
	d.write("src/data.json", "2")
	dev.expect("^three 2 ")
	d.write("kiln.json", `{"entry": "src/main.ts", "heep": 1}`)
	dev.expect(`no setting "heep"`)
	d.write("kiln.json", `{"entry": "src/main.ts", "heap": "20k"}`)
	dev.expect("^three 2 20480$")

	d.write("lib/deep/word.ts", "export function word(): string {\n  throw new Error('lost for words');\n}")
	dev.expect(`lost for words\n +at word \(lib/deep/word.ts:2:\d+\)\n +at src/main.ts:2:`)
	d.check(os.RemoveAll(filepath.Join(d.folder, "lib")))
	dev.expect("Nothing was reloaded")
	d.write("lib/deep/word.ts", `export const word = () => "four";`)
	dev.expect("^four 2 ")

	d.check(simulator.Process.Signal(syscall.SIGUSR1))
	dev.expect("The device booted")
	dev.expect("^four 2 ")

	// The device goes, the file changes, and the device returns, perhaps on another port.
	simulator.interrupt()
	d.write("src/data.json", "3")
	d.simulate("--flash flash.bin")
	dev.expect("^four 3 ")
	dev.interrupt()
}

// part is 50 lines of the kind of code that an app has.
const part = `
interface Reading# { at: number; value: number; unit?: string }

export class Channel# {
  private readings: Reading#[] = [];
  private listeners = new Set<(mean: number) => void>();

  constructor(readonly name: string, private limit = #0) {}

  add(value: number, at = Date.now()): this {
    if (!Number.isFinite(value)) throw new RangeError("channel #: " + value + " is no reading");
    this.readings.push({ at, value });
    while (this.readings.length > this.limit) this.readings.shift();
    for (const listener of this.listeners) listener(this.mean);
    return this;
  }

  get mean(): number {
    return this.readings.reduce((sum, { value }) => sum + value, 0) / Math.max(this.readings.length, 1);
  }

  watch(listener: (mean: number) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  async report(send: (text: string) => Promise<boolean>): Promise<number> {
    for (let attempt = 0; attempt < 3; attempt++) {
      try {
        if (await send(JSON.stringify({ name: this.name, last: this.readings.at(-1)?.value ?? null }))) return attempt;
      } catch (error) {
        console.warn("channel #", error);
      }
    }
    return -1;
  }
}

export function check#(bytes: Uint8Array): number {
  let sum = 0xffff;
  for (let i = 0; i < bytes.length; i++) {
    sum ^= bytes[i];
    for (let bit = 0; bit < 8; bit++) sum = sum & 1 ? (sum >>> 1) ^ (0xa001 + #) : sum >>> 1;
  }
  switch (sum % 3) {
    case 0: return sum;
    default: return -sum;
  }
}
`

// BenchmarkSaveToRunning times a 2,000-line app from the write of one file to its new output.
func BenchmarkSaveToRunning(b *testing.B) {
	const lines = 2000
	for _, files := range []int{1, 40} {
		b.Run(fmt.Sprintf("files=%d", files), func(b *testing.B) {
			d := newDesk(b)
			d.simulate("")
			var main strings.Builder
			for i := range lines / strings.Count(part, "\n") {
				code := strings.ReplaceAll(part, "#", fmt.Sprint(i+1))
				if files > 1 {
					d.write(fmt.Sprintf("part%d.ts", i), code)
					code = fmt.Sprintf("import { Channel%d, check%[1]d } from './part%d';\n", i+1, i)
				}
				fmt.Fprintf(&main, "%snew Channel%d('c').add(check%[2]d(new Uint8Array(4)));\n", code, i+1)
			}
			version := 0
			save := func() string {
				version++
				d.write("main.ts", fmt.Sprintf("%sconsole.log('version %d.');%s", &main, version, idle))
				return fmt.Sprintf(`^version %d\.`, version)
			}
			first := save()
			dev := d.start("dev main.ts")
			dev.expect(first)
			for b.Loop() {
				dev.expect(save())
			}
		})
	}
}
