package romgen

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/kiln/kiln/internal/ctables"
)

// tables is what all the table files say.
type tables struct {
	// modules are named by their specifiers.
	modules                    []*entry
	globals, private, declared []*entry
	// classes are all those of the standard tables, whether or not an entry names them.
	classes     []*classDef
	enumerators map[string]int32
}

// entry is a JSPropDef.
type entry struct {
	at ctables.Position
	// kind is the name of its JS_DEF enumerator, less that prefix.
	kind, name                  string
	flags, length               int
	function, setter, signature string
	magic                       *expression
	number                      float64
	text                        string
	class                       *classDef
	user                        bool
}

// classDef is a JSClassDef.
type classDef struct {
	at                                       ctables.Position
	name                                     string
	length                                   int
	signature, function, finalizer, inherits string
	// id is nil if the class claims none.
	id             *expression
	own, prototype []*entry
	parent         *classDef
}

// expression is an integer in C. Only the C compiler may know its value.
type expression struct {
	text  string
	value int32
	known bool
}

func (e *expression) String() string {
	switch {
	case e == nil:
		return "0"
	case e.known:
		return strconv.Itoa(int(e.value))
	default:
		return "(" + e.text + ")"
	}
}

type tableFile struct {
	*ctables.Unit
	user        bool
	variables   map[string]*ctables.Variable
	expressions []*expression
}

type definition struct {
	file *tableFile
	*ctables.Variable
}

type tableReader struct {
	mistakes *Mistakes
	kinds    map[int]string
	external map[string]definition
	entries  map[*ctables.Variable][]*entry
	classes  map[*ctables.Variable]*classDef
}

func parseAll(parser *ctables.Parser, paths []string) ([]*tableFile, error) {
	files := make([]*tableFile, len(paths))
	failures := make([]error, len(paths))
	var group sync.WaitGroup
	for i, path := range paths {
		files[i] = &tableFile{variables: map[string]*ctables.Variable{}}
		group.Go(func() { files[i].Unit, failures[i] = parser.Parse(path) })
	}
	group.Wait()
	return files, errors.Join(failures...)
}

func readTables(parser *ctables.Parser, standard, user []string, mistakes *Mistakes) (*tables, error) {
	var paths []string
	for _, path := range append([]string{"include/kiln_tables.h", "engine/rom.h"}, standard...) {
		paths = append(paths, engineFolder+"/"+path)
	}
	files, err := parseAll(parser, append(paths, user...))
	if err != nil {
		return nil, err
	}
	all := &tables{enumerators: mergeEnumerators(files[:len(paths)], mistakes)}
	r := newTableReader(files, mistakes)
	for i, file := range files {
		file.user = i >= len(paths)
	}
	for _, file := range files {
		r.readFile(file, all)
	}
	for _, file := range files {
		file.evaluate()
	}
	return all, nil
}

// newTableReader takes the kinds of entry from the first file.
func newTableReader(files []*tableFile, mistakes *Mistakes) *tableReader {
	r := &tableReader{
		mistakes: mistakes, kinds: map[int]string{}, external: map[string]definition{},
		entries: map[*ctables.Variable][]*entry{}, classes: map[*ctables.Variable]*classDef{},
	}
	for name, enumerator := range files[0].Enumerators {
		if kind, ok := strings.CutPrefix(name, "JS_DEF_"); ok {
			r.kinds[int(enumerator.Value)] = kind
		}
	}
	for _, file := range files {
		for _, variable := range file.Variables {
			file.variables[variable.Name] = variable
			if _, taken := r.external[variable.Name]; variable.External && !taken {
				r.external[variable.Name] = definition{file, variable}
			}
		}
	}
	return r
}

func mergeEnumerators(files []*tableFile, mistakes *Mistakes) map[string]int32 {
	merged := map[string]int32{}
	for _, file := range files {
		for _, name := range slices.Sorted(maps.Keys(file.Enumerators)) {
			enumerator := file.Enumerators[name]
			if strings.HasSuffix(enumerator.File, "names_generated.h") {
				continue
			}
			if other, ok := merged[name]; ok && other != enumerator.Value {
				mistakes.add(enumerator.Position, "%s is %d here and %d in another table", name, enumerator.Value, other)
			}
			merged[name] = enumerator.Value
		}
	}
	return merged
}

func (r *tableReader) readFile(file *tableFile, all *tables) {
	found := false
	for _, variable := range file.Variables {
		list := map[string]*[]*entry{
			"js_global_object": &all.globals, "js_library_private": &all.private, "js_c_function_decl": &all.declared,
			"js_modules": &all.modules,
		}[variable.Name]
		if list != nil {
			*list = append(*list, r.table(file, variable.Position, variable.Name)...)
		} else if variable.Struct == "JSClassDef" && !file.user {
			all.classes = append(all.classes, r.class(file, variable.Position, variable.Name))
		}
		found = found || list != nil || variable.External
	}
	if file.user && !found {
		r.mistakes.add(ctables.Position{File: file.Name}, "it defines neither js_global_object nor js_c_function_decl")
	}
}

func (f *tableFile) evaluate() {
	var texts []string
	for _, expression := range f.expressions {
		texts = append(texts, expression.text)
	}
	values := f.Evaluate(texts)
	for _, expression := range f.expressions {
		expression.value, expression.known = values[expression.text]
	}
}

// find follows a pointer to a table or a class, into another file if it is extern.
func (r *tableReader) find(file *tableFile, at ctables.Position, name, structure string, array bool) (definition, bool) {
	found := definition{file, file.variables[name]}
	if found.Variable == nil {
		found = r.external[name]
	}
	switch {
	case name == "":
	case found.Variable == nil:
		r.mistakes.add(at, "no table file defines %s; one that another file uses must not be static", name)
	case found.Struct != structure || found.Array != array:
		r.mistakes.add(at, "%s must be %s %s", name, map[bool]string{true: "an array of", false: "a"}[array], structure)
	default:
		return found, true
	}
	return found, false
}

func (r *tableReader) table(from *tableFile, at ctables.Position, name string) []*entry {
	table, ok := r.find(from, at, name, "JSPropDef", true)
	if !ok {
		return nil
	}
	if entries, ok := r.entries[table.Variable]; ok {
		return entries
	}
	var records []fields
	ended := false
	for _, record := range table.Records {
		f := fields{record, table.file, r.mistakes}
		if !record.Braced {
			r.mistakes.add(record.Position, "this is no entry of %s: is its macro misspelt?", name)
		} else if kind := r.kinds[f.integer("type", math.MaxInt32)]; kind == "END" {
			ended = true
		} else if ended {
			r.mistakes.add(record.Position, "this entry of %s comes after JS_PROP_END", name)
		} else {
			records = append(records, f)
		}
	}
	if !ended {
		r.mistakes.add(table.Position, "%s does not end with JS_PROP_END", name)
	}
	// The entries exist before they are read, because a class may lead back to this table.
	entries := make([]*entry, len(records))
	for i := range entries {
		entries[i] = new(entry)
	}
	r.entries[table.Variable] = entries
	for i, f := range records {
		*entries[i] = r.entry(f)
	}
	return entries
}

func (r *tableReader) entry(f fields) entry {
	if _, present, err := f.Text("name"); !present && err == nil {
		r.mistakes.add(f.Position, "the key is NULL")
	}
	return entry{
		at: f.Position, user: f.file.user, kind: r.kinds[f.integer("type", math.MaxInt32)], name: f.text("name"),
		flags: f.integer("flags", 7), length: f.integer("length", math.MaxUint8),
		function: f.function("function"), setter: f.function("setter"), signature: f.text("signature"),
		magic: f.expression("magic"), number: f.number("number"), text: f.text("text"),
		class: r.class(f.file, f.Position, f.pointer("class_def")),
	}
}

func (r *tableReader) class(from *tableFile, at ctables.Position, name string) *classDef {
	found, ok := r.find(from, at, name, "JSClassDef", false)
	if !ok {
		return nil
	}
	if class, ok := r.classes[found.Variable]; ok {
		return class
	}
	f := fields{found.Records[0], found.file, r.mistakes}
	class := &classDef{
		at: f.Position, name: f.text("name"), length: f.integer("length", math.MaxUint8),
		signature: f.text("signature"), function: f.function("function"), finalizer: f.function("finalizer"),
		inherits: f.text("inherits"), id: f.expression("class_id"),
	}
	r.classes[found.Variable] = class
	class.own = r.table(f.file, f.Position, f.pointer("own"))
	class.prototype = r.table(f.file, f.Position, f.pointer("prototype"))
	parent := r.class(f.file, f.Position, f.pointer("parent"))
	for ancestor := parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor == class {
			r.mistakes.add(class.at, "the class %q is its own ancestor", class.name)
			return class
		}
	}
	class.parent = parent
	return class
}

// fields reads a record, and reports what is wrong with it.
type fields struct {
	ctables.Record
	file     *tableFile
	mistakes *Mistakes
}

func (f fields) check(err error) {
	if err != nil {
		f.mistakes.add(f.Position, "%v", err)
	}
}

func (f fields) text(field string) string {
	text, _, err := f.Text(field)
	f.check(err)
	if !utf8.ValidString(text) {
		f.mistakes.add(f.Position, "the %s %q is not UTF-8", field, text)
		return ""
	}
	return text
}

func (f fields) pointer(field string) string {
	name, err := f.Pointer(field)
	f.check(err)
	return name
}

func (f fields) number(field string) float64 {
	number, err := f.Number(field)
	f.check(err)
	return number
}

func (f fields) integer(field string, limit int) int {
	number := f.number(field)
	if number < 0 || number > float64(limit) || number != math.Trunc(number) {
		f.mistakes.add(f.Position, "the %s must be from 0 to %d, not %v", field, limit, number)
		return 0
	}
	return int(number)
}

// isNull knows NULL as a macro argument, and as it is once a wrapping macro has expanded it.
func isNull(text string) bool {
	return slices.Contains([]string{"", "NULL", "((void*)0)"}, strings.ReplaceAll(text, " ", ""))
}

func (f fields) function(field string) string {
	name := f.text(field)
	if isNull(name) || name == "0" {
		return ""
	}
	if !cIdentifier.MatchString(name) {
		f.mistakes.add(f.Position, "the %s must be a function's name, not %q", field, name)
		return ""
	}
	return name
}

func (f fields) expression(field string) *expression {
	text := f.text(field)
	if isNull(text) || text == "none" {
		return nil
	}
	e := &expression{text: text}
	f.file.expressions = append(f.file.expressions, e)
	return e
}
