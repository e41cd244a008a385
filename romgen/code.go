package romgen

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/internal/ctables"
)

// function is a library function's KnCode record.
type function struct {
	naming
	index, length int
	// listed is set once a table entry has named it.
	listed bool
	// object stands for it if it has properties of its own, as a class's constructor does.
	object *object
}

// The words of a KnCode that wait for the constant table and the code.
const (
	recordConstants = 3
	recordEntry     = 4
)

func (f *function) value() word {
	if f.object != nil {
		return reference(f.object)
	}
	return reference(f)
}

func (f *function) words(r *rom) []word {
	source := r.library.Image.Functions[f.index]
	r.records = append(r.records, f)
	if r.code[f.index] == nil {
		r.code[f.index] = r.scan(source)
	}
	shape := r.functionShapes[source.Flags&isa.KindMask]
	if source.Captures > 0 {
		shape = r.header("KN_CODE", 0)
	}
	entryBytes := word{text: fmt.Sprintf("KN_F(%d)", source.Registers)}
	if source.Flags&isa.SlowEntryFlags != 0 {
		entryBytes.text = "KN_SLOW_ENTRY"
	}
	return []word{shape, textWord(f.name), reference(f), {}, {}, entryBytes}
}

// functionCode is a function's bytecode, and the operands in it that name constants.
type functionCode struct {
	bytes  []byte
	uses   []constantUse
	window int
}

type constantUse struct {
	pc    int
	wide  bool
	value word
}

func (r *rom) scan(source *image.Function) *functionCode {
	code := &functionCode{bytes: slices.Clone(source.Code)}
	for pc := 0; pc < len(code.bytes); {
		op := isa.Op(code.bytes[pc])
		pc++
		for _, operand := range op.Info().Operands {
			index, wide := int(code.bytes[pc]), operand.Size() > 1
			if operand == isa.List {
				pc += index
			} else if operand.NamesConstant() {
				if wide {
					index |= int(code.bytes[pc+1])<<8 | int(int8(code.bytes[pc+2]))<<16
				}
				value := r.constant(source, source.Window+index, operand)
				code.uses = append(code.uses, constantUse{pc, wide, r.reach(value)})
			}
			pc += operand.Size()
		}
	}
	return code
}

func (r *rom) constant(user *image.Function, index int, operand isa.Operand) word {
	library := r.library.Image
	if index < len(library.Strings) {
		return textWord(library.Strings[index])
	}
	switch constant := library.Constants[index-len(library.Strings)].(type) {
	case image.Copy:
		return r.constant(user, int(constant), operand)
	case image.Int:
		return integerWord(int(constant))
	case image.Double:
		return numberWord(float64(constant))
	case image.FunctionRef:
		if operand == isa.WideFunction {
			return reference(r.functions[constant])
		}
		return r.functions[constant].value()
	case image.StaticRef:
		return word{text: fmt.Sprintf("KN_STATIC(%d)", constant)}
	case image.Keys:
		var keys []word
		for _, key := range constant {
			keys = append(keys, textWord(library.Strings[key]))
		}
		return r.keys(keys, slices.Repeat([]byte{writable | enumerable | configurable}, len(keys)))
	case image.RuntimeRef:
		return r.runtimeFunction(isa.Runtime(constant))
	case image.External:
		return r.lookUp(string(constant), r.placeOf(user))
	default:
		panic(fmt.Sprintf("romgen: unknown constant %T", constant))
	}
}

func (r *rom) placeOf(source *image.Function) ctables.Position {
	// The compiler keeps no positions for the library.
	return ctables.Position{File: engineFolder + "/library, in " + cmp.Or(string(r.library.Image.Strings[source.Name]), "an anonymous function")}
}

// constantTable is rebuilt from the functions in ROM, so that it has nothing of those left out.
type constantTable struct {
	words rawCell
	// latest is the last index of each constant.
	latest map[word]int
}

func (t *constantTable) add(value word) {
	t.latest[value] = len(t.words)
	t.words = append(t.words, value)
}

// openWindow ends the table with a window that has all of a function's one-byte operands. Copying
// a constant in moves the window on, which may push another out.
func (t *constantTable) openWindow(code *functionCode) {
	for settled := false; !settled; {
		settled = true
		for _, use := range code.uses {
			index, present := t.latest[use.value]
			if !present || !use.wide && index < len(t.words)-isa.WindowSize {
				t.add(use.value)
				settled = false
			}
		}
	}
	code.window = max(0, len(t.words)-isa.WindowSize)
	for _, use := range code.uses {
		index := t.latest[use.value] - code.window
		code.bytes[use.pc] = byte(index)
		if use.wide {
			code.bytes[use.pc+1], code.bytes[use.pc+2] = byte(index>>8), byte(index>>16)
		}
	}
}

// placeCode adds the constant table and the bytecode, and completes the records.
func (r *rom) placeCode() error {
	// Neighbours in the source share the most constants.
	slices.SortStableFunc(r.records, func(a, b *function) int { return a.index - b.index })
	table := &constantTable{latest: map[word]int{}}
	bodies := new(rawCell)
	var data []byte
	entries := map[string]int{}
	for i, record := range r.records {
		code := r.code[record.index]
		if i == 0 || r.records[i-1].index != record.index {
			table.openWindow(code)
		}
		linked := *r.library.Image.Functions[record.index]
		linked.Code, linked.Length = code.bytes, record.length
		body, err := image.AppendFunctionBody(nil, &linked)
		if err != nil {
			return fmt.Errorf("%s: %w", r.placeOf(&linked), err)
		}
		entry, ok := entries[string(body)]
		if !ok {
			// Most bodies end with a zero, for no handlers, and most start with one, for no flags.
			data = bytes.TrimSuffix(data, body[:1])
			entry = len(data) + image.FunctionHeaderSize
			entries[string(body)] = entry
			data = append(data, body...)
		}
		words := r.contents[r.offsets[record]/4:]
		words[recordConstants] = word{target: &table.words, number: uint32(4 * code.window)}
		words[recordEntry] = word{target: bodies, number: uint32(entry)}
	}
	*bodies = pack(data)
	r.reach(reference(&table.words))
	r.reach(reference(bodies))
	r.place()
	return nil
}
