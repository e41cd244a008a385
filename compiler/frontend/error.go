package frontend

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// excerptReach is how many characters of a line are shown on each side of an error.
const excerptReach = 60

// Error is a mistake in a program's source.
type Error struct {
	// Position's file leads there from the working directory. Its line is 0 if the whole file is meant.
	Position
	Message string
	// Notes say more, a line each.
	Notes []string

	// before and after are the parts of the line on each side of the position.
	before, after string
}

// Error gives the position and the message, then the line with a caret under the place.
func (e *Error) Error() string {
	var out strings.Builder
	if e.Line == 0 {
		fmt.Fprintf(&out, "%s: error: %s", e.File, e.Message)
	} else {
		before, after := []rune(e.before), []rune(e.after)
		if len(before) > excerptReach {
			before = append([]rune("..."), before[len(before)-excerptReach:]...)
		}
		if len(after) > excerptReach {
			after = append(after[:excerptReach], []rune("...")...)
		}
		left, number := printable(before), strconv.Itoa(e.Line)
		fmt.Fprintf(&out, "%s: error: %s\n", e.Position, e.Message)
		fmt.Fprintf(&out, "  %s | %s\n", number, left+printable(after))
		fmt.Fprintf(&out, "  %*s | %*s^", len(number), "", terminalWidth(left), "")
	}
	for _, note := range e.Notes {
		out.WriteString("\n  " + note)
	}
	return out.String()
}

// printable replaces what would move a terminal's cursor by an unknown amount.
func printable(text []rune) string {
	var out strings.Builder
	for _, point := range text {
		switch {
		case point == '\t':
			out.WriteString("    ")
		case unicode.IsControl(point) || unicode.Is(unicode.Bidi_Control, point):
			out.WriteRune(unicode.ReplacementChar)
		default:
			out.WriteRune(point)
		}
	}
	return out.String()
}

func terminalWidth(text string) int {
	total := 0
	for _, point := range text {
		switch kind := width.LookupRune(point).Kind(); {
		case unicode.In(point, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}
