package romgen_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kiln/kiln/romgen"
	vendorc "github.com/kiln/kiln/vendor-c"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCommittedFilesAreFresh(t *testing.T) {
	files, err := romgen.Standard(vendorc.Sources)
	check(t, err)
	for name, want := range files {
		if got, _ := fs.ReadFile(vendorc.Sources, name); !bytes.Equal(got, want) {
			t.Errorf("vendor-c/%s is stale: run `go tool mage romgen`", name)
		}
	}
}

// engineWith is the engine's tree with more files.
func engineWith(t *testing.T, more map[string]string) fs.FS {
	tree := fstest.MapFS{}
	names, err := fs.Glob(vendorc.Sources, "*/*")
	check(t, err)
	for _, name := range names {
		if data, err := fs.ReadFile(vendorc.Sources, name); err == nil {
			tree[name] = &fstest.MapFile{Data: data}
		}
	}
	for name, text := range more {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func TestUnreachableCodeCostsNothing(t *testing.T) {
	plain, err := romgen.Standard(vendorc.Sources)
	check(t, err)
	padded, err := romgen.Standard(engineWith(t, map[string]string{
		"library/zz_unused.ts": `export function neverCalled() { return neverCalledNative("never seen", 1.2345); }`,
		"tables/unused.c": `#include "../include/kiln_tables.h"
static const JSPropDef js_library_private[] = {JS_CFUNC_DEF("neverCalledNative", 0, js_never), JS_PROP_END};`,
	}))
	check(t, err)
	const rom = "generated/rom_generated.c"
	// A checksum covers all of the library's sources.
	checksums := regexp.MustCompile(`0x\w{8}u`)
	if !bytes.Equal(checksums.ReplaceAll(plain[rom], nil), checksums.ReplaceAll(padded[rom], nil)) {
		t.Errorf("the ROM changed: it had %d bytes of C, and has %d", len(plain[rom]), len(padded[rom]))
	}
}

func TestNamesComeFromUses(t *testing.T) {
	files, err := romgen.Standard(engineWith(t, map[string]string{"builtins/probe.c": `/* KN_ATOM(inComment) */
// KN_ATOM(inLineComment)
const char *text = "\" KN_ATOM(inString)"; char quote = '"'; int a = KN_ATOM(wanted), b = MY_KN_ATOM(longer);
int c = KN_ROM(nowhere);`}))
	if want := "builtins/probe.c:4: nothing defines nowhere"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
	header := string(files["generated/names_generated.h"])
	for name, want := range map[string]bool{"wanted": true, "inComment": false, "inLineComment": false, "inString": false, "longer": false} {
		if got := strings.Contains(header, "KN_ATOM_"+name+","); got != want {
			t.Errorf("%s harvested: %t, want %t", name, got, want)
		}
	}
}

func extend(t *testing.T, tables string) ([]byte, error) {
	path := filepath.Join(t.TempDir(), "tables.c")
	check(t, os.WriteFile(path, []byte(tables), 0o644))
	return romgen.Extend(vendorc.Sources, romgen.Options{Name: "library", Tables: []string{path}})
}

// Each line that ends in a comment must be reported, with that cause.
func TestMistakesHavePlaceAndCause(t *testing.T) {
	const tables = `#include "kiln_tables.h"
extern const JSClassDef elsewhere, second;
extern int variable;
static const JSPropDef unended[] = {JS_CFUNC_DEF("f", 0, f)}; // does not end with JS_PROP_END
static const JSPropDef early[] = {JS_PROP_END,
    JS_CFUNC_DEF("lost", 0, f), JS_PROP_END}; // comes after JS_PROP_END
static const JSClassDef one = JS_CLASS_DEF("One", 0, make, JS_CLASS_USER, unended, early, NULL, NULL);
static const JSClassDef two = JS_CLASS_DEF("Two", 0, make, JS_CLASS_USER + 0, NULL, NULL, NULL, NULL); // already that of "One"
static const JSClassDef low = JS_CLASS_DEF("Low", 0, make, JS_CLASS_DATE, NULL, NULL, NULL, NULL); // must be from JS_CLASS_USER
static const JSClassDef none = JS_CLASS_DEF("None", 0, NULL, JS_CLASS_USER + 1, NULL, NULL, NULL, NULL); // has no constructor
const JSClassDef first = JS_CLASS_DEF("First", 0, make, FIRST, NULL, NULL, &second, NULL); // its own ancestor
const JSClassDef second = JS_CLASS_DEF("Second", 0, make, SECOND, NULL, NULL, &first, NULL);
static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("One", &one), JS_PROP_CLASS_DEF("Two", &two), JS_PROP_CLASS_DEF("Low", &low),
    JS_PROP_CLASS_DEF("None", &none), JS_PROP_CLASS_DEF("First", &first),
    JS_CFUNC_DEF("Math", 0, f), // "Math" is already defined at
    JS_CFUNC_DEF(NULL, 0, f), // the key is NULL
    JS_CFUNC_DEF("many", 300, f), // the length must be from 0 to 255
    JS_CFUNC_DEF("odd", 0, f + 1), // must be a function's name
    JS_CFUNC_MAGIC_DEF("large", 0, g, 1 << 20), // does not fit in 16 signed bits
    JS_CFUNC_MAGIC_DEF("mixed", 0, f, 1), // generic_magic here and generic at
    JS_CFUNC_SPECIAL_DEF("kind", 0, f_ff, h), // "f_ff" is no kind of C function
    JS_CFUNC_DEF("[Symbol.iterate]", 0, f), // not a well-known symbol
    JS_PROP_DOUBLE_DEF("moving", variable, 0), // must be a constant number
    JS_PROP_CLASS_DEF("Far", &elsewhere), // no table file defines elsewhere
    JS_PROP_ALIAS_DEF("typo", "Math.flor", 0), // no property "flor"
    JS_PROP_ALIAS_DEF("loop", "globalThis.loop", 0), // leads to no value
    JS_LIBRARY_DEF("absent", 0, absent), // exports no function absent
    JS_PROP_END,
};
static const JSPropDef js_c_function_decl[] = {
    JS_PROP_NULL_DEF("null", 0), // holds only C functions
    JS_PROP_END,
};`
	_, err := extend(t, tables)
	mistakes, ok := err.(romgen.Mistakes)
	if !ok {
		t.Fatalf("got %v, want Mistakes", err)
	}
	causes := map[string]string{}
	for _, mistake := range mistakes {
		causes[filepath.Base(mistake.Place)] += mistake.Cause + "\n"
	}
	for i, line := range strings.Split(tables, "\n") {
		place := "tables.c:" + strconv.Itoa(i+1)
		_, want, wrong := strings.Cut(line, " // ")
		if got := causes[place]; wrong != (got != "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", place, got, want)
		}
	}
}

func TestUnreadableTables(t *testing.T) {
	const start = "#include \"kiln_tables.h\"\nconst JSPropDef js_global_object[] = {\n"
	for tables, want := range map[string]string{
		start + `JS_PROP_DUBLE_DEF("a", 1, 0), JS_PROP_END};`:                   "tables.c:3: this is no entry of js_global_object",
		start + `JS_CFUNK_DEF("a", 1, f), JS_PROP_END};`:                        "undefined: f; is a macro or a name misspelt",
		"#include \"kiln_tables.h\"\n#include \"absent.h\"\n":                   "tables.c:2:",
		"#include \"kiln_tables.h\"\n\nconst JSPropDef js_global_object[] = {;": "tables.c:3:",
		"int unrelated;": "defines neither js_global_object nor js_c_function_decl",
	} {
		if _, err := extend(t, tables); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "TODO") {
			t.Errorf("for %q got %v, want %q", tables, err, want)
		}
	}
}
