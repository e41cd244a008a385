package firmware

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler/aot"
	espidf "github.com/kiln/kiln/esp-idf-component"
	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/machinecode"
	vendorc "github.com/kiln/kiln/vendor-c"
)

const (
	out    = "build/firmware/esp32c3"
	copied = out + "/idf/kiln/"
	port   = "my port"
)

var plain = Request{Target: "esp32c3"}

func (b *bench) keySector() string {
	sector, err := cgo.KeySector(b.key.Public())
	b.must(err)
	return string(sector)
}

func TestBuildGivesImagesAFactoryImageAndAReport(t *testing.T) {
	b := newBench(t)
	b.must(b.Build(t.Context(), plain, out))

	work, _ := filepath.Abs(out + "/idf")
	want := []string{"-C", work + "/kiln/firmware", "-B", work + "/build", "-DIDF_TARGET=esp32c3", "build"}
	if diff := cmp.Diff(want, b.arguments("idf")); diff != "" {
		t.Error(diff)
	}
	for _, unit := range vendorc.Units() {
		b.read(copied, engineFolder, unit)
	}

	factory := bytes.Repeat([]byte{0xff}, 4<<20)
	copy(factory, "bootloader")
	copy(factory[0x8000:], b.read(out, "partition-table.bin"))
	copy(factory[0xf000:], b.keySector())
	copy(factory[0x10000:], b.read(out, "kiln.bin"))
	if b.read(out, factoryFile) != string(factory) {
		t.Error("the factory image is not the pieces and the key in erased flash")
	}

	report := regexp.MustCompile(` +`).ReplaceAllString(b.results.String(), " ")
	for _, line := range []string{
		"factory 0x10000 1966080 983040 (50%)", "kiln_apps 0x210000 1507328 -", "code in flash 7000", "constants in flash 650",
		"code in RAM 400", "data in RAM 30", "zeroed data in RAM 20",
	} {
		if !strings.Contains(report, "\n"+line+"\n") {
			t.Errorf("the report lacks %q:\n%s", line, report)
		}
	}
}

func TestBuildForLinux(t *testing.T) {
	b := newBench(t)
	b.must(b.Build(t.Context(), Request{Target: Linux}, "out"))
	if first := b.arguments("idf")[0]; first != "--preview" {
		t.Errorf("idf.py's first argument is %s", first)
	}
	if factory := b.read("out", factoryFile); factory[0xf000:0x10000] != b.keySector() {
		t.Error("the key is not enrolled")
	}
	b.fails(b.Flash(t.Context(), FlashOptions{Folder: "out", Port: port}), "not a finished build for a chip")
}

func TestSettingsAndPartitionsOfAProject(t *testing.T) {
	b := newBench(t)
	b.write("kiln.json", "{}")
	b.write("sdkconfig.defaults", "\ufeffCONFIG_KILN_IO=n\r\n")
	b.write("partitions.csv", "\ufeff# mine\r\n")
	b.must(b.Build(t.Context(), plain, out))
	b.has(copied+"firmware/sdkconfig", "\nCONFIG_KILN_IO=n\n")
	if table := b.read(copied, "firmware/partitions.csv"); table != "# mine\n" {
		t.Errorf("the table is %q", table)
	}

	// The same request rewrites nothing, so that ESP-IDF compiles nothing.
	old := time.Unix(1e9, 0)
	untouched := []string{copied + "firmware/sdkconfig", copied + "src/waiting.c"}
	for _, path := range untouched {
		b.must(os.Chtimes(path, old, old))
	}
	b.must(b.Build(t.Context(), plain, out))
	for _, path := range untouched {
		if info, err := os.Stat(path); err != nil || !info.ModTime().Equal(old) {
			t.Errorf("%s was written again", path)
		}
	}

	b.write("other.conf", "CONFIG_KILN_NETWORK=n")
	b.must(b.Build(t.Context(), Request{Target: "esp32c3", Settings: "other.conf"}, out))
	b.has(copied+"firmware/sdkconfig", "\nCONFIG_KILN_NETWORK=n\n")
	b.fails(b.Build(t.Context(), Request{Target: "esp32c3", Settings: "absent.conf"}, out), "absent.conf")
}

// baked reads the package out of its C file.
func (b *bench) baked(component string) (data []byte) {
	_, numbers, _ := strings.Cut(b.read(component, bakedFile), "{")
	for _, number := range regexp.MustCompile(`\d+`).FindAllString(numbers, -1) {
		value, err := strconv.ParseUint(number, 10, 8)
		b.must(err)
		data = append(data, byte(value))
	}
	b.has(filepath.Join(component, bakedFile), fmt.Sprintf("_size = %d;", len(data)))
	return data
}

func TestBakedApp(t *testing.T) {
	b := newBench(t)
	b.write("blink.ts", `console.log("baked in" as string)`)
	request := Request{Target: "esp32c3", Contents: Contents{App: "blink.ts"}}
	b.must(b.Build(t.Context(), request, out))
	data := b.baked(copied)
	body, signature := data[:len(data)-keys.SignatureSize], data[len(data)-keys.SignatureSize:]
	public, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), b.key.Public())
	b.must(err)
	digest := sha256.Sum256(body)
	if !ecdsa.Verify(public, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) {
		t.Error("the user's key did not sign the package")
	}
	if !bytes.Contains(body, []byte("blink\x00")) || !bytes.Contains(body, []byte("baked in")) {
		t.Errorf("the package is %q", body)
	}

	// A device deploys any package that differs, over what the user has deployed since.
	b.must(b.Build(t.Context(), request, out))
	if !bytes.Equal(data, b.baked(copied)) {
		t.Error("the same source gave another package")
	}

	b.must(b.Build(t.Context(), plain, out))
	b.absent(copied + bakedFile)

	b.write("blink.ts", "let = ;")
	b.fails(b.Build(t.Context(), request, out), "blink.ts:1")
}

func TestBakedSnapshot(t *testing.T) {
	b := newBench(t)
	b.write("kiln.json", `{"snapshot": true}`)
	b.write("app.js", `const word = [..."nlik"].reverse().join("") + "ed"; export function main() { console.log(word) }`)
	for _, snapshot := range []*bool{nil, new(false)} {
		b.must(b.WriteComponent(t.Context(), "component", Contents{App: "app.js", Snapshot: snapshot}))
		if ran := bytes.Contains(b.baked("component"), []byte("kilned")); ran != (snapshot == nil) {
			t.Errorf("with the flag given (%t), start-up ran: %t", snapshot != nil, ran)
		}
	}
}

func TestMachineCodeFollowsTheLastBuild(t *testing.T) {
	b := newBench(t)
	b.write("app.js", `setInterval(() => { let sum = 0; for (let i = 0; i < 99; i++) sum += i; console.log(sum) }, 5)`)
	contents := Contents{App: "app.js", Machine: machinecode.Settings{Scope: machinecode.Repeated}}
	b.must(b.Build(t.Context(), Request{Target: "esp32c3", Contents: contents}, out))
	b.must(b.Flash(t.Context(), FlashOptions{Port: port}))
	b.has(copied+compiledFile, aot.AttachName)
	b.has(copied+"src/firmware.c", aot.AttachName)
	b.has(copied+"CMakeLists.txt", compiledFile)

	b.must(b.Build(t.Context(), Request{Target: "esp32c3", Contents: Contents{App: "app.js"}}, out))
	b.absent(copied + compiledFile)
}

func TestComponentWithAForkAndNativeModules(t *testing.T) {
	b := newBench(t)
	const table = `#include "kiln_tables.h"
static const JSPropDef js_global_object[] = {JS_CFUNC_DEF("%s", 0, %[1]s), JS_PROP_END};
`
	b.must(os.CopyFS("my fork", vendorc.Sources))
	b.write("my fork/tables/board.c", fmt.Sprintf(table, "from_the_fork"))
	b.write("my fork/builtins/board.c", "/* the fork's */")
	b.write("kiln.json", `{"native": "c code"}`)
	b.write("c code/led_tables.c", fmt.Sprintf(table, "from_the_project"))
	b.write("c code/drivers/led.c", "/* the project's */")
	b.Key = func() (*keys.Key, error) { return nil, errors.New("no key is needed") }

	const component = "components/kiln/"
	b.must(b.WriteComponent(t.Context(), component, Contents{Engine: "my fork"}))
	b.has(component+"vendor-c/"+romFile, "from_the_fork")
	b.has(component+"vendor-c/"+romFile, "from_the_project")
	b.has(component+"vendor-c/builtins/board.c", "the fork's")
	b.has(component+nativeFolder+"/drivers/led.c", "the project's")
	b.absent(component + nativeFolder + "/led_tables.c")
	b.absent(component + stockFolder)

	// A later copy removes what the earlier one wrote, and nothing else.
	b.write(component+"notes.txt", "mine")
	b.must(os.Remove("kiln.json"))
	b.must(b.WriteComponent(t.Context(), component, Contents{}))
	b.absent(component + "vendor-c/builtins/board.c")
	b.absent(component + nativeFolder + "/drivers/led.c")
	b.has(component+"notes.txt", "mine")

	b.fails(b.WriteComponent(t.Context(), "c code", Contents{}), "has files that kiln did not write")
	b.fails(b.WriteComponent(t.Context(), component, Contents{Engine: "c code"}), "not a copy of Kiln's engine")
}

func TestBuildsThatFail(t *testing.T) {
	b := newBench(t)
	b.fails(b.Build(t.Context(), Request{Target: "esp8266"}, out), "the chips are esp32, esp32s3")
	b.fails(b.Build(t.Context(), plain, "a;b"), `because of the ';'`)

	b.must(b.Build(t.Context(), plain, out))
	t.Setenv("IDF_FAILS", "1")
	b.fails(b.Build(t.Context(), plain, out), "could not build")
	if !strings.Contains(b.progress.String(), "it does not compile") {
		t.Error("the compiler's message was lost")
	}
	b.fails(b.Flash(t.Context(), FlashOptions{Folder: out, Port: port}), "not a finished build")

	for _, version := range []string{"5.4.1", "6.0"} {
		t.Setenv("IDF_SAYS", version)
		b.fails(b.Build(t.Context(), plain, out), "has ESP-IDF "+version+", and Kiln needs 5.5")
	}
	b.must(os.Remove(filepath.Join(b.tools, "idf.py")))
	b.fails(b.Build(t.Context(), plain, out), "install.sh")
	t.Setenv("IDF_PATH", "/opt/idf")
	b.fails(b.Build(t.Context(), plain, out), `. "/opt/idf/export.sh"`)
}

func TestFlashFromNothingWritesOnlyTheFirmwareAndTheKey(t *testing.T) {
	b := newBench(t)
	b.must(b.Flash(t.Context(), FlashOptions{Port: port}))
	folder, _ := filepath.Abs(out)
	arguments := b.arguments("esptool")
	want := []string{
		"--chip", "esp32c3", "--port", port, "--baud", "460800", "write-flash", "0x0", folder + "/bootloader.bin",
		"0x8000", folder + "/partition-table.bin", "0xf000", arguments[len(arguments)-3], "0x10000", folder + "/kiln.bin",
	}
	if diff := cmp.Diff(want, arguments); diff != "" {
		t.Error(diff)
	}
	if b.read(b.tools, "written-0xf000") != b.keySector() {
		t.Error("the key was not enrolled")
	}
	if result := b.results.String(); strings.Count(result, "\n") != 1 || !strings.Contains(result, keys.Fingerprint(b.key.Public())) {
		t.Errorf("the result is %q", result)
	}
}

func TestFlashRepeatsTheLastBuild(t *testing.T) {
	b := newBench(t)
	b.write("kiln.json", `{"target": "esp32c3"}`)
	b.write("src/app.js", `console.log("first")`)
	b.must(b.Build(t.Context(), Request{Target: "esp32c3", Contents: Contents{App: "src/app.js"}}, out))

	b.write("src/app.js", `console.log("second")`)
	t.Chdir("src")
	b.must(b.Flash(t.Context(), FlashOptions{Port: port}))
	if !bytes.Contains(b.baked("../"+copied), []byte("second")) {
		t.Error("the baked app is stale")
	}

	// Whoever flashes enrols their own key, and needs no ESP-IDF for a build that is there.
	b.must(os.Remove(filepath.Join(b.tools, "idf.py")))
	b.key = keys.Generate()
	b.must(b.Flash(t.Context(), FlashOptions{Port: port}))
	if b.read(b.tools, "written-0xf000") != b.keySector() || !strings.Contains(b.progress.String(), "as it was last built") {
		t.Errorf("the second key was not enrolled, or nothing said that the build is old:\n%s", &b.progress)
	}
}

func TestFlashAnIDFBuildWithEsptool4(t *testing.T) {
	b := newBench(t)
	t.Setenv("ESPTOOL_SAYS", "esptool.py v4.10.0")
	options := FlashOptions{Folder: filepath.Join(b.tools, "canned"), Port: port, Baud: 115200, Erase: true}
	b.must(b.Flash(t.Context(), options))
	if diff := cmp.Diff([]string{"--baud", "115200", "write_flash", "--erase-all", "0x0"}, b.arguments("esptool")[4:9]); diff != "" {
		t.Error(diff)
	}
	b.has(filepath.Join(b.tools, "written-0x0"), "bootloader")

	options.Target = "esp32"
	b.fails(b.Flash(t.Context(), options), "is for esp32c3, not esp32")
	options.Target = ""
	t.Setenv("ESPTOOL_FAILS", "1")
	b.fails(b.Flash(t.Context(), options), "BOOT button")
}

func TestFlashRefuses(t *testing.T) {
	b := newBench(t)
	t.Setenv("BOARD", "ESP32-H2")
	b.fails(b.Flash(t.Context(), FlashOptions{Port: port}), `no firmware for "esp32h2"`)

	options := FlashOptions{Folder: filepath.Join(b.tools, "canned"), Port: port}
	for _, c := range []struct{ old, new, message string }{
		{"kiln_key,", "other,", "has no kiln_key"},
		{"0x210000", "0x211000", "kiln_apps starts at 0x211000, and needs a multiple of 0x10000"},
		{"0x80000", "0x8000", "kiln_files has 0x8000 bytes"},
		{"0xf000", "0x11000", "kiln.bin runs into kiln_key.bin"},
		{"0x380000", "0xffff0000", "past any chip's flash"},
	} {
		b.write(filepath.Join(b.tools, cannedTable), string(encodeTable(t, strings.Replace(stockTable(t), c.old, c.new, 1))))
		b.fails(b.Flash(t.Context(), options), c.message)
	}
	b.write(filepath.Join(options.Folder, planFile), "{}")
	b.fails(b.Flash(t.Context(), options), "does not give images")
	b.absent(filepath.Join(b.tools, "written-0x0"))
}

func TestTheComponentAgreesOnPartitionsAndChips(t *testing.T) {
	text := func(name string) string {
		data, err := espidf.Sources.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	sources := text("src/firmware.c") + text("src/storage.c")
	for _, need := range needs {
		if !strings.Contains(sources, strconv.Quote(need.label)) {
			t.Errorf("the component does not open %s", need.label)
		}
	}
	if !strings.Contains(text("idf_component.yml"), "targets:\n  - "+strings.Join(Chips, "\n  - ")+"\n  - "+Linux+"\n") {
		t.Error("idf_component.yml lists other targets")
	}
}

func FuzzPartitions(f *testing.F) {
	f.Add(encodeTable(f, stockTable(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := parsePartitions(data)
		if key := table.find(keyPartition); err == nil && (key.size < sectorSize || key.offset%sectorSize != 0) {
			t.Errorf("a table was accepted with the key at %+v", key)
		}
	})
}
