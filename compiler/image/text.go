package image

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/kiln/kiln/compiler/isa"
)

// MaxTextLength is the most UTF-16 units that a string cell holds.
const MaxTextLength = 1<<24 - 1

// FromUnits makes a Text of UTF-16 units, which need not be well formed.
func FromUnits(units []uint16) Text {
	out := make([]byte, 0, len(units))
	for i := 0; i < len(units); i++ {
		unit := rune(units[i])
		if !utf16.IsSurrogate(unit) {
			out = utf8.AppendRune(out, unit)
			continue
		}
		if i+1 < len(units) {
			if pair := utf16.DecodeRune(unit, rune(units[i+1])); pair != utf8.RuneError {
				out = utf8.AppendRune(out, pair)
				i++
				continue
			}
		}
		out = append(out, 0xe0|byte(unit>>12), 0x80|byte(unit>>6)&0x3f, 0x80|byte(unit)&0x3f)
	}
	return Text(out)
}

// Units is the text in UTF-16.
func (t Text) Units() []uint16 {
	units := make([]uint16, 0, len(t))
	for len(t) > 0 {
		point, size := t.first()
		if point > 0xffff {
			units = utf16.AppendRune(units, point)
		} else {
			units = append(units, uint16(point))
		}
		t = t[size:]
	}
	return units
}

// first decodes a code point or a lone surrogate.
func (t Text) first() (point rune, size int) {
	if len(t) >= 3 && t[0] == 0xed && t[1]&0xe0 == 0xa0 && t[2]&0xc0 == 0x80 {
		return 0xd000 | rune(t[1]&0x3f)<<6 | rune(t[2]&0x3f), 3
	}
	return utf8.DecodeRuneInString(string(t))
}

func (t Text) isASCII() bool {
	for i := range len(t) {
		if t[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Quote is the text as a literal, for listings.
func (t Text) Quote() string {
	out := []byte{'"'}
	for len(t) > 0 {
		point, size := t.first()
		if utf16.IsSurrogate(point) {
			out = strconv.AppendInt(append(out, `\u`...), int64(point), 16)
		} else {
			quoted := strconv.Quote(string(point))
			out = append(out, quoted[1:len(quoted)-1]...)
		}
		t = t[size:]
	}
	return string(append(out, '"'))
}

// Compare is the order of an image's strings: by length in UTF-16 units, and then by units.
func Compare(a, b Text) int {
	if a.isASCII() && b.isASCII() {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(string(a), string(b)))
	}
	left, right := a.Units(), b.Units()
	return cmp.Or(cmp.Compare(len(left), len(right)), slices.Compare(left, right))
}

// AppendStringCell appends the heap's cell for text, whose size is a multiple of 4. The text has at
// most MaxTextLength units.
func AppendStringCell(dst []byte, text Text) []byte {
	units := text.Units()
	wide := slices.ContainsFunc(units, func(unit uint16) bool { return unit > 0xff })
	kind := uint32(isa.StringCell)
	if wide {
		kind |= isa.StringWide
	}
	if !isa.IsIntegerKey(string(text)) {
		kind |= isa.StringAtom
	}
	start := len(dst)
	dst = binary.LittleEndian.AppendUint32(dst, kind|uint32(len(units))<<8)
	for _, unit := range units {
		dst = append(dst, byte(unit))
		if wide {
			dst = append(dst, byte(unit>>8))
		}
	}
	if !wide {
		dst = append(dst, 0)
	}
	for (len(dst)-start)%4 != 0 {
		dst = append(dst, 0)
	}
	return dst
}
