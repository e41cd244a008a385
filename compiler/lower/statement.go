package lower

import (
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/unistring"

	"github.com/kiln/kiln/compiler/ssa"
)

func (l *lowerer) statements(list []ast.Statement) {
	for _, s := range list {
		l.statement(s)
	}
}

// complete records a script's completion value.
func (l *lowerer) complete(value *ssa.Value) {
	if l.completion != nil {
		l.emit(ssa.Store, value).With(l.completion)
	}
}

func (l *lowerer) statement(s ast.Statement) {
	l.descend()
	defer l.ascend()
	switch s := s.(type) {
	case *ast.EmptyStatement, *ast.DebuggerStatement, *ast.FunctionDeclaration:
	case *ast.ExpressionStatement:
		l.offset = s.Idx0()
		if l.completion != nil {
			l.complete(l.expression(s.Expression))
		} else {
			l.discard(s.Expression)
		}
	case *ast.BlockStatement:
		l.offset = s.LeftBrace
		l.scopes.Open()
		l.hoist(s.List)
		l.statements(s.List)
		l.scopes.Close()
	case *ast.VariableStatement:
		l.declarations(s.List, false)
	case *ast.LexicalDeclaration:
		l.declarations(s.List, true)
	case *ast.ClassDeclaration:
		l.initialize(s.Class.Name, l.class(s.Class, nil))
	case *ast.IfStatement:
		l.ifStatement(s)
	case *ast.ReturnStatement:
		l.returnStatement(s)
	case *ast.ThrowStatement:
		l.offset = s.Throw
		exception := l.expression(s.Argument)
		l.end(ssa.Throw, exception)
	case *ast.BranchStatement:
		l.branchStatement(s)
	case *ast.TryStatement:
		l.complete(ssa.UndefinedValue)
		l.tryStatement(s)
	case *ast.LabelledStatement, *ast.SwitchStatement, *ast.WhileStatement, *ast.DoWhileStatement,
		*ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement:
		l.breakable(s)
	case *ast.WithStatement:
		l.fail(s.With, "the with statement is not supported: all code is strict")
	default:
		l.fail(s.Idx0(), "this statement is not supported here")
	}
}

func (l *lowerer) declarations(list []*ast.Binding, lexical bool) {
	for _, binding := range list {
		l.offset = binding.Target.Idx0()
		if binding.Initializer == nil {
			if lexical {
				l.element(binding.Target, nil, true, just(ssa.UndefinedValue))
			}
			continue
		}
		l.element(binding.Target, nil, lexical, func() *ssa.Value {
			return l.valueFor(binding.Target, binding.Initializer)
		})
	}
}

func (l *lowerer) ifStatement(s *ast.IfStatement) {
	l.complete(ssa.UndefinedValue)
	after := new(ssa.Block)
	// A chain of else-ifs is not nesting.
	var rest ast.Statement
	for chained := true; chained; s, chained = rest.(*ast.IfStatement) {
		l.when(l.statementCondition(s.Test), func() {
			l.statement(s.Consequent)
			l.jump(after)
		})
		rest = s.Alternate
	}
	if rest != nil {
		l.statement(rest)
	}
	l.start(after)
}

func (l *lowerer) statementCondition(e ast.Expression) test {
	l.offset = e.Idx0()
	return l.condition(e)
}

func (l *lowerer) returnStatement(s *ast.ReturnStatement) {
	l.offset = s.Return
	result := ssa.UndefinedValue
	if s.Argument != nil {
		result = l.expression(s.Argument)
		if l.isAsyncGenerator() {
			result = l.await(result)
		}
	}
	l.leave(exit{}, result)
}

// breakable lowers a loop, a switch or a labelled statement.
func (l *lowerer) breakable(s ast.Statement) {
	var labels []unistring.String
	for labelled, ok := s.(*ast.LabelledStatement); ok; labelled, ok = s.(*ast.LabelledStatement) {
		labels, s = append(labels, labelled.Label.Name), labelled.Statement
	}
	r := &region{labels: labels, breakTo: new(ssa.Block)}
	l.scopes.Open()
	if !l.loop(s, r) {
		if choice, ok := s.(*ast.SwitchStatement); ok {
			l.switchStatement(choice, r)
		} else {
			l.within(r, func() { l.statement(s) })
		}
	}
	l.scopes.Close()
	l.start(r.breakTo)
}

func (l *lowerer) switchStatement(s *ast.SwitchStatement, r *region) {
	r.breakable = true
	l.complete(ssa.UndefinedValue)
	l.offset = s.Switch
	subject := l.expression(s.Discriminant)
	var all []ast.Statement
	for _, clause := range s.Body {
		all = append(all, clause.Consequent...)
	}
	for _, binding := range l.hoist(all) {
		binding.Skippable = true
	}
	bodies, fallback := make([]*ssa.Block, len(s.Body)), r.breakTo
	for i, clause := range s.Body {
		bodies[i] = new(ssa.Block)
		if clause.Test == nil {
			fallback = bodies[i]
		} else {
			l.leaveIf(l.holds(ssa.IfSame, subject, l.expression(clause.Test)), bodies[i])
		}
	}
	l.jump(fallback)
	l.within(r, func() {
		for i, clause := range s.Body {
			l.start(bodies[i])
			l.statements(clause.Consequent)
		}
	})
}
