package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/run"
)

const (
	// hostHeap has room for Octane's splay, which keeps about 25 MB alive.
	hostHeap = 128 << 20
	// hostRounds is how often each engine runs a program. They take turns, and each one's best counts.
	hostRounds = 3
)

// hostSuite is programs that check their own results, and print "elapsed_ms:" and their time.
type hostSuite struct {
	title    string
	programs []string
	// write makes the one file that every engine runs. Its name has this ending.
	write  func(file, name string) error
	ending string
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
	if _, err := run.Image(ctx, image, run.Options{Heap: hostHeap, Stdout: &output}); err != nil {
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

// bestTimes gives Kiln's time, then each engine's.
func bestTimes(ctx context.Context, file string, engines []string) ([]float64, error) {
	best := slices.Repeat([]float64{math.Inf(1)}, 1+len(engines))
	for range hostRounds {
		elapsed, err := timeKiln(ctx, file)
		if err != nil {
			return nil, fmt.Errorf("in Kiln: %w", err)
		}
		best[0] = min(best[0], elapsed)
		for i, engine := range engines {
			if elapsed, err = timeEngine(ctx, engine, file); err != nil {
				return nil, fmt.Errorf("in %s: %w", engine, err)
			}
			best[1+i] = min(best[1+i], elapsed)
		}
	}
	return best, nil
}

func (suite hostSuite) compare(ctx context.Context, w io.Writer, engines []string) error {
	scripts, err := os.MkdirTemp("", "kiln-bench-")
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
	for _, name := range suite.programs {
		file := filepath.Join(scripts, name+suite.ending)
		if err := suite.write(file, name); err != nil {
			return err
		}
		times, err := bestTimes(ctx, file, engines)
		if err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
		own.add(times[0])
		row := fmt.Sprintf("%s\t%.0f", name, times[0])
		for i, other := range times[1:] {
			row += fmt.Sprintf("\t%.0f\t%s", other, ratios[i].add(times[0]/other))
		}
		rows = append(rows, row)
	}
	footer := "geometric mean\t" + own.String()
	for _, ratio := range ratios {
		footer += "\t\t" + ratio.String()
	}
	title := suite.title + " on this machine, in milliseconds; each passed its own checks. A ratio is Kiln's time over the other's."
	return writeTable(w, title, append(rows, footer))
}
