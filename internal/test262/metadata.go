package test262

import (
	"errors"
	"slices"
	"strings"
)

// metadata is what the runner needs of a test's YAML front matter.
type metadata struct {
	flags, includes []string
	// phase and errorType are those of a negative test.
	phase, errorType string
}

func (m metadata) has(flag string) bool { return slices.Contains(m.flags, flag) }

func parseMetadata(source string) (metadata, error) {
	var m metadata
	_, rest, opened := strings.Cut(source, "/*---")
	front, _, closed := strings.Cut(rest, "---*/")
	if !opened || !closed {
		return m, errors.New("it has no /*--- front matter ---*/")
	}
	lines := strings.FieldsFunc(front, func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	for len(lines) > 0 {
		// A key owns the lines that are indented further, and list items level with it.
		end := 1
		for end < len(lines) && (indent(lines[end]) > indent(lines[0]) || strings.HasPrefix(strings.TrimSpace(lines[end]), "-")) {
			end++
		}
		key, value, _ := strings.Cut(strings.Join(lines[:end], "\n"), ":")
		items := slices.DeleteFunc(strings.Fields(strings.NewReplacer("[", " ", "]", " ", ",", " ").Replace(value)),
			func(item string) bool { return item == "-" })
		switch strings.TrimSpace(key) {
		case "flags":
			m.flags = items
		case "includes":
			m.includes = items
		case "negative":
			m.phase, m.errorType = after(items, "phase:"), after(items, "type:")
			if m.phase == "" || m.errorType == "" {
				return m, errors.New("its negative key needs a phase and a type")
			}
		}
		lines = lines[end:]
	}
	return m, nil
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func after(items []string, key string) string {
	if i := slices.Index(items, key); i >= 0 && i+1 < len(items) {
		return items[i+1]
	}
	return ""
}
