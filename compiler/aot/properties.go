package aot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// The sizes of the sites of compiled_support.h, in words.
const (
	readSiteWords  = 2
	writeSiteWords = 3
	newSiteWords   = 4
)

// ofPrimitives are the properties that programs read from numbers and booleans.
var ofPrimitives = strings.Fields("constructor hasOwnProperty toExponential toFixed toJSON toLocaleString toPrecision toString valueOf then")

// site gives the current instruction's inline cache. Uses of one key of one register share it.
func (t *translator) site(kind string, key string, words int) string {
	at := site{function: t.function, op: t.in.Op, key: key, receiver: t.in.Operands[0]}
	if t.in.Value != nil {
		at.inlined = t.in.Value.Pos.Inlined
	}
	return fmt.Sprintf("SITE(%s, %d)", kind, t.program.word(at, words))
}

// cellOr is a register's cell, and the test that must pass first. With trusting, the interpreter takes
// over for what is no reference, and there is no test.
func (t *translator) cellOr(r int, trusting bool) (cell, test string) {
	if reg := t.state[r]; reg.kinds.within(reference) || trusting && reg.kinds&reference != 0 {
		t.establish(r, factOf(reference))
		return t.cell(r), ""
	}
	return fmt.Sprintf("KN_CELL(char, %s)", t.value(r)), fmt.Sprintf("JS_IsPtr(%s)", t.value(r))
}

// property translates access by name.
func (t *translator) property() bool {
	operands := t.in.Operands
	switch t.in.Op {
	case isa.GetField:
		key, _ := t.constantValue(operands[1])
		name, _ := t.constant(operands[1])
		t.readField(key, string(name.(image.Text)))
	case isa.GetLength:
		t.readLength()
	case isa.SetField, isa.DefineField:
		key, _ := t.constantValue(operands[1])
		value, site := t.value(operands[2]), t.site("KnWriteSite", key, writeSiteWords)
		cell, test := t.cellOr(operands[0], true)
		t.unless(both(test, fmt.Sprintf("kn_write_field(%s, %s, %s)", cell, site, value)), "the shape that it last saw", func() {
			t.support(pick(t.in.Op == isa.SetField, "kn_write_site", "kn_define_site"), operands[0], key, site, value)
		})
	case isa.GetPrivate, isa.SetPrivate:
		t.private(t.in.Op == isa.GetPrivate)
	case isa.GetGlobal:
		t.global(operands[0], "KN_HOLE", "v = GLOBAL(%d)")
		t.give("v", factOf(anything))
	case isa.SetGlobal:
		value := t.value(operands[0])
		t.global(operands[1], value, "GLOBAL(%d) = "+value)
	default:
		return false
	}
	return true
}

func (t *translator) global(operand int, value, access string) {
	name, _ := t.constantValue(operand)
	word := t.program.word(site{op: t.in.Op, key: name}, 1)
	t.unless(fmt.Sprintf("GLOBAL_IS_CACHED(%d) && (%s, true)", word, fmt.Sprintf(access, word)), "", func() {
		t.support("kn_global_site", name, fmt.Sprintf("&WORD(%d)", word), value)
	})
}

// isCalled reports whether the current instruction's result is the function of a call, or is compared
// with one.
func (t *translator) isCalled() bool {
	return t.in.Value != nil && (t.called[t.in.Value] || t.in.Value.Guess&ssa.GuessFunction != 0)
}

func (t *translator) readField(key, name string) {
	receiver, guess := t.in.Operands[0], t.guess(0)
	cell, test := t.cellOr(receiver, !slices.Contains(ofPrimitives, name) && guess&(ssa.GuessNumber|ssa.GuessBoolean) == 0)
	quick, anyPlace := "kn_read_any(ctx, %s, %s, &v)", "true"
	ofGlobal := t.in.Value != nil && t.in.Value.Args[0].Op == ssa.GetGlobal
	switch {
	case t.isCalled() && ssa.StringResults[name] != 0 && t.state[receiver].kinds&text != 0:
		quick = "kn_read_method(ctx, %s, %s, &v)"
	case !t.isCalled() && !ofGlobal && guess&ssa.GuessFunction == 0 && !isCapitalised(name) && !t.program.hasSnapshot():
		quick, anyPlace = "kn_read_own(%s, %s, &v)", "false"
	}
	// A site must hold only what all of its readers can take.
	site := t.site("KnReadSite", key+anyPlace, readSiteWords)
	t.read(both(test, fmt.Sprintf(quick, cell, site)), key, site, anyPlace)
	t.give("v", factOf(anything))
}

func (t *translator) read(quick, key, site, anyPlace string) {
	const expects = "the shape that it last saw"
	receiver := t.value(t.in.Operands[0])
	if !slices.ContainsFunc(t.state, func(r register) bool { return r.places != 0 && r.isUnboxed() }) {
		t.unless(quick, expects, func() { t.support("kn_read_site", receiver, key, site, anyPlace) })
		return
	}
	// Only a getter is worth boxing the numbers that wait.
	t.unless(quick, expects, func() {
		t.require(fmt.Sprintf("(v = kn_peek_site(ctx, %s, %s, %s, %s)) != KN_HOLE", receiver, key, site, anyPlace), "a property that is no getter")
	})
}

func (t *translator) readLength() {
	const key = "KN_ATOM(length)"
	receiver, guess := t.in.Operands[0], t.guess(0)
	site := t.site("KnReadSite", key, readSiteWords)
	cell, test := t.cellOr(receiver, guess&(ssa.GuessNumber|ssa.GuessBoolean) == 0)
	if t.state[receiver].kinds == text {
		t.give(fmt.Sprintf("HEADER(%s) >> 8 << 1", cell), smallIn(span{0, 1<<24 - 1}))
		return
	}
	var ways []string
	if guess.Only(ssa.GuessArray) {
		ways = append(ways, fmt.Sprintf("kn_array_size_of(ctx, %s, &v)", cell))
	} else if !guess.Only(ssa.GuessString) {
		ways = append(ways, fmt.Sprintf("kn_read_own(%s, %s, &v)", cell, site))
	}
	if guess&(ssa.GuessString|ssa.GuessUnknown) != 0 || guess == 0 {
		ways = append(ways, fmt.Sprintf("kn_string_size(%s, &v)", cell))
	}
	t.read(both(test, "("+strings.Join(ways, " || ")+")"), key, site, "false")
	t.give("v", factOf(anything))
}

func (t *translator) private(reading bool) {
	operands := t.in.Operands
	name, value := t.value(operands[1]), "KN_HOLE"
	site := t.site("KnWriteSite", fmt.Sprint(t.in.pc), writeSiteWords)
	if !reading {
		value = t.value(operands[2])
	}
	cell, test := t.cellOr(operands[0], true)
	slot := fmt.Sprintf("*kn_own_slot(%s, %s->place)", cell, site)
	quick := fmt.Sprintf("kn_has_private(%s, %s, %s) && (%s, true)", cell, name, site, pick(reading, "v = "+slot, slot+" = "+value))
	t.unless(both(test, quick), "the shape that it last saw", func() { t.support("kn_private_site", operands[0], name, site, value) })
	if reading {
		t.give("v", factOf(anything))
	}
}

// isCapitalised reports whether a key looks like that of a namespace, whose members were added one by one.
func isCapitalised(name string) bool { return name != "" && name[0] >= 'A' && name[0] <= 'Z' }
