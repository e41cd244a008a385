// Package bench measures Kiln: on tests/bench beside MQuickJS's recorded figures, and on Octane and
// tests/modern beside any engine that is installed.
package bench

import (
	"context"
	"fmt"
	"io"
	"math"
	"text/tabwriter"
)

// Options say what to measure.
type Options struct {
	// Programs is the folder with mquickjs.tsv and its programs. If it is empty they are left out.
	Programs string
	// Chart, if not empty, names an SVG file to draw their figures in.
	Chart string
	// Modern is the folder of programs in today's style, which are timed if there are Engines.
	Modern string
	// Octane is the npm package benchmark-octane, or a folder above or in it. If it is empty Octane
	// is left out.
	Octane string
	// Engines are command lines that run a JavaScript file, such as "node --jitless".
	Engines []string
	// AOT also measures Programs and Octane with machine code.
	AOT bool
}

// Run measures, and writes tables.
func Run(ctx context.Context, w io.Writer, options Options) error {
	var suites []hostSuite
	if options.Octane != "" {
		suite, err := octaneSuite(options.Octane)
		if err != nil {
			return err
		}
		suite.compiles = options.AOT
		suites = append(suites, suite)
	}
	if options.Modern != "" && len(options.Engines) > 0 {
		suite, err := modernSuite(options.Modern)
		if err != nil {
			return err
		}
		suites = append(suites, suite)
	}
	if options.Programs != "" {
		if err := comparePrograms(ctx, w, options.Programs, options.Chart); err != nil {
			return err
		}
	}
	if options.Programs != "" && options.AOT {
		if err := compareCompiled(ctx, w, options.Programs); err != nil {
			return err
		}
	}
	for _, suite := range suites {
		if err := suite.compare(ctx, w, options.Engines); err != nil {
			return err
		}
	}
	return nil
}

// writeTable right-aligns rows of tab-separated cells under a title.
func writeTable(w io.Writer, title string, rows []string) error {
	if _, err := fmt.Fprintf(w, "%s\n\n", title); err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		if _, err := fmt.Fprintf(table, "%s\t\n", row); err != nil {
			return err
		}
	}
	if _, err := fmt.Fprintln(table); err != nil {
		return err
	}
	return table.Flush()
}

// geometricMean accumulates ratios.
type geometricMean struct {
	logarithms float64
	count      int
}

// add returns the ratio as a table's cell.
func (m *geometricMean) add(ratio float64) string {
	m.logarithms += math.Log(ratio)
	m.count++
	return fmt.Sprintf("%.2f", ratio)
}

func (m geometricMean) String() string {
	if m.count == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", m.value())
}

func (m geometricMean) value() float64 { return math.Exp(m.logarithms / float64(m.count)) }
