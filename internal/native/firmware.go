package native

import (
	"io/fs"

	"github.com/kiln/kiln/romgen"
)

// ForFirmware gives a folder's C files and headers, and the ROM that joins its tables to an engine's.
func ForFirmware(folder string, engine fs.FS) (sources fs.FS, rom []byte, err error) {
	p, err := read(folder)
	if err != nil {
		return nil, nil, err
	}
	rom, err = romgen.Extend(engine, romgen.Options{
		Name: romgen.StandardName, Tables: p.tables, Preludes: p.preludes, Includes: []string{folder},
	})
	return p.sources, rom, err
}
