package cgo

/*
// Shared libraries call the engine that is in this program.
#cgo LDFLAGS: -rdynamic -ldl
#include <dlfcn.h>
#include <stdlib.h>
#include "bridge.h"

static void *kiln_find_symbol(const char *path, const char *name, const char **problem) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, name) : NULL;
    *problem = symbol ? NULL : dlerror();
    return symbol;
}

static JS_BOOL kiln_call_attach(void *attach, JSContext *ctx) {
    return ((JS_BOOL (*)(JSContext *))attach)(ctx);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"
)

// findSymbol loads a shared library for the rest of the process, and gives the address of a name in it.
func findSymbol(library, name string) (unsafe.Pointer, error) {
	// The error's text belongs to the thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	path, symbol := C.CString(library), C.CString(name)
	defer C.free(unsafe.Pointer(path))
	defer C.free(unsafe.Pointer(symbol))
	var problem *C.char
	address := C.kiln_find_symbol(path, symbol, &problem)
	if address == nil {
		return nil, fmt.Errorf("loading compiled C: %s", C.GoString(problem))
	}
	return address, nil
}

// UseCompiled has the image that was loaded first run as machine code. library is the path of a shared
// library made from the C that was generated with that image; docs/aot.md says how. "" does nothing.
func (c *Context) UseCompiled(library string) error {
	if library == "" {
		return nil
	}
	if c.js == nil {
		return ErrClosed
	}
	attach, err := findSymbol(library, "kiln_attach_compiled")
	if err != nil {
		return err
	}
	if C.kiln_call_attach(attach, c.js) == 0 {
		return errors.New("the compiled code is for another image, or that image was not the first to be loaded")
	}
	return nil
}

// ReadCounters copies an array of uint64_t from a shared library.
func ReadCounters(library, name string, count int) ([]uint64, error) {
	array, err := findSymbol(library, name)
	if err != nil {
		return nil, err
	}
	return slices.Clone(unsafe.Slice((*uint64)(array), count)), nil
}
