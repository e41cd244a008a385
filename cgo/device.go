package cgo

/*
#include <stdlib.h>
#include "device.h"
*/
import "C"

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"os"
	runtimecgo "runtime/cgo"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// DeviceOptions describe a simulated board. A time or a size that is 0 has the firmware's default.
type DeviceOptions struct {
	// Flash has DefaultFlashLayout. It and Line stay the caller's, and must outlive the device.
	Flash *Flash
	// Line is the descriptor of the board's end of the link. It is made non-blocking.
	Line int
	ID   [6]byte
	// Firmware is the version in the handshake.
	Firmware string
	// Memory is the RAM for the firmware's state and the apps' heaps, in bytes. It has no default.
	Memory int
	// The rest are as in kiln_device.h.
	Library       unsafe.Pointer
	Baked         []byte
	Trial, Listen time.Duration
	REPLHeap      int
}

// Device is the portable firmware on a simulated board. It must be closed.
type Device struct {
	c      *C.KilnHostDevice
	handle runtimecgo.Handle
	flash  *Flash
	// power is the context.Context of the boot in progress.
	power context.Context
}

// ErrPowerCut says that [Flash.CutPower] has taken effect.
var ErrPowerCut = errors.New("the power was cut")

// NewDevice makes a board that is switched off.
func NewDevice(options DeviceOptions) (*Device, error) {
	if err := unix.SetNonblock(options.Line, true); err != nil {
		return nil, os.NewSyscallError("fcntl", err)
	}
	alarm, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	d := &Device{c: (*C.KilnHostDevice)(C.calloc(1, C.sizeof_KilnHostDevice)), flash: options.Flash}
	d.handle = runtimecgo.NewHandle(d)
	region := func(r FlashRegion) *C.KilnFlash { return d.flash.region(r.Offset, r.Size) }
	layout := DefaultFlashLayout
	d.c.handle, d.c.line, d.c.alarm = C.uintptr_t(d.handle), C.int(options.Line), C.int(alarm)
	d.c.files_region, d.c.total_memory = region(layout.Files), C.size_t(options.Memory)
	copy(unsafe.Slice((*byte)(&d.c.id[0]), len(d.c.id)), options.ID[:])
	d.c.device = C.KilnDevice{
		library:   (*C.JSSTDLibraryDef)(options.Library),
		firmware:  C.CString(options.Firmware),
		flash:     C.KilnStoreRegions{key: region(layout.Key), settings: region(layout.Settings), apps: region(layout.Apps)},
		trial_ms:  C.uint32_t(options.Trial.Milliseconds()),
		listen_ms: C.uint32_t(options.Listen.Milliseconds()),
		repl_heap: C.uint32_t(options.REPLHeap),
	}
	if len(options.Baked) > 0 {
		d.c.device.baked, d.c.device.baked_size = (*C.uint8_t)(C.CBytes(options.Baked)), C.uint32_t(len(options.Baked))
	}
	return d, nil
}

// Run boots the firmware, and returns when it restarts or goes to sleep for a time. Call [Flash.Boot]
// before the next. The reason is the reset's, such as "deep-sleep"; "power-on" clears the retained
// memory. Cancelling ctx stops the board where it stands.
func (d *Device) Run(ctx context.Context, reason string) (sleeps bool, sleep time.Duration, err error) {
	if reason == "power-on" {
		clear(d.c.retained[:])
	}
	clear(d.c.reset_reason[:])
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&d.c.reset_reason)), len(d.c.reset_reason)-1), reason)
	d.power = ctx
	woken := make(chan struct{})
	keep := context.AfterFunc(ctx, func() {
		C.kiln_host_wake_device(unsafe.Pointer(d.c))
		close(woken)
	})
	outcome := C.kiln_host_boot(d.c)
	if !keep() {
		<-woken
	}
	switch {
	case d.flash.Err() != nil:
		err = d.flash.Err()
	case d.c.used_memory != 0:
		err = fmt.Errorf("the firmware has leaked %d bytes", d.c.used_memory)
	case d.flash.IsCut():
		err = ErrPowerCut
	case outcome == C.KILN_DEVICE_BROKEN:
		err = fmt.Errorf("the firmware cannot start in %d bytes of RAM", d.c.total_memory)
	default:
		err = context.Cause(ctx)
	}
	return outcome >= 0, duration(max(outcome, 0)), err
}

// Close frees the board. It must not be running.
func (d *Device) Close() {
	_ = unix.Close(int(d.c.alarm)) // Nothing is lost with it.
	C.free(unsafe.Pointer(d.c.device.firmware))
	C.free(unsafe.Pointer(d.c.device.baked))
	C.free(unsafe.Pointer(d.c))
	d.handle.Delete()
}

//export kilnDeviceHasPower
func kilnDeviceHasPower(handle C.uintptr_t) C.bool {
	d := runtimecgo.Handle(handle).Value().(*Device)
	return C.bool(d.power.Err() == nil && !d.flash.IsCut() && d.flash.Err() == nil)
}

//export kilnSHA256
func kilnSHA256(data unsafe.Pointer, size C.size_t, digest *C.uint8_t) {
	*(*[sha256.Size]byte)(unsafe.Pointer(digest)) = sha256.Sum256(unsafe.Slice((*byte)(data), size))
}

//export kilnVerify
func kilnVerify(point, digest, signature *C.uint8_t) C.bool {
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), unsafe.Slice((*byte)(point), C.KILN_KEY_BYTES))
	numbers := unsafe.Slice((*byte)(signature), C.KILN_SIGNATURE_BYTES)
	r, s := new(big.Int).SetBytes(numbers[:len(numbers)/2]), new(big.Int).SetBytes(numbers[len(numbers)/2:])
	return C.bool(err == nil && ecdsa.Verify(key, unsafe.Slice((*byte)(digest), sha256.Size), r, s))
}
