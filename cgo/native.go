package cgo

// void kiln_host_prepare_for_natives(void);
import "C"

import (
	"sync"
	"unsafe"
)

var prepareForNatives = sync.OnceFunc(func() { C.kiln_host_prepare_for_natives() })

// LoadNative loads a shared library of a project's natives and their ROM, and gives that ROM. "" gives
// nil, which stands for the standard one. From then on a crash in a shared library ends the process
// with a short message, and C's stdout has no buffer.
func LoadNative(library string) (unsafe.Pointer, error) {
	if library == "" {
		return nil, nil
	}
	prepareForNatives()
	return findSymbol(library, "js_stdlib")
}
