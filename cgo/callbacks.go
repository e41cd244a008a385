package cgo

// #include "bridge.h"
import "C"

import (
	"context"
	"fmt"
	"reflect"
	runtimecgo "runtime/cgo"
	"runtime/debug"
	"strconv"
	"time"
	"unsafe"

	"github.com/kiln/kiln/compiler"
)

// Func is a Go function that JavaScript can call. Its result is converted, nil to undefined; its
// error is thrown. The values in call, and any that it obtains, are released when it returns.
//
// Go functions of other types are converted too, at some cost in speed: see docs/go-api.md.
type Func func(call Call) (any, error)

// Call is a call from JavaScript.
type Call struct {
	// Context is the one that the running code was started with.
	Context context.Context
	This    Value
	Args    []Value
}

// Arg returns an argument, or undefined if there are too few.
func (call Call) Arg(index int) Value {
	if index < len(call.Args) {
		return call.Args[index]
	}
	return Value{context: call.This.context}
}

// newFunction keeps the Go function until the context is closed.
func (c *Context) newFunction(function Func) (C.JSValue, error) {
	c.functions = append(c.functions, function)
	return c.check(C.JS_NewCFunctionParams(c.js, C.JS_CFUNCTION_host, smallInteger(len(c.functions)-1)))
}

var (
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
)

// adapt makes a Func of any function that returns at most a value and an error.
func adapt(function reflect.Value) (Func, error) {
	signature := function.Type()
	results := signature.NumOut()
	fails := results > 0 && signature.Out(results-1) == errorType
	if fails {
		results--
	}
	if results > 1 {
		return nil, conversionErrorf("%s returns more than a value and an error", signature)
	}
	return func(call Call) (any, error) {
		arguments, err := decodeArguments(signature, call)
		if err != nil {
			return nil, err
		}
		returned := function.Call(arguments)
		if fails && !returned[results].IsNil() {
			return nil, returned[results].Interface().(error)
		}
		if results == 0 {
			return nil, nil
		}
		return returned[0].Interface(), nil
	}, nil
}

func decodeArguments(signature reflect.Type, call Call) ([]reflect.Value, error) {
	arguments := make([]reflect.Value, 0, signature.NumIn())
	if signature.NumIn() > 0 && signature.In(0) == contextType {
		arguments = append(arguments, reflect.ValueOf(call.Context))
	}
	fixed := signature.NumIn()
	if signature.IsVariadic() {
		fixed--
	}
	for i := 0; len(arguments) < fixed || signature.IsVariadic() && i < len(call.Args); i++ {
		parameter := signature.In(min(len(arguments), signature.NumIn()-1))
		if len(arguments) >= fixed {
			parameter = parameter.Elem()
		}
		argument := reflect.New(parameter)
		if err := call.Arg(i).Decode(argument.Interface()); err != nil {
			return nil, within(err, "argument "+strconv.Itoa(i+1))
		}
		arguments = append(arguments, argument.Elem())
	}
	return arguments, nil
}

func contextOf(handle C.uintptr_t) *Context {
	return runtimecgo.Handle(handle).Value().(*Context)
}

// recoverPanic is deferred wherever the engine calls Go, because a panic must not unwind its frames.
func (c *Context) recoverPanic() {
	if value := recover(); value != nil {
		c.fail(&PanicError{Value: value, Stack: debug.Stack()})
	}
}

// serve runs the body of a native function in a scope of its own.
func (c *Context) serve(body func() (C.JSValue, error)) C.JSValue {
	result := func() C.JSValue {
		c.calls++
		scope, held := c.roots.openScope(), len(c.roots.held)
		defer func() {
			c.roots.dropHeld(held)
			c.roots.closeScope(scope)
			c.calls--
		}()
		defer c.recoverPanic()
		result, err := body()
		if err != nil {
			return c.throw(err)
		}
		return result
	}()
	if c.stopReason() != nil {
		return C.kiln_throw_interrupt(c.js)
	}
	return result
}

//export kilnCall
func kilnCall(handle C.uintptr_t, index C.int, this C.JSValue, count C.int, arguments *C.JSValue) C.JSValue {
	c := contextOf(handle)
	return c.serve(func() (C.JSValue, error) {
		call := Call{Context: c.current(), This: c.wrap(this), Args: make([]Value, count)}
		for i, argument := range unsafe.Slice(arguments, count) {
			call.Args[i] = c.wrap(argument)
		}
		result, err := c.functions[index](call)
		if err != nil || result == nil {
			return undefined, err
		}
		return c.encode(result, 0)
	})
}

//export kilnCompile
func kilnCompile(handle C.uintptr_t, source C.JSValue) C.JSValue {
	c := contextOf(handle)
	return c.serve(func() (C.JSValue, error) {
		text, err := c.text(source)
		if err != nil {
			return undefined, err
		}
		return c.loadScript(text, compiler.Options{Eval: true})
	})
}

//export kilnWrite
func kilnWrite(handle C.uintptr_t, stream C.int, bytes unsafe.Pointer, size C.size_t) {
	c := contextOf(handle)
	defer c.recoverPanic()
	text := unsafe.Slice((*byte)(bytes), size)
	writer := c.options.Stdout
	switch stream {
	case C.KILN_REPORT:
		c.report = append(c.report, text...)
		return
	case C.KILN_STDERR:
		writer = c.options.Stderr
	}
	if writer == nil || c.failure != nil {
		return
	}
	if _, err := writer.Write(text); err != nil {
		c.fail(fmt.Errorf("writing the program's output: %w", err))
	}
}

//export kilnDate
func kilnDate(handle C.uintptr_t) C.double {
	c := contextOf(handle)
	defer c.recoverPanic()
	if c.app != nil {
		return C.double(C.kiln_date(c.app.runtime.c) / 1000)
	}
	return C.double(c.options.Now().UnixMilli())
}

//export kilnUptime
func kilnUptime(handle C.uintptr_t) C.double {
	c := contextOf(handle)
	if c.app != nil {
		return C.double(C.kiln_now(c.app.runtime.c)-c.app.c.started) / 1000
	}
	return C.double(time.Since(c.created).Seconds() * 1000)
}

//export kilnShouldStop
func kilnShouldStop(handle C.uintptr_t) C.int {
	if contextOf(handle).stopReason() != nil {
		return 1
	}
	return 0
}
