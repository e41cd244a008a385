// Package resolve says which binding a name means, and whether it may still be uninitialised.
// The caller walks the syntax tree in the order of execution, and opens and closes scopes as it goes.
package resolve

import (
	"github.com/grafana/sobek/unistring"

	"github.com/kiln/kiln/compiler/ssa"
)

// Kind is how a binding was declared.
type Kind uint8

// The kinds of binding.
const (
	// Var has a value from the start of its scope.
	Var Kind = iota
	Let
	Const
)

// Binding is a declared name.
type Binding struct {
	Kind     Kind
	Variable *ssa.Variable
	// Constant stands in for Variable at the top level of the library.
	Constant *ssa.Value
	// Make, if not nil, gives the variable on first use.
	Make func() *ssa.Variable
	// Initialized is true once the walk is past the declaration.
	Initialized bool
	// Skippable is true in a switch, where control can get past a declaration without running it.
	Skippable bool

	depth    int
	shadowed *Binding
}

// MayBeUninitialized reports whether an access at this point of the walk needs a check. That holds
// within nested functions too, as they cannot run before they are made.
func (b *Binding) MayBeUninitialized() bool {
	return b.Kind != Var && (!b.Initialized || b.Skippable)
}

// Scopes is a stack of scopes in which a look-up takes constant time.
type Scopes struct {
	visible map[unistring.String]*Binding
	names   []unistring.String
	starts  []int
}

// Open starts a scope.
func (s *Scopes) Open() { s.starts = append(s.starts, len(s.names)) }

// Close ends the innermost scope.
func (s *Scopes) Close() {
	start := s.starts[len(s.starts)-1]
	for i := len(s.names) - 1; i >= start; i-- {
		s.visible[s.names[i]] = s.visible[s.names[i]].shadowed
	}
	s.names, s.starts = s.names[:start], s.starts[:len(s.starts)-1]
}

// Declare adds a binding to the innermost scope.
func (s *Scopes) Declare(name unistring.String, b *Binding) *Binding {
	if s.visible == nil {
		s.visible = make(map[unistring.String]*Binding)
	}
	b.depth, b.shadowed = len(s.starts), s.visible[name]
	s.visible[name] = b
	s.names = append(s.names, name)
	return b
}

// Lookup is the binding that name means, or nil for a global.
func (s *Scopes) Lookup(name unistring.String) *Binding { return s.visible[name] }

// Local is name's binding in the innermost scope, or nil.
func (s *Scopes) Local(name unistring.String) *Binding {
	if b := s.visible[name]; b != nil && b.depth == len(s.starts) {
		return b
	}
	return nil
}
