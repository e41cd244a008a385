package firmware

import (
	"bytes"
	"debug/elf"
	"fmt"
	"strings"
	"text/tabwriter"
)

// memories sort a program's sections by the start of their names in ESP-IDF's linker scripts.
var memories = []struct{ prefix, name string }{
	{".flash.text", "code in flash"},
	{".flash.", "constants in flash"},
	{".iram0.", "code in RAM"},
	{".dram0.data", "data in RAM"},
	{".dram0.bss", "zeroed data in RAM"},
	{".rtc", "RTC memory"},
}

// report gives what a firmware takes of flash and RAM.
func report(built images, program []byte) ([]byte, error) {
	var text bytes.Buffer
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	// A buffer takes every write.
	row := func(format string, values ...any) { _, _ = fmt.Fprintf(columns, format+"\n", values...) }

	row("PARTITION\tOFFSET\tBYTES\tWRITTEN")
	for _, partition := range built.table {
		written := "-"
		for _, piece := range built.pieces {
			if piece.offset == partition.offset && partition.size > 0 {
				written = fmt.Sprintf("%d (%d%%)", len(piece.data), 100*int64(len(piece.data))/int64(partition.size))
			}
		}
		row("%s\t%#x\t%d\t%s", partition.label, partition.offset, partition.size, written)
	}

	// A program for Linux has no such memories.
	if built.plan.Esptool.Chip != "" {
		sizes, err := sectionSizes(program)
		if err != nil {
			return nil, err
		}
		row("\nMEMORY\tBYTES")
		for index, memory := range memories {
			row("%s\t%d", memory.name, sizes[index])
		}
	}
	err := columns.Flush()
	return text.Bytes(), err
}

func sectionSizes(program []byte) ([]uint64, error) {
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", programFile, err)
	}
	sizes := make([]uint64, len(memories))
	for _, section := range file.Sections {
		for index, memory := range memories {
			if !strings.HasPrefix(section.Name, memory.prefix) {
				continue
			}
			// What has no bytes in the file takes none of flash.
			if section.Type != elf.SHT_NOBITS || !strings.HasPrefix(memory.prefix, ".flash") {
				sizes[index] += section.Size
			}
			break
		}
	}
	return sizes, nil
}
