package snapshot

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
)

// maxTextBytes is also the limit on a whole image. Slices of one string each get their own text, so
// they can take far more room than they did in the heap.
const maxTextBytes = 64 << 20

// graph is all that the device can reach: from main, through the heap and through the code.
type graph struct {
	memory
	img *image.Image
	// cells are in order of their distance from the roots.
	cells  []*cell
	cellAt map[value]*cell
	// texts has the text of each string that was reached.
	texts     map[value]image.Text
	textBytes int
	imports

	// overlays has those of flash objects that have not been reached yet.
	overlays map[value]value
	changes  []change
	registry value

	liveFunctions              []bool
	readStatics, storedStatics []bool
	pendingFunctions           []int
	pendingValues              []value
	// weakValues wait for their keys.
	weakValues map[value][]value
	err        error
}

func reach(img *image.Image, heap *cgo.HeapMap) (*graph, error) {
	g := &graph{
		memory: memory{heap, len(img.Functions)}, img: img, registry: undefined,
		cellAt: map[value]*cell{}, texts: map[value]image.Text{}, overlays: map[value]value{}, weakValues: map[value][]value{},
		liveFunctions: make([]bool, len(img.Functions)),
		readStatics:   make([]bool, img.Statics), storedStatics: make([]bool, img.Statics),
	}
	g.findPaths()
	g.need(value(heap.Root))
	g.readOverlays()
	for g.err == nil && len(g.pendingValues)+len(g.pendingFunctions) > 0 {
		values, functions := g.pendingValues, g.pendingFunctions
		g.pendingValues, g.pendingFunctions = nil, nil
		for _, index := range functions {
			g.scanCode(img.Functions[index])
		}
		for _, v := range values {
			g.visit(v)
		}
	}
	if g.err != nil {
		return nil, g.err
	}
	g.dropDeadEntries()
	g.makeRegistry()
	return g, nil
}

func (g *graph) need(values ...value) {
	for _, v := range values {
		if v.isReference() {
			g.pendingValues = append(g.pendingValues, v)
		}
	}
}

func (g *graph) needFunction(index int) {
	if !g.liveFunctions[index] {
		g.liveFunctions[index] = true
		g.pendingFunctions = append(g.pendingFunctions, index)
	}
}

func (g *graph) record(index int) value { return value(g.Functions) + value(index)*functionRecordSize }

// scanCode follows what a function that may run refers to. So a static that only start-up used
// keeps nothing alive.
func (g *graph) scanCode(function *image.Function) {
	for pc := 0; pc < len(function.Code); {
		// The engine has verified this code.
		instruction, _ := function.InstructionAt(pc)
		pc = instruction.Next
		for i, operand := range instruction.Op.Info().Operands {
			if !operand.NamesConstant() {
				continue
			}
			switch constant := g.img.Constant(function.Window + instruction.Operands[i]).(type) {
			case image.FunctionRef:
				g.need(g.record(int(constant)))
			case image.StaticRef:
				if instruction.Op == isa.SetStatic || instruction.Op == isa.SetStaticWide {
					g.storedStatics[constant] = true
				} else if !g.readStatics[constant] {
					g.readStatics[constant] = true
					g.need(value(g.Statics[constant]))
				}
			}
		}
	}
}

func (g *graph) visit(v value) {
	if _, seen := g.texts[v]; seen || g.cellAt[v] != nil || g.err != nil {
		return
	}
	if index, ok := g.function(v); ok {
		g.needFunction(index)
		g.noteChanges(v)
		return
	}
	switch {
	case g.isString(v):
		g.texts[v] = g.text(v)
		if g.textBytes += len(g.texts[v]); g.textBytes > maxTextBytes {
			g.err = fmt.Errorf("start-up left more than %d MiB of strings", maxTextBytes>>20)
		}
	case g.is(v, kindDouble), g.is(v, kindBigInt):
	case g.inROM(v):
		g.needImport(v)
	default:
		g.addCell(v)
	}
}

func (g *graph) addCell(address value) {
	c, err := g.cell(address)
	if err != nil {
		g.err = err
		return
	}
	g.cells, g.cellAt[address] = append(g.cells, c), c
	g.need(g.weakValues[address]...)
	g.need(c.prototype, c.code)
	g.need(c.fields...)
	for _, p := range c.properties {
		g.need(p.key, p.value, p.setter)
	}
	if c.isView() && g.is(c.fields[0], kindBytes) {
		g.addCell(c.fields[0])
		g.cellAt[c.fields[0]].data = g.data(c.fields[0], c.numbers[0]<<g.ElementShifts[c.class])
	}
	if !c.isWeak() {
		g.need(c.items...)
		return
	}
	for i := 0; i < len(c.items); i += 2 {
		if key := c.items[i]; g.inHeap(key) && g.cellAt[key] == nil {
			g.weakValues[key] = append(g.weakValues[key], c.items[i+1])
		} else {
			g.need(c.items[i : i+2]...)
		}
	}
}

func (g *graph) dropDeadEntries() {
	for _, c := range g.cells {
		if !c.isWeak() {
			continue
		}
		var kept []value
		for i := 0; i < len(c.items); i += 2 {
			if key := c.items[i]; key != hole && (!g.inHeap(key) || g.cellAt[key] != nil) {
				kept = append(kept, c.items[i:i+2]...)
			}
		}
		c.items = kept
	}
}

// makeRegistry gives Symbol.for an object with the registered symbols that are still in use.
func (g *graph) makeRegistry() {
	// Any address that no other cell has will do.
	registry := &cell{address: value(g.Heap.Address) - 3, record: recordObject, object: object{class: classObject, prototype: null}}
	for _, c := range g.cells {
		if c.record != recordSymbol || c.flags&symbolRegistered == 0 {
			continue
		}
		key := c.fields[0]
		if text := string(g.texts[key]); isa.IsIntegerKey(text) {
			number, _ := strconv.Atoi(text)
			key = value(number << 1)
		}
		registry.properties = append(registry.properties, property{key, c.address, undefined, plain})
	}
	if len(registry.properties) > 0 {
		g.registry = registry.address
		g.cells, g.cellAt[g.registry] = append(g.cells, registry), registry
	}
}

var errNoPath = errors.New("start-up left a part of the standard library that a snapshot cannot name")

// static gives what the device starts with.
func (g *graph) static(index int) value {
	if !g.readStatics[index] {
		return undefined
	}
	return value(g.Statics[index])
}

func (g *graph) knownStatics() map[int]Known {
	known := map[int]Known{}
	for index, read := range g.readStatics {
		if constant := g.known(g.static(index)); read && !g.storedStatics[index] && constant != nil {
			known[index] = constant
		}
	}
	return known
}

func (g *graph) known(v value) Known {
	code := v
	if c := g.cellAt[v]; c != nil && c.is(classClosure) {
		code = c.code
	}
	index, isFunction := g.function(code)
	text, isText := g.texts[v]
	switch {
	case isFunction:
		return Closure{index, code == v}
	case isText:
		return text
	case v.isInteger():
		return float64(v.integer())
	case g.is(v, kindDouble):
		return g.double(v)
	case v == undefined:
		return Undefined{}
	case v == null:
		return Null{}
	case v == value(isa.True), v == value(isa.False):
		return v == value(isa.True)
	}
	return nil
}
