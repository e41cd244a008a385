package cgo

/*
#include <stdlib.h>
#include "bridge.h"
#include "platform.h"
*/
import "C"

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"github.com/kiln/kiln/apps"
)

// AppOptions describe an app, and what Go gives it.
type AppOptions struct {
	apps.Config
	// Modules are virtual modules, by specifiers such as "native:sensors". Each is converted as
	// [Context.Set] converts a value, once in each run of the app that imports it.
	Modules map[string]any
	// Library is from [LoadNative]. Nil is the standard ROM.
	Library unsafe.Pointer
	// OnStart gets each new context before the image is loaded, to set globals. An error fails the app.
	OnStart func(*Context) error
	// OnEnd gets the context before it is freed.
	OnEnd func(*Context)
}

// App is one program of a [Runtime].
type App struct {
	runtime *Runtime
	c       *C.KilnApp
	options AppOptions
	context *Context
	// owned is the C memory that the app's options point to.
	owned    []unsafe.Pointer
	image    readOnlyMemory
	linkData []byte
	status   apps.Status
}

// Add starts an app. Later steps load and run it. Its heap is DefaultHeap unless it is given one.
func (r *Runtime) Add(options AppOptions) (*App, error) {
	options.Heap = cmp.Or(options.Heap, DefaultHeap)
	if r.closing {
		return nil, ErrClosed
	}
	if err := options.Check(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(r.apps, func(other *App) bool { return other.options.Name == options.Name }) {
		return nil, fmt.Errorf("there is already an app named %s", options.Name)
	}
	a := &App{runtime: r, options: options, status: apps.Status{Name: options.Name}}
	settings, err := a.allocate()
	if err != nil {
		a.free()
		return nil, err
	}
	r.apps = append(r.apps, a)
	// Check has refused all that this would.
	C.kiln_add_app(r.c, a.c, &settings)
	return a, nil
}

func (a *App) own(memory unsafe.Pointer) unsafe.Pointer {
	a.owned = append(a.owned, memory)
	return memory
}

func (a *App) allocate() (C.KilnAppOptions, error) {
	options := a.options
	a.c = (*C.KilnApp)(a.own(C.malloc(C.sizeof_KilnApp)))
	settings := C.KilnAppOptions{
		name:         (*C.char)(a.own(unsafe.Pointer(C.CString(options.Name)))),
		library:      (*C.JSSTDLibraryDef)(options.Library),
		image_size:   C.size_t(len(options.Image)),
		heap_size:    C.size_t(options.Heap) + C.kiln_host_overhead(),
		environment:  (*C.char)(a.own(C.CBytes(options.Environment()))),
		mailbox:      (*C.uint8_t)(a.own(C.malloc(C.size_t(options.MailboxSize())))),
		mailbox_size: C.uint32_t(options.MailboxSize()),
		grace_ms:     C.uint32_t(options.Grace.Milliseconds()),
		sleep_ms:     C.uint32_t(options.Sleep.Milliseconds()),
		on_failure:   C.uint8_t(options.OnFailure),
		priority:     C.uint8_t(options.Priority),
		retained:     (*C.KilnRetained)(a.own(C.calloc(1, C.sizeof_KilnRetained))),
		rights:       C.uint8_t(options.Rights),
	}
	if options.DataFolder != "" {
		settings.data_folder = (*C.char)(a.own(unsafe.Pointer(C.CString(options.DataFolder))))
		settings.quota, settings.read_limit = C.uint32_t(options.Quota), C.uint32_t(options.ReadLimit)
	}
	// C.malloc would end the process if it failed.
	if settings.heap = a.own(C.realloc(nil, settings.heap_size)); settings.heap == nil {
		return settings, fmt.Errorf("no memory for a heap of %d bytes", options.Heap)
	}
	err := a.image.add(len(options.Image), func(piece []byte) {
		copy(piece, options.Image)
		settings.image = (*C.uint8_t)(&piece[0])
	})
	if err != nil {
		return settings, err
	}
	a.status.LinkBytes = int(C.JS_LinkDataSize(settings.image, settings.image_size))
	a.linkData, err = syscall.Mmap(-1, 0, a.status.LinkBytes+1, syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	settings.link_data = unsafe.Pointer(unsafe.SliceData(a.linkData))
	return settings, os.NewSyscallError("mmap", err)
}

func (a *App) free() {
	if a.context != nil {
		a.context.release()
		a.context, a.status.State = nil, apps.Stopped
	}
	for _, memory := range a.owned {
		C.free(memory)
	}
	a.image.free()
	if a.linkData != nil {
		_ = syscall.Munmap(a.linkData) // It fails only for memory that is not mapped.
	}
	a.c, a.owned, a.linkData = nil, nil, nil
}

// Context is the app's present context, or nil if it has ended. A restart makes a new one. Use it
// in a hook, in a [Func] or through [Runtime.Post].
func (a *App) Context() *Context { return a.context }

// Status returns the present figures.
func (a *App) Status() apps.Status {
	if a.c != nil {
		a.status.State, a.status.CPU = apps.State(a.c.state), duration(a.c.cpu_us)
		a.status.Starts, a.status.Failures = int(a.c.starts), int(a.c.failures)
	}
	if a.context != nil {
		memory := a.context.Memory()
		a.status.HeapUsed, a.status.Collections = memory.Used, memory.Collections
	}
	return a.status
}

// Pause gives the app no more slices until [App.Resume].
func (a *App) Pause() { a.control(func() { C.kiln_pause_app(a.c) }) }

// Resume undoes [App.Pause].
func (a *App) Resume() { a.control(func() { C.kiln_resume_app(a.c) }) }

// Stop ends the app where it stands. Its finally blocks do not run.
func (a *App) Stop() { a.control(func() { C.kiln_stop_app(a.c) }) }

// Restart stops the app if it runs, and has the next step start it afresh.
func (a *App) Restart() { a.control(func() { C.kiln_restart_app(a.c) }) }

func (a *App) control(action func()) {
	switch {
	case a.c == nil:
	case a.context != nil && a.context.isRunning():
		// Its code is on the stack.
		a.runtime.Post(action)
	default:
		action()
	}
}

// KeepAlive stops the app from finishing until release is called or the app ends, so that it can
// wait for a promise that Go settles. Call release through [Runtime.Post].
func (a *App) KeepAlive() (release func()) {
	c := a.context
	if c == nil {
		return func() {}
	}
	if c.slot == nil {
		c.slot = C.kiln_host_add_slot(a.c, C.malloc(C.sizeof_KilnSlot))
	}
	c.holds++
	c.slot.keeps_alive = true
	released := false
	return func() {
		if !released && c.js != nil {
			released = true
			c.holds--
			c.slot.keeps_alive = c.holds > 0
		}
	}
}

func appOf(handle C.uintptr_t, app *C.KilnApp) *App {
	all := runtimeOf(handle).apps
	return all[slices.IndexFunc(all, func(a *App) bool { return a.c == app })]
}

//export kilnAppEvent
func kilnAppEvent(handle C.uintptr_t, app *C.KilnApp, event C.KilnEvent) {
	a := appOf(handle, app)
	defer a.runtime.recoverPanic()
	switch event {
	case C.KILN_APP_STARTED:
		a.started()
	case C.KILN_APP_LOADED:
		a.protectLinkData(syscall.PROT_READ)
		if err := a.context.UseCompiled(a.options.Compiled); err != nil {
			a.context.fail(err)
			a.failIfStopped()
		}
	case C.KILN_APP_ENDED:
		a.ended()
	}
}

func (a *App) protectLinkData(access int) {
	a.runtime.fail(os.NewSyscallError("mprotect", syscall.Mprotect(a.linkData, access)))
}

func (a *App) started() {
	a.protectLinkData(syscall.PROT_READ | syscall.PROT_WRITE)
	shared := a.runtime.options
	c := newContext(Options{Heap: a.options.Heap, Stdout: shared.Stdout, Stderr: shared.Stderr})
	c.js, c.app, c.active = a.c.ctx, a, []context.Context{stepContext{a.runtime}}
	C.kiln_connect(c.js, C.uintptr_t(c.handle))
	a.context = c
	if a.options.OnStart != nil {
		defer a.failIfStopped()
		defer c.recoverPanic()
		c.fail(a.options.OnStart(c))
	}
}

// failIfStopped fails the app for a Go error, which kilnAppError finds in its context.
func (a *App) failIfStopped() {
	if a.context.failure != nil {
		C.kiln_fail_app(a.c, undefined)
	}
}

func (a *App) ended() {
	c := a.context
	defer func() {
		c.release()
		a.context = nil
	}()
	// A short program can finish before the engine has asked whether to stop.
	if a.c.state == C.KILN_FINISHED {
		a.failIfStopped()
	}
	if a.options.OnEnd != nil {
		a.options.OnEnd(c)
	}
	a.status.Collections = c.Memory().Collections
	c.lastThrown.Release()
	c.Collect()
	a.status.HeapUsed = c.Memory().Used
}

//export kilnAppError
func kilnAppError(handle C.uintptr_t, app *C.KilnApp, thrown C.JSValue) {
	a := appOf(handle, app)
	defer a.runtime.recoverPanic()
	if report := a.runtime.options.OnError; report != nil {
		err := a.context.stopReason()
		if err == nil {
			err = a.context.newException(thrown)
		}
		report(a, err)
	}
}

//export kilnImport
func kilnImport(handle C.uintptr_t, app *C.KilnApp, specifier C.JSValue) C.JSValue {
	a := appOf(handle, app)
	return a.context.serve(func() (C.JSValue, error) {
		name, err := a.context.text(specifier)
		if module := a.options.Modules[name]; module != nil && err == nil {
			return a.context.encode(module, 0)
		}
		return undefined, err
	})
}
