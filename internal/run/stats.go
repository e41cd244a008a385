package run

import (
	"fmt"
	"io"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/cgo"
)

// Stats are the figures of one run. Those of memory are the sums for its apps.
type Stats struct {
	// Profile is nil unless Options asked for it.
	Profile   *cgo.Profile
	Target    string
	HeapBytes int
	// LiveBytes is what a collection leaves of the heap at the end, the context included, but not
	// the caches and the collector's tables.
	LiveBytes   int
	Collections int
	// The image and its link data are read-only, and lie outside the heap.
	ImageBytes, LinkBytes int
	// Time is by the wall clock. On rv32 it is the emulator's, and says nothing of a chip.
	Time time.Duration
	Apps []apps.Status

	// These are for a run with machine code. The inline caches are part of LiveBytes.
	Functions, CompiledFunctions       int
	MachineCodeBytes, InlineCacheBytes int

	// These are for rv32 only; rv32.Result says what they count.
	Instructions     uint64
	LinkInstructions uint64
	FlashBytes       int
	CStackBytes      int
	RAMBytes         int
	LongestSlice     int
}

// Write prints the figures as `name: value` lines. `instructions` is what each boot takes.
func (s Stats) Write(w io.Writer) error {
	text := fmt.Appendf(nil, "heap_bytes: %d\nlive_bytes: %d\ncollections: %d\nimage_bytes: %d\nlink_bytes: %d\n",
		s.HeapBytes, s.LiveBytes, s.Collections, s.ImageBytes, s.LinkBytes)
	if s.Functions > 0 {
		text = fmt.Appendf(text, "functions: %d\ncompiled_functions: %d\nmachine_code_bytes: %d\ninline_cache_bytes: %d\n",
			s.Functions, s.CompiledFunctions, s.MachineCodeBytes, s.InlineCacheBytes)
	}
	if s.Target == RV32 {
		text = fmt.Appendf(text, "instructions: %d\nlink_instructions: %d\nflash_bytes: %d\nc_stack_bytes: %d\n",
			s.Instructions-s.LinkInstructions, s.LinkInstructions, s.FlashBytes, s.CStackBytes)
	}
	text = fmt.Appendf(text, "time_ms: %.3f\n", s.Time.Seconds()*1000)
	if len(s.Apps) > 1 {
		if s.Target == RV32 {
			text = fmt.Appendf(text, "ram_bytes: %d\nlongest_slice: %d\n", s.RAMBytes, s.LongestSlice)
		}
		for _, app := range s.Apps {
			text = fmt.Appendf(text, "app %s: %s, cpu_ms %.3f, live_bytes %d, starts %d, failures %d\n",
				app.Name, app.State, app.CPU.Seconds()*1000, app.HeapUsed, app.Starts, app.Failures)
		}
	}
	_, err := w.Write(text)
	return err
}
