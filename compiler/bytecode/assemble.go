package bytecode

import (
	"math"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

const (
	maxCode = 1<<23 - 1
	// After this many rounds of growing jumps, all the rest are made far.
	relaxationRounds = 8
	farJumpSize      = 4
)

// item is an instruction in its final order.
type item struct {
	instruction
	// target is where it jumps; far is true if a short offset does not reach.
	target *block
	far    bool
	pc     int
}

func (it *item) size() int {
	size := 1
	for _, o := range it.operands {
		size += o.kind.Size()
	}
	switch {
	case it.target == nil:
		return size
	case !it.far:
		return size + 1
	case it.op == isa.Jump:
		return farJumpSize
	}
	return size + 1 + farJumpSize
}

// flatten lists the instructions with the jumps that the order needs, and one more item for the
// end. A block's start becomes the index of its first item.
func flatten(order []*block) []item {
	var items []item
	for i, b := range order {
		b.start = len(items)
		var next *block
		if i+1 < len(order) {
			next = order[i+1]
		}
		for _, in := range b.code {
			items = append(items, item{instruction: in})
		}
		if len(b.succs) == 0 {
			continue
		}
		onward := b.succs[0]
		if b.tests {
			test := &items[len(items)-1]
			test.target, onward = b.succs[0], b.succs[1]
			// Fall through if that is possible, and otherwise let the test itself take a loop's edge.
			if test.target == next || onward != next && onward.index < test.target.index {
				test.op, test.target, onward = test.op.Negated(), onward, test.target
			}
		}
		if onward != next {
			items = append(items, item{instruction: instruction{op: isa.Jump}, target: onward})
		}
	}
	return append(items, item{})
}

// relax sets each item's pc, and makes far the jumps that need it.
func relax(items []item) {
	for round, grew := 0, true; grew; round++ {
		pc := 0
		for i := range items {
			items[i].pc = pc
			pc += items[i].size()
		}
		grew = false
		for i := range items {
			if it := &items[i]; it.target != nil && !it.far {
				offset := items[it.target.start].pc - items[i+1].pc
				it.far = offset != int(int8(offset)) || round == relaxationRounds
				grew = grew || it.far
			}
		}
	}
}

// assembly is a function whose constants and strings have no numbers yet.
type assembly struct {
	*image.Function
	name, file image.Text
	fixups     []fixup
}

type fixup struct {
	pc       int
	wide     bool
	constant constant
}

func (l *linker) assemble(f *function, order []*block) error {
	source, items := f.source, flatten(order)
	relax(items)
	out := &assembly{name: source.Name, Function: &image.Function{
		Flags: f.flags, Params: source.Params, Length: source.Length, Captures: source.Captures,
		InstanceSlots: source.InstanceSlots, Registers: f.start(areas), RawCount: f.size[raw],
	}}
	if out.RawCount > 0 {
		out.RawStart = f.start(raw)
	}
	switch {
	case items[len(items)-1].pc > maxCode:
		return &LimitError{source.Offset, "bytes of code", maxCode}
	case out.Registers > math.MaxUint16:
		return &LimitError{source.Offset, "values in use at once", math.MaxUint16}
	case out.Captures > math.MaxUint16:
		return &LimitError{source.Offset, "captured variables", math.MaxUint16}
	}
	if !l.program.Library {
		out.file, _, _ = l.locate(source.Offset)
	}
	listing := Listing{Source: source}
	if source.Compiled || l.program.Observed {
		listing.Origins = make(map[int]Origin)
	}
	l.listings = append(l.listings, listing)
	var handler *block
	for i := range items[:len(items)-1] {
		it, end := &items[i], items[i+1].pc
		out.encode(f, it)
		if listing.Origins != nil {
			listing.Origins[it.pc] = it.origin
		}
		if it.target != nil {
			out.encodeOffset(it, items[it.target.start].pc-end)
		}
		if it.pos.Offset != 0 && !l.program.Library {
			l.addLine(out, it.pc, it.pos)
		}
		if !it.canFail() {
			continue
		}
		if it.handler != nil && it.handler == handler {
			out.Handlers[len(out.Handlers)-1].End = end
		} else if it.handler != nil {
			out.Handlers = append(out.Handlers, image.Handler{
				Start: it.pc, End: end, Target: items[it.handler.start].pc, Register: f.number(it.handler.caught),
			})
		}
		handler = it.handler
	}
	l.add(out)
	return nil
}

func (a *assembly) put(value, size int) {
	for i := range size {
		a.Code = append(a.Code, byte(value>>(8*i)))
	}
}

func (a *assembly) encode(f *function, it *item) {
	op := it.op
	if it.far {
		op = pick(op == isa.Jump, isa.JumpFar, op.Negated())
	}
	a.put(int(op), 1)
	for _, o := range it.operands {
		switch {
		case o.constant != nil:
			a.fixups = append(a.fixups, fixup{len(a.Code), o.kind.Size() > 1, o.constant})
		case o.kind == isa.FarReg:
			o.value = f.number(o.value)
		case o.reads() || o.writes():
			o.value = 4 * f.number(o.value)
		}
		a.put(o.value, o.kind.Size())
	}
}

func (a *assembly) encodeOffset(it *item, offset int) {
	if it.far && it.op != isa.Jump {
		a.put(farJumpSize, 1)
		a.put(int(isa.JumpFar), 1)
	}
	a.put(offset, pick(it.far, isa.FarOffset, isa.Offset).Size())
}

// site is an image.Site whose strings have no numbers yet.
type site struct {
	name, file           image.Text
	line, column, parent int
}

func (l *linker) addLine(a *assembly, pc int, pos ssa.Pos) {
	line := l.lineOf(a, pos)
	if n := len(a.Lines); n > 0 {
		if line.PC = a.Lines[n-1].PC; line == a.Lines[n-1] {
			return
		}
	}
	line.PC = pc
	a.Lines = append(a.Lines, line)
}

func (l *linker) lineOf(a *assembly, pos ssa.Pos) image.Line {
	file, line, column := l.locate(pos.Offset)
	where := site{name: a.name, file: file}
	if pos.Inlined != nil {
		call := l.lineOf(a, pos.Inlined.At)
		where = site{pos.Inlined.Name, file, call.Line, call.Column, call.Site}
	} else if file == a.file {
		return image.Line{Line: line, Column: column}
	}
	if l.siteIndex[where] == 0 {
		l.sites = append(l.sites, where)
		l.siteIndex[where] = len(l.sites)
	}
	return image.Line{Line: line, Column: column, Site: l.siteIndex[where]}
}

func (l *linker) locate(offset int) (image.Text, int, int) {
	file, line, column := l.program.Locate(offset)
	return image.Text(file), max(line, 1), max(column, 1)
}
