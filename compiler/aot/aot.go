// Package aot is the compiler's second back end: it writes C for an image's functions.
//
// It follows the instructions and registers that package bytecode chose from the SSA form, so a
// compiled function has exactly its bytecode's frame. That lets it hand over to the interpreter at any
// instruction, where a guess has failed, and take over again at the head of a loop. docs/aot.md has
// the design, and vendor-c/engine/compiled.h the words that the C is written in.
package aot

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/kiln/kiln/compiler/bytecode"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// AttachName is the one function that the C exports. A macro of that name renames it.
const AttachName = "kiln_attach_compiled"

// CFlags are what the C needs and suits, where the engine's sources are in vendor-c.
var CFlags = []string{"-O2", "-Ivendor-c/engine"}

// GuardCountsName names the array of uint64_t in which the checking mode counts.
const GuardCountsName = "kiln_failed_guards"

// Guard is a test that compiled code expects to pass.
type Guard struct {
	File         string
	Line, Column int
	// Expects says what was expected.
	Expects string
	// Leaves is true if the interpreter takes over when it fails. Otherwise a slower path is taken.
	Leaves bool
}

// Program is an image, and C for some of its functions.
type Program struct {
	Image *image.Image
	// Compiled counts the functions that have machine code.
	Compiled int
	// Guards are those that the checking mode counts, in the order of GuardCountsName.
	Guards []Guard

	source   *ssa.Program
	listings []bytecode.Listing
	indexes  map[*ssa.Func]int
	// storedAs names a function that has no name after the property that it is put in.
	storedAs  map[*ssa.Func]image.Text
	functions []*function
	checking  bool
	// block is the first static that belongs to compiled code, and words how many there are so far.
	block, words int
	// sites has the first word of each thing in the block.
	sites map[site]int
	// shapes are the classes whose shape has a word, which is set once.
	shapes []string
	guards map[Guard]int
}

// reservedWords come first in the block: the address of the constants, and the first function.
const reservedWords = 2

// site names an inline cache. Instructions with equal sites share one.
type site struct {
	function *function
	op       isa.Op
	key      string
	receiver int
	inlined  *ssa.InlinedCall
}

// Translate compiles each function that has a listing with origins. It adds statics to the image, for
// inline caches. With checking, the code counts the guards that fail.
func Translate(source *ssa.Program, img *image.Image, listings []bytecode.Listing, checking bool) (*Program, error) {
	p := &Program{
		Image: img, source: source, listings: listings, checking: checking, block: img.Statics,
		indexes: make(map[*ssa.Func]int), sites: make(map[site]int), guards: make(map[Guard]int),
		functions: make([]*function, len(listings)), storedAs: propertyNames(source),
	}
	for i, listing := range listings {
		p.indexes[listing.Source] = i
		if listing.Origins == nil {
			continue
		}
		f, err := readFunction(p, i)
		if err != nil {
			return nil, err
		}
		if len(f.entries) > 0 {
			p.functions[i] = f
			p.Compiled++
		}
	}
	p.reserveShapes()
	for _, f := range p.functions {
		if f != nil {
			f.translate()
		}
	}
	img.Statics += p.words
	return p, nil
}

func propertyNames(source *ssa.Program) map[*ssa.Func]image.Text {
	names := make(map[*ssa.Func]image.Text)
	for _, f := range source.Funcs {
		for _, v := range f.All {
			if v.Op == ssa.Set && v.Args[2].Func() != nil {
				names[v.Args[2].Func()], _ = v.Args[1].Text()
			}
		}
	}
	return names
}

// reserveShapes gives a word to each class of typed array that the program is guessed to use.
func (p *Program) reserveShapes() {
	var used ssa.Guess
	for _, f := range p.source.Funcs {
		for _, v := range f.All {
			used |= v.Guess
		}
	}
	for _, class := range typedClasses {
		if used&class.guess != 0 {
			p.shapes = append(p.shapes, class.name)
		}
	}
	p.words = reservedWords + len(p.shapes)
}

// hasSnapshot reports whether the program's objects may lie in flash.
func (p *Program) hasSnapshot() bool { return p.source.Guide.StartUp != nil }

// word is the place of a site of the given size.
func (p *Program) word(at site, words int) int {
	index, ok := p.sites[at]
	if !ok {
		index = p.words
		p.sites[at] = index
		p.words += words
	}
	return index
}

func (p *Program) guard(g Guard) int {
	index, ok := p.guards[g]
	if !ok {
		index = len(p.Guards)
		p.guards[g] = index
		p.Guards = append(p.Guards, g)
	}
	return index
}

// C gives the source, bound to the encoded image.
func (p *Program) C(encoded []byte) ([]byte, error) {
	entries, err := p.Image.Entries()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	write := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	write("/* Generated by kiln --aot. It belongs to one image, and to this version of the engine. */")
	write("#define FUNCTION_COUNT %d\n#define BLOCK %d\n#include \"compiled.h\"\n", len(p.functions), p.block)
	if p.checking {
		write("uint64_t %s[%d];\n", GuardCountsName, len(p.Guards)+1)
	}
	for _, f := range p.functions {
		if f != nil {
			write("static KnMachineCode %s;", f.name)
		}
	}
	write("\nstatic const KnCompiledFunction functions[FUNCTION_COUNT] = {")
	for _, f := range p.functions {
		write("    {{%s}},", f.tableEntry())
	}
	write("};\n\nstatic void forget_sites(JSContext *ctx) {")
	write("    kn_fill(&WORD(%d), &WORD(%d), KN_SITE_EMPTY);\n}\n", reservedWords+len(p.shapes), p.words)

	hash := fnv.New64a()
	hash.Write(encoded)
	write("JS_BOOL %s(JSContext *ctx) {", AttachName)
	write("    static const KnCompiled compiled = {functions, %d, forget_sites, %#xu};", len(encoded), hash.Sum64())
	write("    if (!kn_attach_compiled(ctx, &compiled, BLOCK))\n        return false;")
	for i, class := range p.shapes {
		write("    WORD(%d) = ctx->rom->class_shapes[%s];", reservedWords+i, class)
	}
	write("    return true;\n}")
	for i, f := range p.functions {
		if f != nil {
			write("\n#undef PC\n#define PC(offset) (%d + (offset))", entries[i])
			out.WriteString(f.text)
		}
	}
	return out.Bytes(), nil
}

// identifier keeps of a text what C allows in a name, and so in a comment.
func identifier(text image.Text) string {
	const longest = 40
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, string(text))
	return name[:min(len(name), longest)]
}

// quote makes a C string. Octal escapes have a fixed length, and leave no trigraph.
func quote(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || strings.IndexByte(`"\?`, b) >= 0 {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return `"` + out.String() + `"`
}
