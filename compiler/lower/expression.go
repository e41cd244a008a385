package lower

import (
	"slices"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/token"

	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/regexpsyntax"
	"github.com/kiln/kiln/compiler/ssa"
)

var operators = map[token.Token]ssa.Op{
	token.PLUS: ssa.Add, token.MINUS: ssa.Sub, token.MULTIPLY: ssa.Mul, token.SLASH: ssa.Div,
	token.REMAINDER: ssa.Mod, token.EXPONENT: ssa.Pow,
	token.AND: ssa.And, token.OR: ssa.Or, token.EXCLUSIVE_OR: ssa.Xor,
	token.SHIFT_LEFT: ssa.Shl, token.SHIFT_RIGHT: ssa.Sar, token.UNSIGNED_SHIFT_RIGHT: ssa.Shr,
	token.IN: ssa.In, token.INSTANCEOF: ssa.InstanceOf,
}

var comparisons = map[token.Token]ssa.Op{
	token.STRICT_EQUAL: ssa.IfSame, token.STRICT_NOT_EQUAL: ssa.IfSame,
	token.EQUAL: ssa.IfEqual, token.NOT_EQUAL: ssa.IfEqual,
	token.LESS: ssa.IfLess, token.LESS_OR_EQUAL: ssa.IfAtMost,
	token.GREATER: ssa.IfGreater, token.GREATER_OR_EQUAL: ssa.IfAtLeast,
}

func (l *lowerer) expression(e ast.Expression) *ssa.Value {
	l.descend()
	defer l.ascend()
	switch e := e.(type) {
	case *ast.Identifier:
		return l.identifier(e)
	case *ast.NullLiteral:
		return ssa.NullValue
	case *ast.BooleanLiteral:
		return ssa.BoolValue(e.Value)
	case *ast.StringLiteral:
		return stringValue(e.Value)
	case *ast.NumberLiteral:
		return l.number(e)
	case *ast.RegExpLiteral:
		if mistake := regexpsyntax.Check(e.Pattern, e.Flags); mistake != nil {
			l.fail(e.Idx+file.Idx(mistake.Offset), "%v", mistake)
		}
		l.offset = e.Idx
		return l.runtime(isa.NewRegExp, ssa.StringValue(image.Text(frontend.Pattern(e))), ssa.StringValue(image.Text(e.Flags)))
	case *ast.TemplateLiteral:
		return l.template(e)
	case *ast.ArrayLiteral:
		return l.array(e.Value)
	case *ast.ObjectLiteral:
		return l.object(e)
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		return l.definition(e, nil)
	case *ast.ThisExpression:
		if l.owner.derived {
			l.offset = e.Idx
		}
		return l.thisValue()
	case *ast.MetaProperty:
		if e.Meta.Name != "new" {
			l.fail(e.Idx, "import.meta is not supported")
		}
		return l.newTargetValue()
	case *ast.DotExpression, *ast.BracketExpression, *ast.PrivateDotExpression, *ast.CallExpression, *ast.OptionalChain:
		return l.link(e, nil)
	case *ast.NewExpression:
		constructor := l.expression(e.Callee)
		l.offset = e.New
		return l.invoke(ssa.Construct, constructor, constructor, e.ArgumentList)
	case *ast.UnaryExpression:
		return l.unary(e)
	case *ast.BinaryExpression:
		return l.binary(e)
	case *ast.AssignExpression:
		return l.assignment(e)
	case *ast.ConditionalExpression:
		return l.choose(l.condition(e.Test),
			func() *ssa.Value { return l.expression(e.Consequent) },
			func() *ssa.Value { return l.expression(e.Alternate) })
	case *ast.SequenceExpression:
		last := len(e.Sequence) - 1
		for _, item := range e.Sequence[:last] {
			l.discard(item)
		}
		return l.expression(e.Sequence[last])
	case *ast.YieldExpression:
		return l.yield(e)
	case *ast.AwaitExpression:
		value := l.expression(e.Argument)
		l.offset = e.Await
		return l.await(value)
	}
	l.fail(e.Idx0(), "this expression is not allowed here")
	return nil
}

// discard evaluates e for its effects.
func (l *lowerer) discard(e ast.Expression) {
	l.descend()
	defer l.ascend()
	switch e := e.(type) {
	case *ast.SequenceExpression:
		for _, item := range e.Sequence {
			l.discard(item)
		}
		return
	case *ast.UnaryExpression:
		if e.Operator == token.INCREMENT || e.Operator == token.DECREMENT {
			l.update(e, false)
			return
		}
	}
	l.expression(e)
}

func (l *lowerer) unary(e *ast.UnaryExpression) *ssa.Value {
	switch e.Operator {
	case token.INCREMENT, token.DECREMENT:
		return l.update(e, e.Postfix)
	case token.DELETE:
		l.offset = e.Idx
		return l.deletion(e.Operand, nil)
	case token.VOID:
		l.discard(e.Operand)
		return ssa.UndefinedValue
	case token.TYPEOF:
		if id, ok := e.Operand.(*ast.Identifier); ok && l.lookup(id) == nil && l.globalConstant(id) == nil {
			return l.emit(ssa.TypeOf, l.runtime(isa.PeekGlobal, stringValue(id.Name)))
		}
		return l.emit(ssa.TypeOf, l.expression(e.Operand))
	case token.NOT:
		return l.compute(ssa.Not, l.expression(e.Operand))
	case token.MINUS:
		return l.compute(ssa.Neg, l.expression(e.Operand))
	case token.PLUS:
		return l.compute(ssa.ToNumber, l.expression(e.Operand))
	default:
		return l.compute(ssa.BitNot, l.expression(e.Operand))
	}
}

// leftSpine lists e and the binary expressions to its left that match, innermost first: a long
// chain of operators is not nesting.
func leftSpine(e *ast.BinaryExpression, matches func(*ast.BinaryExpression) bool) []*ast.BinaryExpression {
	var spine []*ast.BinaryExpression
	for ok := true; ok && matches(e); e, ok = e.Left.(*ast.BinaryExpression) {
		spine = append(spine, e)
	}
	slices.Reverse(spine)
	return spine
}

func (l *lowerer) binary(e *ast.BinaryExpression) *ssa.Value {
	spine := leftSpine(e, func(*ast.BinaryExpression) bool { return true })
	var value *ssa.Value
	if name, ok := spine[0].Left.(*ast.PrivateIdentifier); ok {
		object := l.expression(spine[0].Right)
		value, spine = l.runtime(isa.HasPrivate, object, l.load(l.privateName(name).brand)), spine[1:]
	} else {
		value = l.expression(spine[0].Left)
	}
	for len(spine) > 0 {
		step := spine[0]
		if l.shortCircuit(step.Operator, value) != nil {
			m := l.newMerge(1)
			for ; len(spine) > 0 && spine[0].Operator == step.Operator; spine = spine[1:] {
				kept := value
				if value.Type == ssa.Boolean && step.Operator != token.COALESCE {
					// The test settles it, so the boolean itself need never be made.
					kept = ssa.BoolValue(step.Operator == token.LOGICAL_OR)
				}
				l.when(l.shortCircuit(step.Operator, value), func() { l.arrive(m, kept) })
				value = l.expression(spine[0].Right)
			}
			value = l.join(m, value)
			continue
		}
		if op, ok := operators[step.Operator]; ok {
			value = l.compute(op, value, l.expression(step.Right))
		} else {
			value = l.truthOf(l.comparison(step.Operator, value, l.expression(step.Right)))
		}
		spine = spine[1:]
	}
	return value
}

// shortCircuit tests whether a logical operator gives its left operand. It is nil for the others.
func (l *lowerer) shortCircuit(operator token.Token, left *ssa.Value) test {
	switch operator {
	case token.LOGICAL_AND:
		return l.holds(ssa.IfTrue, left).negated()
	case token.LOGICAL_OR:
		return l.holds(ssa.IfTrue, left)
	case token.COALESCE:
		return l.holds(ssa.IfNullish, left).negated()
	}
	return nil
}

func (l *lowerer) comparison(operator token.Token, left, right *ssa.Value) test {
	t := l.holds(comparisons[operator], left, right)
	if operator == token.NOT_EQUAL || operator == token.STRICT_NOT_EQUAL {
		return t.negated()
	}
	return t
}

// condition is a test that evaluates e, without making the booleans in between.
func (l *lowerer) condition(e ast.Expression) test {
	return func(yes, no *ssa.Block) {
		l.descend()
		defer l.ascend()
		switch e := e.(type) {
		case *ast.UnaryExpression:
			if e.Operator == token.NOT {
				l.condition(e.Operand)(no, yes)
				return
			}
		case *ast.BinaryExpression:
			if _, ok := comparisons[e.Operator]; ok {
				left := l.expression(e.Left)
				l.comparison(e.Operator, left, l.expression(e.Right))(yes, no)
				return
			}
			if e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR {
				l.logicalCondition(e, yes, no)
				return
			}
		}
		l.branch(yes, no, ssa.IfTrue, l.expression(e))
	}
}

func (l *lowerer) logicalCondition(e *ast.BinaryExpression, yes, no *ssa.Block) {
	spine := leftSpine(e, func(other *ast.BinaryExpression) bool { return other.Operator == e.Operator })
	operand := spine[0].Left
	for _, step := range spine {
		if e.Operator == token.LOGICAL_OR {
			l.leaveIf(l.condition(operand), yes)
		} else {
			l.leaveIf(l.condition(operand).negated(), no)
		}
		operand = step.Right
	}
	l.condition(operand)(yes, no)
}
