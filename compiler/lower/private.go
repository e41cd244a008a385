package lower

import (
	"slices"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/unistring"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// privateName is a #name. Methods and accessors are not stored in objects: an object has one mark
// for all those of a class, and the functions are variables of the class's scope.
type privateName struct {
	// brand holds a field's own name, or else that of the mark.
	brand     *ssa.Variable
	functions map[ast.PropertyKind]*ssa.Variable
}

func (l *lowerer) privateDescription(id *ast.PrivateIdentifier) *ssa.Value {
	return ssa.StringValue("#" + l.nameOf(&id.Identifier))
}

func (l *lowerer) declarePrivateNames(c *class) {
	names := make(map[unistring.String]*privateName)
	l.privates = append(l.privates, names)
	newBrand := func(id *ast.PrivateIdentifier) *ssa.Variable {
		return l.declareHidden(text(id.Name), l.runtime(isa.NewPrivateName, l.privateDescription(id)))
	}
	for _, element := range c.literal.Body {
		switch element := element.(type) {
		case *ast.FieldDefinition:
			if id, ok := element.Key.(*ast.PrivateIdentifier); ok {
				names[id.Name] = &privateName{brand: newBrand(id)}
			}
		case *ast.MethodDefinition:
			id, ok := element.Key.(*ast.PrivateIdentifier)
			if !ok {
				continue
			}
			side := c.side(element.Static)
			if side.brand == nil {
				side.brand = newBrand(id)
			}
			if names[id.Name] == nil {
				names[id.Name] = &privateName{side.brand, make(map[ast.PropertyKind]*ssa.Variable)}
			}
			names[id.Name].functions[element.Kind] = l.declareHidden(text(id.Name), ssa.UndefinedValue)
		}
	}
}

func (l *lowerer) privateName(id *ast.PrivateIdentifier) *privateName {
	for _, names := range slices.Backward(l.privates) {
		if name := names[id.Name]; name != nil {
			return name
		}
	}
	l.fail(id.Idx, "#%s is not declared in an enclosing class", id.Name)
	return nil
}

func (l *lowerer) privateMember(object *ssa.Value, id *ast.PrivateIdentifier) reference {
	name := l.privateName(id)
	read := func() *ssa.Value {
		l.offset = id.Idx
		return l.emit(ssa.GetPrivate, object, l.load(name.brand))
	}
	get := func() *ssa.Value {
		value := read()
		if method := name.functions[ast.PropertyKindMethod]; method != nil {
			return l.load(method)
		}
		if getter := name.functions[ast.PropertyKindGet]; getter != nil {
			return l.emit(ssa.Call, l.load(getter), object)
		}
		if name.functions != nil {
			l.raise(isa.ThrowTypeError, "#"+text(id.Name)+" has no getter")
		}
		return value
	}
	set := func(value *ssa.Value) {
		if name.functions == nil {
			l.offset = id.Idx
			l.emit(ssa.SetPrivate, object, l.load(name.brand), value)
			return
		}
		read()
		if setter := name.functions[ast.PropertyKindSet]; setter != nil {
			l.emit(ssa.Call, l.load(setter), object, value)
		} else {
			l.raise(isa.ThrowTypeError, "#"+text(id.Name)+" is read-only")
		}
	}
	return reference{receiver: object, get: get, set: set}
}
