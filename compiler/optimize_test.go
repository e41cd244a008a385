package compiler_test

import (
	"flag"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/internal/randprog"
)

var (
	firstSeed = flag.Uint64("first-seed", 0, "the first seed of the random programs")
	seeds     = flag.Uint64("seeds", 100, "how many random programs to compare")
)

// TestOptimizations checks that each one happens. That they are exact is for the random programs.
func TestOptimizations(t *testing.T) {
	for _, test := range []struct{ name, source, want, absent string }{
		{"constants reach functions", "const N = 300; x.f = (a) => a % N", "MOD_K", "STATIC CHECK_INIT"},
		{"an early call keeps the check", "x(() => n); let n = x()", "CHECK_INIT", ""},
		{"run-once variables are statics", "(() => { let n = 0; x.f = () => n++ })()", "SET_STATIC", "CLOSURE BOX"},
		{"captures are copied", "x.f = (a) => { function g() { return b } const b = a.b; return g }", "GET_CAPTURE", "BOX"},
		{"changed captures are boxed", "x.f = (a) => () => a++", "SET_CAPTURED_BOX", ""},
		{"local recursion needs no closure", "x.f = (a) => { function g(n) { return n && g(n - 1) } return g(a) }", "CALL_CONST1", "CLOSURE"},
		{"constructors are in the heap", "function P() { this.x = 1 } x.p = new P()", "CLOSURE", ""},
		{"small functions are inlined", "const twice = (n) => n * 2; x.f = (a) => twice(a) + twice(1)", "MUL_K", "CALL"},
		{"tests are threaded", "const small = (n) => n < 9; x.f = (a) => { if (small(a)) a.b() }", "LESS_K", "LOAD_SPECIAL"},
		{"typeof is fused", "x.f = (a) => typeof a === 'string' ? 1 : 2", "_TYPE", "TYPE_OF"},
		{"loops need no moves", "x.f = (a) => { for (let i = 0; i < 9; ) a[i++] = 1 }", "JUMP_IF_LESS_K", "MOVE TO_NUMERIC JUMP_IF_NOT"},
		{"strings are joined at once", "x.f = (a) => '<' + a + '>' + a", "CONCAT", ""},
		{"arguments stay an array", "x.f = function () { return arguments.length }", "GET_LENGTH", "makeArguments"},
		{"literals dissolve", "const pair = (a) => ({a, b: 2}); x.f = (a) => { const p = pair(a); return p.a + p.b }", "ADD_I", "OBJECT"},
		{"switches search", "x.f = (a) => { switch (a) {" + repeat(20, "case @: return 'a@';") + "} }", "LESS_K", ""},
		{"fractions are unboxed", "x.f = (n) => { let v = 1; while (n--) v = v * 0.9 + 0.1; return v }", "FLOAT_MUL", ""},
		{"integers are not", "x.f = (n) => { let v = 1; while (n--) v = (v * 3 + 1) & 255; return v }", "MUL_K", "FLOAT WORD"},
		{"hashes are", "x.f = (v) => { v |= 0; v ^= v << 13; v ^= v >>> 17; return v ^ (v << 5) }", "WORD_XOR", ""},
	} {
		code := disassemble(t, compile(t, test.source, compiler.Options{}))
		if !strings.Contains(code, test.want) {
			t.Errorf("%s: no %s in\n%s", test.name, test.want, code)
		}
		for absent := range strings.FieldsSeq(test.absent) {
			if strings.Contains(code, absent) {
				t.Errorf("%s: %s in\n%s", test.name, absent, code)
			}
		}
	}
}

func TestInstanceSlots(t *testing.T) {
	const source = "class A { a = 1; #b; constructor() { this.c = this.a = 2 } } class B extends A { d } x.b = B"
	img, got := compile(t, source, compiler.Options{}), make(map[image.Text]int)
	for _, f := range img.Functions {
		if f.InstanceSlots > 0 {
			got[img.Strings[f.Name]] = f.InstanceSlots
		}
	}
	if diff := cmp.Diff(map[image.Text]int{"A": 3, "B": 4}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRandomPrograms(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		source := randprog.Program(seed)
		want := output(t, source, compiler.Options{NoOptimize: true})
		for _, options := range []compiler.Options{{}, {Script: true}} {
			if diff := cmp.Diff(want, output(t, source, options)); diff != "" {
				t.Fatalf("seed %d, %+v: optimising changed the output: %s\n%s", seed, options, diff, source)
			}
		}
	}
}

func TestRandomProgramsAgreeWithNode(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("node is not installed")
	}
	var sources []string
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		sources = append(sources, randprog.Program(seed))
	}
	command := exec.Command(node, "-e", `for (const source of fs.readFileSync(0, "utf8").split("\0")) vm.runInNewContext(source, {console})`)
	command.Stdin = strings.NewReader(strings.Join(sources, "\x00"))
	printed, err := command.Output()
	lines := strings.SplitAfter(string(printed), "\n")
	if err != nil || len(lines) != len(sources)+1 {
		t.Fatalf("node printed %d lines for %d programs: %v", len(lines)-1, len(sources), err)
	}
	for i, source := range sources {
		if diff := cmp.Diff(lines[i], output(t, source, compiler.Options{})); diff != "" {
			t.Fatalf("seed %d differs from Node: %s\n%s", *firstSeed+uint64(i), diff, source)
		}
	}
}
