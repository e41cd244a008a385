package numbers

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// randomDouble is finite and not negative.
func randomDouble(random *rand.Rand) float64 {
	switch random.IntN(6) {
	case 0:
		return math.Float64frombits(random.Uint64N(0x7ff << 52))
	case 1:
		return float64(random.IntN(100000)) / math.Pow10(random.IntN(8))
	case 2:
		return math.Ldexp(float64(random.Uint64()>>11), random.IntN(90)-75)
	case 3:
		return math.Ldexp(1, random.IntN(2098)-1074)
	case 4:
		return math.Float64frombits(random.Uint64() >> (12 + random.IntN(52)))
	default:
		return float64(random.Uint64() >> random.IntN(64))
	}
}

// shortest is Number::toString.
func shortest(number float64) string {
	size := math.Abs(number)
	switch {
	case size == 0:
		return "0"
	case math.IsInf(number, 0):
		return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(number))
	case size < 1e-6 || size >= 1e21:
		return strings.Replace(strconv.FormatFloat(number, 'e', -1, 64), "e-0", "e-", 1)
	default:
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
}

func TestShortestPrinting(t *testing.T) {
	format, random := compile(t, `n => n + " " + (Number(String(n)) === n)`), seeded()
	for range 20000 {
		number := randomDouble(random) * pick(random, 1.0, -1.0)
		format.expect(t, shortest(number)+" true", number)
	}
}

// big.Rat rounds halves away from zero as JavaScript does; strconv rounds them to even.
func TestFixedAndExponential(t *testing.T) {
	fixed := compile(t, `(n, places) => n.toFixed(places)`)
	exponential := compile(t, `(n, places) => n.toExponential(places)`)
	random := seeded()
	for range 5000 {
		number, places := randomDouble(random), random.IntN(pick(random, 5, 20, 101))
		if number < 1e21 {
			fixed.expect(t, new(big.Rat).SetFloat64(number).FloatString(places), number, places)
		}
		exact, exponent, _ := strings.Cut(strconv.FormatFloat(number, 'e', 800, 64), "e")
		power, _ := strconv.Atoi(exponent)
		mantissa, _ := new(big.Rat).SetString(exact)
		digits := mantissa.FloatString(places)
		if strings.HasPrefix(digits, "10") {
			digits, power = "1"+digits[2:], power+1
		}
		exponential.expect(t, fmt.Sprintf("%se%+d", digits, power), number, places)
	}
}

var decimalPrefix = regexp.MustCompile(`^[+-]?(Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)`)

const parseFloatSource = `text => parseFloat(text)`

func checkParseFloat(t *testing.T, parse script, text string) {
	t.Helper()
	want := "NaN"
	if prefix := decimalPrefix.FindString(text); prefix != "" {
		number, _ := strconv.ParseFloat(prefix, 64) // Out of range, it gives an infinity.
		want = shortest(number)
	}
	parse.expect(t, want, text)
}

// The hard cases lie at and just beside the point halfway between two doubles.
func TestParsing(t *testing.T) {
	parse, random := compile(t, parseFloatSource), seeded()
	for range 5000 {
		number := randomDouble(random)
		halfway := big.NewFloat(number).SetPrec(64)
		halfway.Add(halfway, big.NewFloat(math.Nextafter(number, math.MaxFloat64)))
		text := halfway.SetMantExp(halfway, -1).Text('e', pick(random, random.IntN(40), 780))
		checkParseFloat(t, parse, text)
		checkParseFloat(t, parse, strings.Replace(text, "e", "1e", 1))
		checkParseFloat(t, parse, mutate(random, shortest(number), "0123456789.eE+-x€"))
	}
}

func FuzzParseFloat(f *testing.F) {
	parse := compile(f, parseFloatSource)
	for _, seed := range []string{"21.5C", "-.5e-3", "9007199254740993.000000000000001", "Infinity"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 700 {
			t.Skip("strconv keeps 800 digits")
		}
		checkParseFloat(t, parse, strings.Map(func(r rune) rune { return max('!', min(r, '~')) }, text))
	})
}

func TestParseInt(t *testing.T) {
	parse, random := compile(t, `(text, radix) => parseInt(text, radix)`), seeded()
	for range 3000 {
		integer, radix := randomInteger(random, 36), 2+random.IntN(35)
		number, _ := new(big.Float).SetInt(integer).Float64()
		parse.expect(t, shortest(number), integer.Text(radix), radix)
	}
}

func TestRemainderAndRounding(t *testing.T) {
	compute := compile(t, `(a, b) => [a % b, Math.floor(a), Math.ceil(a), Math.trunc(a), Math.round(a), Math.min(a, b), Math.max(a, b)]`)
	random := seeded()
	for range 10000 {
		a, b := randomDouble(random)*pick(random, 1.0, -1.0), randomDouble(random)*pick(random, 1.0, -1.0)
		nearest := math.Round(a)
		if a-nearest == 0.5 {
			nearest++
		}
		var want []string
		for _, result := range []float64{math.Mod(a, b), math.Floor(a), math.Ceil(a), math.Trunc(a), nearest, min(a, b), max(a, b)} {
			want = append(want, shortest(result))
		}
		compute.expect(t, strings.Join(want, ","), a, b)
	}
}
