// Package numbers tests the engine's numbers, BigInts, dates and JSON against Go's standard library,
// on seeded random inputs. Each Fuzz function also runs under `go test -fuzz`.
package numbers
