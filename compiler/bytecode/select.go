package bytecode

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// selector chooses the instructions of one function. A value's register is its ID.
type selector struct {
	*function
	block *block
	pos   ssa.Pos
	// loaded has the registers that hold constants, as far as the current block goes.
	loaded map[loadedConstant]int
}

func selectInstructions(source *ssa.Func) *function {
	f := selectWith(source, nil)
	weights := make(map[constant]int)
	var used []constant
	note := func(c constant, weight int) {
		if weights[c] == 0 {
			used = append(used, c)
		}
		weights[c] += weight
	}
	for _, b := range f.blocks {
		for _, in := range b.code {
			for _, o := range in.operands {
				if o.constant != nil && o.kind.Size() == 1 {
					note(o.constant, b.weight())
				}
			}
		}
		for _, c := range b.copies {
			if c.from.Op == ssa.Const {
				note(c.from.Aux, b.weight())
			}
		}
	}
	if len(used) <= isa.WindowSize {
		return f
	}
	if slices.ContainsFunc(f.banks, func(in bank) bool { return in == float }) {
		// A raw constant has no wide form.
		source.Rebox()
		return selectInstructions(source)
	}
	slices.SortStableFunc(used, func(a, b constant) int { return cmp.Compare(weights[b], weights[a]) })
	near := make(map[constant]bool)
	for _, c := range used[:isa.WindowSize] {
		near[c] = true
	}
	return selectWith(source, near)
}

func selectWith(source *ssa.Func, near map[constant]bool) *function {
	f := &function{source: source, flags: source.Flags, near: near, banks: make([]bank, source.Values), passed: make(map[int]int)}
	s := &selector{function: f, loaded: make(map[loadedConstant]int)}
	blocks := f.copyGraph()
	for _, b := range source.Blocks {
		s.block = blocks[b.Index]
		for _, v := range b.Values {
			f.banks[v.ID] = bankOf(v)
			s.pos = ssa.Pos{}
			if v.Effect() >= ssa.Throws {
				s.pos = v.Pos
			}
			first := len(s.block.code)
			s.value(v)
			for i := range s.block.code[first:] {
				in := &s.block.code[first+i]
				gives := slices.ContainsFunc(in.operands, func(o operand) bool { return o.writes() && o.value == v.ID })
				in.origin = Origin{v, gives && v.Op != ssa.NewSlot, usesOf(v, in)}
			}
		}
	}
	f.placeEntryValues()
	return f
}

func bankOf(v *ssa.Value) bank {
	switch v.Type {
	case ssa.RawFloat:
		return float
	case ssa.RawWord:
		return word
	}
	return tagged
}

// copyGraph makes the blocks, with one more on each edge whose copies need a place of their own.
func (f *function) copyGraph() []*block {
	source := f.source.Blocks
	blocks, edges, loops := make([]*block, len(source)), f.source.EdgeIndexes(), f.source.Loops()
	for i := range blocks {
		blocks[i] = new(block)
	}
	copied := map[*ssa.Loop]*loop{nil: nil}
	place := func(b *block, in *ssa.Loop) {
		b.index, b.loop = len(f.blocks), copied[in]
		f.blocks = append(f.blocks, b)
	}
	link := func(from, to *block) {
		from.succs, to.preds = append(from.succs, to), append(to.preds, from)
	}
	for i, b := range source {
		here, in := blocks[i], loops[i]
		if in != nil && in.First == i {
			copied[in] = &loop{first: here, parent: copied[in.Parent], depth: in.Depth()}
		}
		place(here, in)
		if b.Handler != nil {
			here.handler = blocks[b.Handler.Index]
			here.handler.protects = append(here.handler.protects, here)
		}
		for side, succ := range b.Succs {
			from, phis := here, succ.Phis()
			if len(phis) > 0 && len(b.Succs) > 1 {
				from = new(block)
				place(from, in)
				link(here, from)
			}
			link(from, blocks[succ.Index])
			from.outcome = knownOutcome(succ, edges[i][side])
			for _, phi := range phis {
				from.copies = append(from.copies, phiCopy{phi.ID, phi.Args[edges[i][side]]})
			}
		}
		for ; in != nil && in.Last == i; in = in.Parent {
			copied[in].last = f.blocks[len(f.blocks)-1]
		}
	}
	return blocks
}

// knownOutcome says where a block that only tests will go when it is entered by the given edge.
func knownOutcome(b *ssa.Block, edge int) outcome {
	const mostPhis = 32
	if len(b.Values) > mostPhis || len(b.Phis()) != len(b.Values)-1 || len(b.Values) == 1 {
		return unknown
	}
	holds, known := b.DecideFrom(edge)
	return pick(known, pick(holds, taken, notTaken), unknown)
}

func (f *function) placeEntryValues() {
	f.entryRegisters = 1 + f.source.Params
	for _, extra := range []struct {
		op   ssa.Op
		flag isa.Flags
	}{{ssa.Rest, isa.FlagRest}, {ssa.Arguments, isa.FlagArguments}, {ssa.NewTarget, isa.FlagNewTarget}} {
		for _, v := range f.source.Blocks[0].Values {
			if v.Op == extra.op {
				f.passed[v.ID], f.flags = f.entryRegisters, f.flags|extra.flag
				f.entryRegisters++
			}
		}
	}
}

// encode builds an instruction from an argument for each operand: a *ssa.Value or a register's
// number, a slice of values for a list, a number, or a constant.
func (s *selector) encode(op isa.Op, args ...any) instruction {
	in := instruction{op: op, pos: s.pos, handler: s.block.handler, operands: make([]operand, 0, len(args))}
	for i, arg := range args {
		o := operand{kind: op.Info().Operands[i]}
		switch arg := arg.(type) {
		case int:
			o.value = arg
		case *ssa.Value:
			o.value = s.register(arg, o.kind)
		case []*ssa.Value:
			in.operands = append(in.operands, operand{kind: isa.List, value: len(arg)})
			for _, item := range arg {
				in.operands = append(in.operands, operand{kind: isa.Reg, value: s.register(item, isa.Reg)})
			}
			continue
		default:
			o.constant = arg
		}
		in.operands = append(in.operands, o)
	}
	return in
}

func (s *selector) emit(op isa.Op, args ...any) {
	in := s.encode(op, args...)
	s.block.code = append(s.block.code, in)
}

func (f *function) newRegister(in bank) int {
	f.banks = append(f.banks, in)
	return len(f.banks) - 1
}

// fits reports whether a one-byte operand can name c.
func (f *function) fits(c constant) bool { return f.near == nil || f.near[c] }

var direct = map[ssa.Op]isa.Op{
	ssa.Callee: isa.Callee, ssa.NewBox: isa.NewBox, ssa.GetBox: isa.GetBox, ssa.SetBox: isa.SetBox,
	ssa.GetSlot: isa.Move, ssa.GetPresent: isa.GetPresent, ssa.GetPrivate: isa.GetPrivate,
	ssa.SetPrivate: isa.SetPrivate, ssa.Delete: isa.Delete, ssa.In: isa.In, ssa.InstanceOf: isa.InstanceOf,
	ssa.Get: isa.GetElem, ssa.Set: isa.SetElem, ssa.Define: isa.DefineElem,
	ssa.Add: isa.Add, ssa.Sub: isa.Sub, ssa.Mul: isa.Mul, ssa.Div: isa.Div, ssa.Mod: isa.Mod, ssa.Pow: isa.Pow,
	ssa.And: isa.And, ssa.Or: isa.Or, ssa.Xor: isa.Xor, ssa.Shl: isa.Shl, ssa.Sar: isa.Sar, ssa.Shr: isa.Shr,
	ssa.Neg: isa.Neg, ssa.BitNot: isa.BitNot, ssa.Inc: isa.Inc, ssa.Dec: isa.Dec,
	ssa.ToNumber: isa.ToNumber, ssa.ToNumeric: isa.ToNumeric, ssa.ToString: isa.ToString,
	ssa.ToPrimitive: isa.ToPrimitive, ssa.ToKey: isa.ToKey, ssa.Not: isa.Not, ssa.TypeOf: isa.TypeOf,
	ssa.IterOpen: isa.IterOpen, ssa.IterNext: isa.IterNext, ssa.Coroutine: isa.Coroutine,
	ssa.CoroutineState: isa.CoroutineState, ssa.Resume: isa.Resume, ssa.ClassOf: isa.ClassOf,
	ssa.FloatFrom: isa.FloatFrom, ssa.FloatBox: isa.FloatBox, ssa.FloatNeg: isa.FloatNeg,
	ssa.FloatAdd: isa.FloatAdd, ssa.FloatSub: isa.FloatSub, ssa.FloatMul: isa.FloatMul, ssa.FloatDiv: isa.FloatDiv,
	ssa.WordFrom: isa.WordFrom, ssa.WordBox: isa.WordBox, ssa.WordBoxUnsigned: isa.WordBoxUnsigned,
	ssa.WordAdd: isa.WordAdd, ssa.WordSub: isa.WordSub, ssa.WordAnd: isa.WordAnd, ssa.WordOr: isa.WordOr,
	ssa.WordXor: isa.WordXor, ssa.WordShl: isa.WordShl, ssa.WordSar: isa.WordSar, ssa.WordShr: isa.WordShr,
	ssa.Return: isa.Return, ssa.Throw: isa.Throw,
	ssa.IfTrue: isa.JumpIfTrue, ssa.IfNullish: isa.JumpIfNullish, ssa.IfSame: isa.JumpIfSame,
	ssa.IfEqual: isa.JumpIfEqual, ssa.IfLess: isa.JumpIfLess, ssa.IfAtMost: isa.JumpIfAtMost,
	ssa.IfGreater: isa.JumpIfGreater, ssa.IfAtLeast: isa.JumpIfAtLeast,
	ssa.IfFloatLess: isa.JumpIfFloatLess, ssa.IfFloatAtMost: isa.JumpIfFloatAtMost,
}

func (s *selector) value(v *ssa.Value) {
	s.block.tests = v.Op.IsTest()
	if s.frameValue(v) || s.variable(v) || s.property(v) || s.call(v) || s.withConstant(v) {
		return
	}
	switch v.Op {
	case ssa.Jump, ssa.Try:
	case ssa.IfType:
		s.emit(isa.JumpIfType, v.Args[0], v.Int)
	case ssa.Concat:
		s.emit(isa.Concat, v.Args, v)
	case ssa.IterClose:
		s.emit(isa.IterClose, v.Args[0], v.Int)
	case ssa.Suspend:
		s.emit(isa.Suspend, v.Args[0], v.Args[1], v.Int, v)
	default:
		op, ok := direct[v.Op]
		if !ok {
			panic(fmt.Sprintf("bytecode: no instruction for %s", v.Op))
		}
		if v.Op == ssa.Return && v.Args[0] == ssa.UndefinedValue {
			s.emit(isa.ReturnUndefined)
			return
		}
		s.emit(op, withResult(v, v.Args)...)
	}
}

// withResult lists the given operands, then v's register if it has a result.
func withResult(v *ssa.Value, values []*ssa.Value, first ...any) []any {
	for _, value := range values {
		first = append(first, value)
	}
	if v.Op.Result() != 0 {
		first = append(first, v)
	}
	return first
}

func (s *selector) frameValue(v *ssa.Value) bool {
	switch v.Op {
	case ssa.Param:
		s.passed[v.ID] = v.Int
		fallthrough
	case ssa.Rest, ssa.Arguments, ssa.NewTarget, ssa.Phi:
		s.block.defined = append(s.block.defined, v.ID)
	case ssa.Catch:
		s.block.defined, s.block.caught = append(s.block.defined, v.ID), v.ID
	case ssa.Hold:
		s.load(v.Args[0], v.ID)
	case ssa.NewSlot:
		s.assign(v.ID, v.Args[0])
	case ssa.SetSlot:
		// The slot has one definition, and this keeps it alive.
		s.assign(v.Args[0].ID, v.Args[1])
		operands := s.block.code[len(s.block.code)-1].operands
		operands[len(operands)-1].kind = isa.Cursor
	default:
		return false
	}
	return true
}

func (s *selector) assign(to int, from *ssa.Value) {
	if from.Op == ssa.Const {
		s.load(from, to)
	} else {
		s.emit(isa.Move, from, to)
	}
}

func (s *selector) variable(v *ssa.Value) bool {
	narrow := v.Int <= math.MaxUint8
	switch v.Op {
	case ssa.GetStatic:
		s.emit(pick(s.fits(v.Aux), isa.GetStatic, isa.GetStaticWide), v.Aux, v)
	case ssa.SetStatic:
		s.emit(pick(s.fits(v.Aux), isa.SetStatic, isa.SetStaticWide), v.Args[0], v.Aux)
	case ssa.CheckInit:
		s.emit(isa.CheckInit, v.Args[0], v.Aux)
		s.assign(v.ID, v.Args[0])
	case ssa.Closure:
		n := min(len(v.Args), ssa.MaxList)
		s.emit(isa.Closure, v.Aux, v.Args[:n], v)
		for i := n; i < len(v.Args); i++ {
			s.emit(isa.SetCapture, v, i, v.Args[i])
		}
	case ssa.GetCapture:
		s.emit(pick(narrow, isa.GetCapture, isa.GetCaptureWide), v.Int, v)
	case ssa.GetCapturedBox:
		if narrow {
			s.emit(isa.GetCapturedBox, v.Int, v)
		} else {
			s.emit(isa.GetBox, s.temporary(isa.GetCaptureWide, v.Int), v)
		}
	case ssa.SetCapturedBox:
		if narrow {
			s.emit(isa.SetCapturedBox, v.Args[0], v.Int)
		} else {
			s.emit(isa.SetBox, s.temporary(isa.GetCaptureWide, v.Int), v.Args[0])
		}
	case ssa.GetGlobal:
		if name, ok := s.name(v.Args[0]); ok {
			s.emit(isa.GetGlobal, name, v)
		} else {
			s.callConstant(isa.GetGlobalByName, v.Args, v.ID)
		}
	case ssa.SetGlobal:
		if name, ok := s.name(v.Args[0]); ok {
			s.emit(isa.SetGlobal, v.Args[1], name)
		} else {
			s.callConstant(isa.SetGlobalByName, v.Args, v.ID)
		}
	default:
		return false
	}
	return true
}

func (s *selector) temporary(op isa.Op, arg any) int {
	register := s.newRegister(tagged)
	s.emit(op, arg, register)
	return register
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// name is v as a Name operand, if it can be one.
func (s *selector) name(v *ssa.Value) (constant, bool) {
	text, ok := v.Text()
	return text, ok && !isa.IsIntegerKey(string(text)) && s.fits(text)
}

func (s *selector) property(v *ssa.Value) bool {
	switch v.Op {
	case ssa.Get:
		if text, _ := v.Args[1].Text(); text == "length" {
			s.emit(isa.GetLength, v.Args[0], v)
		} else if name, ok := s.name(v.Args[1]); ok {
			s.emit(isa.GetField, v.Args[0], name, v)
		} else if index, ok := v.Args[1].IntIn(0, math.MaxUint8); ok {
			s.emit(isa.GetIndex, v.Args[0], index, v)
		} else {
			return false
		}
	case ssa.Set, ssa.Define:
		name, ok := s.name(v.Args[1])
		if !ok {
			return false
		}
		s.emit(pick(v.Op == ssa.Set, isa.SetField, isa.DefineField), v.Args[0], name, v.Args[2])
	case ssa.NewObject:
		s.emit(isa.NewObject, v.Int, v)
	case ssa.Object:
		names := v.Aux.(*ssa.Keys).Names
		if keys := joinKeys(names); s.fits(keys) {
			s.emit(isa.Object, keys, v.Args, v)
			break
		}
		s.emit(isa.NewObject, len(names), v)
		for i, name := range names {
			s.emit(isa.DefineElem, v, ssa.StringValue(name), v.Args[i])
		}
	case ssa.Array:
		s.emit(isa.Array, v.Args, v)
	case ssa.Append:
		s.emit(isa.Append, v.Args[0], v.Args[1:])
	case ssa.GetInternal:
		s.emit(isa.GetInternal, v.Args[0], v.Int, v)
	case ssa.SetInternal:
		s.emit(isa.SetInternal, v.Args[0], v.Int, v.Args[1])
	default:
		return false
	}
	return true
}

func (s *selector) call(v *ssa.Value) bool {
	switch v.Op {
	case ssa.Runtime:
		s.callConstant(v.Aux, v.Args, v.ID)
	case ssa.Construct:
		if ssa.Identical(v.Args[0], v.Args[1]) {
			s.emit(isa.New, v.Args[0], v.Args[2:], v)
		} else {
			s.emit(isa.Construct, v.Args[0], v.Args[1], v.Args[2:], v)
		}
	case ssa.Call:
		callee, this, args := v.Args[0], v.Args[1], v.Args[2:]
		switch {
		case this != ssa.UndefinedValue:
			s.emitCall(isa.CallMethod0, args, v.ID, callee, this)
		case callee.Op == ssa.Const && ssa.AnyObject.Within(callee.Type):
			s.callConstant(callee.Aux, args, v.ID)
		default:
			s.emitCall(isa.Call0, args, v.ID, callee)
		}
	default:
		return false
	}
	return true
}

func (s *selector) callConstant(callee constant, args []*ssa.Value, result int) {
	if s.fits(callee) {
		s.emitCall(isa.CallConst0, args, result, callee)
	} else {
		s.emitCall(isa.Call0, args, result, s.temporary(isa.LoadConstWide, callee))
	}
}

// emitCall chooses from a family: the forms for 0 to 3 arguments, and then the one with a list.
func (s *selector) emitCall(family isa.Op, args []*ssa.Value, result int, operands ...any) {
	const listForm = 4
	if len(args) >= listForm {
		operands = append(operands, args)
	} else {
		for _, arg := range args {
			operands = append(operands, arg)
		}
	}
	s.emit(family+isa.Op(min(len(args), listForm)), append(operands, result)...)
}
