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
