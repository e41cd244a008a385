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
	"slices"
	"strings"
)

// Sources has every folder of the library.
//
//go:embed */* LICENSE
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

// Heat says how a firmware should weigh a unit's speed against its size.
type Heat int

const (
	// Cold units run rarely, or do much work in each call. They are best compiled for size alone,
	// and with KILN_COMPACT defined.
	Cold Heat = iota
	// Warm units have short functions that programs call often. They suit -Os, but nothing that
	// makes a call dearer.
	Warm
	// Hot units have the paths that every program runs, and inner loops that -Os makes slower.
	Hot
)

var (
	hotUnits  = []string{"engine/interpreter", "engine/cache", "engine/float", "engine/text"}
	warmUnits = []string{
		"engine/array", "engine/collector", "engine/concat", "engine/convert",
		"engine/coroutine", "engine/generator", "engine/iteration", "engine/keyed", "engine/keys",
		"engine/own_property", "engine/property", "engine/shape",
		"builtins/array_access", "builtins/collection", "builtins/collection_table",
		"builtins/json_stringify", "builtins/math", "builtins/regexp_match", "builtins/string_access",
		"builtins/string_search", "engine/object", "engine/call", "engine/atoms", "builtins/json_parse",
	}
)

// HeatOf classifies one of Units.
func HeatOf(unit string) Heat {
	switch name := strings.TrimSuffix(unit, ".c"); {
	case slices.Contains(hotUnits, name):
		return Hot
	case slices.Contains(warmUnits, name):
		return Warm
	}
	return Cold
}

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
