package cgo

// #include "bridge.h"
import "C"

import (
	"errors"
	"fmt"
	"strings"
)

var (
	// ErrClosed is the error for any use of a closed context.
	ErrClosed = errors.New("the JavaScript context is closed")
	// ErrReleased is the error for any use of a released value.
	ErrReleased = errors.New("the JavaScript value was released")
	// ErrPending says that a promise was still pending when no job was left.
	ErrPending = errors.New("the program awaits a promise that never settles")

	errNoContext    = errors.New("the zero Value is undefined, and belongs to no context")
	errOtherContext = errors.New("the JavaScript value belongs to another context")
)

// Exception is a value that JavaScript threw and did not catch.
type Exception struct {
	// Message is such as "TypeError: x is not a function".
	Message string
	// Stack has a line "    at name (file:line:column)" for each frame, if an error was thrown.
	Stack string
	// OutOfMemory says that the heap or the stack was full. The context still works.
	OutOfMemory bool
	// Value is what was thrown. It needs no release: outside any scope, the context's next exception
	// releases it.
	Value Value

	cause error
}

// Error returns the message and the stack.
func (e *Exception) Error() string {
	if e.Stack == "" {
		return e.Message
	}
	return e.Message + "\n" + e.Stack
}

// Unwrap returns the error of the [Func] that caused the exception, if one did.
func (e *Exception) Unwrap() error { return e.cause }

// PanicError is a panic in a [Func]. It stops the running code, which cannot catch it.
type PanicError struct {
	// Value is what recover returned, and Stack the goroutine's stack at that moment.
	Value any
	Stack []byte
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("panic in a Go function that JavaScript called: %v\n\n%s", e.Value, e.Stack)
}

// Unwrap returns the panic's value if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// ConversionError says that a value has no counterpart in the other language. JavaScript sees it as
// a TypeError.
type ConversionError struct {
	// Path leads to the value, as in "argument 1.points[2].x". It may be empty.
	Path   string
	Reason string
}

func (e *ConversionError) Error() string {
	if e.Path == "" {
		return e.Reason
	}
	return e.Path + ": " + e.Reason
}

func conversionErrorf(format string, arguments ...any) error {
	return &ConversionError{Reason: fmt.Sprintf(format, arguments...)}
}

// within puts a step before the path of a conversion error.
func within(err error, step string) error {
	if e, ok := err.(*ConversionError); ok {
		return &ConversionError{Path: step + e.Path, Reason: e.Reason}
	}
	return err
}

// check turns the engine's sign of failure into an error.
func (c *Context) check(result C.JSValue) (C.JSValue, error) {
	if result == exception {
		return undefined, c.takeException()
	}
	return result, nil
}

func (c *Context) takeException() error {
	thrown := C.JS_GetException(c.js)
	if err := c.stopReason(); err != nil {
		return err
	}
	return c.newException(thrown)
}

func (c *Context) newException(thrown C.JSValue) error {
	e := &Exception{OutOfMemory: C.JS_IsOutOfMemory(c.js, thrown) != 0, Value: c.wrap(thrown)}
	if c.goError != nil && c.goErrorValue.claim.root.get() == thrown {
		e.cause = c.goError
	}
	c.adoptThrown(e.Value)

	c.report = c.report[:0]
	C.kiln_report(c.js, thrown)
	e.Message = strings.TrimSuffix(string(c.report), "\n")
	if end := strings.Index(e.Message, "\n    at "); end >= 0 {
		e.Message, e.Stack = e.Message[:end], e.Message[end+1:]
	}
	return e
}

// adoptThrown bounds the memory that exceptions keep alive outside any scope.
func (c *Context) adoptThrown(value Value) {
	if c.roots.depth == 0 {
		c.lastThrown.Release()
		c.lastThrown = value
	}
}

// throw raises a Go error in JavaScript.
func (c *Context) throw(err error) C.JSValue {
	if e, ok := errors.AsType[*Exception](err); ok {
		if thrown, err := c.encodeValue(e.Value); err == nil {
			return C.JS_Throw(c.js, thrown)
		}
	}
	class := C.JSObjectClassEnum(C.JS_CLASS_ERROR)
	if _, ok := errors.AsType[*ConversionError](err); ok {
		class = C.JS_CLASS_TYPE_ERROR
	}
	thrown := c.newError(class, err.Error())
	c.goErrorValue.Release()
	c.goError, c.goErrorValue = err, Value{context: c, kind: Object, claim: c.roots.take(c.js, thrown)}
	return C.JS_Throw(c.js, thrown)
}

// newError gives the out-of-memory error if there is no room for the one that is asked for.
func (c *Context) newError(class C.JSObjectClassEnum, message string) C.JSValue {
	C.kiln_throw(c.js, class, textPointer(message), C.size_t(len(message)))
	return C.JS_GetException(c.js)
}
