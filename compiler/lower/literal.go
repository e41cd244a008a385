package lower

import (
	"math/big"
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// emptyObjectRoom is a guess at how many properties an object that starts with none will get.
const emptyObjectRoom = 3

func (l *lowerer) number(e *ast.NumberLiteral) *ssa.Value {
	switch n := e.Value.(type) {
	case int64:
		return ssa.NumberValue(float64(n))
	case *big.Int:
		return l.runtime(isa.NewBigInt, ssa.StringValue(image.Text(n.String())))
	default:
		return ssa.NumberValue(n.(float64))
	}
}

func rawText(source string) image.Text {
	return image.Text(strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n"))
}

func (l *lowerer) template(e *ast.TemplateLiteral) *ssa.Value {
	if e.Tag != nil {
		return l.taggedTemplate(e)
	}
	var parts []*ssa.Value
	add := func(part *ssa.Value) {
		if n := len(parts); n > 0 {
			if joined := ssa.Fold(ssa.Add, parts[n-1], part); joined != nil {
				parts[n-1] = joined
				return
			}
		}
		if len(parts) == listChunk {
			parts = []*ssa.Value{l.emit(ssa.Concat, parts...)}
		}
		parts = append(parts, part)
	}
	for i, element := range e.Elements {
		if element.Parsed != "" {
			add(stringValue(element.Parsed))
		}
		if i < len(e.Expressions) {
			add(l.compute(ssa.ToString, l.expression(e.Expressions[i])))
		}
	}
	switch len(parts) {
	case 0:
		return ssa.StringValue("")
	case 1:
		return parts[0]
	}
	return l.emit(ssa.Concat, parts...)
}

func (l *lowerer) array(elements []ast.Expression, first ...*ssa.Value) *ssa.Value {
	items := &list{l: l, pending: first}
	for _, element := range elements {
		switch element := element.(type) {
		case nil:
			items.add(ssa.HoleValue)
		case *ast.SpreadElement:
			iterable := l.expression(element.Expression)
			l.runtime(isa.AppendSpread, items.finish(), iterable)
		default:
			items.add(l.expression(element))
		}
	}
	return items.finish()
}

// propertyKey gives a primitive, which is a constant string unless the key is computed.
func (l *lowerer) propertyKey(key ast.Expression, computed bool) *ssa.Value {
	if number, ok := key.(*ast.NumberLiteral); ok {
		if n, ok := number.Value.(*big.Int); ok {
			return ssa.StringValue(image.Text(n.String()))
		}
	}
	value := l.expression(key)
	if spelling, ok := value.Spelling(); ok {
		return ssa.StringValue(spelling)
	}
	if !computed {
		l.fail(key.Idx0(), "this is not a property name")
	}
	return l.emit(ssa.ToKey, value)
}

// valueFor evaluates e, naming it after target if that is a name and e is an anonymous function.
func (l *lowerer) valueFor(target, e ast.Expression) *ssa.Value {
	if id, ok := target.(*ast.Identifier); ok && isDefinition(e) {
		return l.definition(e, ssa.StringValue(l.nameOf(id)))
	}
	return l.expression(e)
}

// valueForKey is the same for a property.
func (l *lowerer) valueForKey(key *ssa.Value, e ast.Expression) *ssa.Value {
	if isDefinition(e) {
		return l.definition(e, key)
	}
	return l.expression(e)
}

func isDefinition(e ast.Expression) bool {
	switch e.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		return true
	}
	return false
}

// definition evaluates a function or a class. If it has no name it takes key, unless that is nil.
func (l *lowerer) definition(e ast.Expression, key *ssa.Value) (closure *ssa.Value) {
	switch e := e.(type) {
	case *ast.ClassLiteral:
		return l.class(e, key)
	case *ast.ArrowFunctionLiteral:
		closure = l.arrowFunction(e, staticName(key))
	case *ast.FunctionLiteral:
		if e.Name != nil {
			key = ssa.StringValue(l.nameOf(e.Name))
		}
		closure = l.ordinaryFunction(e, staticName(key), true)
	}
	l.nameLate(closure, key)
	return closure
}

func staticName(key *ssa.Value) image.Text {
	if key == nil || key.Op != ssa.Const {
		return ""
	}
	name, _ := key.Text()
	return name
}

func (l *lowerer) nameLate(closure, key *ssa.Value) {
	if key != nil && key.Op != ssa.Const {
		l.runtime(isa.SetFunctionName, closure, key)
	}
}

// methodClosure makes a method or an accessor, and gives the bits for defineMethod.
func (l *lowerer) methodClosure(kind ast.PropertyKind, key *ssa.Value, body *ast.FunctionLiteral, home *ssa.Variable) (*ssa.Value, int) {
	name, bits := staticName(key), 0
	switch kind {
	case ast.PropertyKindGet:
		name, bits = "get "+name, isa.MethodGetter
	case ast.PropertyKindSet:
		name, bits = "set "+name, isa.MethodSetter
	}
	if key.Op != ssa.Const {
		name, bits = "", bits|isa.MethodNeedsName
	}
	l.offset = body.ParameterList.Opening
	return l.method(body, name, home), bits
}

// objectBuilder gathers the first plain properties of a literal, to make the object in one step.
type objectBuilder struct {
	l      *lowerer
	room   int
	keys   []image.Text
	values []*ssa.Value
	object *ssa.Value
	home   *ssa.Variable
}

func (o *objectBuilder) made() *ssa.Value {
	if o.object != nil {
		return o.object
	}
	if len(o.keys) > 0 {
		o.object = o.l.emit(ssa.Object, o.values...).With(&ssa.Keys{Names: o.keys})
	} else {
		o.object = o.l.emit(ssa.NewObject).WithInt(o.room)
	}
	if o.home != nil {
		o.l.emit(ssa.Init, o.object).With(o.home)
	}
	return o.object
}

func (o *objectBuilder) add(key, value *ssa.Value) {
	name, known := key.Text()
	if o.object == nil && known && len(o.keys) < ssa.MaxList && !isa.IsIntegerKey(string(name)) && !slices.Contains(o.keys, name) {
		o.keys, o.values = append(o.keys, name), append(o.values, value)
	} else {
		o.l.emit(ssa.Define, o.made(), key, value)
	}
}

func isMethod(property ast.Property) bool {
	keyed, ok := property.(*ast.PropertyKeyed)
	return ok && keyed.Kind != ast.PropertyKindValue
}

func (l *lowerer) object(e *ast.ObjectLiteral) *ssa.Value {
	o := &objectBuilder{l: l, room: min(max(len(e.Value), emptyObjectRoom), isa.MaxKeys)}
	if slices.ContainsFunc(e.Value, isMethod) {
		o.home = l.declareHidden("home", ssa.UndefinedValue)
	}
	for _, property := range e.Value {
		switch property := property.(type) {
		case *ast.PropertyShort:
			if property.Initializer != nil {
				l.fail(property.Name.Idx, "a default value is only allowed in a pattern")
			}
			o.add(stringValue(property.Name.Name), l.identifier(&property.Name))
		case *ast.SpreadElement:
			source := l.expression(property.Expression)
			if o.object == nil && len(o.keys) == 0 && o.home == nil {
				o.object = l.runtime(isa.CopyProperties, ssa.UndefinedValue, source, ssa.UndefinedValue)
			} else {
				l.runtime(isa.CopyProperties, o.made(), source, ssa.UndefinedValue)
			}
		case *ast.PropertyKeyed:
			o.keyed(property)
		}
	}
	return o.made()
}

func (o *objectBuilder) keyed(property *ast.PropertyKeyed) {
	l := o.l
	key := l.propertyKey(property.Key, property.Computed)
	switch {
	case isMethod(property):
		closure, bits := l.methodClosure(property.Kind, key, property.Value.(*ast.FunctionLiteral), o.home)
		if bits == 0 {
			o.add(key, closure)
		} else {
			l.runtime(isa.DefineMethod, o.made(), key, closure, ssa.IntValue(bits|isa.MethodEnumerable))
		}
	case !property.Computed && staticName(key) == "__proto__":
		prototype := l.expression(property.Value)
		l.runtime(isa.SetLiteralProto, o.made(), prototype)
	default:
		o.add(key, l.valueForKey(key, property.Value))
	}
}
