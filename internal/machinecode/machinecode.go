// Package machinecode compiles the C of --aot for the host, and reports on its guards.
package machinecode

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"testing/fstest"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler/aot"
	"github.com/kiln/kiln/internal/cbuild"
)

// Library returns the path of a shared library for apps.Config.Compiled, which it builds unless the
// cache has it. Any flags follow the usual ones.
func Library(ctx context.Context, source []byte, flags ...string) (string, error) {
	program := cbuild.SharedLibrary("compiled")
	program.Trees["compiled"] = fstest.MapFS{"app.c": {Data: source}}
	program.Units = []cbuild.Unit{{Path: "compiled/app.c", Flags: slices.Concat(aot.CFlags, flags)}}
	library, err := program.Build(ctx)
	if err != nil {
		return "", fmt.Errorf("compiling the generated C: %w", err)
	}
	return library, nil
}

// ReportGuards lists the guards that have failed in a library that counts them, the worst first.
func ReportGuards(w io.Writer, library string, guards []aot.Guard) error {
	counts, err := cgo.ReadCounters(library, aot.GuardCountsName, len(guards))
	if err != nil {
		return err
	}
	var failed []int
	for i, count := range counts {
		if count > 0 {
			failed = append(failed, i)
		}
	}
	slices.SortStableFunc(failed, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	report := fmt.Appendf(nil, "%d of %d guards failed\n", len(failed), len(guards))
	for _, i := range failed {
		g, outcome := guards[i], "slow path"
		if g.Leaves {
			outcome = "interpreter"
		}
		report = fmt.Appendf(report, "%10d  %-11s  %s:%d:%d: expected %s\n", counts[i], outcome, g.File, g.Line, g.Column, g.Expects)
	}
	_, err = w.Write(report)
	return err
}
