package romgen

import (
	"regexp"
	"strings"

	"github.com/kiln/kiln/internal/ctables"
)

var wellKnownSymbols = []string{
	"asyncIterator", "hasInstance", "isConcatSpreadable", "iterator", "match", "matchAll", "replace",
	"search", "species", "split", "toPrimitive", "toStringTag", "unscopables",
}

func symbolName(name string) string { return "symbol" + strings.ToUpper(name[:1]) + name[1:] }

// scope holds the names that the library, KN_ROM and aliases can use, other than exports.
type scope struct {
	// defined are the standard globals and the private entries.
	defined map[string]*property
	// implied count only where nothing else has the name: classes, their prototypes, well-known
	// symbols and users' globals.
	implied map[string]word
	// missing are the names already reported.
	missing map[string]bool
}

func newScope(global *object) scope {
	s := scope{defined: map[string]*property{}, implied: map[string]word{}, missing: map[string]bool{}}
	s.defined["globalThis"] = &property{value: reference(global)}
	for _, name := range wellKnownSymbols {
		s.implied[symbolName(name)] = reference(symbolCell(name))
	}
	return s
}

func (w *world) imply(name string, value *object) {
	if _, taken := w.implied[name]; !taken {
		w.implied[name] = reference(value)
	}
}

func (w *world) define(p *property, standard bool) {
	other := w.defined[p.name]
	// An alias such as {"Math", "Math"} only passes on a name that exists already.
	if path, ok := p.value.target.(*alias); p.name == "globalThis" || ok && path.path == p.name {
		return
	}
	switch _, taken := w.implied[p.name]; {
	case !standard && !taken:
		w.implied[p.name] = p.value
	case !standard:
	case other != nil:
		w.mistakes.add(p.at, "the name %q is already defined at %s", p.name, other.at)
	default:
		w.defined[p.name] = p
	}
}

func (w *world) omit(e *entry) {
	if _, exported := w.library.Exports[e.name]; !exported {
		w.mistakes.add(e.at, "the library exports no function %s", e.name)
	}
	delete(w.library.Exports, e.name)
	w.implied[e.name] = undefined
}

// alias is the value at a path. It is replaced before layout, once every object exists.
type alias struct {
	cell
	path      string
	at        ctables.Position
	resolving bool
}

func (w *world) named(path string, at ctables.Position) word {
	return reference(&alias{path: path, at: at})
}

var pathStep = regexp.MustCompile(`\[[^\]]*\]|[^.\[]+`)

func (w *world) resolve(value word) word {
	path, ok := value.target.(*alias)
	if !ok {
		return value
	}
	steps := pathStep.FindAllString(path.path, -1)
	if path.resolving || len(steps) == 0 {
		w.mistakes.add(path.at, "the alias %q leads to no value", path.path)
		return undefined
	}
	path.resolving = true
	defer func() { path.resolving = false }()
	value = w.lookUp(steps[0], path.at)
	for _, step := range steps[1:] {
		holder, ok := value.target.(*object)
		if !ok || holder.find(step) == nil {
			w.mistakes.add(path.at, "in %q there is no property %q", path.path, step)
			return undefined
		}
		if holder.find(step).attributes&accessor != 0 {
			w.mistakes.add(path.at, "in %q, %q is an accessor", path.path, step)
			return undefined
		}
		value = w.resolve(holder.find(step).value)
	}
	return value
}

// lookUp gives the value of a name in the library, or reports it once and gives undefined.
func (w *world) lookUp(name string, at ctables.Position) word {
	index, exported := w.library.Exports[name]
	value, found := w.implied[name]
	cause := "nothing defines %s: it is no global, private entry, prototype or library export"
	if exported {
		value, found = w.functions[index].value(), true
	}
	if p := w.defined[name]; p != nil {
		defined := w.resolve(p.value)
		switch {
		case p.attributes&accessor != 0:
			found, cause = false, "%s is an accessor, and has no value in ROM"
		case exported && defined != value:
			found, cause = false, "%s is both a library export and a different table entry"
		default:
			value, found = defined, true
		}
	}
	if found {
		return w.resolve(value)
	}
	if !w.missing[name] {
		w.missing[name] = true
		w.mistakes.add(at, cause, name)
	}
	return undefined
}

// naming is a function's name property.
type naming struct {
	name string
	// provisional is set in a private function, which takes the name of its first public alias.
	provisional bool
}

func (n *naming) label() *naming { return n }

type nameable interface{ label() *naming }

func (w *world) resolveAll() {
	for _, library := range w.functions {
		library.provisional = library.provisional || !library.listed
	}
	for _, holder := range w.objects {
		holder.prototype = w.prototypeWord(holder.prototype)
		for _, p := range holder.properties {
			p.value = w.resolve(p.value)
			if callable, ok := p.value.target.(nameable); ok && callable.label().provisional {
				*callable.label() = naming{name: p.name}
			}
		}
	}
}

func (w *world) prototypeWord(value word) word {
	resolved := w.resolve(value)
	if _, ok := resolved.target.(*object); ok || resolved == null {
		return resolved
	}
	if path, ok := value.target.(*alias); ok && resolved != undefined {
		w.mistakes.add(path.at, "%s cannot be a prototype: it is no object in a table", path.path)
	}
	return null
}
