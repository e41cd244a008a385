package machinecode

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/kiln/kiln/internal/size"
)

// Settings say what becomes machine code. The zero value compiles nothing.
type Settings struct {
	Scope Scope
	// Profile, if not empty, is the path of a file from `kiln profile -o`.
	Profile string
	Budget  Budget
	// Checking has the code count the guards that fail.
	Checking bool
}

// On reports whether there is to be machine code.
func (s Settings) On() bool { return s.Scope > Off }

// Or gives these settings, with those of a project where they are zero.
func (s Settings) Or(project Settings) Settings {
	return Settings{cmp.Or(s.Scope, project.Scope), cmp.Or(s.Profile, project.Profile), cmp.Or(s.Budget, project.Budget), s.Checking}
}

// Scope is how much of a program may be compiled. A pointer to one is a flag's value.
type Scope int

// The scopes. Unset is Off, unless a project says otherwise. Repeated leaves the code that runs only
// once as bytecode.
const (
	Unset Scope = iota
	Off
	Repeated
	All
)

var scopeNames = []string{"", "false", "true", "all"}

func (s Scope) String() string { return scopeNames[s] }

// Set parses a name that String gives.
func (s *Scope) Set(name string) error {
	index := slices.Index(scopeNames, name)
	if index <= 0 {
		return errors.New("the choices are true, false and all")
	}
	*s = Scope(index)
	return nil
}

// Type names the value in a flag's help.
func (Scope) Type() string { return "bool" }

// Budget limits the size of the machine code. The zero value is no limit. A pointer to one is a flag's value.
type Budget struct {
	Bytes size.Bytes
	// Times is a multiple of the size of the image that the program has without machine code.
	Times float64
}

func (b Budget) String() string {
	switch {
	case b.Times > 0:
		return strconv.FormatFloat(b.Times, 'f', -1, 64) + "x"
	case b.Bytes > 0:
		return b.Bytes.String()
	}
	return ""
}

// Set parses a size, or a number and an x.
func (b *Budget) Set(text string) (err error) {
	const mostTimes = 1000
	*b = Budget{}
	if number, isMultiple := strings.CutSuffix(text, "x"); isMultiple {
		b.Times, err = strconv.ParseFloat(number, 64)
	} else {
		err = b.Bytes.Set(text)
	}
	if err != nil || !(b.Bytes > 0 || b.Times > 0 && b.Times <= mostTimes) {
		return errors.New("a budget is a size such as 24k, or a multiple of the bytecode's size such as 2x, up to 1000x")
	}
	return nil
}

// Type names the value in a flag's help.
func (Budget) Type() string { return "size" }
