package lower

import (
	"math"

	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/resolve"
	"github.com/kiln/kiln/compiler/ssa"
)

// declareHidden makes a variable that the source cannot name.
func (l *lowerer) declareHidden(name image.Text, first *ssa.Value) *ssa.Variable {
	variable := l.program.NewVariable(name, l.fn)
	l.emit(ssa.Declare, first).With(variable)
	return variable
}

func (l *lowerer) declare(id *ast.Identifier, kind resolve.Kind, first *ssa.Value) *resolve.Binding {
	return l.scopes.Declare(id.Name, &resolve.Binding{Kind: kind, Variable: l.declareHidden(l.nameOf(id), first)})
}

func (l *lowerer) declareVar(id *ast.Identifier) {
	if l.scopes.Local(id.Name) == nil {
		l.declare(id, resolve.Var, ssa.UndefinedValue)
	}
}

func (l *lowerer) declareVars(declarations []*ast.VariableDeclaration) {
	resolve.VarNames(declarations, l.declareVar)
}

func (l *lowerer) declareLexicals(list []ast.Statement) (bindings []*resolve.Binding) {
	resolve.LexicalNames(list, func(id *ast.Identifier, kind resolve.Kind) {
		bindings = append(bindings, l.declare(id, kind, ssa.HoleValue))
	})
	return bindings
}

func (l *lowerer) declarePattern(target ast.Expression, kind resolve.Kind) {
	resolve.BoundNames(target, func(id *ast.Identifier) { l.declare(id, kind, ssa.HoleValue) })
}

// hoist does what must happen before the first of a scope's statements.
func (l *lowerer) hoist(list []ast.Statement) []*resolve.Binding {
	lexicals := l.declareLexicals(list)
	functions := resolve.Functions(list)
	for _, literal := range functions {
		l.declareVar(literal.Name)
	}
	for _, literal := range functions {
		l.initialize(literal.Name, l.ordinaryFunction(literal, l.nameOf(literal.Name), false))
	}
	return lexicals
}

func (l *lowerer) load(variable *ssa.Variable) *ssa.Value { return l.emit(ssa.Load).With(variable) }

// peek loads a variable that may still hold a hole.
func (l *lowerer) peek(variable *ssa.Variable) *ssa.Value {
	v := l.load(variable)
	v.Type |= ssa.Hole
	return v
}

func (l *lowerer) loadChecked(variable *ssa.Variable) *ssa.Value {
	return l.emit(ssa.CheckInit, l.peek(variable)).With(variable.Name)
}

func (l *lowerer) lookup(id *ast.Identifier) *resolve.Binding {
	binding := l.scopes.Lookup(id.Name)
	if binding != nil && binding.Make != nil {
		binding.Variable, binding.Make = binding.Make(), nil
	}
	return binding
}

// globalConstant is the value of a free name that cannot change, or nil.
func (l *lowerer) globalConstant(id *ast.Identifier) *ssa.Value {
	switch id.Name {
	case "undefined":
		return ssa.UndefinedValue
	case "NaN":
		return ssa.NumberValue(math.NaN())
	case "Infinity":
		return ssa.NumberValue(math.Inf(1))
	}
	if l.program.Library {
		return l.libraryName(id)
	}
	return nil
}

func (l *lowerer) identifier(id *ast.Identifier) *ssa.Value {
	switch binding := l.lookup(id); {
	case binding == nil:
		if constant := l.globalConstant(id); constant != nil {
			return constant
		}
		l.offset = id.Idx
		return l.emit(ssa.GetGlobal, stringValue(id.Name))
	case binding.Constant != nil:
		return binding.Constant
	case binding.MayBeUninitialized():
		l.offset = id.Idx
		return l.loadChecked(binding.Variable)
	default:
		return l.load(binding.Variable)
	}
}

// initialize gives a binding the value of its declaration.
func (l *lowerer) initialize(id *ast.Identifier, value *ssa.Value) {
	binding := l.lookup(id)
	l.emit(ssa.Init, value).With(binding.Variable)
	binding.Initialized = true
}

func (l *lowerer) assignName(id *ast.Identifier, value *ssa.Value) {
	binding := l.lookup(id)
	if l.program.Library && (binding == nil || binding.Constant != nil) {
		l.fail(id.Idx, "the library cannot assign to %s", id.Name)
	}
	if binding == nil {
		l.offset = id.Idx
		l.emit(ssa.SetGlobal, stringValue(id.Name), value)
		return
	}
	if binding.MayBeUninitialized() {
		l.identifier(id)
	}
	if binding.Kind == resolve.Const {
		l.offset = id.Idx
		l.raise(isa.ThrowConstAssignment, binding.Variable.Name)
		return
	}
	l.emit(ssa.Store, value).With(binding.Variable)
}
