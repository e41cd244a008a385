// Package vendorc holds the C library's sources, for the commands that build it for another machine.
//
// Package cgo imports it for another reason: Go's build cache does not see C files outside a
// package's own folder, but it does see embedded ones.
package vendorc

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Sources has every folder of the library.
//
//go:embed */* LICENSE heat.cmake
var Sources embed.FS

// Units lists the C files that make up the engine with the standard ROM, as paths in Sources.
func Units() []string {
	// The pattern is well formed, so there is no error.
	files, _ := fs.Glob(Sources, "*/*.c")
	return slices.DeleteFunc(files, func(file string) bool {
		// Only romgen reads the tables.
		return path.Dir(file) == "tables"
	})
}

// SmallBuild has the macros that leave out BigInt, Proxy and the large Unicode tables. Both romgen and
// the C compiler need them.
var SmallBuild = []string{"KILN_NO_BIGINT", "KILN_NO_PROXY", "KILN_NO_UNICODE"}

// Heat says how a firmware should weigh a unit's speed against its size. heat.cmake explains each.
type Heat string

// The heats, as heat.cmake spells them.
const (
	Cold Heat = "COLD"
	Warm Heat = "WARM"
	Hot  Heat = "HOT"
)

var heatLists = sync.OnceValue(func() map[string][]string {
	// The file is embedded, so there is no error.
	text, _ := Sources.ReadFile("heat.cmake")
	lists := map[string][]string{}
	for _, list := range regexp.MustCompile(`(?m)^set\(KILN_(\w+)([^)]*)\)`).FindAllStringSubmatch(string(text), -1) {
		lists[list[1]] = strings.Fields(list[2])
	}
	return lists
})

// HeatOf classifies one of Units.
func HeatOf(unit string) Heat {
	for _, heat := range []Heat{Hot, Warm} {
		if slices.Contains(heatLists()[string(heat)+"_UNITS"], strings.TrimSuffix(unit, ".c")) {
			return heat
		}
	}
	return Cold
}

// Flags are gcc's for units of this heat, on any processor.
func (h Heat) Flags() []string { return slices.Clone(heatLists()[string(h)+"_FLAGS"]) }

// The limits on a context's buffer: kiln.h's JS_MIN_HEAP_SIZE and JS_MAX_HEAP_SIZE.
const (
	MinHeapSize = 640
	MaxHeapSize = 1 << 30
)

// CheckHeapSize says why the engine would refuse a buffer of this size, if it would.
func CheckHeapSize(size int) error {
	if size < MinHeapSize || size > MaxHeapSize {
		return fmt.Errorf("a heap of %d bytes is out of range: the engine takes %d bytes to %d MiB",
			size, MinHeapSize, MaxHeapSize>>20)
	}
	return nil
}
