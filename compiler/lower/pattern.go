package lower

import (
	"slices"

	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// element evaluates a target, then its value, then the fallback if that is undefined, and assigns.
// If declares is true, the target's names are being initialised.
func (l *lowerer) element(target, fallback ast.Expression, declares bool, value func() *ssa.Value) {
	l.descend()
	defer l.ascend()
	if defaulted, ok := target.(*ast.AssignExpression); ok {
		target, fallback = defaulted.Left, defaulted.Right
	}
	final := func() *ssa.Value {
		v := value()
		if fallback == nil {
			return v
		}
		missing := l.holds(ssa.IfSame, v, ssa.UndefinedValue)
		return l.choose(missing, func() *ssa.Value { return l.valueFor(target, fallback) }, just(v))
	}
	switch target := target.(type) {
	case *ast.ArrayPattern:
		l.arrayPattern(target, declares, final())
	case *ast.ObjectPattern:
		l.objectPattern(target, declares, final())
	default:
		if declares {
			l.initialize(target.(*ast.Identifier), final())
		} else {
			place := l.reference(target, false)
			place.set(final())
		}
	}
}

func (l *lowerer) arrayPattern(pattern *ast.ArrayPattern, declares bool, iterable *ssa.Value) {
	l.offset = pattern.LeftBracket
	it := l.openIterator(iterable)
	next := func() *ssa.Value {
		v := l.emit(ssa.IterNext, it.record, it.cursor)
		return l.choose(l.holds(ssa.IfSame, v, ssa.HoleValue), just(ssa.UndefinedValue), just(v))
	}
	remaining := func() *ssa.Value {
		array, header, done := l.emit(ssa.Array), new(ssa.Block), new(ssa.Block)
		l.start(header)
		l.emit(ssa.Append, array, l.nextOrLeave(it, done))
		l.jump(header)
		l.start(done)
		return array
	}
	elements := func() {
		for _, target := range pattern.Elements {
			if target == nil {
				l.emit(ssa.IterNext, it.record, it.cursor)
			} else {
				l.element(target, nil, declares, next)
			}
		}
		if pattern.Rest != nil {
			l.element(pattern.Rest, nil, declares, remaining)
		}
	}
	closeIterator := func() { l.emit(ssa.IterClose, it.record) }
	// Only the iterator itself can throw while plain names are initialised.
	if declares && !slices.ContainsFunc(pattern.Elements, isCompound) && !isCompound(pattern.Rest) {
		elements()
	} else {
		l.closing(&region{cleanup: closeIterator}, func() { l.emit(ssa.IterClose, it.record).WithInt(1) }, elements)
	}
	if pattern.Rest == nil {
		closeIterator()
	}
}

func isCompound(target ast.Expression) bool {
	_, named := target.(*ast.Identifier)
	return target != nil && !named
}

func (l *lowerer) objectPattern(pattern *ast.ObjectPattern, declares bool, object *ssa.Value) {
	l.offset = pattern.LeftBrace
	if len(pattern.Properties) == 0 || !readsAtOnce(pattern.Properties[0]) {
		l.runtime(isa.RequireDestructurable, object)
	}
	taken := l.newList()
	for _, property := range pattern.Properties {
		var key *ssa.Value
		var target, fallback ast.Expression
		switch property := property.(type) {
		case *ast.PropertyShort:
			key, target, fallback = stringValue(property.Name.Name), &property.Name, property.Initializer
		case *ast.PropertyKeyed:
			key, target = l.propertyKey(property.Key, property.Computed), property.Value
		}
		if pattern.Rest != nil {
			taken.add(key)
		}
		l.element(target, fallback, declares, func() *ssa.Value { return l.emit(ssa.Get, object, key) })
	}
	if pattern.Rest != nil {
		l.element(pattern.Rest, nil, declares, func() *ssa.Value {
			rest := l.emit(ssa.NewObject).WithInt(emptyObjectRoom)
			l.runtime(isa.CopyProperties, rest, object, taken.finish())
			return rest
		})
	}
}

// readsAtOnce reports whether nothing happens before a property is read, so that the read itself
// can refuse null and undefined.
func readsAtOnce(property ast.Property) bool {
	keyed, ok := property.(*ast.PropertyKeyed)
	return !ok || !keyed.Computed && !isCompound(keyed.Value)
}
