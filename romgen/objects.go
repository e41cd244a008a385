package romgen

import (
	"math"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/internal/ctables"
)

// The attributes of a property, as engine/cells.h has them.
const (
	writable = 1 << iota
	enumerable
	configurable
	accessor
)

// world is every object that the tables describe, whether or not it will be in the ROM.
type world struct {
	*tables
	scope
	library  *compiler.Library
	mistakes *Mistakes

	global  *object
	objects []*object
	classes map[*classDef]*class
	// claims are the classes that have an id, in order.
	claims []*class
	// functions are the library's, by their index in its image.
	functions []*function
	// declared starts the table of natives.
	declared []*native
}

// class is what a JSClassDef gives. A plain object is both its value and its prototype.
type class struct {
	*classDef
	value, prototype *object
}

type property struct {
	at         ctables.Position
	name       string
	key, value word
	attributes byte
}

func newWorld(all *tables, library *compiler.Library, mistakes *Mistakes) *world {
	w := &world{tables: all, library: library, mistakes: mistakes, classes: map[*classDef]*class{}}
	for index, code := range library.Image.Functions {
		w.functions = append(w.functions, &function{index: index, length: code.Length})
	}
	w.global = w.newObject(w.named("ObjectPrototype", ctables.Position{File: "the global object"}))
	w.scope = newScope(w.global)

	w.addAll(w.global, all.globals)
	if w.global.find("globalThis") == nil {
		w.add(w.global, property{name: "globalThis", value: reference(w.global), attributes: writable | configurable})
	}
	for _, global := range w.global.properties {
		w.define(global, isStandard(global.at))
	}
	modules := w.newObject(null)
	w.addAll(modules, all.modules)
	w.defined["romModules"] = &property{value: reference(modules)}
	for _, private := range all.private {
		if private.kind == "LIBRARY_OMIT" {
			w.omit(private)
		} else if made, ok := w.property(private, true); ok {
			w.define(made, true)
		}
	}
	for _, definition := range all.classes {
		w.class(definition)
	}
	w.declared = []*native{{function: "js_call_host", signature: "generic_params"}}
	for _, declaration := range all.declared {
		if declaration.kind != "CFUNC" {
			mistakes.add(declaration.at, "js_c_function_decl holds only C functions")
			continue
		}
		w.declared = append(w.declared, w.native(declaration, declaration.function, declaration.name, declaration.length))
	}
	w.resolveAll()
	return w
}

func isStandard(at ctables.Position) bool { return strings.HasPrefix(at.File, engineFolder) }

func (w *world) newObject(prototype word) *object {
	made := &object{class: "JS_CLASS_OBJECT", prototype: prototype, byName: map[string]*property{}}
	w.objects = append(w.objects, made)
	return made
}

func (o *object) find(name string) *property { return o.byName[name] }

func (w *world) add(to *object, added property) {
	if other := to.find(added.name); other != nil {
		w.mistakes.add(added.at, "the property %q is already defined at %s", added.name, other.at)
		return
	}
	added.key = w.key(added.at, added.name)
	to.properties = append(to.properties, &added)
	to.byName[added.name] = &added
}

func (w *world) addAll(to *object, entries []*entry) {
	for _, e := range entries {
		if made, ok := w.property(e, false); ok {
			w.add(to, *made)
		}
	}
}

// addDefault adds a property that romgen supplies, unless the table gives its own.
func (w *world) addDefault(to *object, entries []*entry, added property) {
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.name == added.name }) {
		w.add(to, added)
	}
}

func (w *world) key(at ctables.Position, name string) word {
	if symbol, ok := strings.CutPrefix(name, "[Symbol."); ok && strings.HasSuffix(symbol, "]") {
		return w.symbol(at, strings.TrimSuffix(symbol, "]"))
	}
	return keyWord(name)
}

func (w *world) symbol(at ctables.Position, name string) word {
	if !slices.Contains(wellKnownSymbols, name) {
		w.mistakes.add(at, "Symbol.%s is not a well-known symbol", name)
	}
	return reference(symbolCell(name))
}

// property makes an entry's value. A private function has no name until an alias gives it one.
func (w *world) property(e *entry, private bool) (*property, bool) {
	made := &property{at: e.at, name: e.name, value: undefined, attributes: byte(e.flags)}
	switch e.kind {
	case "CFUNC", "LIBRARY":
		made.value, made.attributes = w.callable(e, e.function, e.name, e.length), writable|configurable
		if e.function == "" {
			w.mistakes.add(e.at, "the function of %q is NULL", e.name)
		}
		if callable, ok := made.value.target.(nameable); ok && private {
			callable.label().provisional = true
			if e.kind == "CFUNC" {
				callable.label().name = ""
			}
		}
	case "CGETSET", "LIBRARY_GETSET":
		made.value, made.attributes = reference(w.accessorPair(e)), accessor|configurable
	case "CLASS":
		if e.class == nil {
			w.mistakes.add(e.at, "%q has no class or object definition", e.name)
			return nil, false
		}
		made.value, made.attributes = reference(w.class(e.class).value), writable|configurable
	case "PROP_DOUBLE":
		made.value = numberWord(e.number)
	case "PROP_STRING":
		made.value = textWord(e.text)
	case "PROP_NULL":
		made.value = null
	case "PROP_TRUE":
		made.value = word{number: uint32(isa.True)}
	case "PROP_UNDEFINED":
	case "SYMBOL":
		made.value = w.symbol(e.at, e.name)
	case "ALIAS":
		made.value = w.named(e.text, e.at)
	default:
		w.mistakes.add(e.at, "%q is no kind of entry that kiln_tables.h has", e.name)
		return nil, false
	}
	return made, true
}

func (w *world) accessorPair(e *entry) *valuesCell {
	if e.kind == "LIBRARY_GETSET" && e.function == e.setter {
		both := w.frozenFunction(e)
		return &valuesCell{both, both}
	}
	return &valuesCell{w.callable(e, e.function, "get "+e.name, 0), w.callable(e, e.setter, "set "+e.name, 1)}
}

// frozenFunction makes what the standard calls %ThrowTypeError%, once for all its entries.
func (w *world) frozenFunction(e *entry) word {
	if index, ok := w.library.Exports[e.function]; ok && w.functions[index].object != nil {
		return w.functions[index].value()
	}
	code := w.export(e.at, e.function, "", 0)
	if code == nil {
		return undefined
	}
	code.object = w.newObject(w.named("FunctionPrototype", e.at))
	code.object.class, code.object.fields, code.object.frozen = "JS_CLASS_CLOSURE", []word{reference(code)}, true
	for _, own := range functionProperties(e.at, "", 0) {
		own.attributes = 0
		w.add(code.object, own)
	}
	return code.value()
}

func (w *world) callable(e *entry, symbol, name string, length int) word {
	switch {
	case symbol == "":
		return undefined
	case strings.HasPrefix(e.kind, "LIBRARY"):
		if exported := w.export(e.at, symbol, name, length); exported != nil {
			return reference(exported)
		}
		return undefined
	default:
		return reference(w.native(e, symbol, name, length))
	}
}

func (w *world) native(e *entry, symbol, name string, length int) *native {
	if _, ok := nativeParameters[e.signature]; !ok {
		w.mistakes.add(e.at, "%q is no kind of C function: see JSCFunctionDefEnum", e.signature)
	}
	if e.magic != nil && e.magic.known && (e.magic.value < math.MinInt16 || e.magic.value > math.MaxInt16) {
		w.mistakes.add(e.at, "the magic %d does not fit in 16 signed bits", e.magic.value)
	}
	return &native{naming: naming{name: name}, at: e.at, function: symbol, signature: e.signature, length: length, magic: e.magic}
}

// export names a library function. A second entry for it gets another function with the same code.
func (w *world) export(at ctables.Position, symbol, name string, length int) *function {
	index, ok := w.library.Exports[symbol]
	if !ok {
		w.mistakes.add(at, "the library exports no function %s", symbol)
		return nil
	}
	exported := w.functions[index]
	if exported.listed {
		exported = &function{index: index}
	}
	exported.listed, exported.name, exported.length = true, name, length
	return exported
}

func (w *world) class(definition *classDef) *class {
	if made, ok := w.classes[definition]; ok {
		return made
	}
	made := &class{classDef: definition, prototype: w.newObject(w.named("ObjectPrototype", definition.at))}
	made.value = made.prototype
	w.classes[definition] = made
	// The functions of Function's subclasses share its class id, and differ only in their shapes.
	if definition.id != nil && (definition.parent == nil || !w.hasID(definition, "JS_CLASS_CLOSURE")) {
		w.claim(made)
	}
	switch definition.signature {
	case "":
		w.addAll(made.value, definition.own)
	case "prototype":
		w.imply(strings.TrimSuffix(definition.name, "Prototype")+"Prototype", made.prototype)
		w.addAll(made.value, definition.own)
	default:
		w.fillClass(made)
	}
	if definition.inherits == "null" {
		made.prototype.prototype = null
	} else if definition.inherits != "" {
		made.prototype.prototype = w.named(definition.inherits, definition.at)
	}
	return made
}

func (w *world) hasID(definition *classDef, id string) bool {
	return definition.id != nil && definition.id.known && definition.id.value == w.enumerators[id]
}

func (w *world) claim(claimant *class) {
	id, first := claimant.id, w.enumerators["JS_CLASS_USER"]
	if isStandard(claimant.at) {
		first = 0
	}
	if id.known && (id.value < first || id.value > math.MaxUint8) {
		w.mistakes.add(claimant.at, "the class id %s is %d; it must be from JS_CLASS_USER (%d) to 255", id.text, id.value, first)
		return
	}
	for _, other := range w.claims {
		if other.id.String() == id.String() {
			w.mistakes.add(claimant.at, "the class id %s is already that of %q at %s", id.text, other.name, other.at)
			return
		}
	}
	w.claims = append(w.claims, claimant)
}

func (w *world) fillClass(made *class) {
	definition, prototype := made.classDef, made.prototype
	constructor := w.newObject(w.named("FunctionPrototype", made.at))
	made.value = constructor
	w.imply(made.name, constructor)
	w.imply(made.name+"Prototype", prototype)
	if made.parent != nil {
		parent := w.class(made.parent)
		prototype.prototype = reference(parent.prototype)
		if parent.value != parent.prototype {
			constructor.prototype = reference(parent.value)
		}
	}
	w.makeCallable(constructor, definition)
	for _, own := range functionProperties(made.at, made.name, made.length) {
		w.addDefault(constructor, definition.own, own)
	}
	if !w.hasID(definition, "JS_CLASS_PROXY") {
		w.addDefault(constructor, definition.own, property{at: made.at, name: "prototype", value: reference(prototype)})
	}
	w.addAll(constructor, definition.own)

	w.makeExotic(made)
	w.addDefault(prototype, definition.prototype, property{
		at: made.at, name: "constructor", value: reference(constructor), attributes: writable | configurable,
	})
	w.addAll(prototype, definition.prototype)
}

func functionProperties(at ctables.Position, name string, length int) []property {
	return []property{
		{at: at, name: "length", value: integerWord(length), attributes: configurable},
		{at: at, name: "name", value: textWord(name), attributes: configurable},
	}
}

func (w *world) makeCallable(constructor *object, definition *classDef) {
	switch {
	case definition.function == "":
		w.mistakes.add(definition.at, "the class %q has no constructor; give it one that throws", definition.name)
	case definition.signature != "library":
		e := &entry{at: definition.at, signature: definition.signature, magic: definition.id}
		constructor.class, constructor.native = "JS_CLASS_C_FUNCTION", w.native(e, definition.function, definition.name, definition.length)
	default:
		if code := w.export(definition.at, definition.function, definition.name, definition.length); code != nil {
			constructor.class, constructor.fields = "JS_CLASS_CLOSURE", []word{reference(code)}
			code.object = constructor
			if w.library.Image.Functions[code.index].Flags&isa.FlagConstructor == 0 {
				w.mistakes.add(definition.at, "%s is no constructor: it must mention new.target", definition.function)
			}
		}
	}
}

// makeExotic handles the prototypes that the standard makes instances of their own class.
func (w *world) makeExotic(made *class) {
	prototype := made.prototype
	is := func(class string) bool { return made.parent == nil && w.hasID(made.classDef, class) }
	switch {
	case is("JS_CLASS_OBJECT"):
		prototype.prototype = null
	case is("JS_CLASS_ARRAY"):
		prototype.class = "JS_CLASS_SPARSE_ARRAY"
		w.addDefault(prototype, made.classDef.prototype, property{at: made.at, name: "length", value: integerWord(0), attributes: writable})
	case is("JS_CLASS_STRING"):
		prototype.class, prototype.fields = "JS_CLASS_STRING", []word{textWord("")}
	case is("JS_CLASS_NUMBER"):
		prototype.class, prototype.fields = "JS_CLASS_NUMBER", []word{integerWord(0)}
	case is("JS_CLASS_BOOLEAN"):
		prototype.class, prototype.fields = "JS_CLASS_BOOLEAN", []word{{number: uint32(isa.False)}}
	case is("JS_CLASS_CLOSURE"):
		prototype.class = "JS_CLASS_C_FUNCTION"
		prototype.native = &native{at: made.at, function: "js_return_undefined", signature: "generic"}
		for _, own := range functionProperties(made.at, "", 0) {
			w.addDefault(prototype, made.classDef.prototype, own)
		}
	}
}
