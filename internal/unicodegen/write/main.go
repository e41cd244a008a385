// Command write puts the Unicode tables into the vendor-c folder that it is given.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/kiln/kiln/internal/unicodegen"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: write VENDOR_C_DIR")
	}
	if err := os.WriteFile(filepath.Join(os.Args[1], unicodegen.Path), unicodegen.Header(), 0o644); err != nil {
		log.Fatal(err)
	}
}
