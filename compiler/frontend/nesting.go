package frontend

import (
	"fmt"
	"strings"
)

// Both parsers and the compiler recurse, and Go cannot recover from a full stack. So a file is
// measured first, by a scan that knows only brackets, quotes and where statements end. It may misread
// JSX text or a regular expression, which costs it a few levels either way.
const (
	// maxBrackets is how many brackets may be open at once.
	maxBrackets = 1000
	// maxChain is how many tokens may be part of unfinished expressions and statements, as in a + b + c.
	maxChain = 200_000
	// maxLevels bounds what nests without brackets, such as !!a, a = b = c and else if. Each such
	// token takes its share of maxChain.
	maxLevels = 4000
	// maxGuesses bounds the nesting of TypeScript's a ? (b) : c => d. To learn whether c is a return type,
	// esbuild parses d twice, so each level doubles its time.
	maxGuesses = 6
)

// bracket is an open bracket, or the file itself.
type bracket struct {
	// chain is the number of unfinished tokens outside it.
	chain int
	// header is true for the parenthesis after if, for or while; template for a ${.
	header, template bool
	// constant is the end of the last const keyword that is directly in this bracket or one around it.
	constant int
	// parameters says that it could hold an arrow function's.
	parameters bool
	branches
}

// branches is what is unfinished in the current statement of a bracket.
type branches struct {
	// ifs has the chain at each if that may yet have an else, and questions each ? that lacks its colon.
	ifs       []int
	questions []question
	// operand is the chain at the start of what a ? would take as its condition.
	operand int
	// guesses counts those of all questions, in this bracket and around it.
	guesses int
	// doubt says that the last question's colon has come, unless an arrow follows and makes it a return
	// type's. That type may have a comma if it is generic, and a ? if it is conditional.
	doubt, generic, conditional bool
}

type question struct{ chain, guesses int }

type nestingScanner struct {
	text   string
	offset int
	open   []bracket
	chain  int
	// afterValue says that the last token could end an expression, and afterBreak that it could end
	// a statement. lastWord is that token, if it was a word.
	afterValue, afterBreak, afterSemicolon bool
	lastWord                               string
	afterParameters                        bool
}

func newScanner(text string) *nestingScanner { return &nestingScanner{text: text, open: []bracket{{}}} }

func (s *source) checkNesting() error {
	typed := strings.HasSuffix(strings.TrimSuffix(extension(s.name), "x"), "ts")
	for scanner := newScanner(s.text); scanner.more(); {
		start := scanner.offset
		scanner.token()
		if len(scanner.open) > maxBrackets+1 {
			return s.errorAt(start, fmt.Sprintf("this is nested too deeply: the limit is %d levels", maxBrackets))
		}
		if typed && scanner.open[len(scanner.open)-1].guesses > maxGuesses {
			return s.errorAt(start, fmt.Sprintf("arrow functions after `? (...) :` are nested too deeply: the limit is %d; "+
				"put each in parentheses", maxGuesses))
		}
		if scanner.chain > maxChain {
			return s.errorAt(start, fmt.Sprintf("this statement is too complex: the limit is %d tokens, or about %d levels", maxChain, maxLevels))
		}
	}
	return nil
}

func (s *nestingScanner) skipPast(end string, from int) {
	if length := strings.Index(s.text[from:], end); length >= 0 {
		s.offset = from + length + len(end)
	} else {
		s.offset = len(s.text)
	}
}

// more skips to the next token, if there is one.
func (s *nestingScanner) more() bool {
	for s.offset < len(s.text) {
		switch rest := s.text[s.offset:]; {
		case rest[0] <= ' ':
			s.afterBreak = s.afterBreak || s.afterValue && (rest[0] == '\n' || rest[0] == '\r')
			s.offset++
		case strings.HasPrefix(rest, "//"):
			for s.offset < len(s.text) && s.text[s.offset] != '\n' && s.text[s.offset] != '\r' {
				s.offset++
			}
		case strings.HasPrefix(rest, "/*"):
			s.skipPast("*/", s.offset+2)
		default:
			return true
		}
	}
	return false
}

func isWordByte(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '_' || b == '$' || b >= 0x80
}

func (s *nestingScanner) token() {
	start, first := s.offset, s.text[s.offset]
	s.offset++
	word := ""
	if isWordByte(first) {
		for s.offset < len(s.text) && isWordByte(s.text[s.offset]) {
			s.offset++
		}
		word = s.text[start:s.offset]
	}
	if word == "const" && s.lastWord != "as" && !strings.HasSuffix(s.text[:start], ".") {
		s.open[len(s.open)-1].constant = s.offset
	}
	inner := &s.open[len(s.open)-1]
	ends := first == ',' || word == "case" || s.afterBreak && word != "else" && (word != "" || s.afterSemicolon || first == '{')
	if inType := inner.doubt && inner.generic && first == ','; ends && !inType {
		s.endStatement(inner)
	}
	s.count(inner, start, word)

	s.afterParameters = first == ')' && inner.parameters
	afterValue, lastWord := s.afterValue, s.lastWord
	s.afterValue, s.afterBreak, s.lastWord = word != "" && !takesOperand(word), first == ';', word
	s.afterSemicolon = first == ';'
	switch first {
	case '(', '[', '{':
		s.push(bracket{header: isHeader(lastWord), constant: inner.constant, parameters: !afterValue || lastWord == "async"})
	case ')', ']', '}':
		if len(s.open) > 1 {
			s.open, s.chain = s.open[:len(s.open)-1], inner.chain
		}
		s.afterValue, s.afterBreak = !inner.header, first == '}'
		if inner.template {
			s.template()
		}
	case '`':
		s.template()
	case '"', '\'':
		s.quoted(first)
	case '/':
		if !afterValue && (start == 0 || s.text[start-1] != '<') {
			s.quoted(first)
		}
	}
}

func (s *nestingScanner) push(opened bracket) {
	opened.chain, opened.operand, opened.guesses = s.chain, s.chain, s.open[len(s.open)-1].guesses
	s.open = append(s.open, opened)
}

func (s *nestingScanner) endStatement(inner *bracket) {
	for len(inner.questions) > 0 {
		inner.answer()
	}
	s.chain, inner.operand, inner.ifs = inner.chain, inner.chain, inner.ifs[:0]
}

// answer ends the last question, and gives the chain that it had.
func (b *branches) answer() int {
	last := b.questions[len(b.questions)-1]
	b.questions, b.guesses, b.doubt = b.questions[:len(b.questions)-1], b.guesses-last.guesses, false
	return last.chain
}

// count adds the token at start to the chain. A branch of an if or a ?: that has ended is taken off it.
func (s *nestingScanner) count(inner *bracket, start int, word string) {
	const level = maxChain / maxLevels
	rest := s.text[start:]
	asks := rest[0] == '?' && !strings.HasPrefix(rest, "?.") && !strings.HasPrefix(rest, "??") && !strings.HasSuffix(s.text[:start], "?")
	if inner.doubt && !inner.conditional && (asks || rest[0] == ':') {
		inner.answer()
	}
	switch {
	case asks && !inner.doubt:
		s.chain = min(s.chain, inner.operand) + level
		inner.questions = append(inner.questions, question{chain: s.chain})
	case rest[0] == ':' && !inner.doubt && len(inner.questions) > 0:
		if s.afterParameters {
			s.chain = inner.questions[len(inner.questions)-1].chain
			inner.doubt, inner.generic, inner.conditional = true, false, false
		} else {
			s.chain = inner.answer()
		}
	case word == "else" && len(inner.ifs) > 0:
		s.chain, inner.ifs = inner.ifs[len(inner.ifs)-1], inner.ifs[:len(inner.ifs)-1]
	case s.nests(start, word):
		s.chain += level
	default:
		s.chain++
	}
	if word == "if" {
		inner.ifs = append(inner.ifs, s.chain)
	}
	if inner.doubt && strings.HasPrefix(rest, "=>") {
		inner.questions[len(inner.questions)-1].guesses++
		inner.guesses, inner.doubt = inner.guesses+1, false
	}
	inner.generic, inner.conditional = inner.generic || rest[0] == '<', inner.conditional || word == "extends"
	if asks || rest[0] == ':' || isHeader(word) || word == "else" || word == "extends" || word == "yield" || word == "do" ||
		rest[0] == '=' && s.nests(start, word) && !strings.HasSuffix(s.text[:start], "<") && !strings.HasSuffix(s.text[:start], ">") {
		inner.operand = s.chain
	}
}

// nests reports whether what follows the token at start is a level deeper.
func (s *nestingScanner) nests(start int, word string) bool {
	rest := s.text[start:]
	switch rest[0] {
	case '=':
		return !strings.HasPrefix(rest, "==") && (start == 0 || !strings.Contains("=!", s.text[start-1:start]))
	case '!', '~', '+', '-':
		return !s.afterValue
	case '<':
		return !strings.HasPrefix(rest, "</")
	case ':':
		return true
	case '*':
		return strings.HasPrefix(rest, "**")
	}
	return isHeader(word) || word != "else" && takesOperand(word)
}

func isHeader(word string) bool { return word == "if" || word == "for" || word == "while" }

func takesOperand(word string) bool {
	switch word {
	case "return", "typeof", "void", "delete", "new", "in", "instanceof", "case", "throw", "yield", "await", "do", "else":
		return true
	}
	return false
}

// quoted skips a string or a regular expression, or else the rest of the line.
func (s *nestingScanner) quoted(quote byte) {
	s.afterValue = true
	for inClass := false; s.offset < len(s.text) && s.text[s.offset] != '\n'; {
		next := s.text[s.offset]
		s.offset++
		switch {
		case next == '\\':
			s.offset++
		case next == quote && !inClass:
			return
		case quote == '/' && (next == '[' || next == ']'):
			inClass = next == '['
		}
	}
}

// template skips a template's text, to its end or into a substitution.
func (s *nestingScanner) template() {
	s.afterValue, s.afterBreak = true, false
	for s.offset < len(s.text) {
		next := s.text[s.offset]
		s.offset++
		switch {
		case next == '\\':
			s.offset++
		case next == '`':
			return
		case next == '$' && strings.HasPrefix(s.text[s.offset:], "{"):
			s.offset++
			s.push(bracket{template: true})
			s.afterValue = false
			return
		}
	}
}
