package cgo

// #include "bridge.h"
import "C"

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"unsafe"
)

const (
	undefined C.JSValue = C.JS_UNDEFINED
	null      C.JSValue = C.JS_NULL
	jsFalse   C.JSValue = C.JS_FALSE
	jsTrue    C.JSValue = C.JS_TRUE
	exception C.JSValue = C.JS_EXCEPTION
	suspended C.JSValue = C.JS_SUSPENDED

	// maxArguments is what fits below the flag for `new`.
	maxArguments = C.FRAME_CF_CTOR - 1
)

// Kind is the type of a JavaScript value.
type Kind uint8

// The kinds. They are typeof's, except that null has its own.
const (
	Undefined Kind = iota
	Null
	Boolean
	Number
	String
	Symbol
	BigInt
	Object
	Function
)

func (k Kind) String() string {
	names := [...]string{"undefined", "null", "boolean", "number", "string", "symbol", "bigint", "object", "function"}
	if int(k) < len(names) {
		return names[k]
	}
	return "Kind(" + strconv.Itoa(int(k)) + ")"
}

// Value is a JavaScript value. The zero Value is undefined. Copies of a Value are released together.
type Value struct {
	context *Context
	// number is also a boolean's 0 or 1. Kinds from String on have a claim instead.
	number float64
	claim  claim
	kind   Kind
}

// wrap makes a value of the current scope. It allocates nothing in the JavaScript heap.
func (c *Context) wrap(raw C.JSValue) Value {
	v := c.wrapUnscoped(raw)
	if v.claim.root != nil && c.roots.depth > 0 {
		c.roots.scoped = append(c.roots.scoped, v.claim)
	}
	return v
}

func (c *Context) wrapUnscoped(raw C.JSValue) Value {
	v := Value{context: c}
	switch {
	case raw&1 == 0:
		v.kind, v.number = Number, float64(int32(raw)>>1)
	case raw&3 == 1:
		description := C.kiln_describe(c.js, raw)
		v.kind, v.number = Kind(description.kind), float64(description.number)
		if v.kind != Number {
			v.claim = c.roots.take(c.js, raw)
		}
	case raw == null:
		v.kind = Null
	case raw == jsFalse:
		v.kind = Boolean
	case raw == jsTrue:
		v.kind, v.number = Boolean, 1
	}
	return v
}

// Release lets the collector have the value. It does nothing to a value that is already released,
// or to undefined, null, a boolean or a number.
func (v Value) Release() {
	if v.context != nil {
		v.context.roots.release(v.claim)
	}
}

// Keep returns the same JavaScript value with a life of its own: no scope releases it.
func (v Value) Keep() Value {
	if v.claim.valid() && v.context.js != nil {
		v.claim = v.context.roots.take(v.context.js, v.claim.root.get())
	}
	return v
}

// Kind returns the value's type.
func (v Value) Kind() Kind { return v.kind }

// Float returns a number's value, and NaN for any other kind.
func (v Value) Float() float64 {
	if v.kind != Number {
		return math.NaN()
	}
	return v.number
}

// Bool says whether the value is truthy. A released value is not.
func (v Value) Bool() bool {
	if v.kind < String {
		return v.number != 0 && !math.IsNaN(v.number)
	}
	return v.context.js != nil && v.claim.valid() && C.JS_ToBool(v.context.js, v.claim.root.get()) != 0
}

// String returns a string's text, and for any other kind what console.log prints. If that fails it
// returns the reason in angle brackets; [Value.Decode] returns an error instead.
func (v Value) String() string {
	if v.kind == Undefined {
		return "undefined"
	}
	var text string
	_, err := v.use(v.context.current(), func(c *Context, value *root) (_ C.JSValue, err error) {
		raw := value.get()
		if v.kind != String {
			raw = C.JS_Inspect(c.js, raw)
		}
		text, err = c.text(raw)
		return undefined, err
	})
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}

// text converts a value to a string as JavaScript would. It passes on a failure.
func (c *Context) text(raw C.JSValue) (string, error) {
	if raw != exception {
		if bytes := C.JS_ToCStringLen(c.js, &c.scratch.size, raw, &c.scratch.text); bytes != nil {
			return C.GoStringN(bytes, C.int(c.scratch.size)), nil
		}
	}
	return "", c.takeException()
}

func textPointer(text string) *C.char {
	if text == "" {
		text = "\x00"
	}
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text)))
}

// use performs an operation on the value.
func (v Value) use(ctx context.Context, operation func(c *Context, value *root) (C.JSValue, error)) (Value, error) {
	c := v.context
	return c.perform(ctx, func() (C.JSValue, error) {
		raw, err := c.encodeValue(v)
		if err != nil {
			return undefined, err
		}
		return operation(c, c.hold(raw))
	})
}

// Global returns the global object. It needs no release.
func (c *Context) Global() Value {
	if c.js == nil {
		return Value{context: c}
	}
	if !c.global.claim.valid() {
		c.global = c.wrapUnscoped(C.JS_GetGlobalObject(c.js))
	}
	return c.global
}

// Get returns a global variable.
func (c *Context) Get(name string) (Value, error) { return c.Global().Get(name) }

// Set converts a Go value, and makes it a global variable.
func (c *Context) Set(name string, value any) error { return c.Global().Set(name, value) }

// Get returns a property. The key is a string, an integer or a Value.
func (v Value) Get(key any) (Value, error) {
	return v.use(v.context.current(), func(c *Context, object *root) (C.JSValue, error) {
		return c.get(object, key)
	})
}

func (c *Context) get(object *root, key any) (C.JSValue, error) {
	raw, err := c.encode(key, 0)
	if err != nil {
		return undefined, err
	}
	return c.check(C.JS_GetProperty(c.js, object.get(), raw))
}

// Set converts a Go value, and assigns it to a property.
func (v Value) Set(key, value any) error {
	_, err := v.use(v.context.current(), func(c *Context, object *root) (C.JSValue, error) {
		return undefined, c.set(object, key, value, 0)
	})
	return err
}

func (c *Context) set(object *root, key, value any, depth int) error {
	defer c.roots.dropHeld(len(c.roots.held))
	heldKey, err := c.holdEncoded(key, depth)
	if err != nil {
		return err
	}
	raw, err := c.encode(value, depth)
	if err != nil {
		return err
	}
	_, err = c.check(C.JS_SetProperty(c.js, object.get(), heldKey.get(), raw))
	return err
}

// Call calls a function, with `this` undefined. It runs no promise jobs: see [Value.Await].
func (v Value) Call(ctx context.Context, arguments ...any) (Value, error) {
	return v.use(ctx, func(c *Context, function *root) (C.JSValue, error) {
		return c.call(function, c.hold(undefined), arguments, 0, 0)
	})
}

// CallMethod calls the function that is the value's property, with the value as `this`.
func (v Value) CallMethod(ctx context.Context, key any, arguments ...any) (Value, error) {
	return v.use(ctx, func(c *Context, object *root) (C.JSValue, error) {
		return c.callMethod(object, key, arguments...)
	})
}

func (c *Context) callMethod(object *root, key any, arguments ...any) (C.JSValue, error) {
	method, err := c.get(object, key)
	if err != nil {
		return undefined, err
	}
	if C.JS_IsFunction(c.js, method) == 0 {
		return undefined, c.newException(c.newError(C.JS_CLASS_TYPE_ERROR, fmt.Sprintf("%v is not a function", key)))
	}
	return c.call(c.hold(method), object, arguments, 0, 0)
}

// New calls a constructor.
func (v Value) New(ctx context.Context, arguments ...any) (Value, error) {
	return v.use(ctx, func(c *Context, function *root) (C.JSValue, error) {
		return c.call(function, c.hold(undefined), arguments, C.FRAME_CF_CTOR, 0)
	})
}

func (c *Context) call(function, this *root, arguments []any, flags int, budget uint32) (C.JSValue, error) {
	if len(arguments) > maxArguments {
		return undefined, fmt.Errorf("a call has %d arguments; the limit is %d", len(arguments), maxArguments)
	}
	// Converting an argument can itself make calls, so operands is filled only afterwards.
	first := len(c.roots.held)
	for i, argument := range arguments {
		if _, err := c.holdEncoded(argument, 0); err != nil {
			return undefined, within(err, "argument "+strconv.Itoa(i+1))
		}
	}
	address := func(r *root) C.uintptr_t { return C.uintptr_t(uintptr(unsafe.Pointer(r.ref))) }
	c.operands = append(c.operands[:0], address(this), address(function))
	for _, argument := range c.roots.held[first:] {
		c.operands = append(c.operands, address(argument.root))
	}
	return c.check(C.kiln_call(c.js, &c.operands[0], C.int(len(arguments)|flags), C.uint32_t(budget)))
}
