package tests

import (
	"fmt"
	"strings"
	"testing"
)

// chainOfFunctions is a program of about 100 bytes for each function, which allocates nothing that lasts.
func chainOfFunctions(count int) string {
	var source strings.Builder
	for i := range count {
		fmt.Fprintf(&source, "const label%[1]d = \"the text of step number %[1]d\";\n", i)
		fmt.Fprintf(&source, "function step%[1]d(n) { try { return n > %[1]d ? step%[2]d(n) + step%[2]d(-n) : { key%[1]d: %[1]d.5, label: label%[1]d }; } finally { n++; } }\n", i, (i+1)%count)
	}
	return source.String() + "if (step0(0).key0 !== 0.5) throw new Error();\n"
}

func TestLinkDataInFlashTakesNoRAM(t *testing.T) {
	var used []int
	for _, size := range []struct{ functions, least int }{{40, 5_000}, {3500, 500_000}} {
		image := compileText(t, "chain.js", chainOfFunctions(size.functions))
		if len(image) < size.least {
			t.Fatalf("the image has only %d bytes", len(image))
		}
		used = append(used, finalCount(t, "used", runDriver(t, "--heap", "1k", "--check-linking", writeImage(t, image))))
	}
	if used[0] != used[1] {
		t.Errorf("the small image takes %d bytes of RAM, and the large one %d", used[0], used[1])
	}
}
