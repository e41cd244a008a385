package bench

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/run"
)

// octaneHeap has room for splay, which keeps about 25 MB alive.
const octaneHeap = 128 << 20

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

func parseElapsed(output []byte) (float64, error) {
	_, figure, found := strings.Cut(string(output), "elapsed_ms:")
	var milliseconds float64
	if _, err := fmt.Sscan(figure, &milliseconds); !found || err != nil {
		return 0, fmt.Errorf("the benchmark printed no time, but %q", output)
	}
	// The clock counts whole milliseconds, and a ratio needs more than none.
	return max(milliseconds, 1), nil
}

func timeKiln(ctx context.Context, file string) (float64, error) {
	image, err := encode(compiler.CompileFile(file, compiler.Options{}))
	if err != nil {
		return 0, err
	}
	var output bytes.Buffer
	if _, err := run.Image(ctx, image, run.Options{Heap: octaneHeap, Stdout: &output}); err != nil {
		return 0, err
	}
	return parseElapsed(output.Bytes())
}

func timeEngine(ctx context.Context, engine, file string) (float64, error) {
	words := strings.Fields(engine)
	if len(words) == 0 {
		return 0, errors.New("an engine's command is empty")
	}
	output, err := exec.CommandContext(ctx, words[0], append(words[1:], file)...).CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%w\n%s", err, output)
	}
	return parseElapsed(output)
}

func compareOctane(ctx context.Context, w io.Writer, folder string, engines []string) error {
	octane, err := findOctane(folder)
	if err != nil {
		return err
	}
	scripts, err := os.MkdirTemp("", "kiln-octane-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scripts) }()

	header := "program\tKiln"
	for _, engine := range engines {
		header += "\t" + engine + "\tratio"
	}
	rows := []string{header}
	var own geometricMean
	ratios := make([]geometricMean, len(engines))
	for _, name := range octanePrograms {
		file := filepath.Join(scripts, name+".js")
		if err := writeOctaneScript(file, octane, name); err != nil {
			return err
		}
		kiln, err := timeKiln(ctx, file)
		if err != nil {
			return fmt.Errorf("%s in Kiln: %w", name, err)
		}
		own.add(kiln)
		row := fmt.Sprintf("%s\t%.0f", name, kiln)
		for i, engine := range engines {
			other, err := timeEngine(ctx, engine, file)
			if err != nil {
				return fmt.Errorf("%s in %s: %w", name, engine, err)
			}
			row += fmt.Sprintf("\t%.0f\t%s", other, ratios[i].add(kiln/other))
		}
		rows = append(rows, row)
	}
	footer := "geometric mean\t" + own.String()
	for _, ratio := range ratios {
		footer += "\t\t" + ratio.String()
	}
	const title = "Octane on this machine, in milliseconds; each passed its own checks. A ratio is Kiln's time over the other's."
	return writeTable(w, title, append(rows, footer))
}
