package snapshot

import (
	"errors"
	"math"
	"slices"
)

// zone says when a cell takes RAM. vendor-c/engine/frozen.h has the mechanism.
type zone int

const (
	// frozen cells get a twin when they are written.
	frozen zone = iota
	// twinned cells get one at the start, because they refer to a moved cell.
	twinned
	// movable cells move to the heap when they are written, and are then as fast as any other.
	movable
	// moved cells move at the start.
	moved
)

// A move takes along the cells that refer to the one that is written, and costs a collection. So
// these bound what may move with a cell, and how many cells may need others to.
const (
	maxCompanions     = 16
	maxCompanionBytes = 512
	maxAccompanied    = 256
)

const longestEmptyArray = 1 << 14

// reference is one from a cell. Statics and overlays are in RAM, and need none.
type reference struct {
	from *cell
	// fixed says that a twin would not take it over.
	fixed bool
}

type placement struct {
	zone      zone
	referrers []reference
	// pinned says that it must keep its address in flash.
	pinned bool
	// companions are the cells that move with a movable one.
	companions []*cell
	number     int
}

// references calls visit for each cell that c refers to, other than its prototype and keys.
func (g *graph) references(c *cell, visit func(to *cell, fixed bool)) {
	each := func(fixed bool, values ...value) {
		for _, v := range values {
			if v.isReference() && g.cellAt[v] != nil {
				visit(g.cellAt[v], fixed)
			}
		}
	}
	each(true, c.fields...)
	each(false, c.items...)
	for _, p := range c.properties {
		each(false, p.value, p.setter)
	}
}

func (g *graph) chooseZones(twinsOnly bool) error {
	for _, c := range g.cells {
		g.references(c, func(to *cell, fixed bool) { to.referrers = append(to.referrers, reference{c, fixed}) })
		g.watchFuturePrototype(c.properties)
	}
	for _, c := range g.changes {
		if c.action < changeDelete && g.class(c.object) == classClosure {
			g.watchFuturePrototype([]property{{key: c.key, value: c.value}})
		}
	}
	for _, c := range g.cells {
		c.pinned = c.record == recordSymbol || c.is(classArrayBuffer) || c.address == g.registry ||
			c.isObject() && c.flags&shapeWatched != 0
	}
	if err := g.moveStatefulCells(); err != nil {
		return err
	}
	for _, c := range g.cells {
		if c.zone != moved && c.is(classArray) {
			g.dropHoles(c)
		}
	}
	if !twinsOnly {
		g.chooseMovable()
	}
	slices.SortStableFunc(g.cells, func(a, b *cell) int { return int(a.zone - b.zone) })
	for number, c := range g.cells {
		c.number = number
	}
	return nil
}

// dropHoles makes a long and nearly empty array sparse, as a device's small heap would have.
func (g *graph) dropHoles(array *cell) {
	if len(array.items) < longestEmptyArray {
		return
	}
	length := g.atom("length")
	properties := []property{{length, value(len(array.items) << 1), undefined, writable}}
	for index, item := range array.items {
		if item != hole {
			properties = append(properties, property{value(index << 1), item, undefined, plain})
		}
	}
	if len(properties) < len(array.items)/16 {
		g.visit(length)
		array.class, array.items, array.properties = classSparseArray, nil, append(properties, array.properties...)
	}
}

// watchFuturePrototype spares the device a twin when a constructor makes its first instance.
func (g *graph) watchFuturePrototype(properties []property) {
	for _, p := range properties {
		c := g.cellAt[p.value]
		if c != nil && g.texts[p.key] == "prototype" && c.is(classObject) &&
			!slices.ContainsFunc(c.properties, func(own property) bool { return own.key.isInteger() }) {
			c.flags |= shapeWatched
		}
	}
}

// isStateful says whether the engine writes a cell's fields without thawing it.
func (c *cell) isStateful() bool {
	return c.record == recordCoroutine || c.has(classGenerator, classBranded) ||
		c.is(classPromise) && c.fields[0].integer() == promisePending
}

// holdsLibraryState says whether a cell's fields mean something that only the library knows.
func (g *graph) holdsLibraryState(c *cell) bool {
	switch {
	case c.is(classPromise):
		return c.isStateful() && c.fields[1] != undefined
	case c.is(classGenerator):
		delegate := g.cellAt[c.fields[generatorDelegate]]
		return c.fields[generatorDelegate] != undefined && (delegate == nil || !delegate.is(classGenerator))
	}
	return g.inROM(c.code) || c.is(classAsyncGenerator) || c.is(classRegExpStringIterator) || c.is(classBranded)
}

// cellsThatMustMove gives the stateful cells, and those that code may write without a check: an
// array or closure that a suspended frame is still filling, and the library's own lists and bytes.
func (g *graph) cellsThatMustMove() (cells []*cell) {
	var private []value
	for _, c := range g.cells {
		if c.isStateful() {
			cells = append(cells, c)
		}
		if g.holdsLibraryState(c) {
			g.needsThisLibrary = true
			private = append(private, c.fields...)
		}
		if c.record == recordCoroutine {
			g.references(c, func(to *cell, _ bool) {
				if !to.pinned && (to.is(classArray) || to.is(classClosure)) {
					cells = append(cells, to)
				}
			})
		}
	}
	for _, c := range g.changes {
		if g.paths[c.object].private {
			private = append(private, c.value)
		}
	}
	seen := map[*cell]bool{}
	for ; len(private) > 0; private = private[1:] {
		c := g.cellAt[private[0]]
		if c == nil || seen[c] || c.pinned {
			continue
		}
		seen[c] = true
		if c.is(classArray) || c.isView() || c.is(classProxy) {
			cells = append(cells, c)
		}
		if c.isView() {
			g.cellAt[c.fields[0]].zone = twinned
		}
		// An instance of one of the program's classes is the program's.
		if c.record == recordBox || (c.is(classObject) || c.is(classArray) || c.isCollection()) && g.cellAt[c.prototype] == nil {
			g.references(c, func(to *cell, _ bool) { private = append(private, to.address) })
		}
	}
	return cells
}

var errStatefulPrototype = errors.New("an object that others inherit from is, or is a function that has captured, " +
	"a generator, an iterator, a pending promise or the like, which a snapshot cannot hold; make it in main")

func (g *graph) moveStatefulCells() error {
	for work := g.cellsThatMustMove(); len(work) > 0; work = work[1:] {
		c := work[0]
		if c.pinned {
			return errStatefulPrototype
		}
		if c.zone == moved {
			continue
		}
		c.zone = moved
		for _, r := range c.referrers {
			if r.fixed {
				work = append(work, r.from)
			} else {
				r.from.zone = max(r.from.zone, twinned)
			}
		}
	}
	// What takes RAM anyway is faster without a twin, if nothing in flash needs its address.
	for _, c := range g.cells {
		if c.zone == twinned && !c.pinned && !slices.ContainsFunc(c.referrers, reference.staysInFlash) {
			c.zone = moved
		}
	}
	return nil
}

func (r reference) staysInFlash() bool {
	return r.from.zone != moved && (r.from.zone != twinned || r.fixed)
}

// isLikelyWritten leaves out the cells that are worth moving only for the sake of another.
func (c *cell) isLikelyWritten() bool {
	return c.record == recordBox || c.has(classObject, classArray) && c.flags&shapeNotExtensible == 0 ||
		c.isView() || c.isCollection() || c.is(classDate) || c.is(classRegExp) && c.numbers[0]&regExpKeepsIndex != 0
}

// companionsOf gives all that refers to a cell from flash, at any distance, if that can move too.
func companionsOf(c *cell, maxBytes int) (companions []*cell, ok bool) {
	group, bytes := []*cell{c}, 0
	for i := 0; i < len(group); i++ {
		member := group[i]
		if member.pinned || member.zone == twinned {
			return nil, false
		}
		for _, r := range member.referrers {
			if !r.staysInFlash() || slices.Contains(group, r.from) {
				continue
			}
			group = append(group, r.from)
			bytes += 4 * (2 + len(r.from.properties) + len(r.from.items) + len(r.from.fields))
			if len(group) > 1+maxCompanions || bytes > maxBytes {
				return nil, false
			}
		}
	}
	return group[1:], true
}

func (g *graph) chooseMovable() {
	accompanied := 0
	for _, c := range g.cells {
		if c.zone != frozen || !c.isLikelyWritten() {
			continue
		}
		companions, ok := companionsOf(c, maxCompanionBytes)
		if !ok || len(companions) > 0 && accompanied == maxAccompanied {
			continue
		}
		accompanied += min(len(companions), 1)
		for _, member := range append(companions, c) {
			// Its own companions are among these, though they may be larger by the first cell.
			member.companions, _ = companionsOf(member, math.MaxInt)
			member.zone = movable
		}
	}
}
