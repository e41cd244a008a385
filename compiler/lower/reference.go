package lower

import (
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// reference is a place whose object and key have been evaluated.
type reference struct {
	// receiver is the `this` of a call through it.
	receiver *ssa.Value
	get      func() *ssa.Value
	set      func(*ssa.Value)
	// key is nil unless the place is an ordinary property.
	key *ssa.Value
}

// reference evaluates an assignment's target. If it is both read and written, its key is converted
// only once.
func (l *lowerer) reference(e ast.Expression, updates bool) reference {
	if id, ok := e.(*ast.Identifier); ok {
		return reference{
			get: func() *ssa.Value { return l.identifier(id) },
			set: func(v *ssa.Value) { l.assignName(id, v) },
		}
	}
	place, ok := l.member(e, nil, updates)
	if !ok {
		l.fail(e.Idx0(), "this cannot be assigned to")
	}
	return place
}

// member evaluates e if it is a property access. Within an optional chain, skip is the chain's end.
func (l *lowerer) member(e ast.Expression, skip *ssa.Block, updates bool) (reference, bool) {
	var left ast.Expression
	var key func() *ssa.Value
	at := l.offset
	switch e := e.(type) {
	case *ast.DotExpression:
		left, at, key = e.Left, e.Identifier.Idx, just(stringValue(e.Identifier.Name))
	case *ast.BracketExpression:
		left, at, key = e.Left, e.LeftBracket, func() *ssa.Value { return l.expression(e.Member) }
	case *ast.PrivateDotExpression:
		return l.privateMember(l.link(e.Left, skip), &e.Identifier), true
	default:
		return reference{}, false
	}
	if super, ok := left.(*ast.SuperExpression); ok {
		l.offset = super.Idx
		return l.superMember(key, updates), true
	}
	object := l.link(left, skip)
	name := key()
	if updates && !name.Type.Within(ssa.Primitive) {
		original := name
		name = l.choose(l.isObject(original), func() *ssa.Value {
			l.offset = at
			l.runtime(isa.RequireDestructurable, object)
			return l.emit(ssa.ToKey, original)
		}, just(original))
	}
	return reference{
		receiver: object,
		key:      name,
		get: func() *ssa.Value {
			l.offset = at
			return l.emit(ssa.Get, object, name)
		},
		set: func(v *ssa.Value) {
			l.offset = at
			l.emit(ssa.Set, object, name, v)
		},
	}, true
}

func (l *lowerer) superMember(key func() *ssa.Value, updates bool) reference {
	if l.owner.home == nil {
		l.fail(l.offset, "super is only allowed in a method")
	}
	this := l.thisValue()
	name := key()
	base := l.runtime(isa.SuperBase, l.load(l.owner.home))
	primitive := func() *ssa.Value {
		if name.Op == ssa.Const {
			return name
		}
		return l.emit(ssa.ToKey, name)
	}
	if updates {
		primitive = just(primitive())
	}
	return reference{
		receiver: this,
		get:      func() *ssa.Value { return l.runtime(isa.GetSuper, base, primitive(), this) },
		set:      func(v *ssa.Value) { l.runtime(isa.SetSuper, base, primitive(), v, this) },
	}
}

func (l *lowerer) assignment(e *ast.AssignExpression) *ssa.Value {
	right := func() *ssa.Value {
		if e.ParenthesizedLeft {
			return l.expression(e.Right)
		}
		return l.valueFor(e.Left, e.Right)
	}
	var result *ssa.Value
	if e.Operator == token.ASSIGN {
		l.element(e.Left, nil, false, func() *ssa.Value {
			result = right()
			return result
		})
		return result
	}
	place := l.reference(e.Left, true)
	old := place.get()
	if keeps := l.shortCircuit(e.Operator, old); keeps != nil {
		return l.choose(keeps.negated(), func() *ssa.Value {
			result = right()
			place.set(result)
			return result
		}, just(old))
	}
	result = l.compute(operators[e.Operator], old, l.expression(e.Right))
	place.set(result)
	return result
}

func (l *lowerer) update(e *ast.UnaryExpression, wantsOld bool) *ssa.Value {
	place, op := l.reference(e.Operand, true), ssa.Inc
	if e.Operator == token.DECREMENT {
		op = ssa.Dec
	}
	old := place.get()
	if wantsOld {
		old = l.emit(ssa.ToNumeric, old)
	}
	result := l.emit(op, old)
	place.set(result)
	if wantsOld {
		return old
	}
	return result
}

func (l *lowerer) deletion(operand ast.Expression, skip *ssa.Block) *ssa.Value {
	if chain, ok := operand.(*ast.OptionalChain); ok {
		return l.optional(ssa.TrueValue, func(skip *ssa.Block) *ssa.Value { return l.deletion(chain.Expression, skip) })
	}
	place, ok := l.member(operand, skip, false)
	switch {
	case !ok:
		l.link(operand, skip)
	case place.key == nil:
		l.raise(isa.ThrowReferenceError, "a property of super cannot be deleted")
	default:
		return l.emit(ssa.Delete, place.receiver, place.key)
	}
	return ssa.TrueValue
}
