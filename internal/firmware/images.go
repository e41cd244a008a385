package firmware

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/internal/generated"
	"github.com/kiln/kiln/internal/keys"
)

// planFile is ESP-IDF's list of what to flash. Kiln's builds have one of the same form, so that kiln flash
// takes either.
const planFile = "flasher_args.json"

// largestFlash is the most that any of the chips can address.
const largestFlash = 128 << 20

// plan is what Kiln uses of a planFile.
type plan struct {
	// Files are paths by their offsets.
	Files map[string]string `json:"flash_files"`
	Table struct {
		File string `json:"file"`
	} `json:"partition-table"`
	Esptool struct {
		Chip string `json:"chip"`
		Stub bool   `json:"stub"`
	} `json:"extra_esptool_args"`
}

// piece is a file, and its place in flash.
type piece struct {
	path   string
	offset uint32
	data   []byte
}

// images are a build's pieces, in the order of their offsets.
type images struct {
	plan   plan
	pieces []piece
	table  partitionTable
}

func readPlan(folder string) (p plan, err error) {
	path := filepath.Join(folder, planFile)
	text, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return p, fmt.Errorf("%s has no %s: it is not a finished build for a chip, by kiln firmware build or by idf.py", folder, planFile)
	} else if err != nil {
		return p, err
	}
	if err := json.Unmarshal(text, &p); err != nil {
		return p, fmt.Errorf("%s: %w", path, err)
	}
	if len(p.Files) == 0 || p.Table.File == "" || !slices.Contains(Chips, p.Esptool.Chip) {
		return p, fmt.Errorf("%s does not give images, a partition table and one of Kiln's chips", path)
	}
	return p, nil
}

// linuxPlan stands in for the list that ESP-IDF does not write for that target.
func linuxPlan() (p plan) {
	p.Table.File = "partition_table/partition-table.bin"
	p.Files = map[string]string{"0x8000": p.Table.File}
	return p
}

func (p plan) read(folder string) (images, error) {
	resolve := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	result := images{plan: p}
	for spelled, path := range p.Files {
		offset, err := strconv.ParseUint(spelled, 0, 32)
		if err != nil || offset >= largestFlash {
			return images{}, fmt.Errorf("%s: %q is not an offset in flash", resolve(planFile), spelled)
		}
		data, err := os.ReadFile(resolve(path))
		if err != nil {
			return images{}, err
		}
		result.pieces = append(result.pieces, piece{resolve(path), uint32(offset), data})
	}
	table, err := os.ReadFile(resolve(p.Table.File))
	if err == nil {
		result.table, err = parsePartitions(table)
	}
	if err == nil && result.table.end() > largestFlash {
		err = fmt.Errorf("the partitions end at %#x, which is past any chip's flash", result.table.end())
	}
	sortPieces(result.pieces)
	return result, err
}

func sortPieces(pieces []piece) {
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.offset, b.offset) })
}

// enrolling gives the pieces together with one, which is to be at path, that enrols a key.
func (i images) enrolling(key *keys.Key, path string) (all []piece, sector []byte, err error) {
	if sector, err = cgo.KeySector(key.Public()); err != nil {
		return nil, nil, err
	}
	all = append(slices.Clone(i.pieces), piece{path, i.table.find(keyPartition).offset, sector})
	sortPieces(all)
	for n, next := range all[1:] {
		if before := all[n]; int(before.offset)+len(before.data) > int(next.offset) {
			return nil, nil, fmt.Errorf("%s runs into %s, at %#x", filepath.Base(before.path), filepath.Base(next.path), next.offset)
		}
	}
	return all, sector, nil
}

// factory is all of flash, so that writing it leaves nothing of what a chip held before.
func (i images) factory(key *keys.Key) ([]byte, error) {
	pieces, _, err := i.enrolling(key, keyPartition)
	if err != nil {
		return nil, err
	}
	last := pieces[len(pieces)-1]
	flash := bytes.Repeat([]byte{0xff}, max(int(i.table.end()), int(last.offset)+len(last.data)))
	for _, p := range pieces {
		copy(flash[p.offset:], p.data)
	}
	return flash, nil
}

// collect makes a build's outputs from ESP-IDF's build folder.
func collect(build, target string, key *keys.Key) (outputs generated.Files, err error) {
	p := linuxPlan()
	if target != Linux {
		if p, err = readPlan(build); err != nil {
			return nil, err
		}
	}
	built, err := p.read(build)
	if err != nil {
		return nil, err
	}
	outputs = generated.Files{}
	if outputs[factoryFile], err = built.factory(key); err != nil {
		return nil, err
	}
	if outputs[programFile], err = os.ReadFile(filepath.Join(build, programFile)); err != nil {
		return nil, err
	}
	if outputs[reportFile], err = report(built, outputs[programFile]); err != nil || target == Linux {
		return outputs, err
	}
	p.Files, p.Table.File = map[string]string{}, filepath.Base(p.Table.File)
	for _, piece := range built.pieces {
		name := filepath.Base(piece.path)
		p.Files[fmt.Sprintf("%#x", piece.offset)], outputs[name] = name, piece.data
	}
	outputs[planFile], err = json.MarshalIndent(p, "", "  ")
	return outputs, err
}
