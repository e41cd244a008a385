package cgo

// Conversion from Go to JavaScript. A C.JSValue that these functions return is not rooted.

// #include "bridge.h"
import "C"

import (
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"
)

const (
	// maxDepth bounds the nesting of a converted value, and so ends a cycle.
	maxDepth       = 200
	maxSafeInteger = 1<<53 - 1
)

var errTooDeep = conversionErrorf("the value is cyclic, or nested more than %d deep", maxDepth)

// ValueOf converts a Go value.
func (c *Context) ValueOf(value any) (Value, error) {
	return c.perform(c.current(), func() (C.JSValue, error) { return c.encode(value, 0) })
}

func smallInteger(integer int) C.JSValue {
	return C.JSValue(uint32(integer) << 1)
}

func (c *Context) holdEncoded(value any, depth int) (*root, error) {
	raw, err := c.encode(value, depth)
	if err != nil {
		return nil, err
	}
	return c.hold(raw), nil
}

func (c *Context) encode(value any, depth int) (C.JSValue, error) {
	switch value := value.(type) {
	case nil:
		return null, nil
	case Value:
		return c.encodeValue(value)
	case int:
		return c.encodeInteger(int64(value))
	case float64:
		return c.encodeNumber(value)
	case string:
		return c.encodeString(value)
	}
	if depth > maxDepth {
		return undefined, errTooDeep
	}
	reflected := reflect.ValueOf(value)
	switch reflected.Kind() {
	case reflect.Pointer, reflect.Func, reflect.Map:
		if reflected.IsNil() {
			return null, nil
		}
	}

	defer c.roots.dropHeld(len(c.roots.held))
	switch value := value.(type) {
	case Func:
		return c.newFunction(value)
	case func(Call) (any, error):
		return c.newFunction(value)
	case []byte:
		return c.encodeBytes(value)
	case time.Time:
		return c.callGlobal("Date", C.FRAME_CF_CTOR, float64(value.UnixMilli()))
	case *big.Int:
		return c.callGlobal("BigInt", 0, value.String())
	case *Exception:
		if raw, err := c.encodeValue(value.Value); err == nil {
			return raw, nil
		}
		return c.newError(C.JS_CLASS_ERROR, value.Message), nil
	case error:
		return c.newError(C.JS_CLASS_ERROR, value.Error()), nil
	}
	return c.encodeReflected(reflected, depth+1)
}

func (c *Context) encodeValue(v Value) (C.JSValue, error) {
	switch {
	case v.kind == Undefined:
		return undefined, nil
	case v.kind == Null:
		return null, nil
	case v.kind == Boolean:
		return encodeBool(v.number != 0), nil
	case v.kind == Number:
		return c.encodeNumber(v.number)
	case v.context != c:
		return undefined, errOtherContext
	case !v.claim.valid():
		return undefined, ErrReleased
	}
	return v.claim.root.get(), nil
}

func encodeBool(value bool) C.JSValue {
	if value {
		return jsTrue
	}
	return jsFalse
}

func (c *Context) encodeInteger(integer int64) (C.JSValue, error) {
	if integer < -maxSafeInteger || integer > maxSafeInteger {
		return undefined, inexact(integer)
	}
	if integer >= -1<<30 && integer < 1<<30 {
		return smallInteger(int(integer)), nil
	}
	return c.encodeNumber(float64(integer))
}

func inexact(integer any) error {
	return conversionErrorf("%d is too large for a number to hold exactly; use a *big.Int", integer)
}

func (c *Context) encodeNumber(number float64) (C.JSValue, error) {
	return c.check(C.JS_NewFloat64(c.js, C.double(number)))
}

func (c *Context) encodeString(text string) (C.JSValue, error) {
	return c.check(C.JS_NewStringLen(c.js, textPointer(text), C.size_t(len(text))))
}

func (c *Context) encodeBytes(bytes []byte) (C.JSValue, error) {
	start := textPointer(unsafe.String(unsafe.SliceData(bytes), len(bytes)))
	raw, err := c.check(C.JS_NewArrayBufferCopy(c.js, (*C.uint8_t)(unsafe.Pointer(start)), C.size_t(len(bytes))))
	if err != nil {
		return undefined, err
	}
	buffer := c.wrapUnscoped(raw)
	defer buffer.Release()
	return c.callGlobal("Uint8Array", C.FRAME_CF_CTOR, buffer)
}

func (c *Context) holdGlobal(name string) (*root, error) {
	raw, err := c.get(c.hold(C.JS_GetGlobalObject(c.js)), name)
	return c.hold(raw), err
}

func (c *Context) callGlobal(name string, flags int, arguments ...any) (C.JSValue, error) {
	function, err := c.holdGlobal(name)
	if err != nil {
		return undefined, err
	}
	return c.call(function, c.hold(undefined), arguments, flags, 0)
}

func (c *Context) encodeReflected(value reflect.Value, depth int) (C.JSValue, error) {
	switch kind := value.Kind(); {
	case kind == reflect.Bool:
		return encodeBool(value.Bool()), nil
	case value.CanInt():
		return c.encodeInteger(value.Int())
	case value.CanUint():
		if value.Uint() > maxSafeInteger {
			return undefined, inexact(value.Uint())
		}
		return c.encodeInteger(int64(value.Uint()))
	case value.CanFloat():
		return c.encodeNumber(value.Float())
	case kind == reflect.String:
		return c.encodeString(value.String())
	case kind == reflect.Pointer:
		return c.encode(value.Elem().Interface(), depth)
	case kind == reflect.Slice, kind == reflect.Array:
		return c.encodeArray(value, depth)
	case kind == reflect.Map && value.Type().Key().Kind() == reflect.String:
		return c.encodeMap(value, depth)
	case kind == reflect.Struct:
		return c.encodeStruct(value, depth)
	case kind == reflect.Func:
		function, err := adapt(value)
		if err != nil {
			return undefined, err
		}
		return c.newFunction(function)
	}
	return undefined, conversionErrorf("JavaScript has no counterpart of %s", value.Type())
}

func (c *Context) encodeArray(list reflect.Value, depth int) (C.JSValue, error) {
	raw, err := c.check(C.JS_NewArray(c.js, 0))
	if err != nil {
		return undefined, err
	}
	array := c.hold(raw)
	for i := range list.Len() {
		if err := c.set(array, i, list.Index(i).Interface(), depth); err != nil {
			return undefined, withinElement(err, i)
		}
	}
	return array.get(), nil
}

func (c *Context) encodeMap(entries reflect.Value, depth int) (C.JSValue, error) {
	values := make(map[string]any, entries.Len())
	for key, value := range entries.Seq2() {
		values[key.String()] = value.Interface()
	}
	return c.encodeObject(slices.Sorted(maps.Keys(values)), values, depth)
}

func (c *Context) encodeStruct(record reflect.Value, depth int) (C.JSValue, error) {
	var keys []string
	values := map[string]any{}
	for _, field := range fieldsOf(record.Type()) {
		// The error is for a field of an embedded pointer that is nil.
		if value, err := record.FieldByIndexErr(field.index); err == nil && (!field.omitEmpty || !value.IsZero()) {
			keys = append(keys, field.key)
			values[field.key] = value.Interface()
		}
	}
	return c.encodeObject(keys, values, depth)
}

func (c *Context) encodeObject(keys []string, values map[string]any, depth int) (C.JSValue, error) {
	raw, err := c.check(C.JS_NewObject(c.js))
	if err != nil {
		return undefined, err
	}
	object := c.hold(raw)
	for _, key := range keys {
		if key == "__proto__" {
			err = c.defineOwn(object, key)
		}
		if err == nil {
			err = c.set(object, key, values[key], depth)
		}
		if err != nil {
			return undefined, withinProperty(err, key)
		}
	}
	return object.get(), nil
}

// defineOwn makes a property, so that assigning to it does not reach an inherited setter.
func (c *Context) defineOwn(object *root, key string) error {
	constructor, err := c.holdGlobal("Object")
	if err != nil {
		return err
	}
	target := c.wrapUnscoped(object.get())
	defer target.Release()
	_, err = c.callMethod(constructor, "defineProperty", target, key,
		map[string]bool{"writable": true, "enumerable": true, "configurable": true})
	return err
}

func withinElement(err error, index int) error {
	return withinNested(err, "["+strconv.Itoa(index)+"]")
}

func withinProperty(err error, key string) error {
	return withinNested(err, "."+key)
}

// withinNested leaves out the path round a cycle, which would only repeat itself.
func withinNested(err error, step string) error {
	if err == errTooDeep {
		return err
	}
	return within(err, step)
}

// field is a struct's field as JavaScript sees it.
type field struct {
	key       string
	index     []int
	omitEmpty bool
}

var fieldCache sync.Map // of reflect.Type to []field

// fieldsOf lists the exported fields, with those of embedded structs, named by their json tags.
func fieldsOf(record reflect.Type) []field {
	if cached, ok := fieldCache.Load(record); ok {
		return cached.([]field)
	}
	var fields []field
	for _, declared := range reflect.VisibleFields(record) {
		key, options, _ := strings.Cut(declared.Tag.Get("json"), ",")
		inner := declared.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if !declared.IsExported() || key == "-" || declared.Anonymous && inner.Kind() == reflect.Struct {
			continue
		}
		if key == "" {
			key = declared.Name
		}
		omit := strings.Contains(options, "omitempty") || strings.Contains(options, "omitzero")
		fields = append(fields, field{key, declared.Index, omit})
	}
	fieldCache.Store(record, fields)
	return fields
}
