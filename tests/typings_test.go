package tests

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/internal/run"
	vendorc "github.com/kiln/kiln/vendor-c"
)

// languageGlobals are those that TypeScript's own library declares, and the engine's InternalError.
var languageGlobals = regexp.MustCompile(`^(\w*Array|ArrayBuffer|\w*Error|BigInt|Boolean|DataView|Date|Function|` +
	`Infinity|JSON|(Weak)?(Map|Set)|Math|NaN|Number|Object|Promise|Proxy|Reflect|RegExp|String|Symbol|` +
	`(de|en)codeURI(Component)?|(un)?escape|eval|globalThis|isFinite|isNaN|parseFloat|parseInt|undefined)$`)

func captures(pattern, text string) (names []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestTypingsMatchROM(t *testing.T) {
	var typings string
	files, _ := filepath.Glob("../types/*.d.ts") // The pattern is well formed.
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		typings += string(data)
	}
	check := func(what string, declared, present []string) {
		declared = slices.DeleteFunc(declared, func(name string) bool { return name == "constructor" })
		slices.Sort(declared)
		slices.Sort(present)
		if diff := cmp.Diff(declared, present); diff != "" || len(declared) == 0 {
			t.Errorf("%s (-typings +ROM):\n%s", what, diff)
		}
	}
	// keys gives the names of an object's properties, with those of its instances if it is a class.
	keys := func(setUp, object string) []string {
		source := fmt.Sprintf(`%s; const keys = Object.getOwnPropertyNames, o = %s;
			const all = typeof o === "function" ? [...keys(o).slice(3), ...keys(o.prototype).slice(1)] : keys(o);
			console.log(all.join(" "))`, setUp, object)
		var output bytes.Buffer
		if _, err := run.Image(withTimeout(t), compileText(t, "keys.js", source), run.Options{Stdout: &output}); err != nil {
			t.Fatal(err)
		}
		return strings.Fields(output.String())
	}

	check("globals", captures(`(?m)^declare (?:function|const|class) (\w+)`, typings),
		slices.DeleteFunc(keys("export {}", "globalThis"), languageGlobals.MatchString))
	for _, block := range regexp.MustCompile(`(?ms)^declare (?:const|class) (\w+)[^\n]*\{\n(.*?)^\}`).FindAllStringSubmatch(typings, -1) {
		check(block[1], captures(`(?m)^  (?:static |readonly )?(\w+)[(<:]`, block[2]), keys("", block[1]))
	}

	var declared, present []string
	for _, block := range regexp.MustCompile(`(?ms)^declare module "(.*?)" \{\n(.*?)^\}`).FindAllStringSubmatch(typings, -1) {
		declared = append(declared, block[1])
		check(block[1], captures(`export (?:function|const|class) (\w+)`, block[2]),
			slices.DeleteFunc(keys(fmt.Sprintf("import * as exported from %q", block[1]), "exported"), func(name string) bool { return name == "default" }))
	}
	tables, _ := fs.Glob(vendorc.Sources, "tables/*.c") // The pattern is well formed.
	for _, table := range tables {
		text, err := fs.ReadFile(vendorc.Sources, table)
		if err != nil {
			t.Fatal(err)
		}
		present = append(present, captures(`JS_PROP_CLASS_DEF\("(kiln:\w+)"`, string(text))...)
	}
	check("modules", declared, present)
}
