// Package regexpsyntax finds the early errors of a regular expression literal, so that they are
// reported when a program is built. The engine compiles the pattern when it runs.
//
// What is valid but left out of the engine, property escapes and the v flag, passes here: a package
// can hold such a literal and never reach it.
package regexpsyntax

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Error is a mistake in a literal.
type Error struct {
	Cause string
	// Offset counts bytes from the literal's first slash.
	Offset int
}

func (e *Error) Error() string { return "invalid regular expression: " + e.Cause }

const (
	end = -1
	// classEscape stands for \d and its like among code points.
	classEscape = -2
)

type checker struct {
	// text holds code points under the u flag, and otherwise UTF-16 units.
	text    []rune
	index   int
	unicode bool
	groups  int
	names   map[string]bool
	cause   string
	// failedAt is the index at which cause was found.
	failedAt int
}

// Check returns the first mistake in /pattern/flags, or nil.
func Check(pattern, flags string) *Error {
	for i, flag := range flags {
		if !strings.ContainsRune("dgimsuvy", flag) || strings.ContainsRune(flags[:i], flag) {
			return &Error{fmt.Sprintf("the flag %q is unknown or repeated", flag), len(pattern) + 2 + i}
		}
	}
	c := checker{text: []rune(pattern), unicode: strings.Contains(flags, "u"), names: map[string]bool{}}
	if strings.Contains(flags, "v") {
		if c.unicode {
			return &Error{"the u and v flags exclude each other", len(pattern) + 2}
		}
		return nil
	}
	if !c.unicode {
		units := utf16.Encode(c.text)
		c.text = make([]rune, len(units))
		for i, unit := range units {
			c.text[i] = rune(unit)
		}
	}
	c.findGroups()
	c.index = 0
	c.disjunction()
	if c.cause == "" {
		return nil
	}
	return &Error{c.cause, 1 + byteLength(c.text[:c.failedAt])}
}

func byteLength(text []rune) int {
	length := 0
	for _, r := range text {
		if utf16.IsSurrogate(r) {
			length += 2
		} else {
			length += len(string(r))
		}
	}
	return length
}

func (c *checker) fail(at int, cause string) {
	if c.cause == "" {
		c.cause, c.failedAt = cause, at
	}
}

func (c *checker) running() bool { return c.cause == "" && c.index < len(c.text) }

func (c *checker) peek(ahead int) rune {
	if c.index+ahead >= len(c.text) {
		return end
	}
	return c.text[c.index+ahead]
}

func (c *checker) next() rune {
	r := c.peek(0)
	if r != end {
		c.index++
	}
	return r
}

// accept steps over an ASCII word if it is next.
func (c *checker) accept(word string) bool {
	for i, r := range word {
		if c.peek(i) != r {
			return false
		}
	}
	c.index += len(word)
	return true
}

// run steps over up to limit of the given ASCII characters, and returns them.
func (c *checker) run(characters string, limit int) string {
	start := c.index
	for c.index-start < limit && among(c.peek(0), characters) {
		c.index++
	}
	return string(c.text[start:c.index])
}

func among(r rune, characters string) bool {
	return r > 0 && r < 0x80 && strings.ContainsRune(characters, r)
}

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdefABCDEF"
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func (c *checker) atGroupName() bool {
	return c.peek(0) == '?' && c.peek(1) == '<' && !among(c.peek(2), "=!")
}

// findGroups counts and names the groups, since a reference can come before its group.
func (c *checker) findGroups() {
	for inClass := false; c.running(); {
		switch r := c.next(); {
		case r == '\\':
			c.next()
		case r == '[' || r == ']':
			inClass = r == '['
		case r == '(' && !inClass && c.atGroupName():
			c.index += 2
			start := c.index
			name := c.name()
			if c.names[name] {
				c.fail(start, "two groups have the same name")
			}
			c.names[name] = true
			c.groups++
		case r == '(' && !inClass && c.peek(0) != '?':
			c.groups++
		}
	}
}

// name reads a group's name and its '>'.
func (c *checker) name() string {
	var name []rune
	for c.cause == "" && (len(name) == 0 || !c.accept(">")) {
		start := c.index
		r := c.next()
		if pair := utf16.DecodeRune(r, c.peek(0)); pair != unicode.ReplacementChar {
			r = pair
			c.index++
		} else if r == '\\' && c.accept("u") {
			r = c.unicodeEscape(true)
		}
		starts := r == '$' || r == '_' || IsIDStart(r)
		continues := r == 0x200c || r == 0x200d || IsIDContinue(r)
		if !starts && (len(name) == 0 || !continues) {
			c.fail(start, "invalid group name")
		}
		name = append(name, r)
	}
	return string(name)
}

func (c *checker) disjunction() {
	type group struct {
		start      int
		repeatable bool
	}
	var open []group
	for repeatable := false; c.running(); {
		start := c.index
		switch {
		case c.quantifier():
			if !repeatable {
				c.fail(start, "there is nothing to repeat")
			}
			repeatable = false
		case c.accept("("):
			open = append(open, group{start, c.groupHead()})
			repeatable = false
		case c.accept(")"):
			if len(open) == 0 {
				c.fail(start, "a ) closes no group")
				return
			}
			repeatable, open = open[len(open)-1].repeatable, open[:len(open)-1]
		case c.accept("|"), c.accept("^"), c.accept("$"), c.accept(`\b`), c.accept(`\B`):
			repeatable = false
		default:
			c.atom()
			repeatable = true
		}
	}
	if len(open) > 0 {
		c.fail(open[len(open)-1].start, "a ( is not closed")
	}
}

// groupHead reads what follows a '(', and reports whether the group can take a quantifier.
func (c *checker) groupHead() bool {
	switch {
	case c.accept("?="), c.accept("?!"):
		return !c.unicode
	case c.accept("?<="), c.accept("?<!"):
		return false
	case c.accept("?<"):
		c.name()
	case !c.accept("?:") && c.peek(0) == '?':
		c.fail(c.index, "invalid group")
	}
	return true
}

// quantifier reads nothing unless a whole one is next.
func (c *checker) quantifier() bool {
	start := c.index
	if c.run("*+?", 1) == "" {
		if !c.accept("{") {
			return false
		}
		least, greatest := c.run(digits, len(c.text)), ""
		if c.accept(",") {
			greatest = c.run(digits, len(c.text))
		}
		if least == "" || !c.accept("}") {
			c.index = start
			return false
		}
		if greatest != "" && compareDecimals(least, greatest) > 0 {
			c.fail(start, "the numbers in {} are out of order")
		}
	}
	c.accept("?")
	return true
}

func compareDecimals(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func (c *checker) atom() {
	start := c.index
	switch r := c.next(); {
	case r == '[':
		c.class()
	case r != '\\':
		if c.unicode && among(r, "]{}") {
			c.fail(start, "a lone bracket must be escaped under the u flag")
		}
	case c.unicode && among(c.peek(0), digits[1:]):
		if compareDecimals(c.run(digits, len(c.text)), strconv.Itoa(c.groups)) > 0 {
			c.fail(start, "a reference names no group")
		}
	case (c.unicode || len(c.names) > 0) && c.accept("k"):
		if !c.accept("<") || !c.names[c.name()] {
			c.fail(start, "a reference names no group")
		}
	default:
		c.escape(false)
	}
}

func (c *checker) class() {
	opening := c.index - 1
	c.accept("^")
	for c.cause == "" && !c.accept("]") {
		start := c.index
		low := c.classAtom(opening)
		if c.peek(1) == ']' || !c.accept("-") {
			continue
		}
		if high := c.classAtom(opening); low != classEscape && high != classEscape {
			if low > high {
				c.fail(start, "a range is out of order")
			}
		} else if c.unicode {
			c.fail(start, "a range cannot start or end with a class")
		}
	}
}

func (c *checker) classAtom(opening int) rune {
	r := c.next()
	if r == end {
		c.fail(opening, "a [ is not closed")
	}
	if r == '\\' {
		return c.escape(true)
	}
	return r
}

// escape reads what follows a backslash, and returns its code point or classEscape.
func (c *checker) escape(inClass bool) rune {
	start := c.index - 1
	sign := c.next()
	value := rune(end)
	switch {
	case sign == end:
		c.fail(start, "it ends with a backslash")
	case among(sign, "dDsSwW"):
		return classEscape
	case among(sign, "btnvfr"):
		return '\b' + rune(strings.IndexRune("btnvfr", sign))
	case sign == 'c' && (among(c.peek(0), letters) || inClass && !c.unicode && among(c.peek(0), digits+"_")):
		return c.next() % 32
	case sign == 'c' && !c.unicode:
		c.index--
		return '\\'
	case sign == 'x':
		value = c.hex(2)
	case sign == 'u':
		value = c.unicodeEscape(c.unicode)
	case c.unicode && among(sign, "pP"):
		if c.accept("{") && c.run(letters+digits+"_=", len(c.text)) != "" && c.accept("}") {
			return classEscape
		}
	case among(sign, digits[:8]) && (!c.unicode || sign == '0' && !among(c.peek(0), digits)):
		octal, _ := strconv.ParseInt(string(sign)+c.run(digits[:8], 2-int(sign-'0')/4), 8, 32)
		return rune(octal)
	}
	if value != end {
		return value
	}
	if c.unicode && !among(sign, `^$\.*+?()[]{}|/`) && (!inClass || sign != '-') || sign == 'k' && len(c.names) > 0 {
		c.fail(start, "invalid escape")
	}
	return sign
}

// hex reads exactly count digits, or nothing and returns end.
func (c *checker) hex(count int) rune {
	text := c.run(hexDigits, count)
	if len(text) < count {
		c.index -= len(text)
		return end
	}
	value, _ := strconv.ParseInt(text, 16, 32)
	return rune(value)
}

// unicodeEscape reads what follows \u, and returns end if that is malformed.
func (c *checker) unicodeEscape(unicodeMode bool) rune {
	if unicodeMode && c.accept("{") {
		value, err := strconv.ParseInt(c.run(hexDigits, len(c.text)), 16, 32)
		if err != nil || value > unicode.MaxRune || !c.accept("}") {
			return end
		}
		return rune(value)
	}
	lead := c.hex(4)
	if after := c.index; unicodeMode && c.accept(`\u`) {
		if pair := utf16.DecodeRune(lead, c.hex(4)); pair != unicode.ReplacementChar {
			return pair
		}
		c.index = after
	}
	return lead
}

// IsIDStart is Unicode's ID_Start. The engine's table for group names is generated from it.
func IsIDStart(r rune) bool {
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) && !unicode.Is(unicode.Pattern_Syntax, r)
}

// IsIDContinue is Unicode's ID_Continue.
func IsIDContinue(r rune) bool {
	return IsIDStart(r) || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
}
