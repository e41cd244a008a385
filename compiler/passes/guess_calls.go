package passes

import (
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// madeByNew has the built-in classes whose instances compiled code treats specially.
var madeByNew = map[image.Text]ssa.Guess{
	"Array": ssa.GuessArray, "Int8Array": ssa.GuessInt8Array, "Uint8Array": ssa.GuessUint8Array,
	"Int16Array": ssa.GuessInt16Array, "Uint16Array": ssa.GuessUint16Array, "Int32Array": ssa.GuessInt32Array,
	"Uint32Array": ssa.GuessUint32Array, "Float32Array": ssa.GuessFloat32Array, "Float64Array": ssa.GuessFloat64Array,
	"Object": ssa.GuessObject,
}

// globalResults has what some global functions give.
var globalResults = map[image.Text]ssa.Guess{
	"String": ssa.GuessString, "BigInt": ssa.GuessBigInt, "parseFloat": ssa.GuessFraction,
	"parseInt": ssa.GuessInteger | ssa.GuessLarge,
}

func isOneOf(name, names string) bool { return slices.Contains(strings.Fields(names), name) }

func (g *guesser) nodes(values []*ssa.Value) []*node {
	nodes := make([]*node, len(values))
	for i, v := range values {
		nodes[i] = g.of(v)
	}
	return nodes
}

// invoke connects a call to each function that callee has so far. `this` is the first argument.
func (g *guesser) invoke(callee *node, args []*node, into *node) {
	for _, t := range callee.things {
		if t.function == nil {
			continue
		}
		for i, arg := range args {
			if g.feed(arg, g.at(param{t.function, i})); i > 0 {
				g.feed(arg, g.at(extraArguments(t.function)))
			}
		}
		if into != nil && isPlain(t.function) {
			g.feed(g.at(result(t.function)), into)
		} else if into != nil {
			g.add(into, ssa.GuessUnknown)
		}
	}
}

// escape says that the functions in a node are called by code that the analysis does not see.
func (g *guesser) escape(functions *node) {
	type escaped *node
	if g.stored[escaped(functions)] {
		return
	}
	g.stored[escaped(functions)] = true
	unknown := slices.Repeat([]*node{g.always(ssa.GuessUnknown)}, 1+ssa.MaxParams)
	g.watch(func() { g.invoke(functions, unknown, nil) }, functions)
}

func (g *guesser) always(guess ssa.Guess) *node {
	g.add(g.at(guess), guess)
	return g.at(guess)
}

func (g *guesser) connectCall(v *ssa.Value) {
	own, args := g.of(v), g.nodes(v.Args)
	var global image.Text
	if len(v.Args) > 0 && v.Args[0].Op == ssa.GetGlobal {
		global, _ = v.Args[0].Args[0].Text()
	}
	name, _ := v.MethodName()
	switch {
	case v.Op == ssa.Runtime:
		g.connectRuntime(v, args)
	case madeByNew[global] != 0:
		g.add(own, madeByNew[global])
		if global == "Array" {
			g.add(own, 0, thing{contents: g.at(contents(v))})
			for _, arg := range args[min(3, len(args)):] {
				g.feed(arg, g.at(contents(v)))
			}
		}
	case v.Op == ssa.Construct:
		g.add(own, ssa.GuessObject)
		args[1] = g.always(ssa.GuessObject)
		g.callOrEscape(args, nil, own)
	case globalResults[global] != 0:
		g.add(own, globalResults[global])
	case name != "" && v.Args[1].IsGlobal("Math"):
		if !isOneOf(name, "abs max min") {
			g.add(own, pick(ssa.MathResults[name] != 0, ssa.MathResults[name], ssa.GuessFraction))
			return
		}
		for _, arg := range args[2:] {
			g.watch(func() { g.add(own, arg.guess&(ssa.GuessNumber|ssa.GuessUnknown)) }, arg)
		}
	case name == "call" && len(args) > 2:
		g.callOrEscape(args[1:], own, own)
	case name == "apply" && len(args) > 3:
		g.apply(v, args[1], args[2], args[3])
	case name != "":
		g.watch(func() { g.builtInMethod(v, name, args[1], args[2:]) }, args[1:]...)
		g.watch(func() { g.invoke(args[0], args[1:], own) }, args[0])
	default:
		g.callOrEscape(args, own, own)
	}
}

// callOrEscape takes the function, `this` and the arguments.
func (g *guesser) callOrEscape(args []*node, into, unknownInto *node) {
	g.watch(func() {
		if g.invoke(args[0], args[1:], into); args[0].guess&ssa.GuessUnknown != 0 {
			g.add(unknownInto, ssa.GuessUnknown)
			for _, arg := range args[2:] {
				g.escape(arg)
			}
		}
	}, args[0])
}

func (g *guesser) apply(v *ssa.Value, function, receiver, list *node) {
	items := g.at(contents(v))
	g.watch(func() { g.readElements(list, items) }, list)
	g.callOrEscape(append([]*node{function, receiver}, slices.Repeat([]*node{items}, ssa.MaxParams)...), g.of(v), g.of(v))
}

func (g *guesser) connectRuntime(v *ssa.Value, args []*node) {
	own := g.of(v)
	switch v.Aux {
	case isa.ApplyArray:
		g.apply(v, args[0], args[1], args[2])
	case isa.ApplyArguments:
		g.apply(v, args[1], args[2], args[3])
	case isa.MakeArguments, isa.SliceArguments:
		g.feed(args[0], own)
	case isa.AppendSpread:
		items := g.at(contents(v))
		g.watch(func() { g.readElements(args[1], items); g.write(items, args[0]) }, args...)
	case isa.DefinePrivate:
		g.feed(args[2], g.at(privateName(v.Args[1])))
	case isa.DefineClass, isa.CopyProperties, isa.SuperBase:
		g.add(own, ssa.GuessObject)
	case isa.CreateArrayLike:
		g.add(own, ssa.GuessArray, thing{contents: g.at(contents(v))})
	case isa.Assume:
		g.add(own, ssa.GuessObject)
	case isa.DerivedResult:
		g.feed(args[1], own)
	case isa.NewBigInt:
		g.add(own, ssa.GuessBigInt)
	case isa.ForInKeys:
		g.add(own, ssa.GuessArray, thing{contents: g.always(ssa.GuessString)})
	case isa.DefineMethod, isa.DeclareGlobalFunction, isa.SetFunctionName:
	default:
		g.add(own, ssa.GuessUnknown)
		for _, arg := range args {
			g.escape(arg)
		}
	}
}

// builtInMethod connects a call by that name to the methods of each built-in kind of receiver.
func (g *guesser) builtInMethod(v *ssa.Value, name string, receiver *node, args []*node) {
	own := g.of(v)
	known := ssa.GuessObject | ssa.GuessFunction
	if !g.stored[field(name)] {
		known = 0
	}
	if guess := ssa.StringResults[name]; guess != 0 && receiver.guess&(ssa.GuessString|ssa.GuessUnknown) != 0 {
		known |= ssa.GuessString
		if g.add(own, guess); guess == ssa.GuessArray {
			g.add(own, 0, thing{contents: g.always(ssa.GuessString)})
		}
		// Only a string is expected to have these.
		if isOneOf(name, "charAt charCodeAt codePointAt split substring toLowerCase toUpperCase trim") {
			known |= ssa.GuessUnknown
		}
	}
	if receiver.guess&(ssa.GuessArray|ssa.GuessTypedArray) != 0 && g.arrayMethod(v, name, receiver, args) {
		known |= ssa.GuessArray | ssa.GuessTypedArray
	}
	if receiver.guess&^known != 0 {
		g.add(own, pick(isOneOf(name, "toString toFixed join"), ssa.GuessString, ssa.GuessUnknown))
		for _, arg := range args {
			g.escape(arg)
		}
	}
}

// arrayMethod reports whether it knows the method.
func (g *guesser) arrayMethod(v *ssa.Value, name string, receiver *node, args []*node) bool {
	type itemsOf *ssa.Value
	own, items := g.of(v), g.at(itemsOf(v))
	g.readElements(&node{guess: receiver.guess & ssa.GuessTypedArray, things: receiver.things}, items)
	same := func() { g.add(own, receiver.guess&(ssa.GuessArray|ssa.GuessTypedArray), receiver.things...) }
	callBack := func(into *node, passed ...*node) {
		if len(args) > 0 {
			g.invoke(args[0], append([]*node{g.always(0)}, passed...), into)
		}
	}
	index := g.always(ssa.GuessInteger)
	if isOneOf(name, "forEach filter find findLast findIndex some every") {
		callBack(nil, items, index, receiver)
	}
	if isOneOf(name, "push unshift fill splice") {
		for _, arg := range args[min(pick(name == "splice", 2, 0), len(args)):] {
			g.write(arg, receiver)
		}
	}
	switch {
	case isOneOf(name, "push unshift indexOf lastIndexOf findIndex"):
		g.add(own, ssa.GuessInteger)
	case isOneOf(name, "pop shift at find findLast"):
		g.feed(items, own)
	case isOneOf(name, "some every includes"):
		g.add(own, ssa.GuessBoolean)
	case isOneOf(name, "sort toSorted"):
		callBack(nil, items, items)
		same()
	case isOneOf(name, "filter slice splice subarray fill reverse"):
		same()
	case name == "map":
		callBack(g.at(contents(v)), items, index, receiver)
		g.add(own, receiver.guess&(ssa.GuessArray|ssa.GuessTypedArray), thing{contents: g.at(contents(v))})
	case name == "reduce":
		g.feed(append(slices.Clone(args), items, items)[1], own)
		callBack(own, own, items, index, receiver)
	default:
		return isOneOf(name, "forEach set")
	}
	return true
}
