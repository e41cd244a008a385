package cgo

/*
#include <stdlib.h>
#include "platform.h"
*/
import "C"

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	runtimecgo "runtime/cgo"
	"runtime/debug"
	"slices"
	"sync"
	"time"
	"unsafe"
)

// RuntimeOptions configure a runtime. The zero value is usable.
type RuntimeOptions struct {
	// Stdin is what kiln:stdio reads. Nil is empty.
	Stdin io.Reader
	// Stdout and Stderr receive the apps' output. Nil discards it.
	Stdout, Stderr io.Writer
	// SimulatedClock makes time jump to the next timer whenever every app is idle.
	SimulatedClock bool
	// Batch ends the loop once no app can go on by itself: those that are left are paused, have
	// failed or wait for a message. So a lone app is never restarted after a failure.
	Batch bool
	// Budget is the most ticks in a slice. The default is 1,000, or 100,000 for a lone app.
	Budget uint32
	// OnError is told why an app has failed. An uncaught value is an [*Exception].
	OnError func(app *App, err error)
}

// Runtime is an event loop that shares one goroutine among apps, each in its own heap. It must be
// closed. Only [Runtime.Post] is for other goroutines.
type Runtime struct {
	c       *C.KilnRuntime
	handle  runtimecgo.Handle
	options RuntimeOptions
	apps    []*App

	// active is the context.Context of the step or the wait in progress.
	active   context.Context
	stepping bool
	closing  bool
	// failure ends the step: a hook panicked, or a write failed.
	failure error

	woken  chan struct{}
	lock   sync.Mutex
	posted []func()

	input               []byte
	reading, inputEnded bool
}

// Forever is the wait when only [Runtime.Post] can give an app work.
const Forever = math.MaxInt64 / time.Microsecond * time.Microsecond

// NewRuntime makes a runtime with no apps.
func NewRuntime(options RuntimeOptions) *Runtime {
	r := &Runtime{options: options, active: context.Background(), woken: make(chan struct{}, 1)}
	r.c = (*C.KilnRuntime)(C.malloc(C.sizeof_KilnRuntime))
	r.handle = runtimecgo.NewHandle(r)
	C.kiln_host_create(r.c, C.uintptr_t(r.handle), C.uint32_t(options.Budget), C.bool(options.SimulatedClock), C.bool(options.Batch))
	return r
}

// Apps lists the apps in the order of [Runtime.Add].
func (r *Runtime) Apps() []*App { return slices.Clone(r.apps) }

// Now is the time since the runtime was made, on its own clock.
func (r *Runtime) Now() time.Duration {
	if r.c == nil {
		return 0
	}
	return duration(C.kiln_now(r.c))
}

// Post has the loop call a function before its next slice, and wakes it. Promise jobs and timers that
// the function gives an app are then run. Any goroutine may call it.
func (r *Runtime) Post(function func()) {
	r.lock.Lock()
	r.posted = append(r.posted, function)
	r.lock.Unlock()
	r.endWait()
}

func (r *Runtime) runPosted() {
	r.lock.Lock()
	posted := r.posted
	r.posted = nil
	r.lock.Unlock()
	for _, function := range posted {
		function()
	}
	if len(posted) > 0 {
		C.kiln_wake(r.c)
	}
}

// Step runs one slice of one app, and does not block. Unless the loop is done, the next step is due
// after wait. Cancelling ctx within a step fails the app that is running.
func (r *Runtime) Step(ctx context.Context) (wait time.Duration, done bool, err error) {
	switch {
	case r.c == nil:
		return 0, true, ErrClosed
	case r.stepping:
		return 0, false, errors.New("a step cannot start within a step")
	case ctx.Err() != nil:
		return 0, false, context.Cause(ctx)
	}
	r.active, r.stepping = ctx, true
	defer func() {
		r.active, r.stepping, r.failure = context.Background(), false, nil
		if r.closing {
			r.Close()
		}
	}()
	r.runPosted()
	next := C.kiln_step(r.c)
	return duration(max(next, 0)), next == C.KILN_DONE, r.failure
}

// Run steps and sleeps until the loop is done or ctx is cancelled. An app's failure is no error of
// Run's: see [RuntimeOptions.OnError].
func (r *Runtime) Run(ctx context.Context) error {
	for {
		wait, done, err := r.Step(ctx)
		if done || err != nil {
			return err
		}
		if wait > 0 && r.c != nil {
			r.active = ctx
			C.kiln_wait(r.c, C.int64_t(wait.Microseconds()))
			r.active = context.Background()
		}
	}
}

// Close ends every app and frees its memory. No hook is called from here on. Within a step, it takes
// effect when the step ends.
func (r *Runtime) Close() {
	if r.closing = true; r.c == nil || r.stepping {
		return
	}
	C.kiln_destroy(r.c)
	for _, app := range r.apps {
		app.free()
	}
	C.free(unsafe.Pointer(r.c))
	r.c = nil
	r.handle.Delete()
}

func (r *Runtime) fail(err error) { r.failure = cmp.Or(r.failure, err) }

func (r *Runtime) recoverPanic() {
	if value := recover(); value != nil {
		r.fail(&PanicError{Value: value, Stack: debug.Stack()})
	}
}

// stepContext is whichever context.Context the runtime is stepping with.
type stepContext struct{ r *Runtime }

func (s stepContext) Deadline() (time.Time, bool) { return s.r.active.Deadline() }
func (s stepContext) Done() <-chan struct{}       { return s.r.active.Done() }
func (s stepContext) Err() error                  { return s.r.active.Err() }
func (s stepContext) Value(key any) any           { return s.r.active.Value(key) }
