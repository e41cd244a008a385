package bench

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
)

var octanePrograms = []string{
	"richards", "deltablue", "raytrace", "navier-stokes", "crypto", "splay", "earley-boyer", "regexp",
}

var (
	//go:embed octane_prelude.js
	octanePrelude []byte
	//go:embed octane_main.js
	octaneMain []byte
)

func findOctane(folder string) (string, error) {
	const inPackage = "lib/octane"
	for _, below := range []string{"", inPackage, "benchmark-octane/" + inPackage, "node_modules/benchmark-octane/" + inPackage} {
		if _, err := os.Stat(filepath.Join(folder, below, "richards.js")); err == nil {
			return filepath.Join(folder, below), nil
		}
	}
	return "", fmt.Errorf("%s does not hold Octane; `npm install benchmark-octane` there gets it", folder)
}

// writeOctaneScript joins one benchmark and its harness into the file that every engine runs.
func writeOctaneScript(file, octane, name string) error {
	parts := [][]byte{octanePrelude}
	for _, part := range []string{"base", name} {
		text, err := os.ReadFile(filepath.Join(octane, part+".js"))
		if err != nil {
			return err
		}
		parts = append(parts, text)
	}
	return os.WriteFile(file, bytes.Join(append(parts, octaneMain), []byte("\n;\n")), 0o644)
}

func octaneSuite(folder string) (hostSuite, error) {
	octane, err := findOctane(folder)
	return hostSuite{
		title:    "Octane",
		programs: octanePrograms,
		ending:   ".js",
		write:    func(file, name string) error { return writeOctaneScript(file, octane, name) },
	}, err
}
