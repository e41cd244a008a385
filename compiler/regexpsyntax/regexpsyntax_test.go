package regexpsyntax

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func checkLiteral(literal string) *Error {
	slash := strings.LastIndex(literal, "/")
	return Check(literal[1:slash], literal[slash+1:])
}

func TestValidLiterals(t *testing.T) {
	for _, literal := range []string{
		`/a{,5}]}/`, `/\8\k\c/`, `/[\d-x]/`, `/(?=a)*/`, `/\k<a>(?<a>.)/u`, `/(?<𝒜>.)\k<\u{1d49c}>/`,
		`/[😀-😎]/u`, `/\p{Script=Greek}/u`, `/[a--b]/v`, `/a{007,10}?/dgimsy`, `/[\0-\7]/`,
	} {
		if err := checkLiteral(literal); err != nil {
			t.Errorf("%s: %v", literal, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for literal, want := range map[string]Error{
		`/a/gg`:            {`the flag 'g' is unknown or repeated`, 4},
		`/é(a/`:            {"a ( is not closed", 3},
		`/😀)/`:             {"a ) closes no group", 5},
		`/a**/`:            {"there is nothing to repeat", 3},
		`/(?<=a)?/`:        {"there is nothing to repeat", 7},
		`/a{10,9}/`:        {"the numbers in {} are out of order", 2},
		`/[z-a]/`:          {"a range is out of order", 2},
		`/[\d-x]/u`:        {"a range cannot start or end with a class", 2},
		`/(?<a>.)(?<a>.)/`: {"two groups have the same name", 11},
		`/(?<1>.)/`:        {"invalid group name", 4},
		`/(.)\2/u`:         {"a reference names no group", 4},
		`/\u{110000}/u`:    {"invalid escape", 1},
	} {
		if diff := cmp.Diff(&want, checkLiteral(literal)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", literal, diff)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(`(?<a>[\u{41}-\x5a]{2,})\k<a>|\1`, "u")
	f.Fuzz(func(t *testing.T, pattern, flags string) {
		pattern = strings.ToValidUTF8(pattern, "?")
		if err := Check(pattern, flags); err != nil && (err.Offset < 1 || err.Offset > len(pattern)+2+len(flags)) {
			t.Errorf("the offset %d is outside the literal", err.Offset)
		}
	})
}
