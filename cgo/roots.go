package cgo

// #include <stdlib.h>
// #include "bridge.h"
import "C"

import "unsafe"

const rootsPerBlock = 32

// root is a place in C memory that the collector keeps up to date. Go reads and writes it directly.
type root struct {
	ref *C.JSGCRef
	// generation changes at each release, so that a stale Value is noticed.
	generation uint32
}

func (r *root) get() C.JSValue { return r.ref.val }

// claim is a root as one owner has it.
type claim struct {
	root       *root
	generation uint32
}

func (c claim) valid() bool { return c.root != nil && c.root.generation == c.generation }

// rootTable hands out roots. They stay registered with the engine, because removing one from its
// list takes linear time.
type rootTable struct {
	blocks []*C.JSGCRef
	unused []*root
	inUse  int
	// held are the temporaries of the operations in progress.
	held []claim
	// scoped are the values of the open scopes, of which there are depth.
	scoped []claim
	depth  int
}

// take roots a value until it is released. It allocates nothing in the JavaScript heap.
func (t *rootTable) take(js *C.JSContext, value C.JSValue) claim {
	if len(t.unused) == 0 {
		t.grow(js)
	}
	r := t.unused[len(t.unused)-1]
	t.unused = t.unused[:len(t.unused)-1]
	t.inUse++
	r.ref.val = value
	return claim{r, r.generation}
}

func (t *rootTable) grow(js *C.JSContext) {
	block := C.kiln_new_roots(js, rootsPerBlock)
	if block == nil {
		panic("cgo: the C library has no memory left")
	}
	t.blocks = append(t.blocks, block)
	refs, roots := unsafe.Slice(block, rootsPerBlock), make([]root, rootsPerBlock)
	for i := range roots {
		roots[i].ref = &refs[i]
		t.unused = append(t.unused, &roots[i])
	}
}

func (t *rootTable) release(c claim) {
	if t.blocks == nil || !c.valid() {
		return
	}
	c.root.ref.val = undefined
	c.root.generation++
	t.unused = append(t.unused, c.root)
	t.inUse--
}

func (t *rootTable) releaseFrom(claims []claim, start int) []claim {
	for _, c := range claims[start:] {
		t.release(c)
	}
	return claims[:start]
}

func (t *rootTable) dropHeld(start int) {
	t.held = t.releaseFrom(t.held, start)
}

func (t *rootTable) openScope() int {
	t.depth++
	return len(t.scoped)
}

func (t *rootTable) closeScope(start int) {
	t.depth--
	t.scoped = t.releaseFrom(t.scoped, start)
}

func (t *rootTable) free() {
	for _, block := range t.blocks {
		C.free(unsafe.Pointer(block))
	}
	*t = rootTable{}
}

// hold roots a value until the current operation ends.
func (c *Context) hold(value C.JSValue) *root {
	held := c.roots.take(c.js, value)
	c.roots.held = append(c.roots.held, held)
	return held.root
}
