// Package size reads and writes amounts of memory as the command line spells them: 4096, 48k or 2m.
package size

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Bytes is an amount of memory. A pointer to one is a flag's value.
type Bytes int

var units = map[string]uint64{
	"": 1, "b": 1,
	"k": 1 << 10, "kb": 1 << 10, "kib": 1 << 10,
	"m": 1 << 20, "mb": 1 << 20, "mib": 1 << 20,
	"g": 1 << 30, "gb": 1 << 30, "gib": 1 << 30,
}

// Set parses a whole number with an optional unit, which is binary however it is spelled.
func (b *Bytes) Set(text string) error {
	suffix := strings.TrimLeft(text, "0123456789")
	unit, known := units[strings.ToLower(strings.TrimSpace(suffix))]
	count, err := strconv.ParseUint(strings.TrimSuffix(text, suffix), 10, 64)
	if !known || errors.Is(err, strconv.ErrSyntax) {
		return errors.New("a size is a whole number with an optional k or m, such as 48k")
	}
	if count > math.MaxInt32/unit {
		return errors.New("the size is too large")
	}
	*b = Bytes(count * unit)
	return nil
}

// String uses the largest of k and m that is exact.
func (b Bytes) String() string {
	switch {
	case b != 0 && b%(1<<20) == 0:
		return strconv.Itoa(int(b>>20)) + "m"
	case b != 0 && b%(1<<10) == 0:
		return strconv.Itoa(int(b>>10)) + "k"
	}
	return strconv.Itoa(int(b))
}

// Type names the value in a flag's help.
func (Bytes) Type() string { return "size" }
