package lower

import (
	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/resolve"
	"github.com/kiln/kiln/compiler/ssa"
)

// function is the state of the walk within one function.
type function struct {
	fn      *ssa.Func
	block   *ssa.Block
	handler *ssa.Block
	regions []*region
	nesting int
	// coroutine is set in generators and async functions, and completion in a script's main.
	coroutine  *ssa.Value
	completion *ssa.Variable
	// rest and arguments are the arrays that the caller passes, once they are needed.
	rest, arguments *ssa.Value

	// An arrow has the `this` of the function around it; owner is the function that has its own.
	arrow bool
	owner *function
	// These are made on first use, in the owner.
	this, newTarget, callee *ssa.Variable
	// home holds the object whose prototype `super` means; fields, a constructor's initialiser.
	home, fields *ssa.Variable
	derived      bool
}

func (l *lowerer) newFunc(name image.Text, flags isa.Flags) *ssa.Func {
	fn := &ssa.Func{Name: name, Flags: flags, Offset: int(l.offset)}
	l.program.Funcs = append(l.program.Funcs, fn)
	return fn
}

// inFunction makes fn's code from body, in a new scope.
func (l *lowerer) inFunction(fn *ssa.Func, state *function, body func()) {
	outer, offset := l.function, l.offset
	state.fn, state.owner = fn, state
	if outer != nil {
		state.nesting = outer.nesting + 1
	}
	if state.nesting > maxRegions {
		l.fail(l.offset, "functions are nested more than %d deep", maxRegions)
	}
	if state.arrow {
		state.owner = outer.owner
	}
	l.function = state
	l.start(new(ssa.Block))
	l.start(new(ssa.Block))
	l.scopes.Open()
	body()
	if l.block != nil {
		l.leaveFunction(ssa.UndefinedValue)
	}
	l.scopes.Close()
	l.shareArguments()
	fn.Prune()
	l.function, l.offset = outer, offset
}

func (l *lowerer) closure(fn *ssa.Func, state *function, body func()) *ssa.Value {
	l.inFunction(fn, state, body)
	return l.emit(ssa.Closure).With(fn)
}

// atEntry adds a value to the function's first block, whatever has been lowered since.
func (f *function) atEntry(op ssa.Op, args ...*ssa.Value) *ssa.Value {
	v := f.fn.NewValue(op, ssa.Pos{Offset: f.fn.Offset}, args...)
	f.fn.Blocks[0].Append(v)
	return v
}

func (l *lowerer) entryVariable(f *function, name image.Text, first *ssa.Value) *ssa.Variable {
	variable := l.program.NewVariable(name, f.fn)
	f.atEntry(ssa.Declare, first).With(variable)
	return variable
}

func (l *lowerer) thisVariable() *ssa.Variable {
	f := l.owner
	if f.this == nil {
		first := ssa.HoleValue
		if !f.derived {
			first = f.atEntry(ssa.Param)
		}
		f.this = l.entryVariable(f, "this", first)
	}
	return f.this
}

func (l *lowerer) thisValue() *ssa.Value {
	if l.owner.derived {
		return l.loadChecked(l.thisVariable())
	}
	return l.load(l.thisVariable())
}

func (l *lowerer) newTargetValue() *ssa.Value {
	f := l.owner
	if l.program.Library {
		f.fn.Flags |= isa.FlagConstructor | isa.FlagDerived
	}
	if f.fn.Flags&isa.FlagConstructor == 0 {
		return ssa.UndefinedValue
	}
	if f.newTarget == nil {
		f.newTarget = l.entryVariable(f, "new.target", f.atEntry(ssa.NewTarget))
	}
	return l.load(f.newTarget)
}

func (l *lowerer) calleeVariable(f *function) *ssa.Variable {
	if f.callee == nil {
		f.callee = l.entryVariable(f, f.fn.Name, f.atEntry(ssa.Callee))
	}
	return f.callee
}

func (l *lowerer) restArray() *ssa.Value {
	if l.rest == nil {
		l.rest = l.atEntry(ssa.Rest)
	}
	return l.rest
}

// shareArguments derives the rest array from the arguments, as a caller passes only one of them.
func (l *lowerer) shareArguments() {
	if l.arguments == nil {
		return
	}
	first := []*ssa.Value{l.arguments}
	if l.rest != nil {
		slice := l.fn.NewValue(ssa.Runtime, l.rest.Pos, l.arguments, ssa.IntValue(l.fn.Params)).With(isa.SliceArguments)
		first = append(first, slice)
		l.rest.ReplaceWith(slice)
	}
	entry := l.fn.Blocks[0]
	entry.Values = append(first, entry.Values...)
	l.fn.Sweep()
}

func kindFlags(async, generator bool) (flags isa.Flags) {
	if async {
		flags |= isa.FlagAsync
	}
	if generator {
		flags |= isa.FlagGenerator
	}
	return flags
}

// ordinaryFunction lowers a declaration, or an expression, which can see its own name.
func (l *lowerer) ordinaryFunction(literal *ast.FunctionLiteral, name image.Text, expression bool) *ssa.Value {
	flags := kindFlags(literal.Async, literal.Generator)
	if flags == 0 && !l.program.Library {
		flags = isa.FlagConstructor
	}
	l.offset = literal.Function
	state := &function{}
	return l.closure(l.newFunc(name, flags), state, func() {
		if expression && literal.Name != nil {
			l.scopes.Declare(literal.Name.Name, &resolve.Binding{
				Kind: resolve.Const, Initialized: true,
				Make: func() *ssa.Variable { return l.calleeVariable(state) },
			})
		}
		l.functionBody(literal)
	})
}

func (l *lowerer) method(literal *ast.FunctionLiteral, name image.Text, home *ssa.Variable) *ssa.Value {
	fn := l.newFunc(name, kindFlags(literal.Async, literal.Generator))
	return l.closure(fn, &function{home: home}, func() { l.functionBody(literal) })
}

func (l *lowerer) arrowFunction(literal *ast.ArrowFunctionLiteral, name image.Text) *ssa.Value {
	l.offset = literal.Start
	return l.closure(l.newFunc(name, kindFlags(literal.Async, false)), &function{arrow: true}, func() {
		switch body := literal.Body.(type) {
		case *ast.BlockStatement:
			l.code(literal.ParameterList, literal.DeclarationList, body.List)
		case *ast.ExpressionBody:
			result := &ast.ReturnStatement{Return: body.Idx0(), Argument: body.Expression}
			l.code(literal.ParameterList, nil, []ast.Statement{result})
		}
	})
}

func (l *lowerer) functionBody(literal *ast.FunctionLiteral) {
	f := l.function
	l.scopes.Declare("arguments", &resolve.Binding{Make: func() *ssa.Variable {
		f.arguments = f.fn.NewValue(ssa.Arguments, ssa.Pos{Offset: f.fn.Offset})
		return l.entryVariable(f, "arguments", f.atEntry(ssa.Runtime, f.arguments).With(isa.MakeArguments))
	}})
	l.code(literal.ParameterList, literal.DeclarationList, literal.Body.List)
}

func (l *lowerer) code(parameters *ast.ParameterList, vars []*ast.VariableDeclaration, body []ast.Statement) {
	kind := l.fn.Flags & isa.KindMask
	if kind == isa.FlagAsync {
		l.coroutine = l.emit(ssa.Coroutine)
	}
	l.scopes.Open()
	defer l.scopes.Close()
	simple := resolve.IsSimple(parameters)
	l.parameters(parameters, simple)
	if kind&isa.FlagGenerator != 0 {
		l.coroutine = l.emit(ssa.Coroutine)
	}
	if !simple {
		// The parameters' expressions must not see the body's variables, even those of the same name.
		var repeated []*ast.Identifier
		resolve.VarNames(vars, func(id *ast.Identifier) {
			if l.scopes.Local(id.Name) != nil {
				repeated = append(repeated, id)
			}
		})
		l.scopes.Open()
		defer l.scopes.Close()
		for _, id := range repeated {
			l.declare(id, resolve.Var, l.identifier(id))
		}
	}
	l.declareVars(vars)
	l.hoist(body)
	l.statements(body)
}

func (l *lowerer) parameters(parameters *ast.ParameterList, simple bool) {
	list := parameters.List
	l.fn.Params = min(len(list), ssa.MaxParams)
	for l.fn.Length < len(list) && list[l.fn.Length].Initializer == nil {
		l.fn.Length++
	}
	if l.fn.Length > 255 {
		l.fail(parameters.Opening, "a function has at most 255 parameters")
	}
	if !simple {
		for _, parameter := range list {
			l.declarePattern(parameter.Target, resolve.Let)
		}
		l.declarePattern(parameters.Rest, resolve.Let)
	}
	bind := func(target, fallback ast.Expression, value *ssa.Value) {
		if simple {
			l.declare(target.(*ast.Identifier), resolve.Var, value)
		} else {
			l.offset = target.Idx0()
			l.element(target, fallback, true, just(value))
		}
	}
	for i, parameter := range list {
		bind(parameter.Target, parameter.Initializer, l.argument(i))
	}
	if parameters.Rest != nil {
		rest := l.restArray()
		if extra := len(list) - l.fn.Params; extra > 0 {
			rest = l.runtime(isa.SliceArguments, rest, ssa.IntValue(extra))
		}
		bind(parameters.Rest, nil, rest)
	}
}

func (l *lowerer) argument(index int) *ssa.Value {
	if index < ssa.MaxParams {
		return l.atEntry(ssa.Param).WithInt(index + 1)
	}
	rest, key := l.restArray(), ssa.IntValue(index-ssa.MaxParams)
	passed := l.holds(ssa.IfLess, key, l.emit(ssa.Get, rest, ssa.StringValue("length")))
	return l.choose(passed, func() *ssa.Value { return l.emit(ssa.Get, rest, key) }, just(ssa.UndefinedValue))
}

// leaveFunction returns, once every finally block has run.
func (l *lowerer) leaveFunction(result *ssa.Value) {
	if l.derived {
		// What `new` checks cannot be caught in the constructor.
		l.handler = nil
		l.start(new(ssa.Block))
		if result == ssa.UndefinedValue {
			result = l.thisValue()
		} else {
			result = l.runtime(isa.DerivedResult, result, l.peek(l.thisVariable()))
		}
	}
	l.end(ssa.Return, result)
}

func (l *lowerer) isAsyncGenerator() bool { return l.fn.Flags&isa.KindMask == isa.KindMask }

func (l *lowerer) await(value *ssa.Value) *ssa.Value {
	if l.fn.Flags&isa.FlagAsync == 0 {
		l.fail(l.offset, "await is only allowed in an async function or at the top level of a module")
	}
	return l.emit(ssa.Suspend, l.coroutine, value).WithInt(isa.Awaiting)
}

func (l *lowerer) yield(e *ast.YieldExpression) *ssa.Value {
	if l.fn.Flags&isa.FlagGenerator == 0 || l.coroutine == nil {
		l.fail(e.Yield, "yield is only allowed in the body of a generator")
	}
	value, reason := ssa.UndefinedValue, isa.Yielding
	if e.Argument != nil {
		value = l.expression(e.Argument)
	}
	l.offset = e.Yield
	if e.Delegate {
		reason = isa.Delegating
	} else if l.isAsyncGenerator() {
		value = l.await(value)
	}
	sent := l.emit(ssa.Suspend, l.coroutine, value).WithInt(reason)
	state := l.emit(ssa.CoroutineState, l.coroutine)
	l.when(l.holds(ssa.IfSame, state, ssa.IntValue(isa.Returning)), func() { l.leave(exit{}, sent) })
	return sent
}
