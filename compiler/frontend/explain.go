package frontend

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// locator finds one of esbuild's locations. The source is nil if the user did not write that place.
type locator func(*api.Location) (*source, int)

func locateBy(find func(name string) *source) locator {
	return func(location *api.Location) (*source, int) {
		found := find(location.File)
		if found == nil {
			return nil, 0
		}
		return found, found.lineStart(location.Line-1) + location.Column
	}
}

// convertMessage restates one of esbuild's errors, without the advice that is about esbuild itself.
func convertMessage(message api.Message, locate locator) *Error {
	if own, ok := message.Detail.(*Error); ok {
		return own
	}
	text := strictWording.Replace(message.Text)
	converted := &Error{Position: Position{File: "<bundler>"}, Message: text}
	if message.Location != nil {
		converted.File = message.Location.File
		if source, offset := locate(message.Location); source != nil {
			converted = source.errorAt(offset, text)
		}
	}
	for _, note := range message.Notes {
		if note.Location == nil || strings.Contains(note.Text, "considered to be") {
			continue
		}
		if source, offset := locate(note.Location); source != nil && offset < len(source.text) {
			place := source.errorAt(offset, "").Position
			converted.Notes = append(converted.Notes, strings.TrimSuffix(note.Text, ":")+": "+place.String())
		}
	}
	return converted
}

var strictWording = strings.NewReplacer(
	`with the "esm" output format due to strict mode`, "in strict mode",
	"in an ECMAScript module", "in strict mode",
	"The JSX syntax extension is not currently enabled", "JSX needs a file whose name ends in .jsx or .tsx",
)

// explain makes an error of the first of a failed build's messages.
func (b *bundler) explain(messages []api.Message) error {
	locate := locateBy(b.find)
	first := messages[0]
	if first.Location != nil && b.suffix != "" {
		// The file stops short, and the suffix was taken for the rest of it.
		if source, offset := locate(first.Location); source == b.entrySource && offset >= len(source.text) {
			b.suffix = ""
			if again := api.Build(b.buildOptions()).Errors; len(again) > 0 {
				first = again[0]
			}
		}
	}
	failure := convertMessage(first, locate)
	if specifier, ok := unresolved(first); ok {
		failure.Message = fmt.Sprintf("cannot find %q", specifier)
		if isNodeModule(first, specifier) {
			failure.Message = fmt.Sprintf("%q is built into Node, and Kiln does not have it", specifier)
		} else if !strings.HasPrefix(specifier, ".") && !strings.HasPrefix(specifier, "/") && len(failure.Notes) == 0 {
			failure.Message += " in any node_modules; is the package installed?"
		}
		if chain := b.importChain(messages, first.Location.File); len(chain) > 1 {
			failure.Notes = append(failure.Notes, "import chain: "+strings.Join(append(chain, specifier), " -> "))
		}
	}
	return failure
}

func unresolved(message api.Message) (specifier string, ok bool) {
	quoted, ok := strings.CutPrefix(message.Text, "Could not resolve ")
	specifier, err := strconv.Unquote(quoted)
	return specifier, ok && err == nil && message.Location != nil
}

func isNodeModule(message api.Message, specifier string) bool {
	return strings.HasPrefix(specifier, "node:") || slices.ContainsFunc(message.Notes, func(note api.Note) bool {
		return strings.Contains(note.Text, "built into node")
	})
}

// importChain is the shortest way from the entry file to the target. A failed build has no graph, so
// this builds again without the imports that failed.
func (b *bundler) importChain(messages []api.Message, target string) []string {
	missing := map[string]bool{}
	for _, message := range messages {
		if specifier, ok := unresolved(message); ok {
			missing[specifier] = true
		}
	}
	options := b.buildOptions()
	options.Metafile, options.External = true, slices.Collect(maps.Keys(missing))
	var graph struct {
		Inputs map[string]struct{ Imports []struct{ Path string } }
	}
	if json.Unmarshal([]byte(api.Build(options).Metafile), &graph) != nil {
		return nil
	}
	importers := map[string]string{b.entrySource.name: ""}
	for queue := []string{b.entrySource.name}; len(queue) > 0; queue = queue[1:] {
		for _, imported := range graph.Inputs[queue[0]].Imports {
			if _, seen := importers[imported.Path]; !seen {
				importers[imported.Path] = queue[0]
				queue = append(queue, imported.Path)
			}
		}
	}
	var chain []string
	for name := target; name != ""; name = importers[name] {
		chain = append(chain, name)
	}
	slices.Reverse(chain)
	return chain
}
