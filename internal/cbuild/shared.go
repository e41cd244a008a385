package cbuild

import (
	"io/fs"
	"runtime"

	vendorc "github.com/kiln/kiln/vendor-c"
)

// SharedLibrary describes a library that this process can load, and whose code calls the engine in
// it. The caller adds its own trees and units.
func SharedLibrary(name string) Program {
	flags := []string{"-std=gnu11", "-g", "-fPIC", "-fno-plt", "-ffp-contract=off", "-Ivendor-c/include"}
	if runtime.GOARCH == "386" {
		flags = append(flags, "-m32", "-msse2", "-mfpmath=sse")
	}
	return Program{
		Name: name, Compiler: "cc", Trees: map[string]fs.FS{"vendor-c": vendorc.Sources},
		Flags: flags, LinkFlags: []string{"-shared", "-Wl,-Bsymbolic", "-lm"},
	}
}
