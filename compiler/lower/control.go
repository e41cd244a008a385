package lower

import (
	"slices"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
	"github.com/grafana/sobek/unistring"

	"github.com/kiln/kiln/compiler/resolve"
	"github.com/kiln/kiln/compiler/ssa"
)

// region is a statement that a jump can name, or that has work to do when one leaves it.
type region struct {
	labels []unistring.String
	// breakable is true of loops and switches, which a break without a label leaves.
	breakable           bool
	breakTo, continueTo *ssa.Block
	// handler is the one in force around the region.
	handler *ssa.Block
	// cleanup closes an iterator.
	cleanup func()
	// finally receives the number of an exit, and its value.
	finally *merge
	exits   []exit
}

// exit is where a jump goes. The zero exit returns from the function.
type exit struct {
	target    *region
	continues bool
}

// How a finally block was entered. The exits follow.
const (
	finallyNormal = iota
	finallyThrow
	finallyFirstExit
)

func (l *lowerer) within(r *region, body func()) {
	if len(l.regions) == maxRegions {
		l.fail(l.offset, "loops, labels and try statements are nested more than %d deep", maxRegions)
	}
	r.handler = l.handler
	l.regions = append(l.regions, r)
	body()
	l.regions = l.regions[:len(l.regions)-1]
}

// leave jumps out through the regions in between.
func (l *lowerer) leave(to exit, value *ssa.Value) {
	defer func(handler *ssa.Block) { l.handler = handler }(l.handler)
	for _, r := range slices.Backward(l.regions) {
		if r == to.target && to.continues {
			l.jump(r.continueTo)
			return
		}
		if r.finally != nil {
			index := slices.Index(r.exits, to)
			if index < 0 {
				index, r.exits = len(r.exits), append(r.exits, to)
			}
			l.arrive(r.finally, ssa.IntValue(finallyFirstExit+index), value)
			return
		}
		if r.cleanup != nil {
			l.handler = r.handler
			l.start(new(ssa.Block))
			r.cleanup()
		}
		if r == to.target {
			l.jump(r.breakTo)
			return
		}
	}
	l.leaveFunction(value)
}

func (l *lowerer) branchStatement(s *ast.BranchStatement) {
	continues := s.Token == token.CONTINUE
	for _, r := range slices.Backward(l.regions) {
		named := s.Label == nil && r.breakable || s.Label != nil && slices.Contains(r.labels, s.Label.Name)
		if named && (!continues || r.continueTo != nil) {
			l.leave(exit{r, continues}, ssa.UndefinedValue)
			return
		}
	}
	l.fail(s.Idx, "%s has no statement to go to", s.Token)
}

// protect runs body, and caught with whatever it throws. Either may fall through to what follows.
func (l *lowerer) protect(body func(), caught func(exception *ssa.Value)) {
	outer := l.handler
	first, handler, after := new(ssa.Block), new(ssa.Block), new(ssa.Block)
	l.branch(first, handler, ssa.Try)
	l.within(&region{}, func() {
		l.handler = handler
		l.start(first)
		body()
	})
	l.jump(after)
	l.handler = outer
	l.start(handler)
	caught(l.emit(ssa.Catch))
	l.start(after)
}

func (l *lowerer) tryStatement(s *ast.TryStatement) {
	if s.Finally == nil {
		l.tryCatch(s)
		return
	}
	r := &region{finally: l.newMerge(2)}
	l.within(r, func() {
		l.protect(func() {
			l.tryCatch(s)
			l.arrive(r.finally, ssa.IntValue(finallyNormal), ssa.UndefinedValue)
		}, func(exception *ssa.Value) {
			l.arrive(r.finally, ssa.IntValue(finallyThrow), exception)
		})
	})
	how := l.join(r.finally, ssa.IntValue(finallyNormal), ssa.UndefinedValue)
	value := r.finally.phis[1]

	if l.completion == nil {
		l.statement(s.Finally)
	} else {
		saved := l.load(l.completion)
		l.complete(ssa.UndefinedValue)
		l.statement(s.Finally)
		l.complete(saved)
	}

	after := new(ssa.Block)
	l.leaveIf(l.holds(ssa.IfSame, how, ssa.IntValue(finallyNormal)), after)
	for i, to := range r.exits {
		l.when(l.holds(ssa.IfSame, how, ssa.IntValue(finallyFirstExit+i)), func() { l.leave(to, value) })
	}
	l.end(ssa.Throw, value)
	l.start(after)
}

func (l *lowerer) tryCatch(s *ast.TryStatement) {
	if s.Catch == nil {
		l.statement(s.Body)
		return
	}
	l.protect(func() { l.statement(s.Body) }, func(exception *ssa.Value) {
		l.scopes.Open()
		l.complete(ssa.UndefinedValue)
		if s.Catch.Parameter != nil {
			l.offset = s.Catch.Catch
			l.declarePattern(s.Catch.Parameter, resolve.Let)
			l.element(s.Catch.Parameter, nil, true, just(exception))
		}
		l.statement(s.Catch.Body)
		l.scopes.Close()
	})
}
