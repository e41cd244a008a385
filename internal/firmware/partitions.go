package firmware

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	sectorSize = 4 << 10
	pageSize   = 64 << 10

	keyPartition = "kiln_key"
)

// needs are the partitions that the component opens.
var needs = []struct {
	label            string
	least, alignment uint32
}{
	{keyPartition, sectorSize, sectorSize},
	{"kiln_settings", 4 * sectorSize, pageSize},
	{"kiln_kv", 3 * sectorSize, sectorSize},
	{"kiln_apps", 4 * sectorSize, pageSize},
	{"kiln_files", 16 * sectorSize, pageSize},
}

type partition struct {
	label        string
	offset, size uint32
}

type partitionTable []partition

// parsePartitions reads ESP-IDF's binary table, and checks that Kiln can run with it.
func parsePartitions(data []byte) (table partitionTable, err error) {
	const entryMagic = 0x50aa
	var entry struct {
		Magic         uint16
		Type, Subtype uint8
		Offset, Size  uint32
		Label         [16]byte
		Flags         uint32
	}
	// After the entries come a checksum, with another magic number, and then ones.
	for reader := bytes.NewReader(data); binary.Read(reader, binary.LittleEndian, &entry) == nil && entry.Magic == entryMagic; {
		label, _, _ := bytes.Cut(entry.Label[:], []byte{0})
		table = append(table, partition{string(label), entry.Offset, entry.Size})
	}
	if len(table) == 0 {
		return nil, errors.New("the partition table is damaged")
	}
	for _, need := range needs {
		switch found := table.find(need.label); {
		case found.label == "":
			err = errors.Join(err, fmt.Errorf("the partition table has no %s, which Kiln needs", need.label))
		case found.size < need.least || found.size%sectorSize != 0:
			err = errors.Join(err, fmt.Errorf("the partition %s has %#x bytes, and needs whole sectors: %#x or more", need.label, found.size, need.least))
		case found.offset%need.alignment != 0:
			err = errors.Join(err, fmt.Errorf("the partition %s starts at %#x, and needs a multiple of %#x", need.label, found.offset, need.alignment))
		}
	}
	return table, err
}

// find gives the zero partition if there is none with the label.
func (t partitionTable) find(label string) partition {
	if index := slices.IndexFunc(t, func(p partition) bool { return p.label == label }); index >= 0 {
		return t[index]
	}
	return partition{}
}

func (t partitionTable) end() (end uint64) {
	for _, p := range t {
		end = max(end, uint64(p.offset)+uint64(p.size))
	}
	return end
}
