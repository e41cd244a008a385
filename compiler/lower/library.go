package lower

import (
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/unistring"

	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/resolve"
	"github.com/kiln/kiln/compiler/ssa"
)

// Library lowers the code in ROM, whose top level never runs: it has only functions, constants,
// and variables that start as undefined. A free name is one of constants, or an external.
func Library(unit *frontend.Unit, constants map[string]int32) (*ssa.Program, error) {
	return run(unit, func(l *lowerer) {
		l.program.Library, l.constants = true, constants
		literals := resolve.Functions(unit.Program.Body)
		functions := make([]*ssa.Func, len(literals))
		for i, literal := range literals {
			functions[i] = l.newFunc(l.nameOf(literal.Name), kindFlags(literal.Async, literal.Generator))
			l.scopes.Declare(literal.Name.Name, &resolve.Binding{Constant: ssa.FuncValue(functions[i])})
		}
		for _, s := range unit.Program.Body {
			switch s := s.(type) {
			case *ast.FunctionDeclaration, *ast.EmptyStatement:
			case *ast.VariableStatement:
				l.libraryDeclarations(s.List)
			case *ast.LexicalDeclaration:
				l.libraryDeclarations(s.List)
			default:
				if _, ok := directive(s); !ok {
					l.fail(s.Idx0(), "the library's top level holds only functions, constants and let")
				}
			}
		}
		for i, literal := range literals {
			l.inFunction(functions[i], &function{}, func() { l.functionBody(literal) })
		}
		l.program.Exports = make(map[string]*ssa.Func)
		for _, export := range unit.Exports {
			binding := l.scopes.Lookup(unistring.NewFromString(export.Local))
			if binding != nil && binding.Constant != nil && binding.Constant.Func() != nil {
				l.program.Exports[export.Name] = binding.Constant.Func()
			}
		}
	})
}

func (l *lowerer) libraryDeclarations(list []*ast.Binding) {
	for _, declaration := range list {
		id, named := declaration.Target.(*ast.Identifier)
		if !named {
			l.fail(declaration.Idx0(), "the library's top level cannot destructure")
		}
		binding := &resolve.Binding{}
		if declaration.Initializer == nil {
			binding.Variable = l.program.NewVariable(l.nameOf(id), l.fn)
			binding.Variable.Static = true
		} else if binding.Constant = l.expression(declaration.Initializer); binding.Constant.Op != ssa.Const {
			l.fail(id.Idx, "the value of %s is not a constant: the library's top level never runs", l.nameOf(id))
		}
		l.scopes.Declare(id.Name, binding)
	}
}

func (l *lowerer) libraryName(id *ast.Identifier) *ssa.Value {
	name := id.Name.String()
	if n, ok := l.constants[name]; ok {
		return ssa.IntValue(int(n))
	}
	if name == "$hole" {
		return ssa.HoleValue
	}
	if strings.HasPrefix(name, "$") {
		l.fail(id.Idx, "%s is not an intrinsic, or is not called", name)
	}
	return ssa.ExternalValue(name)
}

type intrinsic struct {
	op ssa.Op
	// arguments is their number; with variadic, the least.
	arguments int
	variadic  bool
}

var intrinsics = map[string]intrinsic{
	"$isObject":                         {op: ssa.IfType, arguments: 1},
	isa.CallMethod.Info().Intrinsic:     {op: ssa.Call, arguments: 2, variadic: true},
	isa.Append.Info().Intrinsic:         {op: ssa.Append, arguments: 1, variadic: true},
	isa.DefineElem.Info().Intrinsic:     {op: ssa.Define, arguments: 3},
	isa.GetPresent.Info().Intrinsic:     {op: ssa.GetPresent, arguments: 2},
	isa.ToNumeric.Info().Intrinsic:      {op: ssa.ToNumeric, arguments: 1},
	isa.ToString.Info().Intrinsic:       {op: ssa.ToString, arguments: 1},
	isa.ToPrimitive.Info().Intrinsic:    {op: ssa.ToPrimitive, arguments: 1},
	isa.ToKey.Info().Intrinsic:          {op: ssa.ToKey, arguments: 1},
	isa.CoroutineState.Info().Intrinsic: {op: ssa.CoroutineState, arguments: 1},
	isa.ClassOf.Info().Intrinsic:        {op: ssa.ClassOf, arguments: 1},
	isa.GetInternal.Info().Intrinsic:    {op: ssa.GetInternal, arguments: 2},
	isa.SetInternal.Info().Intrinsic:    {op: ssa.SetInternal, arguments: 3},
	isa.Resume.Info().Intrinsic:         {op: ssa.Resume, arguments: 3},
}

// intrinsic lowers a call that stands for an operation. It gives nil for any other.
func (l *lowerer) intrinsic(callee *ast.Identifier, arguments []ast.Expression) *ssa.Value {
	kind, ok := intrinsics[string(callee.Name)]
	if !ok || !l.program.Library {
		return nil
	}
	if n := len(arguments); n < kind.arguments || n > kind.arguments && !kind.variadic || n > ssa.MaxList {
		l.fail(callee.Idx, "%s cannot take %d arguments", callee.Name, n)
	}
	if kind.op == ssa.Call {
		function := l.expression(arguments[0])
		return l.invoke(ssa.Call, function, l.expression(arguments[1]), arguments[2:])
	}
	var args []*ssa.Value
	for _, argument := range arguments {
		args = append(args, l.expression(argument))
	}
	field := 0
	switch kind.op {
	case ssa.IfType:
		return l.truthOf(l.isObject(args[0]))
	case ssa.GetInternal, ssa.SetInternal:
		if field, ok = args[1].IntIn(0, 255); !ok {
			l.fail(callee.Idx, "the field of %s must be a constant from 0 to 255", callee.Name)
		}
		args = slices.Delete(args, 1, 2)
	}
	if result := l.emit(kind.op, args...).WithInt(field); kind.op.Result() != 0 {
		return result
	}
	return ssa.UndefinedValue
}
