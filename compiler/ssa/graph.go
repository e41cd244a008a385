package ssa

import "slices"

// Renumber sets the blocks' indexes.
func (f *Func) Renumber() {
	for i, b := range f.Blocks {
		b.Index = i
	}
}

// Prune removes unreachable blocks. It also drops each predecessor that no longer has the edge
// among its successors, so a pass cuts an edge by changing only Succs.
func (f *Func) Prune() {
	f.Renumber()
	reached := make([]bool, len(f.Blocks))
	reached[0] = true
	for work := []*Block{f.Blocks[0]}; len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, succ := range b.Succs {
			if !reached[succ.Index] {
				reached[succ.Index] = true
				work = append(work, succ)
			}
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *Block) bool { return !reached[b.Index] })
	for _, b := range f.Blocks {
		phis, kept := b.Phis(), 0
		for i, pred := range b.Preds {
			if reached[pred.Index] && slices.Contains(pred.Succs, b) {
				b.Preds[kept] = pred
				for _, phi := range phis {
					phi.Args[kept] = phi.Args[i]
				}
				kept++
			}
		}
		b.Preds = b.Preds[:kept]
		for _, phi := range phis {
			phi.Args = phi.Args[:kept]
		}
		if b.Handler != nil && !reached[b.Handler.Index] {
			b.Handler = nil
		}
	}
	f.Renumber()
}

// EdgeIndexes gives, for each block and each of its successors, its index among that successor's
// predecessors.
func (f *Func) EdgeIndexes() [][2]int {
	indexes := make([][2]int, len(f.Blocks))
	for _, b := range f.Blocks {
		for i, pred := range b.Preds {
			if side := slices.Index(pred.Succs, b); side >= 0 {
				indexes[pred.Index][side] = i
			}
		}
	}
	return indexes
}

// Protected gives, for each handler, the blocks whose Handler it is.
func (f *Func) Protected() [][]*Block {
	protected := make([][]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		if b.Handler != nil {
			protected[b.Handler.Index] = append(protected[b.Handler.Index], b)
		}
	}
	return protected
}

// IsLoopHeader reports whether an edge goes back to b.
func (b *Block) IsLoopHeader() bool {
	return slices.ContainsFunc(b.Preds, func(pred *Block) bool { return pred.Index >= b.Index })
}

// Dominators is a function's dominator tree. Its slices are by block index.
type Dominators struct {
	Parent   []*Block
	Children [][]*Block
	// enter and leave bound the preorder numbers of a block's subtree.
	enter, leave []int
}

// Dominators computes the tree of a pruned function. Loops have one entry, so back edges don't count.
func (f *Func) Dominators() *Dominators {
	n := len(f.Blocks)
	d := &Dominators{make([]*Block, n), make([][]*Block, n), make([]int, n), make([]int, n)}
	tree := ancestry{make([]int, n), make([]int, n), make([]int, n)}
	for i, b := range f.Blocks[1:] {
		common := -1
		for _, pred := range b.Preds {
			if pred.Index <= i {
				common = tree.common(common, pred.Index)
			}
		}
		tree.add(b.Index, common)
		d.Parent[b.Index] = f.Blocks[common]
		d.Children[common] = append(d.Children[common], b)
	}
	size := make([]int, n)
	for i := n - 1; i >= 0; i-- {
		size[i]++
		if i > 0 {
			size[d.Parent[i].Index] += size[i]
		}
	}
	for i := range n {
		d.leave[i] = d.enter[i] + size[i]
		next := d.enter[i] + 1
		for _, child := range d.Children[i] {
			d.enter[child.Index] = next
			next += size[child.Index]
		}
	}
	return d
}

// ancestry is a growing tree in which a common ancestor is found in logarithmic time. Besides its
// parent, each node has a leap to an ancestor that depends only on its depth.
type ancestry struct{ parent, leap, depth []int }

func (t *ancestry) add(node, parent int) {
	t.parent[node], t.leap[node], t.depth[node] = parent, parent, t.depth[parent]+1
	if next := t.leap[parent]; t.depth[parent]-t.depth[next] == t.depth[next]-t.depth[t.leap[next]] {
		t.leap[node] = t.leap[next]
	}
}

// common is b if a is negative.
func (t *ancestry) common(a, b int) int {
	for a >= 0 && a != b {
		if t.depth[a] > t.depth[b] {
			a, b = b, a
		}
		switch {
		case t.depth[b] > t.depth[a] && t.depth[t.leap[b]] >= t.depth[a]:
			b = t.leap[b]
		case t.depth[b] > t.depth[a]:
			b = t.parent[b]
		case t.leap[a] != t.leap[b]:
			a, b = t.leap[a], t.leap[b]
		default:
			a, b = t.parent[a], t.parent[b]
		}
	}
	return b
}

// Dominates reports whether every path to b goes through a.
func (d *Dominators) Dominates(a, b *Block) bool {
	return d.enter[a.Index] <= d.enter[b.Index] && d.enter[b.Index] < d.leave[a.Index]
}

// Walk visits the subtree of root in preorder, and calls leave once a block's own subtree is done.
func (d *Dominators) Walk(root *Block, enter, leave func(*Block)) {
	type visit struct {
		block *Block
		next  int
	}
	enter(root)
	for path := []visit{{root, 0}}; len(path) > 0; {
		top := &path[len(path)-1]
		if children := d.Children[top.block.Index]; top.next < len(children) {
			child := children[top.next]
			top.next++
			enter(child)
			path = append(path, visit{child, 0})
		} else {
			leave(top.block)
			path = path[:len(path)-1]
		}
	}
}

// Loop is the blocks from a header to the last one that goes back to it, by index.
type Loop struct {
	First, Last int
	Parent      *Loop
	depth       int
}

// Depth counts l and the loops around it. It is 0 for nil.
func (l *Loop) Depth() int {
	if l == nil {
		return 0
	}
	return l.depth
}

// Loops gives each block's innermost loop, or nil.
func (f *Func) Loops() []*Loop {
	loops := make([]*Loop, len(f.Blocks))
	var open *Loop
	for i, b := range f.Blocks {
		for open != nil && open.Last < i {
			open = open.Parent
		}
		last := -1
		for _, pred := range b.Preds {
			last = max(last, pred.Index)
		}
		if last >= i {
			open = &Loop{i, last, open, open.Depth() + 1}
			for outer := open.Parent; outer != nil && outer.Last < last; outer = outer.Parent {
				outer.Last = last
			}
		}
		loops[i] = open
	}
	return loops
}
