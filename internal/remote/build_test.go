package remote

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/compiler"
)

func TestImportsAreFoundInAnImage(t *testing.T) {
	// Many constants take wider instructions.
	for _, constants := range []int{0, 2000} {
		var source strings.Builder
		source.WriteString(`import { get } from "kiln:kv"; import * as fs from "kiln:fs"; import "native:sensor";
			console.log(get("native:text"), fs, import("native:optional"));`)
		for i := range constants {
			fmt.Fprintf(&source, "console.log('a%d', 'a%[1]d');\n", i)
		}
		compiled, err := compiler.CompileSource("main.js", []byte(source.String()), compiler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := slices.Compact(slices.Sorted(slices.Values(importsOf(compiled))))
		if diff := cmp.Diff([]string{"kiln:fs", "kiln:kv", "native:sensor"}, got); diff != "" {
			t.Errorf("with %d constants (-want +got):\n%s", constants, diff)
		}
	}
}
