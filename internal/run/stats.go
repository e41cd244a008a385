package run

import (
	"fmt"
	"io"
	"time"

	"github.com/kiln/kiln/cgo"
)

// Stats are the figures of one run.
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

	// These three are for rv32 only; rv32.Result says what they count.
	Instructions uint64
	FlashBytes   int
	CStackBytes  int
}

// Write prints the figures as `name: value` lines.
func (s Stats) Write(w io.Writer) error {
	text := fmt.Appendf(nil, "heap_bytes: %d\nlive_bytes: %d\ncollections: %d\nimage_bytes: %d\nlink_bytes: %d\n",
		s.HeapBytes, s.LiveBytes, s.Collections, s.ImageBytes, s.LinkBytes)
	if s.Target == RV32 {
		text = fmt.Appendf(text, "instructions: %d\nflash_bytes: %d\nc_stack_bytes: %d\n",
			s.Instructions, s.FlashBytes, s.CStackBytes)
	}
	text = fmt.Appendf(text, "time_ms: %.3f\n", s.Time.Seconds()*1000)
	_, err := w.Write(text)
	return err
}
