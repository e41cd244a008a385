package numbers

import (
	"math/rand/v2"
	"testing"

	"github.com/kiln/kiln/cgo"
)

// script is a JavaScript function. It gives its result as a string, or the name of what it threw.
type script func(t *testing.T, arguments ...any) string

func compile(tb testing.TB, source string) script {
	tb.Helper()
	realm, err := cgo.New(cgo.Options{Heap: 4 << 20})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(realm.Close)
	function, err := realm.Eval(tb.Context(), `(f => (...list) => {
		try { return String(f(...list)); } catch (error) { return error.name; }
	})(`+source+`)`)
	if err != nil {
		tb.Fatal(err)
	}
	return func(t *testing.T, arguments ...any) string {
		t.Helper()
		result, err := function.Call(t.Context(), arguments...)
		if err != nil {
			t.Fatal(err)
		}
		defer result.Release()
		return result.String()
	}
}

func (s script) expect(t *testing.T, want string, arguments ...any) {
	t.Helper()
	if got := s(t, arguments...); got != want {
		t.Fatalf("with %#v:\ngot  %s\nwant %s", arguments, got, want)
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(2027, 1)) }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// mutate changes, adds or removes a few characters, taking new ones from alphabet.
func mutate(random *rand.Rand, text, alphabet string) string {
	runes, letters := []rune(text), []rune(alphabet)
	for range 1 + random.IntN(3) {
		at := random.IntN(len(runes) + 1)
		rest := runes[min(len(runes), at+random.IntN(2)):]
		runes = append(append(runes[:at:at], pick(random, nil, []rune{pick(random, letters...)})...), rest...)
	}
	return string(runes)
}
