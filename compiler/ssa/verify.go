package ssa

import (
	"errors"
	"fmt"
	"slices"
)

// Verify checks what every pass must leave true.
func (p *Program) Verify() error {
	for _, f := range p.Funcs {
		if err := errors.Join(f.verifyEdges(), f.verifyShape()); err != nil {
			return fmt.Errorf("%w\n%s", err, f)
		}
		if err := f.verifyDominance(); err != nil {
			return fmt.Errorf("%w\n%s", err, f)
		}
	}
	return nil
}

func (f *Func) verifyEdges() error {
	listed := func(b *Block) bool { return b.Index < len(f.Blocks) && f.Blocks[b.Index] == b }
	edges := 0
	for i, b := range f.Blocks {
		if b.Index != i || b.Handler != nil && (!listed(b.Handler) || b.Handler.Index <= i) {
			return fmt.Errorf("b%d is misplaced, or its handler is", i)
		}
		if i > 0 && !slices.ContainsFunc(b.Preds, func(pred *Block) bool { return pred.Index < i }) {
			return fmt.Errorf("b%d has no earlier predecessor", i)
		}
		for _, pred := range b.Preds {
			if !listed(pred) || !slices.Contains(pred.Succs, b) {
				return fmt.Errorf("b%d has a stale predecessor", i)
			}
		}
		if len(b.Succs) == 2 && b.Succs[0] == b.Succs[1] {
			return fmt.Errorf("b%d has a double edge", i)
		}
		edges += len(b.Succs) - len(b.Preds)
	}
	if edges != 0 {
		return errors.New("predecessors and successors differ")
	}
	return nil
}

func (f *Func) verifyShape() error {
	for _, b := range f.Blocks {
		if len(b.Values) == 0 {
			return fmt.Errorf("b%d is empty", b.Index)
		}
		phis := len(b.Phis())
		for i, v := range b.Values {
			switch {
			case v.Op == Removed, v.Op == Const,
				v.Op.IsControl() != (i == len(b.Values)-1),
				v.Op == Phi && (i >= phis || len(v.Args) != len(b.Preds)),
				v.Op == Catch && (i > 0 || len(b.Preds) != 1 || b.Preds[0].Control().Op != Try),
				v.Op.IsEntry() && b.Index > 0:
				return fmt.Errorf("b%d cannot have %s", b.Index, v.describe())
			}
		}
		want := 2
		switch b.Control().Op {
		case Jump:
			want = 1
		case Return, Throw:
			want = 0
		}
		if len(b.Succs) != want {
			return fmt.Errorf("b%d has %d successors", b.Index, len(b.Succs))
		}
	}
	return nil
}

func (f *Func) verifyDominance() error {
	dominators := f.Dominators()
	values, home := make([]*Value, f.Values), make([]*Block, f.Values)
	for b, v := range f.All {
		values[v.ID], home[v.ID] = v, b
	}
	seen := make([]bool, f.Values)
	for b, v := range f.All {
		for i, arg := range v.Args {
			at := b
			if v.Op == Phi {
				at = b.Preds[i]
			}
			if arg.Op == Const {
				continue
			}
			if arg.ID >= f.Values || values[arg.ID] != arg || !dominators.Dominates(home[arg.ID], at) || v.Op != Phi && !seen[arg.ID] {
				return fmt.Errorf("%s does not dominate %s", arg, v.describe())
			}
		}
		if seen[v.ID] {
			return fmt.Errorf("%s is defined twice", v)
		}
		seen[v.ID] = true
	}
	for _, b := range f.Blocks {
		if b.Handler != nil && !dominators.Dominates(b.Handler.Preds[0], b) {
			return fmt.Errorf("b%d is entered without its Try", b.Index)
		}
		for _, succ := range b.Succs {
			if succ.Index <= b.Index && !dominators.Dominates(succ, b) {
				return fmt.Errorf("the loop at b%d has two entries", succ.Index)
			}
		}
	}
	return nil
}
