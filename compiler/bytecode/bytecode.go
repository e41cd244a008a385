// Package bytecode turns the SSA form into an image. For each function it selects instructions,
// allocates registers, lays out the blocks and assembles them; then it numbers the constants.
package bytecode

import (
	"fmt"
	"math"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// LimitError says that a function is too large for the format.
type LimitError struct {
	// Offset is where the function is in the source.
	Offset int
	What   string
	Limit  int
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("this function has more than %d %s; split it up", e.Limit, e.What)
}

// Generate makes the image of a program whose variables have all been given homes. It also gives
// a listing for each of the image's functions.
func Generate(program *ssa.Program) (*image.Image, []Listing, error) {
	link := newLinker(program)
	for i := 0; i < len(link.queue); i++ {
		f := selectInstructions(link.queue[i])
		for !f.allocateRegisters() {
			f.source.Rebox()
			f = selectInstructions(f.source)
		}
		order := f.layOut(program.Library)
		if f.source.Compiled && i <= math.MaxUint16 {
			f.markEntries(i, order)
		}
		if err := link.assemble(f, order); err != nil {
			return nil, nil, err
		}
	}
	return link.finish(), link.listings, nil
}

// bank is a kind of register.
type bank uint8

const (
	tagged bank = iota
	word
	float
)

// operand has a register in value, which is virtual until registers are allocated; or a number; or
// one of the image's constants.
type operand struct {
	kind     isa.Operand
	value    int
	constant constant
}

func (o operand) reads() bool {
	return o.kind == isa.Reg || o.kind == isa.Cursor || o.kind == isa.Float || o.kind == isa.Word
}

func (o operand) writes() bool {
	return o.kind == isa.Dst || o.kind == isa.FloatDst || o.kind == isa.WordDst
}

// instruction has a List as its count followed by its registers, and leaves out a jump's offset.
type instruction struct {
	op       isa.Op
	operands []operand
	// pos has no offset if a stack trace cannot show the instruction.
	pos     ssa.Pos
	handler *block
	origin  Origin
}

// phiCopy gives a phi its value at the end of a predecessor.
type phiCopy struct {
	to   int
	from *ssa.Value
}

type block struct {
	index int
	// defined are the registers that have a value when the block starts.
	defined []int
	code    []instruction
	copies  []phiCopy
	// If tests is true, the last instruction jumps to succs[0], or else goes on to succs[1].
	// Otherwise control goes to succs[0], if there is one.
	tests        bool
	preds, succs []*block
	// outcome is that of the test in the only successor, when control comes from here.
	outcome outcome
	handler *block
	// protects are the blocks whose handler this is; caught is the register for the exception.
	protects []*block
	caught   int
	loop     *loop
	// start and end are positions for liveness, and later the block's place in the code.
	start, end int
}

type outcome uint8

const (
	unknown outcome = iota
	taken
	notTaken
)

type loop struct {
	first, last *block
	parent      *loop
	depth       int
}

// weight guesses how often the block runs.
func (b *block) weight() int {
	if b.loop == nil {
		return 1
	}
	return 1 << (3 * min(b.loop.depth, 4))
}

type function struct {
	source *ssa.Func
	flags  isa.Flags
	blocks []*block
	// banks has the bank of each virtual register; passed, the place of those set on entry.
	banks  []bank
	passed map[int]int
	// entryRegisters is how many registers the caller sets.
	entryRegisters int
	// near is nil if every constant fits the window, and otherwise has those that do.
	near map[constant]bool
	frame
}
