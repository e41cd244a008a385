package numbers

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"
)

// randomInteger favours the words that provoke carries and wrong guesses in long division.
func randomInteger(random *rand.Rand, words int) *big.Int {
	integer := new(big.Int)
	for range random.IntN(words + 1) {
		word := pick(random, 0, 1, 1<<31-1, 1<<31, 1<<32-1, random.Uint32(), random.Uint32()>>random.IntN(32))
		integer.Lsh(integer, 32).Add(integer, big.NewInt(int64(word)))
	}
	return pick(random, integer, new(big.Int).Neg(integer))
}

func TestBigIntOperators(t *testing.T) {
	operators := map[string]func(result, a, b *big.Int) *big.Int{
		"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
		"&": (*big.Int).And, "|": (*big.Int).Or, "^": (*big.Int).Xor,
	}
	for symbol, operator := range operators {
		compute, random := compile(t, "(a, b) => BigInt(a) "+symbol+" BigInt(b)"), seeded()
		for range 2000 {
			if a, b := randomInteger(random, 7), randomInteger(random, 4); b.Sign() != 0 {
				compute.expect(t, operator(new(big.Int), a, b).String(), a.String(), b.String())
			}
		}
	}
}

func TestBigIntShiftsAndConversions(t *testing.T) {
	compute := compile(t, `(text, bits, radix, number) => {
		const a = BigInt(text), n = BigInt(bits);
		return [a << n, a >> n, a ** (n % 5n), BigInt.asUintN(bits, a), a.toString(radix), Number(a), a < number].join(" ");
	}`)
	random := seeded()
	for range 3000 {
		a, bits, radix := randomInteger(random, 5), uint(random.IntN(200)), 2+random.IntN(35)
		exact := new(big.Float).SetInt(a)
		nearest, _ := exact.Float64()
		want := fmt.Sprintf("%v %v %v %v %s %s %t", new(big.Int).Lsh(a, bits), new(big.Int).Rsh(a, bits),
			new(big.Int).Exp(a, big.NewInt(int64(bits%5)), nil), new(big.Int).Mod(a, new(big.Int).Lsh(big.NewInt(1), bits)),
			a.Text(radix), shortest(nearest), exact.Cmp(big.NewFloat(nearest)) < 0)
		compute.expect(t, want, a.String(), int(bits), radix, nearest)
	}
}

func TestBigIntLimit(t *testing.T) {
	for source, want := range map[string]string{
		`(1n << 131070n).toString(2).length`:           "131071",
		`BigInt("9".repeat(39000)) % 1000n`:            "999",
		`(-1n << 131071n) / (1n << 131069n)`:           "-4",
		`1n << 131071n`:                                "RangeError",
		`3n ** 1000000n`:                               "RangeError",
		`(1n << 100000n) * (1n << 100000n)`:            "RangeError",
		`BigInt("9".repeat(1000000))`:                  "RangeError",
		`BigInt.asUintN(Number.MAX_SAFE_INTEGER, -1n)`: "RangeError",
	} {
		t.Run(source, func(t *testing.T) { compile(t, "() => "+source).expect(t, want) })
	}
}
