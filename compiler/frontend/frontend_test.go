package frontend

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

type files map[string]string

// write makes the files in a new directory, which becomes the working directory.
func (f files) write(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range f {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func (f files) load(t *testing.T, entry string) *Unit {
	t.Helper()
	f.write(t)
	unit, err := LoadFile(entry, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return unit
}

func expect[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// marks gives the position of each use of the name `mark`.
func marks(unit *Unit) (positions []string) {
	walk(unit.Program.Body, func(node ast.Node) {
		if id, ok := node.(*ast.Identifier); ok && id.Name == "mark" {
			positions = append(positions, unit.Position(id.Idx).String())
		}
	})
	return positions
}

// declarations describes each top-level binding that the user wrote.
func declarations(unit *Unit) (described []string) {
	for _, statement := range unit.Program.Body {
		kind, bindings := "var", []*ast.Binding(nil)
		switch statement := statement.(type) {
		case *ast.VariableStatement:
			bindings = statement.List
		case *ast.LexicalDeclaration:
			kind, bindings = statement.Token.String(), statement.List
		case *ast.FunctionDeclaration:
			kind, bindings = "function", []*ast.Binding{{Target: statement.Function.Name}}
		}
		for _, binding := range bindings {
			if id, ok := binding.Target.(*ast.Identifier); ok && unit.Position(id.Idx).File != "<bundler>" {
				described = append(described, kind+" "+unit.Name(id))
			}
		}
	}
	return described
}

func TestPositions(t *testing.T) {
	const text = "\ufeff#!/usr/bin/env kiln\r\n\tmark(/é😀/, mark);\r\r\n'a\u2028'; mark()\n"
	for _, name := range []string{"plain.js", "typed.ts", "UPPER.TS", "dír with spaces/100%20 #1.ts"} {
		t.Run(name, func(t *testing.T) {
			unit := files{name: text}.load(t, name)
			expect(t, []string{name + ":2:2", name + ":2:14", name + ":5:4"}, marks(unit))
			expect(t, name, unit.File)
		})
	}
}

func TestNamesHaveNoAbsolutePath(t *testing.T) {
	files{"app/src/main.ts": "import '../lib'; mark()", "app/lib.js": "mark()", "other/x": ""}.write(t)
	entry, err := filepath.Abs("app/src/main.ts")
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		directory string
		want      []string
	}{
		{".", []string{"app/lib.js:1:1", "app/src/main.ts:1:18"}},
		{"other", []string{"../lib.js:1:1", "main.ts:1:18"}},
	} {
		t.Chdir(step.directory)
		unit, err := LoadFile(entry, Options{})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, step.want, marks(unit))
	}
}

func TestPlainJavaScriptIsParsedAsWritten(t *testing.T) {
	for text, options := range map[string]Options{
		"":                                    {},
		"const a = 1; a = 2; await 'import'":  {},
		`'\033[0m'`:                           {},
		"var await; function f() {} var f":    {Script: true},
		"exports.a = require('only a name');": {Script: true},
	} {
		unit, err := LoadSource("a.js", []byte(text), options)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, text, unit.Program.File.Source())
	}
}

func TestPlainFileIsAModuleUnlessOnlyAScriptMakesSense(t *testing.T) {
	for text, script := range map[string]bool{
		"function f() { this } class A { a = this }": false,
		"await this":                      false,
		"(() => this.a = 1)()":            true,
		"function f() {} function f() {}": true,
		"var await;":                      true,
	} {
		unit, err := LoadSource("a.js", []byte(text), Options{})
		if err != nil || unit.Script != script {
			t.Errorf("%s: got %+v, %v", text, unit, err)
		}
	}
	if _, err := LoadSource("a.mjs", []byte("var await;"), Options{}); err == nil {
		t.Error("an .mjs file was read as a script")
	}
}

func TestBundlingKeepsNamesAndDeclarations(t *testing.T) {
	const module = `export default %s
		export const f = () => {}; export let later; export var old = 1;
		export class Node { static root = Node }`
	unit := files{
		"a.js": fmt.Sprintf(module, "function () {}"),
		"b.ts": fmt.Sprintf(module, "class {}") + "\nexport const /* */ enum Kind { One }",
		"main.ts": `export { default as a, f, later, old, Node } from './a';
			export { default, f as g, later as l, old as o, Node as N, Kind } from './b'`,
	}.load(t, "main.ts")
	expect(t, []string{
		"function default", "const f", "let later", "var old", "let Node",
		"let default", "const f", "let later", "var old", "let Node", "var Kind",
	}, declarations(unit))
	expect(t, 3, len(unit.Program.DeclarationList))
	expect(t, 11, len(unit.Exports))
	expect(t, Export{Name: "N", Local: "Node2"}, unit.Exports[1])

	var classes []string
	walk(unit.Program.Body, func(node ast.Node) {
		if class, ok := node.(*ast.ClassLiteral); ok && class.Name != nil {
			classes = append(classes, unit.Name(class.Name))
		}
	})
	expect(t, []string{"Node", "Node"}, classes)
}

func TestImports(t *testing.T) {
	unit := files{
		"main.tsx":                         "import 'modern'; import 'modern/extra'; import 'old'; import data from './data.json'; import('./lazy'); mark(<p>{data}</p>)",
		"data.json":                        `{"a": 1}`,
		"lazy.js":                          "mark()",
		"node_modules/modern/package.json": `{"exports": {".": {"node": "./no.js", "import": "./yes.js"}, "./extra": "./lib/extra.js"}}`,
		"node_modules/modern/yes.js":       "mark(); export {}\n//# sourceMappingURL=yes.js.map\n",
		"node_modules/modern/yes.js.map":   `{"version": 3, "sources": ["gone.ts"], "mappings": "AAAA"}`,
		"node_modules/modern/lib/extra.js": "mark()",
		"node_modules/old/package.json":    `{"main": "start.js", "browser": {"fs": false, "./disk.js": false}}`,
		"node_modules/old/disk.js":         "mark(require('path'))",
		"node_modules/old/start.js":        "require('fs'); require('./disk.js'); module.exports = mark()",
	}.load(t, "main.tsx")
	expect(t, []string{
		"node_modules/old/start.js:1:55", "lazy.js:1:1", "node_modules/modern/yes.js:1:1",
		"node_modules/modern/lib/extra.js:1:1", "main.tsx:1:105",
	}, marks(unit))
}

func TestCommonJSEntry(t *testing.T) {
	unit := files{"main.js": "module.exports = require('./b')", "b.js": "exports.b = mark"}.load(t, "main.js")
	expect(t, []string{"b.js:1:13"}, marks(unit))
	expect(t, []Export{{Name: "default", Local: "default"}}, unit.Exports)
}

func TestAssignedConstantsStayConstants(t *testing.T) {
	unit := files{"a.ts": `export const a = [1] as const, { b = () => { const c = 1; return c } } = f();
		b = 2;
		for (const d of a) d++;
		for (const e = 0; ; ) { let f = 'const g'; const g = f; g = e = f }`}.load(t, "a.ts")
	var constant []bool
	walk(unit.Program.Body, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.LexicalDeclaration:
			constant = append(constant, node.Token == token.CONST)
		case *ast.ForLoopInitializerLexicalDecl:
			constant = append(constant, node.LexicalDeclaration.Token == token.CONST)
		case *ast.ForDeclaration:
			constant = append(constant, node.IsConst)
		}
	})
	expect(t, []bool{true, true, true, true, true, false, true}, constant)
}

func TestPropertyEscapes(t *testing.T) {
	for pattern, want := range map[string]string{
		`\p{ASCII}+`:                    `[\x00-\x7f]+`,
		`[^a\P{ASCII}]`:                 "[^a\u0080-\U0010ffff]",
		`\[\p{gc=Line_Separator}\\p{L}`: `\[[\u{2028}]\\p{L}`,
		`\p{Script=Ogham}\p{Cs}`:        "[\u1680-\u169c]" + `[\u{d800}-\u{dfff}]`,
		`\p{ASCII_Hex_Digit}`:           `[\x30-\x39\x41-\x46\x61-\x66]`,
		`\p{Emoji}\p{L`:                 `\p{Emoji}\p{L`,
	} {
		expect(t, want, expandProperties(pattern))
	}
	upper := propertySpans("Lu")
	for point := range rune(0x20000) {
		_, found := slices.BinarySearchFunc(upper, point, func(s span, point rune) int {
			return int(min(max(point, s.first), s.last) - point)
		})
		if found != unicode.IsUpper(point) {
			t.Fatalf("%U is misplaced", point)
		}
	}
}

func TestErrors(t *testing.T) {
	long := strings.Repeat("a, ", 100)
	for name, test := range map[string]struct {
		entry  string
		files  files
		script bool
		want   string
	}{
		"tab and wide text": {"a.js", files{"a.js": "\n\tlet 日本e\u0301 = ;\r\n"}, false, `
a.js:2:13: error: Unexpected ";"
  2 |     let 日本` + "e\u0301" + ` = ;
    |                 ^`},
		"long line": {"a.js", files{"a.js": "f(" + long + "%, " + long + ")"}, false, `
a.js:1:303: error: Unexpected "%"
  1 | ...` + long[:60] + "%, " + long[:57] + `...
    | ` + strings.Repeat(" ", 63) + "^"},
		"early error": {"a.js", files{"a.js": "let a;\nlet a;"}, false, `
a.js:2:5: error: The symbol "a" has already been declared
  2 | let a;
    |     ^
  The symbol "a" was originally declared here: a.js:1:5`},
		"strict module": {"a.js", files{"a.js": "with (a) {}"}, false, `
a.js:1:1: error: With statements cannot be used in strict mode
  1 | with (a) {}
    | ^`},
		"strict script": {"a.js", files{"a.js": "x = 010"}, true, `
a.js:1:5: error: Legacy octal literals cannot be used in strict mode
  1 | x = 010
    |     ^`},
		"cut short": {"a.ts", files{"a.ts": "function f(): void {"}, false, `
a.ts:1:21: error: Unexpected end of file
  1 | function f(): void {
    |                     ^`},
		"in an import": {"a.ts", files{"a.ts": "import './lib/b'", "lib/b.ts": "let x: = 1"}, false, `
lib/b.ts:1:8: error: Unexpected "="
  1 | let x: = 1
    |        ^`},
		"Node module": {"a.ts", files{
			"a.ts": "import './b'", "b.ts": "import 'disk'", "node_modules/disk/index.js": "require('node:fs')",
		}, false, `
node_modules/disk/index.js:1:9: error: "node:fs" is built into Node, and Kiln does not have it
  1 | require('node:fs')
    |         ^
  import chain: a.ts -> b.ts -> node_modules/disk/index.js -> node:fs`},
		"missing package": {"a.js", files{"a.js": "import 'left-pad'"}, false, `
a.js:1:8: error: cannot find "left-pad" in any node_modules; is the package installed?
  1 | import 'left-pad'
    |        ^`},
		"constant of a lazy module": {"a.js", files{"a.js": "import('./b')", "b.js": "export const b = 1;\nb = 2"}, false, `
b.js:2:1: error: Cannot assign to "b" because it is a constant
  2 | b = 2
    | ^
  The symbol "b" was declared a constant here: b.js:1:14`},
		"Latin-1": {"a.js", files{"a.js": "import './b'", "b.js": "'caf\xe9'"}, false, `
b.js:1:5: error: byte 0xE9 is not valid UTF-8; save the file as UTF-8
  1 | 'caf�'
    |     ^`},
		"UTF-16":   {"a.js", files{"a.js": "\xff\xfef\x00(\x00)\x00"}, false, "\na.js: error: the file is in UTF-16; save it as UTF-8"},
		"UTF-16BE": {"a.js", files{"a.js": "\x00f\x00(\x00)"}, false, "\na.js: error: the file is in UTF-16; save it as UTF-8"},
		"no file":  {"a.js", files{}, false, "\ncannot read a.js: no such file or directory"},
	} {
		t.Run(name, func(t *testing.T) {
			test.files.write(t)
			_, err := LoadFile(test.entry, Options{Script: test.script})
			expect(t, test.want[1:], fmt.Sprint(err))
		})
	}
}

func TestNesting(t *testing.T) {
	for _, name := range []string{"a.js", "a.ts"} {
		for _, step := range []string{"(", "[", "{", "`${", "!", "a = ", "a => ", "a.", "a ? b : ", "if (a)\n", "if (a) b;\nelse ", "new\n", "a:"} {
			_, err := LoadSource(name, []byte(strings.Repeat(step, 1_000_000)+"a"), Options{})
			if err == nil || !strings.Contains(err.Error(), "the limit is") {
				t.Errorf("%s of %q: got %v", name, step, err)
			}
		}
		deepest := strings.Repeat("[", maxBrackets) + strings.Repeat("]", maxBrackets)
		if _, err := LoadSource(name, []byte(deepest), Options{}); err != nil {
			t.Error(err)
		}
	}
	for _, step := range []string{"f(/[(]'/, '(', `(${a}`) // (\n", "function f() {}", "(a);", "a,", "x = a / b / c\n", "if (a) b; "} {
		if err := (&source{text: strings.Repeat(step, maxChain)}).checkNesting(); err != nil {
			t.Errorf("%q: %v", step, err)
		}
	}
}

// What a finished branch holds does not count towards the limit.
func TestLongBranches(t *testing.T) {
	for _, name := range []string{"a.js", "a.ts"} {
		for _, step := range []string{
			"if (a < -1) return b = !c; else ", "if (a) { b } else ", "a <= -1 ? b = !c : ", "a < 1 ? (b) : ", "a?.b ?? c ? d : ",
		} {
			text := "function f(a, b) { " + strings.Repeat(step, maxLevels-10) + "a }"
			if _, err := LoadSource(name, []byte(text), Options{}); err != nil {
				t.Errorf("%s of %q: %.200v", name, step, err)
			}
		}
	}
}

func TestAmbiguousArrows(t *testing.T) {
	for _, step := range []string{
		"a?(b):c=>", "a ? async (b) : c => { return ", "a ? (b): Map<c, d> => ", "a ? (b): c extends d ? e : f => ", "a ? (b): c => d ? e : ",
	} {
		if _, err := LoadSource("a.ts", []byte(strings.Repeat(step, 1200)+"a"), Options{}); err == nil || !strings.Contains(err.Error(), "the limit is 6") {
			t.Errorf("%q: got %.200v", step, err)
		}
	}
	for name, text := range map[string]string{
		"deepest.ts":   strings.Repeat("a?(b):c=>", maxGuesses) + "a",
		"untyped.js":   strings.Repeat("a?(b):c=>", 100) + "a",
		"choices.ts":   strings.Repeat("a ? (b): c => d : ", 100) + "a",
		"curried.ts":   strings.Repeat("(b?: c): d => ", 100) + "a",
		"bracketed.ts": strings.Repeat("a ? (b) : (c => ", 100) + "a" + strings.Repeat(")", 100),
	} {
		if _, err := LoadSource(name, []byte(text), Options{}); err != nil {
			t.Errorf("%s: %.200v", name, err)
		}
	}
}

func TestLibrary(t *testing.T) {
	library := fstest.MapFS{
		"a.ts":   {Data: []byte("export const enum Kind { One = 1 }\nexport function keys() { return $call(Kind.One) }")},
		"b.ts":   {Data: []byte("import { Kind } from './a';\nexport const limit = Kind.One;\nexport function g() { mark(keys) }")},
		"c.d.ts": {Data: []byte("not read")},
	}
	unit, err := LoadLibrary(library)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, []Export{{"g", "g"}, {"keys", "keys2"}, {"limit", "limit"}}, unit.Exports)
	expect(t, []string{"function keys", "const limit", "function g"}, declarations(unit))
	expect(t, []string{"b.ts:3:23"}, marks(unit))

	library["d.ts"] = &fstest.MapFile{Data: []byte("export function keys() {}")}
	if _, err := LoadLibrary(library); err == nil || !strings.HasPrefix(err.Error(), "d.ts:1:17: error: a.ts exports keys too") {
		t.Errorf("got %v", err)
	}
}

func FuzzLoadSource(f *testing.F) {
	for _, seed := range []string{"export default class { #a = `${/[/]/}` }", "let é: number = 1;\r\n@d class A {}", "x = (\xff"} {
		f.Add([]byte(seed), true)
		f.Add([]byte(seed), false)
	}
	directory := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte, typed bool) {
		name := "a.js"
		if typed {
			name = "a.ts"
		}
		unit, err := LoadSource(filepath.Join(directory, name), data, Options{})
		if err != nil {
			if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), ": error: ") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		walk(unit.Program.Body, func(node ast.Node) {
			if id, ok := node.(*ast.Identifier); ok && (unit.Position(id.Idx).Column < 1 || unit.Name(id) == "" && id.Name != "") {
				t.Errorf("%s is called %q at %v", id.Name, unit.Name(id), unit.Position(id.Idx))
			}
		})
	})
}
