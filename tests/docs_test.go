package tests

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^```.*?^```")
	markdownLink = regexp.MustCompile("`[^`\n]*`|\\]\\(([^)\\s]+)\\)")
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
)

func readProse(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedBlock.ReplaceAllString(string(text), "")
}

// localLinks gives a page's links within the repository, relative to the working directory.
func localLinks(t *testing.T, page string) []string {
	t.Helper()
	var links []string
	for _, match := range markdownLink.FindAllStringSubmatch(readProse(t, page), -1) {
		switch target := match[1]; {
		case target == "" || strings.Contains(target, "://"):
		case target[0] == '#':
			links = append(links, page+target)
		default:
			links = append(links, filepath.Join(filepath.Dir(page), target))
		}
	}
	return links
}

func hasAnchor(t *testing.T, page, anchor string) bool {
	t.Helper()
	return slices.ContainsFunc(headingLine.FindAllStringSubmatch(readProse(t, page), -1), func(heading []string) bool {
		return anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
	})
}

func matching(t *testing.T, patterns ...string) []string {
	t.Helper()
	var paths []string
	for _, pattern := range patterns {
		matches, err := fs.Glob(os.DirFS(".."), pattern)
		if err != nil || len(matches) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, match := range matches {
			paths = append(paths, filepath.Join("..", match))
		}
	}
	return paths
}

func TestManualHasNoDeadLink(t *testing.T) {
	for _, page := range matching(t, "README.md", "docs/*.md", "examples/*/README.md") {
		for _, link := range localLinks(t, page) {
			path, anchor, _ := strings.Cut(link, "#")
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, path)
			} else if anchor != "" && !hasAnchor(t, path, anchor) {
				t.Errorf("%s links to %s, which has no heading for #%s", page, path, anchor)
			}
		}
	}
}

func TestReadmeListsEveryPageAndExample(t *testing.T) {
	links := localLinks(t, "../README.md")
	for _, path := range matching(t, "docs/*.md", "examples/*") {
		if !slices.Contains(links, path) && filepath.Ext(path) != ".json" && !strings.HasPrefix(filepath.Base(path), ".") {
			t.Errorf("the README has no link to %s", path)
		}
	}
}
