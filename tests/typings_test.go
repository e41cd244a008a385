package tests

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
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

// namesIn gives what a pattern's group matches in some files, sorted and without repeats.
func namesIn(t *testing.T, tree fs.FS, glob, pattern string) (names []string) {
	files, _ := fs.Glob(tree, glob) // The pattern is well formed.
	for _, file := range files {
		text, err := fs.ReadFile(tree, file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func outputOf(t *testing.T, source string) string {
	var output bytes.Buffer
	if _, err := run.Image(withTimeout(t), compileText(t, "names.js", source), run.Options{Stdout: &output}); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

// A script walks the ROM and writes each object's names as a line of TypeScript, which tsc accepts only
// if the typings have the same names.
func TestTypingsMatchROM(t *testing.T) {
	tsc, _ := filepath.Abs("../node_modules/.bin/tsc") // It fails only without a working directory.
	need(t, tsc)
	typings, _ := filepath.Abs("../types")

	globals := slices.DeleteFunc(strings.Fields(outputOf(t, `console.log(...Object.getOwnPropertyNames(globalThis).sort())`)),
		languageGlobals.MatchString)
	modules := namesIn(t, vendorc.Sources, "tables/*.c", `JS_PROP_CLASS_DEF\("(\w+:[\w/-]+)"`)
	for pattern, present := range map[string][]string{
		`(?m)^declare (?:function|const|var|class) (\w+)`: globals,
		`(?m)^declare module "(\w.+?)"`:                   modules,
	} {
		if diff := cmp.Diff(namesIn(t, os.DirFS(typings), "*.d.ts", pattern), present); diff != "" || len(present) == 0 {
			t.Fatalf("(-typings +ROM):\n%s", diff)
		}
	}

	walk, err := os.ReadFile("typings/walk.js")
	if err != nil {
		t.Fatal(err)
	}
	for i, module := range modules {
		walk = fmt.Appendf(walk, "import * as module%d from %q;\nvisit(module%[1]d, 'typeof import(%[2]q)');\n", i, module)
	}
	for _, global := range globals {
		walk = fmt.Appendf(walk, "visit(%s, 'typeof %[1]s');\n", global)
	}
	checks := outputOf(t, string(walk))
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "rom.ts"), []byte(checks), 0o644); err != nil {
		t.Fatal(err)
	}
	agreement, _ := filepath.Abs("typings/agreement.d.ts")
	command := exec.CommandContext(t.Context(), tsc, "--strict", "--noEmit", "--noErrorTruncation", "--lib", "es2023",
		"rom.ts", agreement, filepath.Join(typings, "kiln.d.ts"))
	command.Dir = folder
	if complaints, err := command.CombinedOutput(); err != nil {
		lines := strings.Split(checks, "\n")
		t.Errorf("%v\n%s", err, regexp.MustCompile(`rom\.ts\((\d+),\d+\)`).ReplaceAllStringFunc(string(complaints), func(place string) string {
			number, _ := strconv.Atoi(place[len("rom.ts("):strings.Index(place, ",")]) // The pattern has matched digits.
			return lines[number-1] + "\n    "
		}))
	}
}
