package cgo

// The parts of the host's platform table that are in Go.

// #include "platform.h"
import "C"

import (
	"bytes"
	"hash/fnv"
	"io"
	"math"
	"math/rand/v2"
	"os"
	runtimecgo "runtime/cgo"
	"time"
	"unsafe"
)

func runtimeOf(handle C.uintptr_t) *Runtime {
	return runtimecgo.Handle(handle).Value().(*Runtime)
}

//export kilnRandom
func kilnRandom() C.uint32_t { return C.uint32_t(rand.Uint32()) }

//export kilnDeviceID
func kilnDeviceID(id *C.uint8_t) {
	name, _ := os.Hostname() // A machine without a name still has a steady id.
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, name)
	copy(unsafe.Slice((*byte)(id), 6), hash.Sum(nil))
}

// An app's console goes through its Context. This is for what native modules write.
//
//export kilnRuntimeWrite
func kilnRuntimeWrite(handle C.uintptr_t, stream C.KilnStream, text unsafe.Pointer, size C.size_t) {
	r := runtimeOf(handle)
	defer r.recoverPanic()
	writer := r.options.Stderr
	if stream == C.KILN_STREAM_OUTPUT {
		writer = r.options.Stdout
	}
	if writer != nil {
		_, err := writer.Write(unsafe.Slice((*byte)(text), size))
		r.fail(err)
	}
}

//export kilnWait
func kilnWait(handle C.uintptr_t, timeout C.int64_t) {
	r := runtimeOf(handle)
	r.setIdle(true)
	defer r.setIdle(false)
	select {
	case <-r.woken:
	case <-r.active.Done():
	case <-time.After(duration(timeout)):
	}
}

func duration(microseconds C.int64_t) time.Duration {
	return time.Duration(min(microseconds, math.MaxInt64/1000)) * time.Microsecond
}

//export kilnWake
func kilnWake(handle C.uintptr_t) { runtimeOf(handle).endWait() }

func (r *Runtime) endWait() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}

//export kilnRead
func kilnRead(handle C.uintptr_t, buffer unsafe.Pointer, size C.uint32_t) C.int32_t {
	r := runtimeOf(handle)
	if len(r.input) == 0 {
		if r.options.Stdin == nil || r.inputEnded {
			return -1
		}
		if !r.reading {
			r.reading = true
			go r.readInput()
		}
	}
	count := copy(unsafe.Slice((*byte)(buffer), size), r.input)
	r.input = r.input[count:]
	return C.int32_t(count)
}

// readInput reads once, so that nothing is taken from Stdin until an app asks.
func (r *Runtime) readInput() {
	buffer := make([]byte, 4096)
	count, err := r.options.Stdin.Read(buffer)
	r.Post(func() { r.input, r.inputEnded, r.reading = bytes.Clone(buffer[:count]), err != nil, false })
}
