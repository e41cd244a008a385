package cgo

/*
#include <stdlib.h>
#include "flash.h"
*/
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	runtimecgo "runtime/cgo"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// FlashSector is the size of an erase.
	FlashSector = C.KILN_FLASH_SECTOR
	flashUnit   = C.KILN_FLASH_UNIT
	// DefaultFlashSize is the size of the simulator's chip.
	DefaultFlashSize = 4 << 20
	maxFlashSize     = 256 << 20
	// The chip is mapped at a random page of a range that is this much larger.
	mappingSlack = 4 << 20
)

// FlashRegion is a range of whole sectors, in bytes.
type FlashRegion struct{ Offset, Size int }

// FlashLayout says where a device keeps what.
type FlashLayout struct{ Key, Settings, Apps, Files FlashRegion }

// DefaultFlashLayout fills a chip of DefaultFlashSize.
var DefaultFlashLayout = FlashLayout{
	Key:      FlashRegion{0, FlashSector},
	Settings: FlashRegion{0x8000, 0x8000},
	Apps:     FlashRegion{0x10000, 0x2f0000},
	Files:    FlashRegion{0x300000, 0x100000},
}

type unitState uint8

const (
	// unitUnseen has not been touched since the file was opened: its bytes tell.
	unitUnseen unitState = iota
	unitErased
	unitWritten
	// unitWeak reads as erased after a torn erase, but would not hold a write.
	unitWeak
)

// Flash is a NOR flash chip, for the simulator and for making factory images. It refuses what a chip
// with encryption would get wrong: an unaligned write, or a second write to a unit of 16 bytes. It is
// for one goroutine.
type Flash struct {
	file  *os.File
	cells []byte
	units []unitState
	// window is the read-only view of this boot, within the last of spans. The span before that is
	// kept unreadable, so that a pointer from the last boot faults.
	window unsafe.Pointer
	spans  [][]byte

	handle  runtimecgo.Handle
	regions []*C.KilnHostRegion
	err     error

	operations, cutAt int
	cut               bool
	random            *rand.Rand
	// encrypted makes erased cells read as noise.
	encrypted bool
	// erases counts for each sector, and written is in bytes.
	erases  []int
	written int
}

// OpenFlash keeps a chip in a file, which it makes if it is missing or empty. Only one Flash can have
// a file open.
func OpenFlash(path string, size int) (*Flash, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return flashIn(file, size)
}

// NewFlash makes an erased chip that lasts until it is closed.
func NewFlash(size int) (*Flash, error) {
	descriptor, err := unix.MemfdCreate("flash", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return flashIn(os.NewFile(uintptr(descriptor), "flash"), size)
}

func flashIn(file *os.File, size int) (*Flash, error) {
	f := &Flash{file: file}
	f.handle = runtimecgo.NewHandle(f)
	if err := f.load(size); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", file.Name(), err), f.Close())
	}
	return f, nil
}

func (f *Flash) load(size int) error {
	if size <= 0 || size > maxFlashSize || size%FlashSector != 0 {
		return fmt.Errorf("a flash chip has whole sectors of %d bytes, and at most %d MiB", FlashSector, maxFlashSize>>20)
	}
	descriptor := int(f.file.Fd())
	if err := unix.Flock(descriptor, unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return errors.New("another simulator is using it")
	}
	info, err := f.file.Stat()
	switch {
	case err != nil:
		return err
	case info.Size() == 0:
		if _, err := f.file.Write(bytes.Repeat([]byte{0xff}, size)); err != nil {
			return errors.Join(err, f.file.Truncate(0))
		}
	case info.Size() != int64(size):
		return fmt.Errorf("it has %d bytes, so it is not a flash chip of %d", info.Size(), size)
	}
	if f.cells, err = unix.Mmap(descriptor, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED); err != nil {
		return os.NewSyscallError("mmap", err)
	}
	f.units, f.erases = make([]unitState, size/flashUnit), make([]int, size/FlashSector)
	return f.Boot()
}

// Boot restores the power, and maps the chip at another address. What used the old one must be closed.
func (f *Flash) Boot() error {
	span, err := unix.Mmap(-1, 0, len(f.cells)+mappingSlack, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return os.NewSyscallError("mmap", err)
	}
	if f.spans = append(f.spans, span); len(f.spans) > 2 {
		err = unix.Munmap(f.spans[0])
		f.spans = f.spans[1:]
	}
	if len(f.spans) == 2 {
		err = errors.Join(err, unix.Mprotect(f.spans[0], unix.PROT_NONE))
	}
	if err == nil {
		start := unsafe.Pointer(&span[rand.IntN(mappingSlack)&^(os.Getpagesize()-1)])
		f.window, err = unix.MmapPtr(int(f.file.Fd()), 0, start, uintptr(len(f.cells)), unix.PROT_READ, unix.MAP_SHARED|unix.MAP_FIXED)
	}
	f.cut, f.cutAt = false, 0
	return os.NewSyscallError("mmap", err)
}

// CutPower tears the nth write or erase from now, counted from 1, in a way that the seed chooses.
// Everything fails after that, until [Flash.Boot].
func (f *Flash) CutPower(n int, seed uint64) {
	f.cutAt, f.random = f.operations+n, rand.New(rand.NewPCG(seed, uint64(n)))
}

// IsCut reports whether the power is off.
func (f *Flash) IsCut() bool { return f.cut }

// Operations counts the writes, and the sectors erased.
func (f *Flash) Operations() int { return f.operations }

// Err gives the first rule that was broken. From then on, every operation fails.
func (f *Flash) Err() error { return f.err }

// Bytes is a copy of the chip's contents.
func (f *Flash) Bytes() []byte { return bytes.Clone(f.cells) }

// Load replaces the contents from an offset on, as a programmer does from outside.
func (f *Flash) Load(offset int, contents []byte) {
	end := offset + copy(f.cells[offset:], contents)
	clear(f.units[offset/flashUnit : (end+flashUnit-1)/flashUnit])
}

// Close also reports a broken rule.
func (f *Flash) Close() error {
	if f.file == nil {
		return nil
	}
	err := f.err
	for _, mapping := range append(f.spans, f.cells) {
		if mapping != nil {
			err = errors.Join(err, unix.Munmap(mapping))
		}
	}
	for _, region := range f.regions {
		C.free(unsafe.Pointer(region))
	}
	f.handle.Delete()
	err = errors.Join(err, f.file.Close())
	*f = Flash{err: f.err}
	return err
}

// region gives a part of the chip to C, until Close.
func (f *Flash) region(offset, size int) *C.KilnFlash {
	if offset < 0 || size < 0 || size > len(f.cells)-offset || (offset|size)%FlashSector != 0 {
		f.refuse("a region", offset, size, "it is not whole sectors of the chip")
		offset, size = 0, 0
	}
	for _, region := range f.regions {
		if int(region.start) == offset && int(region.flash.size) == size {
			return &region.flash
		}
	}
	region := (*C.KilnHostRegion)(C.malloc(C.sizeof_KilnHostRegion))
	C.kiln_host_flash_region(region, C.uintptr_t(f.handle), C.uint32_t(offset), C.uint32_t(size))
	f.regions = append(f.regions, region)
	return &region.flash
}

func (f *Flash) refuse(what string, offset, size int, why string) {
	if f.err == nil {
		f.err = fmt.Errorf("flash: refused %s of %d bytes at %#x: %s", what, size, offset, why)
	}
}

func (f *Flash) state(offset int) unitState {
	if state := f.units[offset/flashUnit]; state != unitUnseen {
		return state
	}
	if slices.ContainsFunc(f.cells[offset:][:flashUnit], func(cell byte) bool { return cell != 0xff }) {
		return unitWritten
	}
	return unitErased
}

func (f *Flash) mark(offset, size int, state unitState) {
	for unit := offset / flashUnit; unit < (offset+size)/flashUnit; unit++ {
		f.units[unit] = state
	}
}

// survives counts an operation, and reports whether the power outlasts it.
func (f *Flash) survives() bool {
	f.operations++
	f.cut = f.operations == f.cutAt
	return !f.cut
}

// tear moves cells part of the way to a goal: not at all, wholly, up to some byte, or bit by bit.
func (f *Flash) tear(cells, goal []byte) {
	switch f.random.IntN(6) {
	case 0:
	case 1:
		copy(cells, goal)
	case 2, 3:
		copy(cells, goal[:f.random.IntN(len(goal))])
	case 4:
		start := f.random.IntN(len(goal))
		copy(cells[start:], goal[start:])
	default:
		for i := range cells {
			cells[i] ^= (cells[i] ^ goal[i]) & byte(f.random.Uint32())
		}
	}
}

func (f *Flash) write(offset int, data []byte) bool {
	for at := offset; at < offset+len(data); at += flashUnit {
		if f.state(at) != unitErased {
			f.refuse("a write", offset, len(data), fmt.Sprintf("the unit at %#x is not erased", at))
			return false
		}
	}
	cells := f.cells[offset:][:len(data)]
	f.written += len(data)
	if f.survives() {
		copy(cells, data)
		f.mark(offset, len(data), unitWritten)
		return true
	}
	before := bytes.Clone(cells)
	f.tear(cells, data)
	for at := 0; at < len(data); at += flashUnit {
		if !bytes.Equal(before[at:][:flashUnit], cells[at:][:flashUnit]) {
			f.mark(offset+at, flashUnit, unitWritten)
		}
	}
	return false
}

var erasedSector = bytes.Repeat([]byte{0xff}, FlashSector)

func (f *Flash) eraseSector(offset int) bool {
	cells, blank := f.cells[offset:][:FlashSector], erasedSector
	if f.encrypted {
		blank = make([]byte, FlashSector)
		_, _ = rand.NewChaCha8([32]byte{byte(offset / FlashSector)}).Read(blank) // It cannot fail.
	}
	f.erases[offset/FlashSector]++
	if f.survives() {
		copy(cells, blank)
		f.mark(offset, FlashSector, unitErased)
		return true
	}
	f.tear(cells, blank)
	for at := 0; at < FlashSector; at += flashUnit {
		state := unitWritten
		if bytes.Equal(cells[at:][:flashUnit], blank[at:][:flashUnit]) {
			state = unitWeak
		}
		f.mark(offset+at, flashUnit, state)
	}
	return false
}

// access checks an operation on a region. It gives the chip, or nil, and the offset on the chip.
func access(region *C.KilnHostRegion, what string, offset, size, alignment C.uint32_t) (*Flash, int) {
	f, at := runtimecgo.Handle(region.chip).Value().(*Flash), int(region.start+offset)
	if offset > region.flash.size || size > region.flash.size-offset {
		f.refuse(what, at, int(size), "it leaves its region")
	} else if (offset|size)%alignment != 0 {
		f.refuse(what, at, int(size), fmt.Sprintf("it is not aligned to %d bytes", alignment))
	}
	if f.cut || f.err != nil {
		return nil, 0
	}
	return f, at
}

//export kilnFlashRead
func kilnFlashRead(region *C.KilnHostRegion, offset C.uint32_t, buffer unsafe.Pointer, size C.uint32_t) C.bool {
	f, at := access(region, "a read", offset, size, 1)
	if f != nil {
		copy(unsafe.Slice((*byte)(buffer), size), f.cells[at:])
	}
	return f != nil
}

//export kilnFlashWrite
func kilnFlashWrite(region *C.KilnHostRegion, offset C.uint32_t, data unsafe.Pointer, size C.uint32_t) C.bool {
	f, at := access(region, "a write", offset, size, flashUnit)
	if f != nil && uintptr(data)-uintptr(f.window) < uintptr(len(f.cells)) {
		f.refuse("a write", at, int(size), "its bytes lie in flash, which cannot be read meanwhile")
		return false
	}
	return C.bool(f != nil && (size == 0 || f.write(at, unsafe.Slice((*byte)(data), size))))
}

//export kilnFlashErase
func kilnFlashErase(region *C.KilnHostRegion, offset, size C.uint32_t) C.bool {
	f, start := access(region, "an erase", offset, size, FlashSector)
	for at := start; f != nil && at < start+int(size); at += FlashSector {
		if !f.eraseSector(at) {
			return false
		}
	}
	return f != nil
}

//export kilnFlashIsErased
func kilnFlashIsErased(region *C.KilnHostRegion, offset, size C.uint32_t) C.bool {
	f, start := access(region, "a check", offset, size, flashUnit)
	for at := start; f != nil && at < start+int(size); at += flashUnit {
		if f.state(at) == unitWritten {
			return false
		}
	}
	return f != nil
}

//export kilnFlashMap
func kilnFlashMap(region *C.KilnHostRegion, size C.uint32_t) unsafe.Pointer {
	if f, at := access(region, "a mapping", 0, size, 1); f != nil {
		return unsafe.Add(f.window, at)
	}
	return nil
}
