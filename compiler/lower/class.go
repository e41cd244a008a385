package lower

import (
	"slices"

	"github.com/grafana/sobek/ast"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/resolve"
	"github.com/kiln/kiln/compiler/ssa"
)

// class is what the parts of a class share.
type class struct {
	literal *ast.ClassLiteral
	// Each side is the instances' or the class's own.
	instance, static classSide
	// keys hold the computed keys of fields.
	keys map[*ast.FieldDefinition]*ssa.Variable
	// binding is the class's name as its body sees it, or nil.
	binding *resolve.Binding
}

type classSide struct {
	home *ssa.Variable
	// brand marks the objects that have the side's private methods. It is nil if there are none.
	brand *ssa.Variable
	// elements are the fields and static blocks.
	elements []ast.ClassElement
}

func (c *class) side(static bool) *classSide {
	if static {
		return &c.static
	}
	return &c.instance
}

// inMember lowers code that nothing can reach until the class is complete.
func (c *class) inMember(body func()) {
	if c.binding != nil && !c.binding.Initialized {
		c.binding.Initialized = true
		defer func() { c.binding.Initialized = false }()
	}
	body()
}

func isConstructor(element ast.ClassElement) bool {
	method, ok := element.(*ast.MethodDefinition)
	if !ok || method.Static || method.Computed {
		return false
	}
	key, ok := method.Key.(*ast.StringLiteral)
	return ok && key.Value == "constructor"
}

func hasComputedKey(element ast.ClassElement) bool {
	switch element := element.(type) {
	case *ast.MethodDefinition:
		return element.Computed
	case *ast.FieldDefinition:
		return element.Computed
	}
	return false
}

// class evaluates a class. If it has no name it takes key, unless that is nil.
func (l *lowerer) class(e *ast.ClassLiteral, key *ssa.Value) *ssa.Value {
	l.offset = e.Class
	l.scopes.Open()
	defer l.scopes.Close()
	c := l.declareClass(e)
	if e.Name != nil {
		key = ssa.StringValue(l.nameOf(e.Name))
	}
	parent := ssa.HoleValue
	l.declarePrivateNames(c)
	defer func() { l.privates = l.privates[:len(l.privates)-1] }()
	if e.SuperClass != nil {
		parent = l.expression(e.SuperClass)
	}

	var constructor *ssa.Value
	c.inMember(func() { constructor = l.constructor(c, key) })
	l.nameLate(constructor, key)
	l.offset = e.Class
	prototype := l.runtime(isa.DefineClass, constructor, parent)
	l.emit(ssa.Init, prototype).With(c.instance.home)
	l.emit(ssa.Init, constructor).With(c.static.home)
	// Only a computed key could see that the name is bound early, which lets methods copy it.
	early := !slices.ContainsFunc(e.Body, hasComputedKey)
	if e.Name != nil && early {
		l.initialize(e.Name, constructor)
	}
	for _, element := range e.Body {
		l.classElement(c, element, constructor, prototype)
	}
	if e.Name != nil && !early {
		l.initialize(e.Name, constructor)
	}
	if initializer := l.initializer(c, &c.static); initializer != nil {
		l.emit(ssa.Call, initializer, constructor)
	}
	return constructor
}

func (l *lowerer) declareClass(e *ast.ClassLiteral) *class {
	c := &class{literal: e, keys: make(map[*ast.FieldDefinition]*ssa.Variable)}
	if e.Name != nil {
		c.binding = l.declare(e.Name, resolve.Const, ssa.HoleValue)
	}
	c.instance.home = l.declareHidden("prototype", ssa.UndefinedValue)
	c.static.home = l.declareHidden("class", ssa.UndefinedValue)
	for _, element := range e.Body {
		switch element := element.(type) {
		case *ast.FieldDefinition:
			side := c.side(element.Static)
			side.elements = append(side.elements, element)
			if element.Computed {
				c.keys[element] = l.declareHidden("key", ssa.UndefinedValue)
			}
		case *ast.ClassStaticBlock:
			c.static.elements = append(c.static.elements, element)
		}
	}
	return c
}

func (l *lowerer) classElement(c *class, element ast.ClassElement, constructor, prototype *ssa.Value) {
	switch element := element.(type) {
	case *ast.FieldDefinition:
		if element.Computed {
			l.emit(ssa.Init, l.propertyKey(element.Key, true)).With(c.keys[element])
		}
	case *ast.MethodDefinition:
		if isConstructor(element) {
			return
		}
		home := c.side(element.Static).home
		if id, ok := element.Key.(*ast.PrivateIdentifier); ok {
			c.inMember(func() {
				closure, _ := l.methodClosure(element.Kind, l.privateDescription(id), element.Body, home)
				l.emit(ssa.Init, closure).With(l.privateName(id).functions[element.Kind])
			})
			return
		}
		target, key := prototype, l.propertyKey(element.Key, element.Computed)
		if element.Static {
			target = constructor
		}
		c.inMember(func() {
			closure, bits := l.methodClosure(element.Kind, key, element.Body, home)
			l.runtime(isa.DefineMethod, target, key, closure, ssa.IntValue(bits))
		})
	}
}

func (l *lowerer) constructor(c *class, key *ssa.Value) *ssa.Value {
	e := c.literal
	state := &function{home: c.instance.home, derived: e.SuperClass != nil}
	if initializer := l.initializer(c, &c.instance); initializer != nil {
		state.fields = l.declareHidden("fields", ssa.UndefinedValue)
		l.emit(ssa.Init, initializer).With(state.fields)
	}
	l.offset = e.Class
	fn := l.newFunc(staticName(key), isa.FlagConstructor|isa.FlagClass)
	if state.derived {
		fn.Flags |= isa.FlagDerived
	}
	return l.closure(fn, state, func() {
		if !state.derived && state.fields != nil {
			l.emit(ssa.Call, l.load(state.fields), l.thisValue())
		}
		if index := slices.IndexFunc(e.Body, isConstructor); index >= 0 {
			l.functionBody(e.Body[index].(*ast.MethodDefinition).Body)
		} else if state.derived {
			l.superCall(func(parent, newTarget *ssa.Value) *ssa.Value {
				return l.runtime(isa.ConstructArray, parent, l.restArray(), newTarget)
			})
		}
	})
}

func (l *lowerer) superCall(construct func(parent, newTarget *ssa.Value) *ssa.Value) *ssa.Value {
	f := l.owner
	if !f.derived {
		l.fail(l.offset, "super() is only allowed in the constructor of a derived class")
	}
	instance := construct(l.runtime(isa.SuperBase, l.load(l.calleeVariable(f))), l.newTargetValue())
	this := l.thisVariable()
	l.when(l.holds(ssa.IfSame, l.peek(this), ssa.HoleValue).negated(), func() {
		l.raise(isa.ThrowReferenceError, "super() was called twice")
	})
	l.emit(ssa.Store, instance).With(this)
	if f.fields != nil {
		l.emit(ssa.Call, l.load(f.fields), instance)
	}
	return instance
}

// initializer makes the method that gives an object a side's fields. It is nil if there are none.
func (l *lowerer) initializer(c *class, side *classSide) *ssa.Value {
	if side.brand == nil && len(side.elements) == 0 {
		return nil
	}
	return l.closure(l.newFunc("<fields>", 0), &function{home: side.home}, func() {
		if side.brand != nil {
			l.runtime(isa.DefinePrivate, l.thisValue(), l.load(side.brand), ssa.UndefinedValue)
		}
		for _, element := range side.elements {
			switch element := element.(type) {
			case *ast.FieldDefinition:
				l.field(c, element)
			case *ast.ClassStaticBlock:
				l.scopes.Open()
				l.declareVars(element.DeclarationList)
				l.hoist(element.Block.List)
				l.statements(element.Block.List)
				l.scopes.Close()
			}
		}
	})
}

func (l *lowerer) field(c *class, field *ast.FieldDefinition) {
	l.offset = field.Idx
	id, private := field.Key.(*ast.PrivateIdentifier)
	var key *ssa.Value
	switch {
	case private:
		key = l.privateDescription(id)
	case field.Computed:
		key = l.load(c.keys[field])
	default:
		key = l.propertyKey(field.Key, false)
	}
	value := ssa.UndefinedValue
	if field.Initializer != nil {
		value = l.valueForKey(key, field.Initializer)
	}
	if private {
		l.runtime(isa.DefinePrivate, l.thisValue(), l.load(l.privateName(id).brand), value)
	} else {
		l.emit(ssa.Define, l.thisValue(), key, value)
	}
}
