package passes

import (
	"slices"

	"github.com/kiln/kiln/compiler/ssa"
)

// maxThings bounds what one node tells apart, and so the time that the analysis takes.
const maxThings = 32

// thing is a function, or a place that makes arrays or boxes.
type thing struct {
	function *ssa.Func
	contents *node
}

// node is all that is expected in some place. It only grows.
type node struct {
	guess  ssa.Guess
	things []thing
	// feeds take what it has; watchers are called each time that it grows.
	feeds    []*node
	watchers []func()
	queued   bool
}

// flowGraph carries expectations along its edges until nothing changes.
type flowGraph struct {
	work  []*node
	edges map[[2]*node]bool
}

func (g *flowGraph) add(to *node, guess ssa.Guess, things ...thing) {
	before, count := to.guess, len(to.things)
	to.guess |= guess
	for _, t := range things {
		switch {
		case slices.Contains(to.things, t):
		case len(to.things) == maxThings:
			to.guess |= ssa.GuessUnknown
		default:
			to.things = append(to.things, t)
		}
	}
	if (to.guess != before || len(to.things) != count) && !to.queued {
		to.queued = true
		g.work = append(g.work, to)
	}
}

func (g *flowGraph) feed(from, to *node) {
	if edge := [2]*node{from, to}; from != to && !g.edges[edge] {
		g.edges[edge] = true
		from.feeds = append(from.feeds, to)
		g.add(to, from.guess, from.things...)
	}
}

// watch calls react now, and whenever one of the nodes grows. It must be safe to repeat.
func (g *flowGraph) watch(react func(), nodes ...*node) {
	for _, n := range nodes {
		n.watchers = append(n.watchers, react)
	}
	react()
}

func (g *flowGraph) settle() {
	for ; len(g.work) > 0; g.work = g.work[1:] {
		n := g.work[0]
		n.queued = false
		for _, next := range n.feeds {
			g.add(next, n.guess, n.things...)
		}
		for _, react := range n.watchers {
			react()
		}
	}
}

// read feeds the contents of each array or box in from to a node, and write does the opposite.
func (g *flowGraph) read(from, to *node) {
	for _, t := range from.things {
		if t.contents != nil {
			g.feed(t.contents, to)
		}
	}
}

func (g *flowGraph) write(value, into *node) {
	for _, t := range into.things {
		if t.contents != nil {
			g.feed(value, t.contents)
		}
	}
}
