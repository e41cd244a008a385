package frontend

import (
	"bytes"
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// maxSourceSize keeps offsets within 32 bits, with room to spare for a bundle of many files.
const maxSourceSize = 64 << 20

// source is one file's text.
type source struct {
	// name goes into images. path is for messages, and leads there from the working directory.
	name, path string
	text       string

	index sync.Once
	// lines has the offset of each line.
	lines []int
	// marks has an entry for the end of each character beyond ASCII, so that a column takes no scan
	// of its line.
	marks []mark
}

// mark is a place in a text, in bytes and in UTF-16 units.
type mark struct{ offset, units int }

// newSource checks a file's bytes, and takes out what only gets in the parsers' way.
func newSource(name, path string, data []byte) (*source, error) {
	whole := func(message string) error { return &Error{Position: Position{File: path}, Message: message} }
	if len(data) > maxSourceSize {
		return nil, whole(fmt.Sprintf("the file is larger than the limit of %d MiB", maxSourceSize>>20))
	}
	if looksLikeUTF16(data) {
		return nil, whole("the file is in UTF-16; save it as UTF-8")
	}
	s := &source{name: name, path: path, text: strings.TrimPrefix(string(data), "\ufeff")}
	if strings.HasPrefix(s.text, "#!") {
		s.text = "//" + s.text[2:]
	}
	if !utf8.ValidString(s.text) {
		for offset, point := range s.text {
			if point == utf8.RuneError && !strings.HasPrefix(s.text[offset:], "\ufffd") {
				return nil, s.errorAt(offset, fmt.Sprintf("byte 0x%02X is not valid UTF-8; save the file as UTF-8", s.text[offset]))
			}
		}
	}
	if extension(name) == ".txt" {
		return s, nil
	}
	return s, s.checkNesting()
}

func looksLikeUTF16(data []byte) bool {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		return true
	}
	return len(data) >= 4 && (data[0] == 0) != (data[1] == 0) && (data[0] == 0) == (data[2] == 0) && (data[1] == 0) == (data[3] == 0)
}

const lineTerminators = "\n\r\u2028\u2029"

func (s *source) buildIndex() {
	s.lines, s.marks = []int{0}, []mark{{}}
	for offset := 0; offset < len(s.text); {
		point, size := rune(s.text[offset]), 1
		if point >= utf8.RuneSelf {
			point, size = utf8.DecodeRuneInString(s.text[offset:])
			last := s.marks[len(s.marks)-1]
			s.marks = append(s.marks, mark{offset + size, last.units + offset - last.offset + utf16.RuneLen(point)})
		}
		offset += size
		if point == '\n' || point == '\u2028' || point == '\u2029' || point == '\r' && !strings.HasPrefix(s.text[offset:], "\n") {
			s.lines = append(s.lines, offset)
		}
	}
}

func (s *source) unitsBefore(offset int) int {
	last := s.marks[sort.Search(len(s.marks), func(i int) bool { return s.marks[i].offset > offset })-1]
	return last.units + offset - last.offset
}

func (s *source) position(offset int) Position {
	s.index.Do(s.buildIndex)
	line := sort.SearchInts(s.lines, offset+1)
	return Position{File: s.name, Line: line, Column: s.unitsBefore(offset) - s.unitsBefore(s.lines[line-1]) + 1}
}

// lineStart is the offset of a line, counted from 0. Past the last line it is the text's end.
func (s *source) lineStart(line int) int {
	s.index.Do(s.buildIndex)
	if line >= len(s.lines) {
		return len(s.text)
	}
	return s.lines[max(line, 0)]
}

// offset undoes position, but counts lines and columns from 0, as a source map does.
func (s *source) offset(line, column int) int {
	start := s.lineStart(line)
	units := s.unitsBefore(start) + max(column, 0)
	last := s.marks[sort.Search(len(s.marks), func(i int) bool { return s.marks[i].units > units })-1]
	return min(last.offset+units-last.units, len(s.text))
}

func (s *source) errorAt(offset int, message string) *Error {
	offset = min(max(offset, 0), len(s.text))
	position := s.position(offset)
	position.File = s.path
	after := s.text[offset:]
	if end := strings.IndexAny(after, lineTerminators); end >= 0 {
		after = after[:end]
	}
	return &Error{Position: position, Message: message, before: s.text[s.lines[position.Line-1]:offset], after: after}
}
