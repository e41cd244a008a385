package romgen

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/internal/ctables"
)

// word is 32 bits of ROM: C text if it has any, else the address of target plus number, else number.
type word struct {
	number uint32
	text   string
	target cell
}

// cell is something that engine/cells.h lays out. Cells that are equal as Go values are one cell.
type cell interface {
	words(r *rom) []word
}

var (
	undefined = word{number: uint32(isa.Undefined)}
	null      = word{number: uint32(isa.Null)}
)

func reference(target cell) word   { return word{number: 1, target: target} }
func integerWord(integer int) word { return word{number: uint32(integer) << 1} }

func textWord[T ~string](text T) word { return reference(textCell(text)) }

func keyWord[T ~string](name T) word {
	if index, err := strconv.Atoi(string(name)); err == nil && isa.IsIntegerKey(string(name)) {
		return integerWord(index)
	}
	return textWord(name)
}

func numberWord(number float64) word {
	const quietNaN = 0x7ff8 << 48
	switch {
	case math.IsNaN(number):
		return reference(doubleCell(quietNaN))
	case number == math.Trunc(number) && number >= isa.MinInt && number <= isa.MaxInt && (number != 0 || !math.Signbit(number)):
		return integerWord(int(number))
	default:
		return reference(doubleCell(math.Float64bits(number)))
	}
}

// pack turns bytes into words, padding the last with zeros.
func pack(data []byte) []word {
	words := make([]word, (len(data)+3)/4)
	for i := range words {
		var four [4]byte
		copy(four[:], data[4*i:])
		words[i].number = binary.LittleEndian.Uint32(four[:])
	}
	return words
}

func (r *rom) header(kind string, count int) word {
	return word{number: uint32(r.enumerators[kind]) | uint32(count)<<8}
}

type textCell image.Text

func (t textCell) words(*rom) []word { return pack(image.AppendStringCell(nil, image.Text(t))) }

type doubleCell uint64

func (d doubleCell) words(r *rom) []word {
	return []word{r.header("KN_DOUBLE", 0), {number: uint32(d)}, {number: uint32(d >> 32)}}
}

// symbolCell is a well-known symbol, by its name as a property of Symbol.
type symbolCell string

func (s symbolCell) words(r *rom) []word {
	return []word{r.header("KN_SYMBOL", 0), textWord("Symbol." + s)}
}

type valuesCell []word

func (v *valuesCell) words(r *rom) []word {
	return append([]word{r.header("KN_VALUES", len(*v))}, *v...)
}

// rawCell is words that need no work.
type rawCell []word

func (c *rawCell) words(*rom) []word { return *c }

// keys gives a KN_KEYS cell. Equal lists share one.
func (r *rom) keys(keys []word, attributes []byte) word {
	identity := fmt.Sprintf("%#v %v", keys, attributes)
	if len(keys) == 0 {
		identity = ""
	}
	if r.keyLists[identity] == nil {
		list := rawCell{r.header("KN_KEYS", len(keys))}
		list = append(append(list, keys...), pack(attributes)...)
		r.keyLists[identity] = &list
	}
	return reference(r.keyLists[identity])
}

func (r *rom) shape(class *expression, flags int32, prototype, keys word, count int) word {
	const oneInlineSlot = 1 << 24
	header := word{number: uint32(r.enumerators["KN_SHAPE"] | class.value<<8 | flags<<16 | oneInlineSlot)}
	if !class.known {
		header = word{text: fmt.Sprintf("%#x|%s<<8", header.number, class)}
	}
	// A shape in ROM has no link.
	return reference(&rawCell{header, {number: uint32(count)}, prototype, keys})
}

func (r *rom) builtInClass(name string) *expression {
	return &expression{text: name, value: r.enumerators[name], known: true}
}

// object is an object with a shape of its own.
type object struct {
	class      string
	prototype  word
	properties []*property
	byName     map[string]*property
	// fields follow its slot. In a C function they come from native.
	fields []word
	native *native
	frozen bool
}

func (o *object) words(r *rom) []word {
	flags := r.enumerators["KN_SHAPE_OWNED"] | r.enumerators["KN_SHAPE_WATCHED"]
	if o.frozen {
		flags |= r.enumerators["KN_SHAPE_NOT_EXTENSIBLE"]
	}
	var keys []word
	var attributes []byte
	var values valuesCell
	for _, p := range o.properties {
		keys, attributes, values = append(keys, p.key), append(attributes, p.attributes), append(values, p.value)
	}
	slot := undefined
	if len(values) > 0 {
		flags |= r.enumerators["KN_SHAPE_SPILLED"]
		slot = reference(&values)
	}
	words := []word{r.shape(r.builtInClass(o.class), flags, o.prototype, r.keys(keys, attributes), len(keys)), slot}
	if o.native != nil {
		return append(words, o.native.fields(r)...)
	}
	return append(words, o.fields...)
}

// native is a JSCFunctionDef and, as a cell, a function without properties of its own.
type native struct {
	naming
	at                  ctables.Position
	function, signature string
	length              int
	magic               *expression
}

func (n *native) fields(r *rom) []word {
	fields := []word{integerWord(r.addNative(n))}
	if n.signature == "generic_params" {
		fields = append(fields, undefined)
	}
	return fields
}

func (n *native) words(r *rom) []word {
	return append([]word{r.nativeShape, textWord(n.name)}, n.fields(r)...)
}
