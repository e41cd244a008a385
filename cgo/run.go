package cgo

// #include "bridge.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"unsafe"

	"github.com/kiln/kiln/compiler"
)

// Program is a loaded image. It can run once.
type Program struct {
	main Value
}

// Load verifies and links an image, which the compiler package or `kiln build` made. A damaged one
// is refused with an [Exception]. The context keeps a read-only copy until it is closed.
func (c *Context) Load(image []byte) (*Program, error) {
	main, err := c.perform(c.current(), func() (C.JSValue, error) { return c.load(image) })
	if err != nil {
		return nil, err
	}
	return &Program{main}, nil
}

func (c *Context) load(image []byte) (C.JSValue, error) {
	var mapped *C.uint8_t
	size := C.size_t(len(image))
	err := c.images.add(len(image), func(piece []byte) {
		copy(piece, image)
		mapped = (*C.uint8_t)(&piece[0])
	})
	if err != nil {
		return undefined, err
	}
	var main C.JSValue
	err = c.linkData.add(int(C.JS_LinkDataSize(mapped, size)), func(piece []byte) {
		main = C.JS_LoadImage(c.js, mapped, size, unsafe.Pointer(&piece[0]))
	})
	return main, err
}

var errRanBefore = errors.New("the program has already run, or its scope has ended")

// Run runs the program's top level, but no promise jobs. A module gives its exports, or a promise of
// them if it awaits; a script gives the value of its last statement.
func (p *Program) Run(ctx context.Context) (Value, error) {
	return p.main.context.perform(ctx, func() (C.JSValue, error) { return p.run(0) })
}

func (p *Program) run(budget uint32) (C.JSValue, error) {
	if !p.main.claim.valid() {
		return undefined, errRanBefore
	}
	js, main := p.main.context.js, p.main.claim.root.get()
	p.main.Release()
	if budget == 0 {
		return C.JS_Run(js, main), nil
	}
	return C.JS_RunBudget(js, main, C.uint32_t(budget)), nil
}

// Run loads an image and runs it until no promise job is left. It returns the module's exports.
func (c *Context) Run(ctx context.Context, image []byte) (Value, error) {
	return c.perform(ctx, func() (C.JSValue, error) {
		main, err := c.load(image)
		if err != nil || main == exception {
			return main, err
		}
		result := C.JS_Run(c.js, main)
		if result == exception {
			return result, nil
		}
		return c.await(c.hold(result))
	})
}

// Eval compiles and runs a script, and returns the value of its last statement. It runs no promise
// jobs. The code takes memory outside the heap until the context is closed.
func (c *Context) Eval(ctx context.Context, source string) (Value, error) {
	return c.perform(ctx, func() (C.JSValue, error) {
		main, err := c.loadScript(source, compiler.Options{Script: true})
		if err != nil || main == exception {
			return main, err
		}
		return C.JS_Run(c.js, main), nil
	})
}

// loadScript throws a SyntaxError for source that does not compile.
func (c *Context) loadScript(source string, options compiler.Options) (C.JSValue, error) {
	compiled, err := compiler.CompileSource("<eval>", []byte(source), options)
	if err != nil {
		return C.JS_Throw(c.js, c.newError(C.JS_CLASS_SYNTAX_ERROR, err.Error())), nil
	}
	image, err := compiled.Encode()
	if err != nil {
		return undefined, err
	}
	return c.load(image)
}

// RunJobs runs promise jobs until none is left. A rejection that nothing handled is an [Exception].
func (c *Context) RunJobs(ctx context.Context) error {
	_, err := c.perform(ctx, func() (C.JSValue, error) { return C.JS_RunJobs(c.js), nil })
	return err
}

// Await runs promise jobs until none is left. It then returns a promise's value, its reason as an
// [Exception], or [ErrPending]. Any other value is its own result.
func (v Value) Await(ctx context.Context) (Value, error) {
	return v.use(ctx, (*Context).await)
}

func (c *Context) await(value *root) (C.JSValue, error) {
	if C.JS_RunJobs(c.js) == exception {
		return exception, nil
	}
	result := &c.scratch.values[0]
	switch C.JS_PromiseState(c.js, value.get(), result) {
	case C.JS_PROMISE_FULFILLED:
		return *result, nil
	case C.JS_PROMISE_REJECTED:
		return undefined, c.newException(*result)
	case C.JS_PROMISE_PENDING:
		return undefined, ErrPending
	}
	return value.get(), nil
}

// Resolver settles one promise. No scope releases it; settling does.
type Resolver struct {
	resolve, reject Value
}

// NewPromise returns a pending promise, and the means to settle it.
func (c *Context) NewPromise() (Value, *Resolver, error) {
	var resolver *Resolver
	promise, err := c.perform(c.current(), func() (C.JSValue, error) {
		functions := &c.scratch.values
		promise := C.JS_NewPromiseCapability(c.js, &functions[0])
		if promise != exception {
			resolver = &Resolver{c.wrapUnscoped(functions[0]), c.wrapUnscoped(functions[1])}
		}
		return promise, nil
	})
	return promise, resolver, err
}

// Resolve fulfils the promise. Its handlers run in the next [Context.RunJobs] or [Value.Await].
func (r *Resolver) Resolve(value any) error { return r.settle(r.resolve, value) }

// Reject rejects the promise. A Go error becomes an Error.
func (r *Resolver) Reject(reason any) error { return r.settle(r.reject, reason) }

func (r *Resolver) settle(function Value, value any) error {
	if !function.claim.valid() {
		return errors.New("the promise is already settled")
	}
	if _, err := function.Call(function.context.current(), value); err != nil {
		return err
	}
	r.resolve.Release()
	r.reject.Release()
	return nil
}

// Task is work that runs a slice at a time. While one is suspended its context can do anything but
// start another.
type Task struct {
	context *Context
	start   func(budget uint32) (C.JSValue, error)
	ended   bool
}

// Start returns a task that does what [Program.Run] does.
func (p *Program) Start() *Task {
	return &Task{context: p.main.context, start: p.run}
}

// Start returns a task that does what [Value.Call] does. The first step converts the arguments.
func (v Value) Start(arguments ...any) *Task {
	c := v.context
	return &Task{context: c, start: func(budget uint32) (C.JSValue, error) {
		function, err := c.encodeValue(v)
		if err != nil {
			return undefined, err
		}
		return c.call(c.hold(function), c.hold(undefined), arguments, 0, budget)
	}}
}

// StartJobs returns a task that does what [Context.RunJobs] does.
func (c *Context) StartJobs() *Task {
	return &Task{context: c, start: func(budget uint32) (C.JSValue, error) {
		return C.JS_RunJobsBudget(c.js, C.uint32_t(budget)), nil
	}}
}

// Step runs the task for about budget ticks, and at least one. A tick is a call or a taken jump.
// Once the task is done, Step has returned its result or its error.
func (t *Task) Step(ctx context.Context, budget uint32) (result Value, done bool, err error) {
	c := t.context
	budget = cmp.Or(budget, 1)
	result, err = c.perform(ctx, func() (raw C.JSValue, err error) {
		switch {
		case t.ended:
			return undefined, errors.New("the task has ended")
		case c.calls > 0:
			return undefined, errors.New("a task cannot run within a call from JavaScript")
		case c.suspended == t:
			raw = C.JS_Resume(c.js, C.uint32_t(budget))
		case c.suspended != nil:
			return undefined, errors.New("another task is suspended in this context")
		default:
			raw, err = t.start(budget)
		}
		if raw == suspended {
			c.suspended = t
			return undefined, nil
		}
		c.suspended, t.ended = nil, true
		return raw, err
	})
	return result, t.ended, err
}

// Abandon ends the task where it stands. Its finally blocks do not run. It must not be called within
// a call from JavaScript, and does nothing there.
func (t *Task) Abandon() {
	c := t.context
	if c == nil || c.js == nil || c.calls > 0 {
		return
	}
	if c.suspended == t {
		C.JS_Abandon(c.js)
		c.suspended = nil
	}
	t.ended = true
}
