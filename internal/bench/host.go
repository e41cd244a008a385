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
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/program"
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
	// compiles is true if they are timed with machine code too.
	compiles bool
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

// contender is one way to run a program, which gives its time in milliseconds.
type contender struct {
	name string
	time func() (float64, error)
}

// inKiln has compiled the program, and any C, by the time that it returns.
func inKiln(ctx context.Context, name, file string, scope machinecode.Scope) (contender, error) {
	made, err := program.Recipe{Machine: machinecode.Settings{Scope: scope}}.Make(ctx, file)
	config := apps.Config{Name: "app", Image: made.Image, Heap: hostHeap}
	if made.Code != nil && err == nil {
		config.Compiled, err = machinecode.Library(ctx, made.Code.C)
	}
	return contender{name, func() (float64, error) {
		var output bytes.Buffer
		if _, err := run.Apps(ctx, []apps.Config{config}, run.Options{Stdout: &output}); err != nil {
			return 0, err
		}
		return parseElapsed(output.Bytes())
	}}, err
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

func bestTimes(contenders []contender) ([]float64, error) {
	best := slices.Repeat([]float64{math.Inf(1)}, len(contenders))
	for range hostRounds {
		for i, c := range contenders {
			elapsed, err := c.time()
			if err != nil {
				return nil, fmt.Errorf("in %s: %w", c.name, err)
			}
			best[i] = min(best[i], elapsed)
		}
	}
	return best, nil
}

// timing has one program's times in milliseconds.
type timing struct {
	// others has the interpreter's, and then each engine's.
	others              []float64
	compiled, compiling float64
}

func (suite hostSuite) time(ctx context.Context, file string, engines []string) (t timing, err error) {
	interpreter, err := inKiln(ctx, "Kiln", file, machinecode.Off)
	if err != nil {
		return t, err
	}
	contenders := []contender{interpreter}
	for _, engine := range engines {
		contenders = append(contenders, contender{engine, func() (float64, error) { return timeEngine(ctx, engine, file) }})
	}
	if suite.compiles {
		start := time.Now()
		compiled, err := inKiln(ctx, "Kiln with --aot", file, machinecode.Repeated)
		if err != nil {
			return t, err
		}
		contenders, t.compiling = append(contenders, compiled), time.Since(start).Seconds()*1000
	}
	times, err := bestTimes(contenders)
	if err != nil {
		return t, err
	}
	t.others, t.compiled = times[:1+len(engines)], times[len(times)-1]
	return t, nil
}

func (suite hostSuite) writeCompiled(w io.Writer, timings []timing, engines []string) error {
	rows := []string{"program\tcompiling\t--aot\tover interpreter"}
	for _, engine := range engines {
		rows[0] += "\tover " + engine
	}
	var own geometricMean
	speeds := make([]geometricMean, 1+len(engines))
	for i, t := range timings {
		own.add(t.compiled)
		row := fmt.Sprintf("%s\t%.0f\t%.0f", suite.programs[i], t.compiling, t.compiled)
		for j, other := range t.others {
			row += "\t" + speeds[j].add(other/t.compiled)
		}
		rows = append(rows, row)
	}
	footer := "geometric mean\t\t" + own.String()
	for _, speed := range speeds {
		footer += "\t" + speed.String()
	}
	return writeTable(w, suite.title+" with --aot in the same run, in milliseconds and then as a speed. Compiling is not counted, "+
		"and is short if the cache had the code.", append(rows, footer))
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
	var timings []timing
	ratios := make([]geometricMean, len(engines))
	for _, name := range suite.programs {
		file := filepath.Join(scripts, name+suite.ending)
		if err := suite.write(file, name); err != nil {
			return err
		}
		t, err := suite.time(ctx, file, engines)
		if err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
		times := t.others
		timings = append(timings, t)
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
	if err := writeTable(w, title, append(rows, footer)); err != nil || !suite.compiles {
		return err
	}
	return suite.writeCompiled(w, timings, engines)
}
