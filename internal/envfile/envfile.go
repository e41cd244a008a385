// Package envfile reads files of variables for import.meta.env. docs/devices.md has the format.
package envfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const largest = 1 << 20

// Variable is an entry of import.meta.env.
type Variable struct{ Name, Value string }

// Read gives a file's variables in order.
func Read(path string) ([]Variable, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largest+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > largest || !utf8.Valid(data) || strings.ContainsRune(string(data), 0):
		return nil, fmt.Errorf("%s must be UTF-8 text of at most 1 MiB", path)
	}
	return parse(path, string(data))
}

var (
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	assignment = regexp.MustCompile(`^(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*`)
)

// parse shows no value in its errors, since values are often secrets.
func parse(path, text string) (variables []Variable, err error) {
	text = lineEnds.Replace(text)
	seen := map[string]bool{}
	for rest := text; rest != ""; {
		if rest = strings.TrimLeft(rest, " \t\n"); rest == "" || rest[0] == '#' {
			_, rest, _ = strings.Cut(rest, "\n")
			continue
		}
		start := len(text) - len(rest)
		var variable Variable
		if variable, rest, err = cutVariable(rest); err == nil && seen[variable.Name] {
			err = fmt.Errorf("%s is set twice", variable.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, 1+strings.Count(text[:start], "\n"), err)
		}
		seen[variable.Name] = true
		variables = append(variables, variable)
	}
	return variables, nil
}

// cutVariable refuses what other readers of such files disagree on, rather than guess at a password.
func cutVariable(text string) (variable Variable, rest string, err error) {
	match := assignment.FindStringSubmatch(text)
	if match == nil {
		return variable, "", errors.New("a line must be NAME=VALUE, or a comment that starts with #")
	}
	name, text := match[1], text[len(match[0]):]
	if text == "" || text[0] != '"' && text[0] != '\'' {
		value, rest, _ := strings.Cut(text, "\n")
		if strings.Contains(value, "#") {
			return variable, "", fmt.Errorf("the # after %s could be part of the value or a comment: put the value in quotes", name)
		}
		return Variable{name, strings.TrimRight(value, " \t")}, rest, nil
	}
	value, rest, closed := strings.Cut(text[1:], text[:1])
	after, rest, _ := strings.Cut(rest, "\n")
	switch after = strings.TrimSpace(after); {
	case !closed:
		err = fmt.Errorf("the value of %s has no closing quote", name)
	case text[0] == '"' && strings.Contains(value, `\`):
		err = fmt.Errorf("the value of %s has a backslash, and there are no escapes: use single quotes, and real line ends", name)
	case after != "" && after[0] != '#':
		err = fmt.Errorf("the value of %s goes on after its closing quote: use the other kind of quotes", name)
	}
	return Variable{name, value}, rest, err
}
