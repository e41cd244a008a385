package numbers

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// The writers in C and in the library must agree, and so must parsing with and without a reviver.
const roundTripSource = `(text, space) => {
	const same = (key, value) => value;
	const quick = JSON.stringify(JSON.parse(text), null, space);
	return quick === JSON.stringify(JSON.parse(text, same), same, space) ? quick : "the two ways differ";
}`

func checkJSON(t *testing.T, roundTrip script, text string) {
	t.Helper()
	if !json.Valid([]byte(text)) {
		roundTrip.expect(t, "SyntaxError", text, 0)
		return
	}
	output := roundTrip(t, text, len(text)%3)
	var got, want any
	if json.Unmarshal([]byte(text), &want) != nil {
		return // Go has no place for a number beyond a double's range.
	}
	if err := json.Unmarshal([]byte(output), &got); err != nil {
		t.Fatalf("%q gave %q: %v", text, output, err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%q (-want +got):\n%s", text, diff)
	}
}

func randomJSONString(random *rand.Rand) string {
	text := `"`
	for range random.IntN(4) {
		text += pick(random, "a", "key", "7", "10", " ", "é", `\n`, `\"`, `\u0061`, `\u20ac`, `\ud83d\ude00`, "€")
	}
	return text + `"`
}

func randomJSON(random *rand.Rand, depth int) string {
	kind := random.IntN(6)
	if kind == 0 {
		return randomJSONString(random)
	}
	if kind == 1 || depth == 0 {
		return pick(random, "true", "false", "null", "0", "-12", shortest(randomDouble(random)))
	}
	members := make([]string, random.IntN(pick(random, 3, 3, 6, 80/depth)))
	for i := range members {
		members[i] = pick(random, "", "", " ", "\r\n\t") + randomJSON(random, depth-1)
		if kind < 4 {
			members[i] = randomJSONString(random) + ":" + members[i]
		}
	}
	if kind < 4 {
		return "{" + strings.Join(members, ",") + "}"
	}
	return "[" + strings.Join(members, ",") + "]"
}

func TestJSON(t *testing.T) {
	roundTrip, random := compile(t, roundTripSource), seeded()
	for range 1500 {
		text := randomJSON(random, 1+random.IntN(3))
		checkJSON(t, roundTrip, text)
		checkJSON(t, roundTrip, mutate(random, text, "{}[]\",:\\u01-+.e \n\x00"))
	}
}

func FuzzJSON(f *testing.F) {
	roundTrip, random := compile(f, roundTripSource), seeded()
	for range 10 {
		f.Add(randomJSON(random, 2))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > 2000 {
			t.Skip("not text that both sides read alike")
		}
		checkJSON(t, roundTrip, text)
	})
}

func TestJSONDepth(t *testing.T) {
	nest := compile(t, `(depth, replace) => {
		const value = JSON.parse("[".repeat(depth) + "]".repeat(depth));
		return JSON.stringify(value, replace ? (key, item) => item : undefined).length;
	}`)
	for _, replace := range []bool{false, true} {
		nest.expect(t, "8192", 4096, replace)
		nest.expect(t, "RangeError", 4097, replace)
		nest.expect(t, "RangeError", 50000, replace)
	}
}
