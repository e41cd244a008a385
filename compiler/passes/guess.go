package passes

import (
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// guesser finds what each value of the whole program is likely to be. It takes all properties of one
// name for one place, and all arrays that are made by one expression for one array.
type guesser struct {
	flowGraph
	values map[*ssa.Value]*node
	places map[any]*node
	// stored has the names of the properties and globals that the program sets.
	stored map[any]bool
}

// The keys of guesser.places, beside a *ssa.Variable.
type (
	field  image.Text
	global image.Text
	result *ssa.Func
	param  struct {
		function *ssa.Func
		index    int
	}
	captured param
	contents *ssa.Value
	// extraArguments holds the elements of `arguments` and of a rest parameter.
	extraArguments *ssa.Func
	// dictionary holds what is stored in objects by computed keys.
	dictionary struct{}
)

// guessValues sets each value's Guess.
func guessValues(p *ssa.Program) { newGuesser(p) }

func newGuesser(p *ssa.Program) *guesser {
	takeSurvey(p)
	g := &guesser{
		flowGraph: flowGraph{edges: make(map[[2]*node]bool)},
		values:    make(map[*ssa.Value]*node), places: make(map[any]*node), stored: make(map[any]bool),
	}
	g.seedFromStartUp(p)
	for _, f := range p.Funcs {
		for _, v := range f.All {
			g.connectStore(v)
		}
	}
	for _, f := range p.Funcs {
		for _, v := range f.All {
			g.connect(f, v)
		}
	}
	g.settle()
	for _, f := range p.Funcs {
		for _, v := range f.All {
			v.Guess = g.of(v).guess & guessesOf(v.Type)
		}
	}
	return g
}

// guessesOf leaves out what a type rules out.
func guessesOf(t ssa.Type) ssa.Guess {
	const objects = ssa.GuessFunction | ssa.GuessArray | ssa.GuessTypedArray | ssa.GuessObject
	possible := ssa.GuessUnknown
	for kind, guess := range map[ssa.Type]ssa.Guess{
		ssa.Int32 | ssa.RawWord: ssa.GuessInteger | ssa.GuessLarge, ssa.Double | ssa.RawFloat: ssa.GuessNumber,
		ssa.String: ssa.GuessString, ssa.BigInt: ssa.GuessBigInt, ssa.Boolean: ssa.GuessBoolean, ssa.AnyObject: objects,
	} {
		if t&kind != 0 {
			possible |= guess
		}
	}
	return possible
}

func (g *guesser) of(v *ssa.Value) *node {
	n := g.values[v]
	if n == nil {
		n = new(node)
		g.values[v] = n
		if v.Op == ssa.Const {
			if n.guess = v.Expected(); v.Func() != nil {
				n.things = []thing{{function: v.Func()}}
			}
		}
	}
	return n
}

func (g *guesser) at(place any) *node {
	if g.places[place] == nil {
		g.places[place] = new(node)
	}
	return g.places[place]
}

// connectStore connects what v stores under a name.
func (g *guesser) connectStore(v *ssa.Value) {
	store := func(place any, value *ssa.Value) {
		g.stored[place] = true
		g.feed(g.of(value), g.at(place))
	}
	switch {
	case v.Op == ssa.Object:
		for i, name := range v.Aux.(*ssa.Keys).Names {
			store(field(name), v.Args[i])
		}
	case v.Op == ssa.SetGlobal, v.IsRuntime(isa.DeclareGlobalFunction):
		if name, ok := v.Args[0].Text(); ok {
			store(global(name), v.Args[1])
		}
	case v.Op == ssa.Set, v.Op == ssa.Define, v.IsRuntime(isa.DefineMethod):
		name, named := v.Args[1].Text()
		if !named {
			return
		}
		if v.Op == ssa.Runtime && isAccessor(v) {
			g.stored[field(name)] = true
			g.add(g.at(field(name)), ssa.GuessUnknown)
			g.escape(g.of(v.Args[2]))
		} else {
			store(field(name), v.Args[2])
		}
	}
}

func isAccessor(definition *ssa.Value) bool {
	bits, _ := definition.Args[3].IntIn(0, isa.MaxInt)
	return bits&(isa.MethodGetter|isa.MethodSetter) != 0
}

func (g *guesser) connect(f *ssa.Func, v *ssa.Value) {
	own := g.of(v)
	arg := func(i int) *node { return g.of(v.Args[i]) }
	container := func(guess ssa.Guess) {
		g.add(own, guess, thing{contents: g.at(contents(v))})
		for i := range v.Args {
			g.feed(arg(i), g.at(contents(v)))
		}
	}
	read := func(from *node) { g.watch(func() { g.read(from, own) }, from) }
	write := func(value, into *node) { g.watch(func() { g.write(value, into) }, into) }
	switch v.Op {
	case ssa.Phi, ssa.CheckInit, ssa.Hold, ssa.NewSlot, ssa.GetSlot, ssa.IterOpen, ssa.ToPrimitive, ssa.ToKey:
		for i := range v.Args {
			g.feed(arg(i), own)
		}
	case ssa.SetSlot:
		g.feed(arg(1), arg(0))
	case ssa.Param:
		g.feed(g.at(param{f, v.Int}), own)
	case ssa.Rest, ssa.Arguments:
		g.add(own, ssa.GuessArray, thing{contents: g.at(extraArguments(f))})
	case ssa.Callee:
		g.add(own, ssa.GuessFunction, thing{function: f})
	case ssa.Return:
		g.feed(arg(0), g.at(result(f)))
	case ssa.Declare, ssa.Init, ssa.Store, ssa.SetStatic:
		g.feed(arg(0), g.at(v.Variable()))
	case ssa.Load, ssa.GetStatic:
		g.feed(g.loaded(v.Variable()), own)
	case ssa.Closure:
		g.add(own, ssa.GuessFunction, thing{function: v.Func()})
		for i := range v.Args {
			g.feed(arg(i), g.at(captured{v.Func(), i}))
		}
	case ssa.GetCapture:
		g.feed(g.at(captured{f, v.Int}), own)
	case ssa.GetCapturedBox:
		read(g.at(captured{f, v.Int}))
	case ssa.SetCapturedBox:
		write(arg(0), g.at(captured{f, v.Int}))
	case ssa.NewBox:
		container(0)
	case ssa.Array:
		container(ssa.GuessArray)
	case ssa.GetBox:
		read(arg(0))
	case ssa.SetBox, ssa.Append:
		for i := range v.Args[1:] {
			write(arg(1+i), arg(0))
		}
	case ssa.Object, ssa.NewObject:
		g.add(own, ssa.GuessObject)
	case ssa.GetGlobal:
		name, _ := v.Args[0].Text()
		if g.feed(g.at(global(name)), own); !g.stored[global(name)] {
			g.add(own, ssa.GuessUnknown)
		}
	case ssa.Get, ssa.GetPresent:
		g.connectGet(v)
	case ssa.IterNext:
		g.watch(func() { g.readElements(arg(0), own) }, arg(0))
	case ssa.Set, ssa.Define:
		if _, named := v.Args[1].Text(); !named {
			write(arg(2), arg(0))
			g.watch(func() {
				if arg(0).guess&ssa.GuessObject != 0 {
					g.feed(arg(2), g.at(dictionary{}))
				}
			}, arg(0))
		}
	case ssa.GetPrivate:
		g.feed(g.at(privateName(v.Args[1])), own)
	case ssa.SetPrivate:
		g.feed(arg(2), g.at(privateName(v.Args[1])))
	case ssa.Call, ssa.Construct, ssa.Runtime:
		g.connectCall(v)
	default:
		nodes := make([]*node, len(v.Args))
		for i := range nodes {
			nodes[i] = arg(i)
		}
		g.watch(func() { g.add(own, operatorGuess(v, nodes)) }, nodes...)
	}
}

// privateName is the place of a private member: the variable that has its name, as far as that is known.
func privateName(name *ssa.Value) any {
	type private struct{ variable *ssa.Variable }
	if name.Op == ssa.CheckInit {
		name = name.Args[0]
	}
	return private{name.Variable()}
}

func (g *guesser) connectGet(v *ssa.Value) {
	own, receiver := g.of(v), g.of(v.Args[0])
	name, named := v.Args[1].Text()
	if !named {
		g.watch(func() { g.readElements(receiver, own) }, receiver)
		return
	}
	if v.Args[0].IsGlobal("Math") {
		g.add(own, ssa.GuessFraction)
		return
	}
	const builtIn = ssa.GuessString | ssa.GuessArray | ssa.GuessTypedArray
	g.watch(func() {
		if receiver.guess&builtIn != 0 {
			g.add(own, pick(name == "length", ssa.GuessInteger, ssa.GuessUnknown))
		}
		if !receiver.guess.Only(builtIn) && (receiver.guess != 0 || name != "length") {
			inherited := name == "toString" || name == "valueOf" || name == "constructor"
			if g.feed(g.at(field(name)), own); name == "prototype" {
				g.add(own, ssa.GuessObject)
			} else if inherited || !g.stored[field(name)] || receiver.guess&ssa.GuessUnknown != 0 {
				g.add(own, ssa.GuessUnknown)
			}
		}
	}, receiver)
}

// readElements adds what reading from a node by a computed key gives.
func (g *guesser) readElements(from, to *node) {
	g.read(from, to)
	for receivers, elements := range map[ssa.Guess]ssa.Guess{
		ssa.GuessInt8Array | ssa.GuessUint8Array | ssa.GuessInt16Array | ssa.GuessUint16Array: ssa.GuessInteger,
		ssa.GuessInt32Array | ssa.GuessUint32Array:                                            ssa.GuessInteger | ssa.GuessLarge,
		ssa.GuessFloat32Array | ssa.GuessFloat64Array:                                         ssa.GuessFraction,
		ssa.GuessString: ssa.GuessString,
		ssa.GuessObject | ssa.GuessFunction | ssa.GuessUnknown: ssa.GuessUnknown,
	} {
		if from.guess&receivers != 0 {
			g.add(to, elements)
		}
	}
	if from.guess&ssa.GuessObject != 0 {
		g.feed(g.at(dictionary{}), to)
	}
}

// operatorGuess is what an operator is expected to give, from what is expected of its operands.
func operatorGuess(v *ssa.Value, operands []*node) ssa.Guess {
	const wide = ssa.GuessInteger | ssa.GuessLarge
	var all ssa.Guess
	for _, operand := range operands {
		all |= operand.guess
	}
	// Text, booleans and objects may turn into any number.
	numeric := all & (ssa.GuessNumber | ssa.GuessBigInt | ssa.GuessUnknown)
	if all&^(numeric|ssa.GuessBoolean) != 0 {
		numeric |= ssa.GuessUnknown
	}
	byConstant := func(low, high int) bool {
		_, ok := v.Args[len(v.Args)-1].IntIn(low, high)
		return ok
	}
	switch v.Op {
	case ssa.Add, ssa.Sub:
		steps := byConstant(-128, 127)
		if v.Op == ssa.Add && (operands[0].guess == ssa.GuessString || operands[1].guess == ssa.GuessString) {
			return ssa.GuessString
		}
		return numeric | pick(v.Op == ssa.Add, all&ssa.GuessString, 0) | pick(steps || all&wide == 0, 0, wide)
	case ssa.Mul, ssa.Pow:
		return numeric | wide
	case ssa.Div:
		return numeric | ssa.GuessFraction
	case ssa.Mod:
		if operands[1].guess == ssa.GuessInteger {
			return numeric&^ssa.GuessLarge | ssa.GuessInteger
		}
		return numeric
	case ssa.Neg:
		// Zero gives -0, which has a box.
		return numeric | wide
	case ssa.Inc, ssa.Dec, ssa.ToNumber, ssa.ToNumeric:
		return numeric
	case ssa.And, ssa.Or, ssa.Xor, ssa.Sar, ssa.Shr, ssa.BitNot:
		narrow := all.Only(ssa.GuessInteger) && v.Op != ssa.Shr ||
			v.Op == ssa.And && (operands[0].guess == ssa.GuessInteger || operands[1].guess == ssa.GuessInteger) ||
			(v.Op == ssa.Sar || v.Op == ssa.Shr) && byConstant(2, 31)
		return pick(narrow, ssa.GuessInteger, wide) | all&ssa.GuessBigInt
	case ssa.Shl, ssa.WordBox, ssa.WordBoxUnsigned:
		return wide | all&ssa.GuessBigInt
	case ssa.FloatBox:
		return ssa.GuessFraction
	}
	switch v.Type {
	case ssa.String:
		return ssa.GuessString
	case ssa.Boolean:
		return ssa.GuessBoolean
	}
	return ssa.GuessUnknown
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
