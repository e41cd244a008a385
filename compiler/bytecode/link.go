package bytecode

import (
	"maps"
	"slices"
	"strings"

	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/compiler/ssa"
)

// constant is the Aux of a constant value, or an isa.Runtime, a static *ssa.Variable or a keyList.
type constant = any

// keyList is an object literal's keys in a form that can be compared.
type keyList string

// keySeparator is a byte that no text has.
const keySeparator = "\xff"

func joinKeys(names []image.Text) keyList {
	var joined strings.Builder
	for _, name := range names {
		joined.WriteString(keySeparator + string(name))
	}
	return keyList(joined.String())
}

func (k keyList) names() []string { return strings.Split(string(k), keySeparator)[1:] }

// linker gathers the functions that can be reached, and numbers what they refer to.
type linker struct {
	program       *ssa.Program
	queue         []*ssa.Func
	functionIndex map[*ssa.Func]int
	functions     []*assembly
	listings      []Listing
	sites         []site
	siteIndex     map[site]int
	statics       map[*ssa.Variable]int
	// index has the first place of each constant in the image.
	index map[constant]int
	image image.Image
}

func newLinker(program *ssa.Program) *linker {
	l := &linker{
		program: program, functionIndex: make(map[*ssa.Func]int), siteIndex: make(map[site]int),
		statics: make(map[*ssa.Variable]int), index: make(map[constant]int),
	}
	l.need(program.Funcs[0])
	for _, name := range slices.Sorted(maps.Keys(program.Exports)) {
		l.need(program.Exports[name])
	}
	return l
}

func (l *linker) need(f *ssa.Func) {
	if _, ok := l.functionIndex[f]; !ok {
		l.functionIndex[f] = len(l.queue)
		l.queue = append(l.queue, f)
	}
}

func (l *linker) add(a *assembly) {
	l.functions = append(l.functions, a)
	for _, fix := range a.fixups {
		if f, ok := fix.constant.(*ssa.Func); ok {
			l.need(f)
		}
	}
}

func (l *linker) finish() *image.Image {
	l.numberStrings()
	windows := l.makeWindows()
	for i, a := range l.functions {
		a.Name, a.File = l.index[a.name], l.index[a.file]
		for _, fix := range a.fixups {
			if !fix.wide {
				a.Code[fix.pc] = byte(windows[i][fix.constant])
				continue
			}
			index, ok := l.index[fix.constant]
			if !ok {
				index = l.place(fix.constant)
			}
			offset := index - a.Window
			copy(a.Code[fix.pc:], []byte{byte(offset), byte(offset >> 8), byte(offset >> 16)})
		}
		l.image.Functions = append(l.image.Functions, a.Function)
	}
	for _, s := range l.sites {
		l.image.Sites = append(l.image.Sites, image.Site{
			Name: l.index[s.name], File: l.index[s.file], Line: s.line, Column: s.column, Parent: s.parent,
		})
	}
	l.image.Statics = len(l.statics)
	return &l.image
}

func (l *linker) numberStrings() {
	texts := make(map[image.Text]bool)
	for _, a := range l.functions {
		texts[a.name], texts[a.file] = true, true
		for _, fix := range a.fixups {
			switch c := fix.constant.(type) {
			case image.Text:
				texts[c] = true
			case keyList:
				for _, name := range c.names() {
					texts[image.Text(name)] = true
				}
			}
		}
	}
	for _, s := range l.sites {
		texts[s.name], texts[s.file] = true, true
	}
	l.image.Strings = slices.SortedFunc(maps.Keys(texts), image.Compare)
	for i, text := range l.image.Strings {
		l.index[text] = i
	}
}

// makeWindows gives each function a window, and says where in it each constant is. Functions share
// one for as long as it has room; the first holds the strings themselves, if they fit.
func (l *linker) makeWindows() []map[constant]int {
	windows := make([]map[constant]int, len(l.functions))
	start, window := len(l.image.Strings), make(map[constant]int)
	if start <= isa.WindowSize {
		start, window = 0, maps.Clone(l.index)
	}
	for i, a := range l.functions {
		missing := make(map[constant]bool)
		for _, fix := range a.fixups {
			if _, present := window[fix.constant]; !present && !fix.wide {
				missing[fix.constant] = true
			}
		}
		if len(window)+len(missing) > isa.WindowSize {
			start, window = start+len(window), make(map[constant]int)
		}
		for _, fix := range a.fixups {
			if _, present := window[fix.constant]; !present && !fix.wide {
				window[fix.constant] = l.place(fix.constant) - start
			}
		}
		if len(window) > 0 {
			a.Window = start
		}
		windows[i] = window
	}
	return windows
}

// place adds c to the image, or a copy if it is there already, and gives the new index.
func (l *linker) place(c constant) int {
	index := len(l.image.Strings) + len(l.image.Constants)
	if first, ok := l.index[c]; ok {
		l.image.Constants = append(l.image.Constants, image.Copy(first))
	} else {
		l.index[c] = index
		l.image.Constants = append(l.image.Constants, l.convert(c))
	}
	return index
}

func (l *linker) convert(c constant) image.Constant {
	switch c := c.(type) {
	case ssa.NumberBits:
		if n, ok := ssa.NumberValue(c.Float()).IntIn(isa.MinInt, isa.MaxInt); ok {
			return image.Int(n)
		}
		return image.Double(c.Float())
	case *ssa.Func:
		return image.FunctionRef(l.functionIndex[c])
	case *ssa.Variable:
		l.statics[c] = len(l.statics)
		return image.StaticRef(l.statics[c])
	case keyList:
		var keys image.Keys
		for _, name := range c.names() {
			keys = append(keys, l.index[image.Text(name)])
		}
		return keys
	case isa.Runtime:
		return image.RuntimeRef(c)
	}
	return c.(image.External)
}
