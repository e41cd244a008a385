package lower

import (
	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/resolve"
	"github.com/kiln/kiln/compiler/ssa"
)

// loop lowers s, in a scope of its own, if it is a loop.
func (l *lowerer) loop(s ast.Statement, r *region) bool {
	switch s := s.(type) {
	case *ast.WhileStatement:
		l.forStatement(&ast.ForStatement{Test: s.Test, Body: s.Body}, r)
	case *ast.DoWhileStatement:
		l.repeat(r, func() { l.loopBody(r, s.Body) }, func() {
			l.leaveIf(l.statementCondition(s.Test).negated(), r.breakTo)
		})
	case *ast.ForStatement:
		l.forStatement(s, r)
	case *ast.ForInStatement:
		l.forIn(s, r)
	case *ast.ForOfStatement:
		l.forOf(s, r)
	default:
		return false
	}
	return true
}

// repeat runs first and then last for ever. A continue goes to last.
func (l *lowerer) repeat(r *region, first, last func()) {
	l.complete(ssa.UndefinedValue)
	header := new(ssa.Block)
	r.breakable, r.continueTo = true, new(ssa.Block)
	l.start(header)
	first()
	l.start(r.continueTo)
	last()
	l.jump(header)
}

func (l *lowerer) loopBody(r *region, body ast.Statement) {
	l.within(r, func() { l.statement(body) })
}

func (l *lowerer) forStatement(s *ast.ForStatement, r *region) {
	var perIteration []*resolve.Binding
	switch init := s.Initializer.(type) {
	case *ast.ForLoopInitializerExpression:
		l.offset = init.Expression.Idx0()
		l.discard(init.Expression)
	case *ast.ForLoopInitializerVarDeclList:
		l.declarations(init.List, false)
	case *ast.ForLoopInitializerLexicalDecl:
		perIteration = l.declareLexicals([]ast.Statement{&init.LexicalDeclaration})
		l.declarations(init.LexicalDeclaration.List, true)
	}
	renew := func() {
		for _, binding := range perIteration {
			if binding.Kind == resolve.Let {
				l.emit(ssa.Declare, l.load(binding.Variable)).With(binding.Variable)
			}
		}
	}
	renew()
	l.repeat(r, func() {
		if s.Test != nil {
			l.leaveIf(l.statementCondition(s.Test).negated(), r.breakTo)
		}
		l.loopBody(r, s.Body)
	}, func() {
		renew()
		if s.Update != nil {
			l.offset = s.Update.Idx0()
			l.discard(s.Update)
		}
	})
}

// loopSource evaluates what follows `in` or `of`, where the loop's own names are uninitialised.
func (l *lowerer) loopSource(into ast.ForInto, source ast.Expression) *ssa.Value {
	l.scopes.Open()
	defer l.scopes.Close()
	if declaration, ok := into.(*ast.ForDeclaration); ok {
		l.declarePattern(declaration.Target, resolve.Let)
	}
	l.offset = source.Idx0()
	return l.expression(source)
}

func (l *lowerer) bindLoopValue(into ast.ForInto, value *ssa.Value) {
	switch into := into.(type) {
	case *ast.ForDeclaration:
		kind := resolve.Let
		if into.IsConst {
			kind = resolve.Const
		}
		l.declarePattern(into.Target, kind)
		l.element(into.Target, nil, true, just(value))
	case *ast.ForIntoVar:
		l.element(into.Binding.Target, nil, false, just(value))
	case *ast.ForIntoExpression:
		l.element(into.Expression, nil, false, just(value))
	}
}

func (l *lowerer) forIn(s *ast.ForInStatement, r *region) {
	object := l.loopSource(s.Into, s.Source)
	keys := iterator{l.runtime(isa.ForInKeys, object), l.emit(ssa.NewSlot, ssa.IntValue(0))}
	l.repeat(r, func() {
		key := l.nextOrLeave(keys, r.breakTo)
		l.leaveIf(l.holds(ssa.IfTrue, l.runtime(isa.ForInHas, object, key)).negated(), r.continueTo)
		l.bindLoopValue(s.Into, key)
		l.loopBody(r, s.Body)
	}, func() {})
}

func (l *lowerer) forOf(s *ast.ForOfStatement, r *region) {
	source := l.loopSource(s.Into, s.Source)
	var next func() *ssa.Value
	var abandon func()
	if s.Await {
		record := l.runtime(isa.AsyncIteratorOpen, source)
		next = func() *ssa.Value {
			value := l.runtime(isa.AsyncIteratorValue, l.await(l.runtime(isa.AsyncIteratorNext, record)))
			l.leaveIf(l.holds(ssa.IfSame, value, ssa.HoleValue), r.breakTo)
			return value
		}
		r.cleanup = func() { l.closeAsync(record, true) }
		abandon = func() { l.protect(func() { l.closeAsync(record, false) }, func(*ssa.Value) {}) }
	} else {
		it := l.openIterator(source)
		next = func() *ssa.Value { return l.nextOrLeave(it, r.breakTo) }
		r.cleanup = func() { l.emit(ssa.IterClose, it.record) }
		abandon = func() { l.emit(ssa.IterClose, it.record).WithInt(1) }
	}
	l.repeat(r, func() {
		value := next()
		l.closing(r, abandon, func() {
			l.bindLoopValue(s.Into, value)
			l.statement(s.Body)
		})
	}, func() {})
}

// closing runs body in a region that has an open iterator, which is abandoned if body throws.
func (l *lowerer) closing(r *region, abandon, body func()) {
	l.within(r, func() {
		l.protect(body, func(exception *ssa.Value) {
			abandon()
			l.end(ssa.Throw, exception)
		})
	})
}

func (l *lowerer) closeAsync(record *ssa.Value, check bool) {
	result := l.runtime(isa.AsyncIteratorReturn, record)
	l.when(l.holds(ssa.IfSame, result, ssa.HoleValue).negated(), func() {
		if settled := l.await(result); check {
			l.runtime(isa.CheckIteratorResult, settled)
		}
	})
}

type iterator struct{ record, cursor *ssa.Value }

func (l *lowerer) openIterator(iterable *ssa.Value) iterator {
	return iterator{l.emit(ssa.IterOpen, iterable), l.emit(ssa.NewSlot, ssa.IntValue(0))}
}

func (l *lowerer) nextOrLeave(it iterator, done *ssa.Block) *ssa.Value {
	value := l.emit(ssa.IterNext, it.record, it.cursor)
	l.leaveIf(l.holds(ssa.IfSame, value, ssa.HoleValue), done)
	return value
}
