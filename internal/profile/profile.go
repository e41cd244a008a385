// Package profile shows a profile as tables, or writes it for pprof.
package profile

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/kiln/kiln/cgo"
)

type cost struct {
	time  time.Duration
	bytes int
}

func (c *cost) add(sample *cgo.Sample) {
	c.time += sample.Time
	c.bytes += sample.Bytes
}

// row is a function or a line: what it spent itself, and with all that it called.
type row struct {
	name        string
	self, total cost
}

func functionName(frame cgo.Frame) string {
	if frame.Function == "" && frame.FirstLine != 0 {
		return fmt.Sprintf("(anonymous, from line %d)", frame.FirstLine)
	}
	return cmp.Or(frame.Function, "(anonymous)")
}

func byFunction(frame cgo.Frame) string {
	return fmt.Sprintf("%s (%s)", functionName(frame), frame.File)
}

func byLine(frame cgo.Frame) string {
	return fmt.Sprintf("%s:%d in %s", frame.File, frame.Line, functionName(frame))
}

// stackOf gives a place to the work that no code of the program was waiting for, such as promise jobs.
func stackOf(sample *cgo.Sample) []cgo.Frame {
	if len(sample.Stack) == 0 {
		return []cgo.Frame{{Function: "(standard library)", File: "ROM"}}
	}
	return sample.Stack
}

func summarize(samples []*cgo.Sample, nameOf func(cgo.Frame) string) []*row {
	rows := map[string]*row{}
	for _, sample := range samples {
		// A recursive function counts once in a stack.
		counted := map[*row]bool{}
		for depth, frame := range stackOf(sample) {
			name := nameOf(frame)
			if rows[name] == nil {
				rows[name] = &row{name: name}
			}
			if depth == 0 {
				rows[name].self.add(sample)
			}
			if !counted[rows[name]] {
				counted[rows[name]] = true
				rows[name].total.add(sample)
			}
		}
	}
	return slices.Collect(maps.Values(rows))
}

// measure is one of the two things that a sample counts.
type measure struct {
	title  string
	amount func(cost) int64
	format func(int64) string
}

var measures = []measure{
	{"Time", func(c cost) int64 { return int64(c.time) }, func(ns int64) string { return fmt.Sprintf("%.1f ms", float64(ns)/1e6) }},
	{"Allocated", func(c cost) int64 { return int64(c.bytes) }, formatBytes},
}

func formatBytes(bytes int64) string { return fmt.Sprintf("%d B", bytes) }

func percent(part, whole int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

// printable keeps a program's names from breaking a table or steering a terminal.
func printable(name string) string {
	quoted := fmt.Sprintf("%q", name)
	if unquoted := quoted[1 : len(quoted)-1]; unquoted == name {
		return name
	}
	return quoted
}

func (m measure) table(what string, rows []*row, top int) []string {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r *row) bool { return m.amount(r.total) == 0 })
	slices.SortFunc(rows, func(a, b *row) int {
		return cmp.Or(cmp.Compare(m.amount(b.self), m.amount(a.self)), cmp.Compare(m.amount(b.total), m.amount(a.total)), cmp.Compare(a.name, b.name))
	})
	var whole int64
	for _, r := range rows {
		whole += m.amount(r.self)
	}
	lines := []string{fmt.Sprintf("%s by %s: %s", m.title, what, m.format(whole)), "self\t\twith callees\t"}
	for _, r := range rows[:min(top, len(rows))] {
		self := m.amount(r.self)
		lines = append(lines, fmt.Sprintf("%s\t%s\t%s\t  %s", m.format(self), percent(self, whole), percent(m.amount(r.total), whole), printable(r.name)))
	}
	return lines
}

func liveKinds(live map[string]cgo.LiveCells) []string {
	return slices.SortedFunc(maps.Keys(live), func(a, b string) int {
		return cmp.Or(cmp.Compare(live[b].Bytes, live[a].Bytes), cmp.Compare(a, b))
	})
}

func liveTable(live map[string]cgo.LiveCells, top int) []string {
	var whole int64
	for _, cells := range live {
		whole += int64(cells.Bytes)
	}
	lines := []string{"Live heap by shape, at its fullest: " + formatBytes(whole), "size\t\tcount\t"}
	for _, kind := range liveKinds(live)[:min(top, len(live))] {
		bytes := int64(live[kind].Bytes)
		lines = append(lines, fmt.Sprintf("%s\t%s\t%d\t  %s", formatBytes(bytes), percent(bytes, whole), live[kind].Count, printable(kind)))
	}
	return lines
}

// WriteTables writes the top rows of each table.
func WriteTables(w io.Writer, profile *cgo.Profile, top int) error {
	functions, lines := summarize(profile.Samples, byFunction), summarize(profile.Samples, byLine)
	var tables []string
	for _, m := range measures {
		tables = append(tables, strings.Join(m.table("function", functions, top), "\n"), strings.Join(m.table("line", lines, top), "\n"))
	}
	tables = append(tables, strings.Join(liveTable(profile.Live, top), "\n"))

	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	if _, err := fmt.Fprintln(aligned, strings.Join(tables, "\n\n")); err != nil {
		return err
	}
	return aligned.Flush()
}
