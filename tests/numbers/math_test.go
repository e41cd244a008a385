package numbers

import (
	"math"
	"math/big"
	"strconv"
	"testing"
)

// Go's functions are a few units in the last place off themselves, and more near their zeros, so
// this checks formulas, signs and special values. TestExactSeries checks the last bit.
func TestFunctionsAgreeWithGo(t *testing.T) {
	unary := func(f func(float64) float64) func(a, _ float64) float64 {
		return func(a, _ float64) float64 { return f(a) }
	}
	functions := map[string]func(a, b float64) float64{
		"sin": unary(math.Sin), "cos": unary(math.Cos), "tan": unary(math.Tan),
		"asin": unary(math.Asin), "acos": unary(math.Acos), "atan": unary(math.Atan),
		"sinh": unary(math.Sinh), "cosh": unary(math.Cosh), "tanh": unary(math.Tanh),
		"asinh": unary(math.Asinh), "acosh": unary(math.Acosh), "atanh": unary(math.Atanh),
		"exp": unary(math.Exp), "expm1": unary(math.Expm1), "log": unary(math.Log), "log1p": unary(math.Log1p),
		"log2": unary(math.Log2), "log10": unary(math.Log10), "cbrt": unary(math.Cbrt), "sqrt": unary(math.Sqrt),
		"atan2": math.Atan2, "hypot": math.Hypot,
		"pow": func(a, b float64) float64 {
			if math.Abs(a) == 1 && math.IsNaN(b-b) {
				return math.NaN() // Unlike Go and C.
			}
			return math.Pow(a, b)
		},
	}
	for name, function := range functions {
		compute, random := compile(t, `(a, b) => { const r = Math.`+name+`(a, b); return Object.is(r, -0) ? "-0" : r; }`), seeded()
		argument := func() float64 {
			size := random.Float64() * pick(random, 1e-9, 1, 10, 700, 1e100)
			return pick(random, size, size, math.Floor(size), pick(random, 0, 0.5, 1, 2, math.Inf(1), math.NaN())) * pick(random, 1.0, -1.0)
		}
		for range 1000 {
			a, b := argument(), argument()
			got, _ := strconv.ParseFloat(compute(t, a, b), 64)
			want := function(a, b)
			near := math.Abs(got-want) <= 1e-10*math.Abs(want)+1e-320 && !math.IsInf(want, 0) || got == want
			if math.IsNaN(got) != math.IsNaN(want) || !math.IsNaN(want) && (!near || math.Signbit(got) != math.Signbit(want)) {
				t.Fatalf("Math.%s(%v, %v) = %v, want %v", name, a, b, got, want)
			}
		}
	}
}

// taylor sums every step-th term of e^x's series from term `first` on, with signs that change by
// `sign`, to far more bits than a double has.
func taylor(x *big.Float, first, step int, sign float64) *big.Float {
	sum, term := new(big.Float).SetPrec(300), big.NewFloat(1).SetPrec(300)
	for n := range 200 {
		if n >= first && (n-first)%step == 0 {
			sum.Add(sum, term)
			term.Mul(term, big.NewFloat(sign))
		}
		term.Mul(term, x).Quo(term, big.NewFloat(float64(n+1)))
	}
	return sum
}

func TestExactSeries(t *testing.T) {
	exp := func(x *big.Float) *big.Float { return taylor(x, 0, 1, 1) }
	sin := func(x *big.Float) *big.Float { return taylor(x, 1, 2, -1) }
	cos := func(x *big.Float) *big.Float { return taylor(x, 0, 2, -1) }
	tan := func(x *big.Float) *big.Float { return new(big.Float).Quo(sin(x), cos(x)) }
	forward := map[string]func(*big.Float) *big.Float{"exp": exp, "sin": sin, "cos": cos, "tan": tan}
	inverse := map[string]func(*big.Float) *big.Float{"log": exp, "atan": tan}
	compute, random := compile(t, `(name, x) => Math[name](x)`), seeded()
	for range 150 {
		x := random.Float64() * pick(random, 0.01, 1, 20)
		// The true result must lie within 0.51 of a unit in the last place.
		bounds := func(name string) (low, high *big.Float) {
			got, _ := strconv.ParseFloat(compute(t, name, x), 64)
			slack, centre := big.NewFloat(math.Ldexp(0.51, math.Ilogb(got)-52)), big.NewFloat(got).SetPrec(300)
			return new(big.Float).Sub(centre, slack), new(big.Float).Add(centre, slack)
		}
		for name, function := range forward {
			low, high := bounds(name)
			if exact := function(big.NewFloat(x)); exact.Cmp(low) < 0 || exact.Cmp(high) > 0 {
				t.Errorf("Math.%s(%v) is not the nearest to %.25g", name, x, exact)
			}
		}
		for name, undo := range inverse {
			if low, high := bounds(name); undo(low).Cmp(big.NewFloat(x)) > 0 || undo(high).Cmp(big.NewFloat(x)) < 0 {
				t.Errorf("Math.%s(%v) is not the nearest to the true result", name, x)
			}
		}
	}
}

func TestPowersOfTen(t *testing.T) {
	isLiteral := compile(t, `n => 10 ** n === Number("1e" + n) && Math.log10(10 ** n) === n`)
	for n := -307; n <= 308; n++ {
		isLiteral.expect(t, "true", n)
	}
}
