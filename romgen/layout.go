package romgen

import (
	"fmt"
	"slices"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/internal/ctables"
)

// maxROMBytes is one segment of a 64-bit host's address space.
const maxROMBytes = 4 << 20

// atomsPerRun trades the size of the atoms' index against the steps of a search.
const atomsPerRun = 6

// rom is the members of a JSSTDLibraryDef.
type rom struct {
	*world
	contents []word
	offsets  map[cell]uint32
	// queue holds the cells that have been reached, in order. The first `placed` have offsets.
	queue  []cell
	placed int
	// Once holdAtoms is set, the atoms that are reached wait here, to be placed together.
	holdAtoms bool
	atoms     []image.Text

	atomMarks, names, runtime []word
	declaredNames             []word
	classShapes               []classShape
	functionShapes            []word
	nativeShape               word
	natives                   []*native
	// snapshots is nil in a ROM without the optional parts.
	snapshots *snapshotFacts

	keyLists map[string]*rawCell
	records  []*function
	code     map[int]*functionCode
}

type classShape struct {
	id        *expression
	shape     word
	finalizer string
}

// layOut places every cell that the engine can reach, and no other.
func layOut(w *world, names engineNames) (*rom, error) {
	r := &rom{world: w, offsets: map[cell]uint32{}, keyLists: map[string]*rawCell{}, code: map[int]*functionCode{}}
	if err := r.placeFixedCells(); err != nil {
		return nil, err
	}
	r.holdAtoms = true
	for _, declared := range w.declared {
		r.addNative(declared)
		r.declaredNames = append(r.declaredNames, r.reach(textWord(declared.name)))
	}
	r.makeShapes()
	for _, use := range names {
		if use.macro == "ATOM" {
			r.names = append(r.names, r.reach(keyWord(use.name)))
		} else {
			r.names = append(r.names, r.reach(w.lookUp(use.name, use.at)))
		}
	}
	for number := range isa.RuntimeCount() {
		r.runtime = append(r.runtime, r.reach(w.runtimeFunction(isa.Runtime(number))))
	}
	r.reach(reference(w.global))
	r.place()
	if err := r.placeCode(); err != nil {
		return nil, err
	}
	r.placeAtoms()
	if size := 4 * len(r.contents); size > maxROMBytes {
		return nil, fmt.Errorf("the ROM would take %d bytes; the limit is %d", size, maxROMBytes)
	}
	r.checkSignatures()
	return r, nil
}

func (w *world) runtimeFunction(number isa.Runtime) word {
	return w.lookUp(number.String(), ctables.Position{File: "compiler/isa/runtime.go"})
}

func (r *rom) reach(value word) word {
	if _, reached := r.offsets[value.target]; value.target != nil && !reached {
		r.offsets[value.target] = 0
		if text, ok := value.target.(textCell); ok && r.holdAtoms && !isa.IsIntegerKey(string(text)) {
			r.atoms = append(r.atoms, image.Text(text))
		} else {
			r.queue = append(r.queue, value.target)
		}
	}
	return value
}

func (r *rom) place() {
	for ; r.placed < len(r.queue); r.placed++ {
		next := r.queue[r.placed]
		r.offsets[next] = uint32(4 * len(r.contents))
		for _, value := range next.words(r) {
			r.contents = append(r.contents, r.reach(value))
		}
	}
}

func (r *rom) placeFixedCells() error {
	fixed := []struct {
		name string
		word
	}{
		{"KN_ROM_EMPTY_VALUES", reference(&valuesCell{})},
		{"KN_ROM_EMPTY_KEYS", r.keys(nil, nil)},
		{"KN_ROM_UNDEFINED_BOX", reference(&rawCell{r.header("KN_BOX", 0), undefined})},
		{"KN_ROM_EMPTY_STRING", textWord("")},
		{"KN_ROM_CHARACTERS", textWord("\x00")},
	}
	for _, first := range fixed {
		r.reach(first.word)
		r.place()
		if offset, ok := r.enumerators[first.name]; !ok || uint32(offset) != r.offsets[first.target] {
			return fmt.Errorf("engine/rom.h does not have %s at %d: this romgen is for another version of the engine", first.name, r.offsets[first.target])
		}
	}
	for character := range rune(256) {
		r.reach(textWord(string(character)))
	}
	r.place()
	return nil
}

func (r *rom) addNative(added *native) int {
	r.natives = append(r.natives, added)
	return len(r.natives) - 1
}

func (r *rom) makeShapes() {
	prototype := func(name string) word {
		return r.prototypeWord(r.named(name, ctables.Position{File: engineFolder + "/engine/rom.h"}))
	}
	shared := func(id *expression, flags int32, prototype word) word {
		return r.reach(r.shape(id, flags, prototype, r.keys(nil, nil), 0))
	}
	id := func(name string) int32 { return r.enumerators[name] }
	lazy := id("KN_SHAPE_LAZY")

	prototypes := map[int32]word{id("JS_CLASS_PROXY"): null}
	var userShapes []classShape
	for _, claimant := range r.claims {
		if claimant.id.known && claimant.id.value < id("JS_CLASS_USER") {
			if claimant.id.value != id("JS_CLASS_PROXY") {
				prototypes[claimant.id.value] = reference(claimant.prototype)
			}
			continue
		}
		userShapes = append(userShapes, classShape{claimant.id, shared(claimant.id, 0, reference(claimant.prototype)), claimant.finalizer})
	}
	prototypes[id("JS_CLASS_SPARSE_ARRAY")] = prototype("ArrayPrototype")
	for _, class := range []string{"JS_CLASS_CLOSURE", "JS_CLASS_C_FUNCTION", "JS_CLASS_BOUND_FUNCTION"} {
		prototypes[id(class)] = prototype("FunctionPrototype")
	}
	for class := range id("JS_CLASS_USER") {
		inherited, ok := prototypes[class]
		if !ok {
			inherited = prototype("ObjectPrototype")
		}
		var flags int32
		if class == id("JS_CLASS_CLOSURE") || class == id("JS_CLASS_C_FUNCTION") {
			flags = lazy
		}
		number := &expression{value: class, known: true}
		r.classShapes = append(r.classShapes, classShape{id: number, shape: shared(number, flags, inherited)})
	}
	r.classShapes = append(r.classShapes, userShapes...)

	r.nativeShape = r.classShapes[id("JS_CLASS_C_FUNCTION")].shape
	r.functionShapes = []word{r.classShapes[id("JS_CLASS_CLOSURE")].shape}
	for _, kind := range []string{"Generator", "Async", "AsyncGenerator"} {
		r.functionShapes = append(r.functionShapes, shared(r.builtInClass("JS_CLASS_CLOSURE"), lazy, prototype(kind+"FunctionPrototype")))
	}
}

func (r *rom) placeAtoms() {
	slices.SortFunc(r.atoms, image.Compare)
	for i, text := range r.atoms {
		r.queue = append(r.queue, textCell(text))
		if i%atomsPerRun == 0 {
			r.atomMarks = append(r.atomMarks, textWord(text))
		}
	}
	r.place()
	end := r.atomMarks[0]
	end.number += uint32(4*len(r.contents)) - r.offsets[end.target]
	r.atomMarks = append(r.atomMarks, end)
}

// checkSignatures finds a C function that entries would call in two ways.
func (r *rom) checkSignatures() {
	first := map[string]*native{}
	for _, used := range r.natives {
		other, ok := first[used.function]
		if !ok {
			first[used.function] = used
		} else if nativeParameters[other.signature] != nativeParameters[used.signature] {
			r.mistakes.add(used.at, "%s is %s here and %s at %s", used.function, used.signature, other.signature, other.at)
		}
	}
}
