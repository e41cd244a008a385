package divergences

import (
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// function is a C function's definition, on lines [start, end).
type function struct {
	start, end      int
	name, signature string
}

// text is a file's lines, and where its functions are.
type text struct {
	lines     []string
	functions []function
}

func newText(file string, data []byte) text {
	t := text{lines: splitLines(data)}
	if slices.Contains([]string{".c", ".h", ".inc", ".cc", ".cpp", ".hpp"}, path.Ext(file)) {
		t.functions = findFunctions(t.lines)
	}
	return t
}

var (
	cComment   = regexp.MustCompile(`/\*.*?(\*/|$)|//.*`)
	cAttribute = regexp.MustCompile(`__attribute(__)?\s*\(\((?:[^()]|\([^()]*\))*\)\)`)
	cCallee    = regexp.MustCompile(`([A-Za-z_][\w:~]*)\s*\(\s*([^*\s]\w*)`)
)

// findFunctions goes by layout: a definition starts in the first column, and ends with a brace
// there. Unlike counting braces, that is not misled by the branches of an #if.
func findFunctions(lines []string) (functions []function) {
	const longestHead = 20
	for i := 0; i < len(lines); i++ {
		if first := lines[i][0] | 0x20; (first < 'a' || first > 'z') && lines[i][0] != '_' {
			continue
		}
		head, last := "", i
		for ; last < min(len(lines), i+longestHead) && !strings.ContainsAny(head, "{;="); last++ {
			if line := strings.TrimSpace(lines[last]); line == "" {
				break
			} else if line[0] != '#' {
				head += cComment.ReplaceAllString(line, "") + " "
			}
		}
		declarator, body, opened := strings.Cut(head, "{")
		if !opened || strings.ContainsAny(declarator, ";=") {
			continue
		}
		name := functionName(declarator)
		if name == "" {
			continue
		}
		for closed := strings.HasSuffix(strings.TrimSpace(body), "}"); !closed && last < len(lines); last++ {
			closed = lines[last][0] == '}'
		}
		signature := i
		for signature < last-1 && !strings.Contains(lines[signature], name) {
			signature++
		}
		functions = append(functions, function{i, last, name, strings.TrimSpace(lines[signature])})
		i = last - 1
	}
	return functions
}

func functionName(declarator string) (name string) {
	for _, match := range cCallee.FindAllStringSubmatch(cAttribute.ReplaceAllString(declarator, ""), -1) {
		if match[1] != strings.ToUpper(match[1]) {
			return match[1]
		}
		// A macro either decorates the definition, or makes it from the name in its argument.
		name = strings.Trim(match[2], ")")
	}
	return name
}

// functionIn is the first function that has any of lines [start, end), or that holds an empty range.
func (t text) functionIn(start, end int) function {
	i := sort.Search(len(t.functions), func(i int) bool { return t.functions[i].end > start })
	if i < len(t.functions) && t.functions[i].start < end {
		return t.functions[i]
	}
	return function{}
}

// enclosing is the function that a span changes, adds or removes.
func enclosing(s span, before, after text) function {
	if found := before.functionIn(s.start, s.end); found.name != "" {
		return found
	}
	return after.functionIn(s.newStart, s.newEnd)
}
