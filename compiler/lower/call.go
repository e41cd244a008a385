package lower

import (
	"slices"

	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// optional lowers an optional chain, which gives skipped if it stops early.
func (l *lowerer) optional(skipped *ssa.Value, chain func(skip *ssa.Block) *ssa.Value) *ssa.Value {
	m, skip := l.newMerge(1), new(ssa.Block)
	l.arrive(m, chain(skip))
	l.start(skip)
	return l.join(m, skipped)
}

// link evaluates what may be part of an optional chain.
func (l *lowerer) link(e ast.Expression, skip *ssa.Block) *ssa.Value {
	value, _ := l.callee(e, skip)
	return value
}

// callee evaluates e, and gives the `this` of a call to it.
func (l *lowerer) callee(e ast.Expression, skip *ssa.Block) (value, receiver *ssa.Value) {
	l.descend()
	defer l.ascend()
	switch e := e.(type) {
	case *ast.Optional:
		value, receiver = l.callee(e.Expression, skip)
		l.leaveIf(l.holds(ssa.IfNullish, value), skip)
		return value, receiver
	case *ast.OptionalChain:
		m, skip := l.newMerge(2), new(ssa.Block)
		value, receiver = l.callee(e.Expression, skip)
		l.arrive(m, value, receiver)
		l.start(skip)
		return l.join(m, ssa.UndefinedValue, ssa.UndefinedValue), m.phis[1]
	case *ast.CallExpression:
		return l.call(e, skip), ssa.UndefinedValue
	}
	if place, ok := l.member(e, skip, false); ok {
		return place.get(), place.receiver
	}
	return l.expression(e), ssa.UndefinedValue
}

func (l *lowerer) call(e *ast.CallExpression, skip *ssa.Block) *ssa.Value {
	at := e.LeftParenthesis
	switch callee := e.Callee.(type) {
	case *ast.SuperExpression:
		l.offset = callee.Idx
		return l.superCall(func(parent, newTarget *ssa.Value) *ssa.Value {
			return l.invoke(ssa.Construct, parent, newTarget, e.ArgumentList)
		})
	case *ast.DynamicImportExpression:
		l.fail(e.LeftParenthesis, "import() is supported only with a literal name, in a module")
	case *ast.DotExpression:
		at = callee.Identifier.Idx
	case *ast.Identifier:
		at = callee.Idx
		if l.scopes.Lookup(callee.Name) != nil {
			break
		}
		if callee.Name == "eval" {
			// Not a build error, because packages have calls that never run.
			l.offset = at
			class := l.identifier(&ast.Identifier{Name: "EvalError", Idx: at})
			message := ssa.StringValue("direct eval is not supported; (0, eval)(code) runs code in the global scope")
			l.end(ssa.Throw, l.emit(ssa.Construct, class, class, message))
			return ssa.UndefinedValue
		}
		if function, ok := nativeImports[string(callee.Name)]; ok {
			var arguments []*ssa.Value
			for _, argument := range e.ArgumentList[:min(len(e.ArgumentList), 2)] {
				arguments = append(arguments, l.expression(argument))
			}
			l.offset = at
			return l.runtime(function, arguments...)
		}
		if result := l.intrinsic(callee, e.ArgumentList); result != nil {
			return result
		}
	}
	function, receiver := l.callee(e.Callee, skip)
	l.offset = at
	return l.invoke(ssa.Call, function, receiver, e.ArgumentList)
}

var nativeImports = map[string]isa.Runtime{
	frontend.ImportNative:      isa.ImportNative,
	frontend.ImportEnvironment: isa.ImportEnvironment,
}

func isSpread(e ast.Expression) bool {
	_, ok := e.(*ast.SpreadElement)
	return ok
}

// invoke evaluates the arguments of a Call or a Construct, whose second argument is given. The
// first arguments may have been evaluated already.
func (l *lowerer) invoke(op ssa.Op, function, second *ssa.Value, arguments []ast.Expression, first ...*ssa.Value) *ssa.Value {
	at := l.offset
	if len(first)+len(arguments) <= ssa.MaxList && !slices.ContainsFunc(arguments, isSpread) {
		args := append([]*ssa.Value{function, second}, first...)
		for _, argument := range arguments {
			args = append(args, l.expression(argument))
		}
		l.offset = at
		return l.emit(op, args...)
	}
	array := l.array(arguments, first...)
	l.offset = at
	if op == ssa.Construct {
		return l.runtime(isa.ConstructArray, function, array, second)
	}
	return l.runtime(isa.ApplyArray, function, second, array)
}

func (l *lowerer) taggedTemplate(e *ast.TemplateLiteral) *ssa.Value {
	if l.program.Library {
		l.fail(e.OpenQuote, "the library cannot use tagged templates")
	}
	function, receiver := l.callee(e.Tag, nil)
	l.offset = e.OpenQuote
	// Each site has one object, for as long as the program lives.
	cache := l.entryVariable(l.main, "template", ssa.UndefinedValue)
	l.when(l.holds(ssa.IfSame, l.load(cache), ssa.UndefinedValue), func() {
		cooked, raw := l.newList(), l.newList()
		for _, element := range e.Elements {
			if element.Valid {
				cooked.add(stringValue(element.Parsed))
			} else {
				cooked.add(ssa.UndefinedValue)
			}
			raw.add(ssa.StringValue(rawText(element.Literal)))
		}
		l.emit(ssa.Store, l.runtime(isa.TemplateObject, cooked.finish(), raw.finish())).With(cache)
	})
	return l.invoke(ssa.Call, function, receiver, e.Expressions, l.load(cache))
}
