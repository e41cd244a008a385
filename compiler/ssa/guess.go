package ssa

import (
	"math"
	"strings"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
)

// Guess is the set of things that a value is expected to be. Unlike a Type it proves nothing: it only
// chooses which case machine code tries first.
type Guess uint32

// The guesses. The zero Guess expects nothing.
const (
	// GuessInteger is an integer that needs no box; GuessLarge is one that may.
	GuessInteger Guess = 1 << iota
	GuessLarge
	GuessFraction
	GuessString
	GuessBigInt
	// GuessFunction is one of the program's functions.
	GuessFunction
	GuessArray
	GuessInt8Array
	GuessUint8Array
	GuessInt16Array
	GuessUint16Array
	GuessInt32Array
	GuessUint32Array
	GuessFloat32Array
	GuessFloat64Array
	// GuessObject is any other object.
	GuessObject
	GuessBoolean
	// GuessUnknown comes from where the analysis cannot see.
	GuessUnknown

	GuessNumber     = GuessInteger | GuessLarge | GuessFraction
	GuessTypedArray = GuessObject - GuessInt8Array
)

// Only reports whether something is expected, and all of it is among the given guesses.
func (g Guess) Only(among Guess) bool { return g != 0 && g&^among == 0 }

// Expected is v's Guess, or what a constant is.
func (v *Value) Expected() Guess {
	if v.Op != Const {
		return v.Guess
	}
	if n, ok := v.Number(); ok {
		if _, small := v.IntIn(isa.MinInt, isa.MaxInt); small {
			return GuessInteger
		}
		if n == math.Trunc(n) || math.IsNaN(n) {
			return GuessLarge
		}
		return GuessFraction
	}
	switch {
	case v.Func() != nil:
		return GuessFunction
	case v.Type == String:
		return GuessString
	case v.Type == Boolean:
		return GuessBoolean
	}
	return 0
}

// IsGlobal reports whether v reads the global of that name.
func (v *Value) IsGlobal(name image.Text) bool {
	return v.Op == GetGlobal && v.Args[0].Op == Const && v.Args[0].Aux == name
}

// MethodName is the key by which a call read its function from its `this`.
func (v *Value) MethodName() (string, bool) {
	if v.Op != Call || v.Args[0].Op != Get || !Identical(v.Args[0].Args[0], v.Args[1]) {
		return "", false
	}
	name, ok := v.Args[0].Args[1].Text()
	return string(name), ok
}

// StringResults has what each method of strings is expected to give.
var StringResults = guessesByName(map[Guess]string{
	GuessString: "at charAt concat normalize padEnd padStart repeat replace replaceAll slice substr substring " +
		"toLowerCase toString toUpperCase trim trimEnd trimStart",
	GuessInteger: "charCodeAt codePointAt indexOf lastIndexOf localeCompare search",
	GuessBoolean: "endsWith includes startsWith",
	GuessArray:   "match split",
})

// MathResults has the same for the members of Math. The others give fractions, or one of their arguments.
var MathResults = guessesByName(map[Guess]string{
	GuessInteger:              "clz32 sign",
	GuessInteger | GuessLarge: "ceil floor imul pow round trunc",
})

func guessesByName(names map[Guess]string) map[string]Guess {
	guesses := make(map[string]Guess)
	for guess, list := range names {
		for name := range strings.FieldsSeq(list) {
			guesses[name] = guess
		}
	}
	return guesses
}
