package cgo

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func mustSucceed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newTestFlash fails the test if a rule is broken.
func newTestFlash(t testing.TB, size int) *Flash {
	t.Helper()
	flash, err := NewFlash(size)
	mustSucceed(t, err)
	t.Cleanup(func() { mustSucceed(t, flash.Close()) })
	return flash
}

func noise(random *rand.Rand, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(random.Uint32()), byte(random.Uint32())}).Read(data)
	return data
}

// forBothKinds runs a test on a new plain chip, and on an encrypted one that is full of noise.
func forBothKinds(t *testing.T, size int, test func(t *testing.T, flash *Flash, random *rand.Rand)) {
	t.Run("plain", func(t *testing.T) { test(t, newTestFlash(t, size), rand.New(rand.NewPCG(1, 1))) })
	t.Run("encrypted", func(t *testing.T) {
		flash, random := newTestFlash(t, size), rand.New(rand.NewPCG(2, 2))
		flash.encrypted = true
		flash.Load(0, noise(random, size))
		test(t, flash, random)
	})
}

// powerCuts tests one change to something on flash.
type powerCuts[State any] struct {
	flash  *Flash
	random *rand.Rand
	// reopen forgets all that is in RAM.
	reopen func()
	read   func() State
	count  int
}

// atEachStep cuts the power at each write and erase of a change in turn. The state must then be
// `before` or `after`, and a second try must succeed. Half of the time it leaves flash as one of
// those recoveries did, so that the damage builds up.
func (p *powerCuts[State]) atEachStep(t *testing.T, what string, change func() error, before, after State) {
	t.Helper()
	flash := p.flash
	cells, units := flash.Bytes(), slices.Clone(flash.units)
	attempt := func(n int) bool {
		copy(flash.cells, cells)
		copy(flash.units, units)
		p.reopen()
		flash.CutPower(n, p.random.Uint64())
		err := change()
		wasCut := flash.IsCut()
		flash.cut, flash.cutAt = false, 0
		if wasCut {
			if p.count++; err == nil {
				t.Fatalf("%s: cut at %d, and yet it reported success", what, n)
			}
			p.reopen()
			if err = nil; cmp.Equal(p.read(), before) {
				err = change()
			}
		}
		mustSucceed(t, flash.Err())
		if got := p.read(); err != nil || !cmp.Equal(got, after) {
			t.Fatalf("%s: cut at %d (%v): %v\n%s", what, n, wasCut, err, cmp.Diff(after, got))
		}
		return wasCut
	}
	steps := 0
	for attempt(steps + 1) {
		steps++
	}
	if steps > 0 && p.random.IntN(2) == 0 {
		attempt(1 + p.random.IntN(steps))
	}
}

// wantEvenWear checks that no sector of a range was erased much more often than the average.
func wantEvenWear(t *testing.T, erases []int) {
	t.Helper()
	total := 0
	for _, count := range erases {
		total += count
	}
	if average := total / len(erases); average < 3 || slices.Max(erases) > 2*average+2 {
		t.Errorf("the erases of each sector are %v", erases)
	}
}

func TestFlashRefusesASecondWrite(t *testing.T) {
	flash, err := NewFlash(FlashSector)
	mustSucceed(t, err)
	ones := bytes.Repeat([]byte{0xff}, flashUnit)
	if !flash.write(32, ones) || !flash.eraseSector(0) || !flash.write(32, ones) || flash.write(16, make([]byte, 32)) {
		t.Error("a unit must take one write after each erase, even of ones")
	}
	if err := flash.Close(); err == nil || !strings.Contains(err.Error(), "the unit at 0x20 is not erased") {
		t.Errorf("got %v", err)
	}
}

func TestFlashIsMappedReadOnlyAndMoves(t *testing.T) {
	flash := newTestFlash(t, FlashSector)
	faults := func(action func()) (faulted bool) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer func() { faulted = recover() != nil }()
		action()
		return false
	}
	old := (*byte)(flash.window)
	flash.write(0, bytes.Repeat([]byte{7}, flashUnit))
	if *old != 7 || !faults(func() { *old = 0 }) {
		t.Error("the mapping must show writes, and take none")
	}
	mustSucceed(t, flash.Boot())
	if *(*byte)(flash.window) != 7 || !faults(func() { t.Log(*old) }) {
		t.Error("a boot must move the mapping")
	}
}

func TestFlashFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a flash é.bin")
	flash, err := OpenFlash(path, 2*FlashSector)
	mustSucceed(t, err)
	flash.write(0, make([]byte, flashUnit))
	if _, err := OpenFlash(path, 2*FlashSector); err == nil || !strings.Contains(err.Error(), "another simulator") {
		t.Errorf("opening it twice gave %v", err)
	}
	mustSucceed(t, flash.Close())
	if _, err := OpenFlash(path, FlashSector); err == nil || !strings.Contains(err.Error(), "it has 8192 bytes") {
		t.Errorf("another size gave %v", err)
	}
	contents, err := os.ReadFile(path)
	mustSucceed(t, err)
	flash, err = OpenFlash(path, 2*FlashSector)
	mustSucceed(t, err)
	if contents[0] != 0 || !flash.write(flashUnit, make([]byte, flashUnit)) || flash.write(0, make([]byte, flashUnit)) || flash.Close() == nil {
		t.Error("the file must remember what was written")
	}
}
