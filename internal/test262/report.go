package test262

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Select reads a list of tests, one path a line, and keeps those that have one of the prefixes, with
// or without "test/"; with no prefix it keeps all. It then takes one in every `sample`.
func Select(list string, prefixes []string, sample int) ([]string, error) {
	all := strings.Fields(list)
	under := func(path, prefix string) bool {
		return strings.HasPrefix(strings.TrimPrefix(path, "test/"), strings.TrimPrefix(prefix, "test/"))
	}
	for _, prefix := range prefixes {
		if !slices.ContainsFunc(all, func(path string) bool { return under(path, prefix) }) {
			return nil, fmt.Errorf("no test in the list starts with %s", prefix)
		}
	}
	var selected []string
	matched := 0
	for _, path := range all {
		if len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(prefix string) bool { return under(path, prefix) }) {
			if matched%max(1, sample) == 0 {
				selected = append(selected, path)
			}
			matched++
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("the list names no test")
	}
	return selected, nil
}

// Bad reports whether the test ran and did not pass.
func (r Result) Bad() bool { return r.Status != Passed && r.Status != Skipped }

// Reason is the first line of the message, shortened.
func (r Result) Reason() string {
	const limit = 200
	line, _, _ := strings.Cut(strings.TrimSpace(r.Message), "\n")
	if runes := []rune(line); len(runes) > limit {
		line = string(runes[:limit]) + "..."
	}
	if r.Status != Failed {
		return string(r.Status) + ": " + line
	}
	return line
}

// Table counts results by directory, to `depth` levels below "test". Skipped tests are in no rate.
func Table(results []Result, depth int) string {
	type count struct{ passed, failed, skipped int }
	const total = "total"
	counts := map[string]*count{total: {}}
	width := len("directory")
	for _, result := range results {
		parts := strings.Split(strings.TrimPrefix(result.Path, "test/"), "/")
		directory := strings.Join(parts[:min(depth, len(parts)-1)], "/") + "/"
		if counts[directory] == nil {
			counts[directory], width = new(count), max(width, len(directory))
		}
		for _, row := range []*count{counts[directory], counts[total]} {
			switch result.Status {
			case Passed:
				row.passed++
			case Skipped:
				row.skipped++
			default:
				row.failed++
			}
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%-*s %7s %7s %7s %8s\n", width, "directory", "passed", "failed", "skipped", "rate")
	directories := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(name string) bool { return name == total })
	for _, directory := range append(directories, total) {
		row, rate := counts[directory], "-"
		if ran := row.passed + row.failed; ran > 0 {
			// Rounded down, so that 100% means all.
			rate = fmt.Sprintf("%.2f%%", float64(10000*row.passed/ran)/100)
		}
		fmt.Fprintf(&out, "%-*s %7d %7d %7d %8s\n", width, directory, row.passed, row.failed, row.skipped, rate)
	}
	return out.String()
}

// CompiledShare counts the functions that had machine code, and all that might have.
func CompiledShare(results []Result) (compiled, functions int) {
	for _, result := range results {
		compiled, functions = compiled+result.Compiled, functions+result.Functions
	}
	return compiled, functions
}

// Known maps the tests that are known to fail to their causes.
type Known map[string]string

// ParseKnown reads a list of known failures: a line "# cause", then the paths that it explains.
func ParseKnown(name string, text []byte) (Known, error) {
	known, cause := Known{}, ""
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		heading, isHeading := strings.CutPrefix(line, "#")
		switch _, listed := known[line]; {
		case isHeading:
			cause = strings.TrimSpace(heading)
		case line == "":
		case cause == "":
			return nil, fmt.Errorf("%s:%d: %s has no \"# cause\" line above it", name, i+1, line)
		case listed:
			return nil, fmt.Errorf("%s:%d: %s is listed twice", name, i+1, line)
		default:
			known[line] = cause
		}
	}
	return known, nil
}

// Compare finds the failures that are not known, and the known ones that now pass. No crash or
// time-out is ever known.
func (k Known) Compare(results []Result) (regressions, mended []Result) {
	for _, result := range results {
		_, listed := k[result.Path]
		switch {
		case result.Bad() && (!listed || result.Status != Failed):
			regressions = append(regressions, result)
		case result.Status == Passed && listed:
			mended = append(mended, result)
		}
	}
	return regressions, mended
}

// Update drops the tests that pass, and adds new failures with their messages as their causes.
func (k Known) Update(results []Result) {
	for _, result := range results {
		if _, listed := k[result.Path]; result.Status == Failed && !listed {
			k[result.Path] = "Not yet explained: " + result.Reason()
		} else if result.Status == Passed {
			delete(k, result.Path)
		}
	}
}

// Format is what ParseKnown reads.
func (k Known) Format() []byte {
	groups := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(k)) {
		groups[k[path]] = append(groups[k[path]], path)
	}
	var sections [][]byte
	for _, cause := range slices.Sorted(maps.Keys(groups)) {
		sections = append(sections, fmt.Appendf(nil, "# %s\n%s\n", cause, strings.Join(groups[cause], "\n")))
	}
	return bytes.Join(sections, []byte("\n"))
}
