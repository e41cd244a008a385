package ssa

import "strings"

// Type is a set of the kinds of value that something may be.
type Type uint16

// The kinds of value, and their usual unions.
const (
	Undefined Type = 1 << iota
	Null
	Boolean
	// Int32 is a number that ToInt32 leaves alone, which negative zero is not.
	Int32
	// Double is any other number.
	Double
	String
	Symbol
	BigInt
	AnyObject
	// Hole marks what is absent or uninitialised. The library may hold one anywhere.
	Hole
	RawFloat
	RawWord

	Nullish   = Undefined | Null
	Number    = Int32 | Double
	Numeric   = Number | BigInt
	Primitive = Nullish | Boolean | Numeric | String | Symbol
	Any       = Primitive | AnyObject
)

// Within reports whether every value of t is of other.
func (t Type) Within(other Type) bool { return t&^other == 0 }

func (t Type) String() string {
	var parts []string
	if Any.Within(t) {
		parts, t = append(parts, "any"), t&^Any
	}
	for i, name := range strings.Fields("undefined null boolean int32 double string symbol bigint object hole float word") {
		if t&(1<<i) != 0 {
			parts = append(parts, name)
		}
	}
	return strings.Join(parts, "|")
}
