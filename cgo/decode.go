package cgo

// Conversion from JavaScript to Go.

// #include "bridge.h"
import "C"

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"time"
	"unsafe"
)

var (
	valueType  = reflect.TypeFor[Value]()
	bytesType  = reflect.TypeFor[[]byte]()
	timeType   = reflect.TypeFor[time.Time]()
	bigIntType = reflect.TypeFor[*big.Int]()
)

// Export returns a copy of the value in Go's types: nil, bool, float64, string, *big.Int, []byte,
// time.Time, []any or map[string]any. Functions, symbols, and objects of other classes than Object
// stay Values.
func (v Value) Export() (any, error) {
	var exported any
	err := v.Decode(&exported)
	return exported, err
}

// Decode copies the value into what target points at, much as json.Unmarshal would. It coerces
// nothing: a value of the wrong kind is a [ConversionError].
func (v Value) Decode(target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("decoding needs a pointer that is not nil, and got %T", target)
	}
	if v.kind < String {
		return v.decode(nil, pointer.Elem(), 0)
	}
	_, err := v.use(v.context.current(), func(_ *Context, value *root) (C.JSValue, error) {
		return undefined, v.decode(value, pointer.Elem(), 0)
	})
	return err
}

// decodeResult decodes what a call into the engine gave.
func (c *Context) decodeResult(raw C.JSValue, err error, target reflect.Value, depth int) error {
	if err != nil {
		return err
	}
	v := c.wrapUnscoped(raw)
	defer v.Release()
	return v.decode(v.claim.root, target, depth)
}

// decode needs the value's root for the kinds that have one.
func (v Value) decode(held *root, target reflect.Value, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	c, kind := v.context, target.Kind()
	switch {
	case target.Type() == valueType:
		if held != nil {
			v = c.wrap(held.get())
		}
		target.Set(reflect.ValueOf(v))
	case v.kind <= Null && (kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map):
		target.SetZero()
	case kind == reflect.Interface && target.NumMethod() == 0:
		natural := reflect.New(v.naturalType(held)).Elem()
		if err := v.decode(held, natural, depth); err != nil {
			return err
		}
		target.Set(natural)
	case v.kind == BigInt && target.Type() == bigIntType:
		digits, err := c.text(held.get())
		integer, _ := new(big.Int).SetString(digits, 10)
		target.Set(reflect.ValueOf(integer))
		return err
	case kind == reflect.Pointer && target.Type() != bigIntType:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return v.decode(held, target.Elem(), depth+1)
	case v.kind == Boolean && kind == reflect.Bool:
		target.SetBool(v.number != 0)
	case v.kind == Number && (target.CanInt() || target.CanUint() || target.CanFloat()):
		return decodeNumber(v.number, target)
	case v.kind == String && kind == reflect.String:
		text, err := c.text(held.get())
		target.SetString(text)
		return err
	case v.kind == Object:
		defer c.roots.dropHeld(len(c.roots.held))
		return c.decodeObject(held, target, depth+1)
	default:
		return mismatch(v.kind, target)
	}
	return nil
}

func mismatch(found Kind, target reflect.Value) error {
	return conversionErrorf("cannot convert a JavaScript %s to %s", found, target.Type())
}

func holdsBytes(class C.int) bool {
	return class == C.JS_CLASS_ARRAY_BUFFER || class == C.JS_CLASS_UINT8_ARRAY ||
		class == C.JS_CLASS_UINT8C_ARRAY || class == C.JS_CLASS_DATA_VIEW
}

func (c *Context) isList(object *root) bool {
	class := C.JS_GetClassID(c.js, object.get())
	return C.JS_IsArray(c.js, object.get()) != 0 ||
		class >= C.JS_CLASS_UINT8C_ARRAY && class <= C.JS_CLASS_BIGUINT64_ARRAY
}

func (v Value) naturalType(held *root) reflect.Type {
	switch v.kind {
	case Boolean:
		return reflect.TypeFor[bool]()
	case Number:
		return reflect.TypeFor[float64]()
	case String:
		return reflect.TypeFor[string]()
	case BigInt:
		return bigIntType
	case Object:
		switch class := C.JS_GetClassID(v.context.js, held.get()); {
		case holdsBytes(class):
			return bytesType
		case v.context.isList(held):
			return reflect.TypeFor[[]any]()
		case class == C.JS_CLASS_DATE:
			return timeType
		case class == C.JS_CLASS_OBJECT:
			return reflect.TypeFor[map[string]any]()
		}
	}
	return valueType
}

func decodeNumber(number float64, target reflect.Value) error {
	whole := number == math.Trunc(number)
	switch {
	case target.CanFloat():
		target.SetFloat(number)
	case target.CanInt() && whole && number >= -(1<<63) && number < 1<<63 && !target.OverflowInt(int64(number)):
		target.SetInt(int64(number))
	case target.CanUint() && whole && number >= 0 && number < 1<<64 && !target.OverflowUint(uint64(number)):
		target.SetUint(uint64(number))
	default:
		return conversionErrorf("%v does not fit %s", number, target.Type())
	}
	return nil
}

func (c *Context) decodeObject(object *root, target reflect.Value, depth int) error {
	class, kind := C.JS_GetClassID(c.js, object.get()), target.Kind()
	switch {
	case target.Type() == timeType:
		if class == C.JS_CLASS_DATE {
			return c.decodeDate(object, target)
		}
	case kind == reflect.Slice && target.Type().Elem().Kind() == reflect.Uint8 && holdsBytes(class):
		bytes := C.JS_GetArrayBuffer(c.js, &c.scratch.size, object.get())
		if bytes == nil {
			return c.takeException()
		}
		target.SetBytes(C.GoBytes(unsafe.Pointer(bytes), C.int(c.scratch.size)))
		return nil
	case (kind == reflect.Slice || kind == reflect.Array) && c.isList(object):
		return c.decodeList(object, target, depth)
	case kind == reflect.Map && target.Type().Key().Kind() == reflect.String:
		return c.decodeMap(object, target, depth)
	case kind == reflect.Struct:
		return c.decodeStruct(object, target, depth)
	}
	return mismatch(Object, target)
}

func (c *Context) decodeDate(date *root, target reflect.Value) error {
	var milliseconds int64
	raw, err := c.callMethod(date, "getTime")
	if err := c.decodeResult(raw, err, reflect.ValueOf(&milliseconds).Elem(), 0); err != nil {
		return within(err, ".getTime()")
	}
	target.Set(reflect.ValueOf(time.UnixMilli(milliseconds).UTC()))
	return nil
}

func (c *Context) decodeList(list *root, target reflect.Value, depth int) error {
	var length int
	raw, err := c.get(list, "length")
	if err := c.decodeResult(raw, err, reflect.ValueOf(&length).Elem(), 0); err != nil {
		return withinProperty(err, "length")
	}
	switch {
	case length < 0 || length > c.options.Heap:
		// Only a sparse array can be so long, and Go's copy would not be sparse.
		return conversionErrorf("an array of length %d is longer than the heap has bytes", length)
	case target.Kind() == reflect.Slice:
		target.Set(reflect.MakeSlice(target.Type(), length, length))
	case length != target.Len():
		return conversionErrorf("an array of length %d does not fit %s", length, target.Type())
	}
	for i := range length {
		raw, err := c.get(list, i)
		if err := c.decodeResult(raw, err, target.Index(i), depth); err != nil {
			return withinElement(err, i)
		}
	}
	return nil
}

func (c *Context) decodeMap(object *root, target reflect.Value, depth int) error {
	var keys []string
	raw, err := c.check(C.JS_GetKeys(c.js, object.get()))
	if err := c.decodeResult(raw, err, reflect.ValueOf(&keys).Elem(), 0); err != nil {
		return err
	}
	target.Set(reflect.MakeMapWithSize(target.Type(), len(keys)))
	for _, key := range keys {
		element := reflect.New(target.Type().Elem()).Elem()
		raw, err := c.get(object, key)
		if err := c.decodeResult(raw, err, element, depth); err != nil {
			return withinProperty(err, key)
		}
		target.SetMapIndex(reflect.ValueOf(key).Convert(target.Type().Key()), element)
	}
	return nil
}

// decodeStruct leaves alone the fields whose property is undefined.
func (c *Context) decodeStruct(object *root, target reflect.Value, depth int) error {
	for _, field := range fieldsOf(target.Type()) {
		raw, err := c.get(object, field.key)
		if err == nil && raw == undefined {
			continue
		}
		place, unreachable := target.FieldByIndexErr(field.index)
		if unreachable != nil {
			return conversionErrorf("%s has a nil embedded pointer on the way to %s", target.Type(), field.key)
		}
		if err := c.decodeResult(raw, err, place, depth); err != nil {
			return withinProperty(err, field.key)
		}
	}
	return nil
}
