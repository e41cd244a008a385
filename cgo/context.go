// Package cgo embeds the Kiln engine in a Go program.
//
// A [Context] is one JavaScript realm in one buffer of a fixed size. It has a device's memory
// layout, so a program that fits a heap here fits the same heap on a chip. A context and its values
// are for one goroutine at a time; separate contexts run in parallel.
//
// A [Value] stays valid however often the collector moves what it names. Strings, symbols, BigInts
// and objects occupy the JavaScript heap until they are released: by [Value.Release], by the end of
// the [Context.Scope] or the [Func] call that they were obtained in, or by [Context.Close].
//
// docs/go-api.md has the rules for conversion, errors and cancellation.
package cgo

/*
#cgo CFLAGS: -std=gnu11 -O2 -g1 -I${SRCDIR}/../vendor-c/include
#cgo 386 CFLAGS: -msse2 -mfpmath=sse
#cgo arm64 CFLAGS: -ffp-contract=off
#cgo kiln_stress CFLAGS: -DKILN_STRESS
#cgo LDFLAGS: -lm
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	runtimecgo "runtime/cgo"
	"time"
	"unsafe"

	vendorc "github.com/kiln/kiln/vendor-c"
)

// DefaultHeap is the heap's size when Options has none.
const DefaultHeap = 64 << 20

// Options configure a context. The zero value is usable.
type Options struct {
	// Heap is all the memory that the engine uses, in bytes, apart from the C stack, images and
	// their link data.
	Heap int
	// Stdout receives console.log's output, and Stderr console.error's. Nil discards it. A failed
	// write stops the program.
	Stdout, Stderr io.Writer
	// Now is the clock for Date. The default is time.Now.
	Now func() time.Time
	// RandomSeed, if not 0, makes Math.random repeat from run to run.
	RandomSeed uint64
	// Stress makes every allocation collect and move every object, to find faults in the engine.
	// It needs the build tag kiln_stress.
	Stress bool
}

// Context is a JavaScript realm with its own heap. It must be closed.
type Context struct {
	js      *C.JSContext
	buffer  unsafe.Pointer
	handle  runtimecgo.Handle
	options Options
	created time.Time
	// app is nil unless a runtime owns the context. Then active always starts with the runtime's, and
	// slot keeps the app alive while there are holds.
	app   *App
	slot  *C.KilnSlot
	holds int

	images, linkData readOnlyMemory
	roots            rootTable
	global           Value
	functions        []Func
	// operands is reused from call to call, and scratch receives what C returns through pointers.
	operands []C.uintptr_t
	scratch  *scratch

	// active has the context.Context of each operation in progress, outermost first.
	active []context.Context
	// calls counts the calls from JavaScript to Go that are in progress.
	calls int
	// failure stops every operation in progress: a Go function panicked, or a write failed.
	failure error
	closing bool
	// suspended is the task that the engine holds, if any.
	suspended *Task
	profiler  *profiler

	// report collects the text of a thrown value.
	report []byte
	// lastThrown is the value of the latest Exception outside any scope.
	lastThrown Value
	// goError is the latest error that a Go function returned, and what it became.
	goError      error
	goErrorValue Value
}

type scratch struct {
	size   C.size_t
	text   C.JSCStringBuf
	values [2]C.JSValue
}

// New makes a context.
func New(options Options) (*Context, error) {
	options.Heap = cmp.Or(options.Heap, DefaultHeap)
	if err := vendorc.CheckHeapSize(options.Heap); err != nil {
		return nil, err
	}
	if options.Stress && !StressBuild {
		return nil, errors.New("the Stress option needs a build with -tags kiln_stress")
	}
	if options.Now == nil {
		options.Now = time.Now
	}

	c := newContext(options)
	size := C.size_t(options.Heap) + C.kiln_host_overhead()
	// C.malloc would end the process if it failed.
	if c.buffer = C.realloc(nil, size); c.buffer == nil {
		c.handle.Delete()
		return nil, fmt.Errorf("no memory for a heap of %d bytes", options.Heap)
	}
	seed := cmp.Or(options.RandomSeed, rand.Uint64())
	if c.js = C.kiln_new_context(c.buffer, size, C.uintptr_t(c.handle), C.uint64_t(seed)); c.js == nil {
		c.handle.Delete()
		C.free(c.buffer)
		return nil, fmt.Errorf("a heap of %d bytes is too small for a context", options.Heap)
	}
	if options.Stress {
		C.kiln_start_stress(c.js)
	}
	return c, nil
}

func newContext(options Options) *Context {
	c := &Context{options: options, created: time.Now(), scratch: new(scratch)}
	c.handle = runtimecgo.NewHandle(c)
	return c
}

// isRunning says whether an operation, or JavaScript that has called Go, is in progress.
func (c *Context) isRunning() bool {
	return c.calls > 0 || len(c.active) > 1 || len(c.active) == 1 && c.app == nil
}

// Close frees the context's memory. Any later use of it or of its values fails with [ErrClosed].
// Called from a [Func], it stops the running code first. An app's context belongs to its runtime, and
// closing it only fails the app.
func (c *Context) Close() {
	if c.js == nil {
		return
	}
	if len(c.active) > 0 {
		c.closing = true
		c.fail(ErrClosed)
		return
	}
	C.JS_FreeContext(c.js)
	c.release()
	C.free(c.buffer)
}

// release frees all that Go holds beside the engine's buffer.
func (c *Context) release() {
	c.endProfile()
	c.js = nil
	c.handle.Delete()
	c.roots.free()
	c.images.free()
	c.linkData.free()
	c.functions = nil
}

// Memory describes a context's use of memory. Sizes are in bytes.
type Memory struct {
	Heap int
	// Used includes garbage, unless [Context.Collect] has just run.
	Used int
	// Reserved is for caches and the collector, and grows with Heap. The rest is free.
	Reserved    int
	Collections int
	// Images and LinkData lie outside the heap, as they do in a device's flash.
	Images, LinkData int
	// Values counts those that Go holds and has not released.
	Values int
}

// Memory returns the present figures.
func (c *Context) Memory() Memory {
	if c.js == nil {
		return Memory{}
	}
	var usage C.JSMemoryUsage
	C.JS_GetMemoryUsage(c.js, &usage)
	return Memory{
		Heap:        int(usage.heap_size),
		Used:        int(usage.used),
		Reserved:    int(usage.reserved),
		Collections: int(usage.collections),
		Images:      c.images.total,
		LinkData:    c.linkData.total,
		Values:      c.roots.inUse,
	}
}

// Collect runs the garbage collector.
func (c *Context) Collect() {
	if c.js != nil {
		C.JS_GC(c.js)
	}
}

// Scope runs body, and then releases the values that it obtained. While body runs, cancelling ctx
// also stops the JavaScript that methods without a context.Context can reach, such as getters.
func (c *Context) Scope(ctx context.Context, body func() error) error {
	_, err := c.perform(ctx, func() (C.JSValue, error) {
		thrown, value, err := c.runScope(body)
		if thrown != nil {
			thrown.Value = c.wrap(value.get())
			c.adoptThrown(thrown.Value)
		}
		return undefined, err
	})
	return err
}

// runScope holds the value of an exception that body returns, so that it can outlive the scope.
func (c *Context) runScope(body func() error) (*Exception, *root, error) {
	defer c.roots.closeScope(c.roots.openScope())
	err := body()
	if thrown, ok := errors.AsType[*Exception](err); ok && thrown.Value.context == c && thrown.Value.claim.valid() {
		return thrown, c.hold(thrown.Value.claim.root.get()), err
	}
	return nil, nil, err
}

// perform is the way into the engine. It turns what operation returns into a value of the current
// scope or an error, and releases the roots that operation took with hold.
func (c *Context) perform(ctx context.Context, operation func() (C.JSValue, error)) (Value, error) {
	if c == nil {
		return Value{}, errNoContext
	}
	if c.js == nil {
		return Value{}, ErrClosed
	}
	c.active = append(c.active, ctx)
	defer c.leave(len(c.roots.held))
	if err := c.stopReason(); err != nil {
		return Value{}, err
	}

	result, err := operation()
	if err == nil && result == exception {
		err = c.takeException()
	}
	if err = cmp.Or(c.failure, err); err != nil {
		return Value{}, err
	}
	return c.wrap(result), nil
}

func (c *Context) leave(held int) {
	c.roots.dropHeld(held)
	last := len(c.active) - 1
	c.active[last] = nil
	c.active = c.active[:last]
	if last > 0 {
		return
	}
	c.failure = nil
	if c.goError != nil {
		c.goErrorValue.Release()
		c.goError = nil
	}
	if c.closing {
		c.Close()
	}
}

// current is the context.Context for an operation that is given none.
func (c *Context) current() context.Context {
	if c == nil || len(c.active) == 0 {
		return context.Background()
	}
	return c.active[len(c.active)-1]
}

// stopReason says why the running code must stop, if it must.
func (c *Context) stopReason() error {
	if c.failure != nil {
		return c.failure
	}
	for _, ctx := range c.active {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (c *Context) fail(err error) {
	c.failure = cmp.Or(c.failure, err)
}
