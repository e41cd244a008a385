package firmware

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	espidf "github.com/kiln/kiln/esp-idf-component"
	"github.com/kiln/kiln/internal/generated"
	"github.com/kiln/kiln/internal/keys"
)

// The stand-ins record their arguments, a line each, in files that are named after them.
const (
	idfScript = `#!/bin/sh
[ "$1" = --version ] && { echo "ESP-IDF v$IDF_SAYS"; exit; }
printf '%s\n' "$@" > "$BENCH/idf.arguments"
[ -n "$IDF_FAILS" ] && { echo "error: it does not compile"; exit 2; }
[ "$1" = --preview ] && shift
[ -e "$2/sdkconfig" ] || cat "$2/sdkconfig.defaults" "$2/sdkconfig.defaults.$IDF_TARGET" > "$2/sdkconfig"
mkdir -p "$4" && cp -R "$BENCH/canned/." "$4"
`
	// Since its files may be temporary, it keeps each under its offset.
	esptoolScript = `#!/bin/sh
[ "$1" = version ] && { echo "$ESPTOOL_SAYS"; exit; }
printf '%s\n' "$@" > "$BENCH/esptool.arguments"
[ -n "$ESPTOOL_FAILS" ] && { echo "A fatal error occurred: Failed to connect"; exit 2; }
printf 'Connecting...\nDetecting chip type... Unsupported detection protocol\nDetecting chip type... %s\n' "$BOARD"
while [ $# -gt 0 ]; do
  case $1 in 0x*) cp "$2" "$BENCH/written-$1" || exit 2 ;; esac
  shift
done
`
	// As ESP-IDF 5.5 writes it.
	cannedPlan = `{
    "write_flash_args" : [ "--flash_mode", "dio", "--flash_size", "4MB", "--flash_freq", "80m" ],
    "flash_files" : {
        "0x0" : "bootloader/bootloader.bin", "0x10000" : "kiln.bin", "0x8000" : "partition_table/partition-table.bin"
    },
    "partition-table" : { "offset" : "0x8000", "file" : "partition_table/partition-table.bin", "encrypted" : "false" },
    "extra_esptool_args" : { "after" : "hard_reset", "before" : "default_reset", "stub" : true, "chip" : "esp32c3" }
}`
	cannedTable = "canned/partition_table/partition-table.bin"
)

// bench is a working directory with a space in its path, and stand-ins for idf.py and esptool.
type bench struct {
	*testing.T
	Builder
	// tools holds the stand-ins and their records.
	tools             string
	key               *keys.Key
	results, progress bytes.Buffer
}

func newBench(t *testing.T) *bench {
	b := &bench{T: t, tools: filepath.Join(t.TempDir(), "my tools"), key: keys.Generate()}
	b.Builder = Builder{Key: func() (*keys.Key, error) { return b.key, nil }, Results: &b.results, Progress: &b.progress}
	b.must(generated.Files{
		"idf.py": []byte(idfScript), "esptool": []byte(esptoolScript),
		"canned/" + planFile: []byte(cannedPlan), "canned/" + programFile: cannedProgram(),
		"canned/bootloader/bootloader.bin": []byte("bootloader"), "canned/kiln.bin": bytes.Repeat([]byte("app"), 327680),
		cannedTable: encodeTable(t, stockTable(t)),
	}.Write(b.tools))
	b.must(os.Chmod(filepath.Join(b.tools, "idf.py"), 0o755))
	b.must(os.Chmod(filepath.Join(b.tools, "esptool"), 0o755))
	for name, value := range map[string]string{
		"BENCH": b.tools, "PATH": b.tools + ":/bin:/usr/bin", "IDF_PATH": "", "IDF_PYTHON_ENV_PATH": "", "KILN_PORT": "",
		"IDF_SAYS": "5.5.5", "ESPTOOL_SAYS": "esptool v5.1.0", "BOARD": "ESP32-C3",
		"HOME": b.tools, "XDG_CACHE_HOME": b.tools, "XDG_RUNTIME_DIR": b.tools,
	} {
		t.Setenv(name, value)
	}
	project := filepath.Join(t.TempDir(), "mon projet à moi")
	b.must(os.Mkdir(project, 0o777))
	t.Chdir(project)
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatalf("%v\n%s", err, &b.progress)
	}
}

func (b *bench) fails(err error, message string) {
	b.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		b.Errorf("the error is %v, and should have %q", err, message)
	}
}

func (b *bench) write(path, text string) {
	b.Helper()
	b.must(generated.Files{filepath.Base(path): []byte(text)}.Write(filepath.Dir(path)))
}

func (b *bench) read(path ...string) string {
	b.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	b.must(err)
	return string(data)
}

func (b *bench) has(path, text string) {
	b.Helper()
	if have := b.read(path); !strings.Contains(have, text) {
		b.Errorf("%s lacks %q:\n%.2000s", path, text, have)
	}
}

func (b *bench) absent(path string) {
	b.Helper()
	if _, err := os.Stat(path); err == nil {
		b.Errorf("%s exists", path)
	}
}

func (b *bench) arguments(tool string) []string {
	return strings.Split(strings.TrimSuffix(b.read(b.tools, tool+".arguments"), "\n"), "\n")
}

func stockTable(t testing.TB) string {
	text, err := espidf.Sources.ReadFile("firmware/partitions.csv")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// encodeTable takes a CSV that gives each offset and size.
func encodeTable(t testing.TB, csv string) (table []byte) {
	for line := range strings.Lines(csv) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Fields(strings.ReplaceAll(line, ",", " "))
		table = append(table, 0xaa, 0x50, 1, 0)
		for _, field := range fields[3:5] {
			number, err := strconv.ParseUint(field, 0, 32)
			if err != nil {
				t.Fatal(err)
			}
			table = binary.LittleEndian.AppendUint32(table, uint32(number))
		}
		table = append(append(table, fields[0]...), make([]byte, 20-len(fields[0]))...)
	}
	return append(append(table, 0xeb, 0xeb), bytes.Repeat([]byte{0xff}, 62)...)
}

// cannedProgram has only section headers.
func cannedProgram() []byte {
	const headerSize, sectionSize = 52, 40
	names := []byte{0}
	sections := []elf.Section32{{}, {Type: uint32(elf.SHT_STRTAB), Off: headerSize}}
	for _, section := range []struct {
		name string
		kind elf.SectionType
		size uint32
	}{
		{".flash.text", elf.SHT_PROGBITS, 7000}, {".flash.rodata", elf.SHT_PROGBITS, 600}, {".flash.appdesc", elf.SHT_PROGBITS, 50},
		{".flash.rodata_noload", elf.SHT_NOBITS, 9}, {".iram0.text", elf.SHT_PROGBITS, 400}, {".dram0.dummy", elf.SHT_NOBITS, 400},
		{".dram0.data", elf.SHT_PROGBITS, 30}, {".dram0.bss", elf.SHT_NOBITS, 20}, {".debug_info", elf.SHT_PROGBITS, 99},
	} {
		sections = append(sections, elf.Section32{Name: uint32(len(names)), Type: uint32(section.kind), Size: section.size})
		names = fmt.Appendf(names, "%s\x00", section.name)
	}
	sections[1].Size = uint32(len(names))
	file, _ := binary.Append(nil, binary.LittleEndian, elf.Header32{
		Ident:   [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS32), byte(elf.ELFDATA2LSB), 1},
		Version: 1, Shoff: uint32(headerSize + len(names)), Shentsize: sectionSize, Shnum: uint16(len(sections)), Shstrndx: 1,
	})
	file, _ = binary.Append(append(file, names...), binary.LittleEndian, sections)
	return file
}
