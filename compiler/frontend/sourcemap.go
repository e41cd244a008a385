package frontend

import (
	"encoding/json"
	"fmt"
	"net/url"
	"sort"
	"strings"

	"github.com/grafana/sobek/file"
)

// sourceMap leads from offsets in a bundle to offsets in the files that it was made of.
type sourceMap struct {
	// origins are in the bundle's order.
	origins []origin
	names   []string
}

type origin struct {
	source            *source
	generated, offset int32
	// name is one more than an index into names, for an identifier that was renamed.
	name int32
}

func idxOf(offset int) file.Idx { return file.Idx(offset + 1) }

// before is the last origin at or before an offset in the bundle, if there is one.
func (m *sourceMap) before(offset int) *origin {
	index := sort.Search(len(m.origins), func(i int) bool { return int(m.origins[i].generated) > offset })
	if index == 0 || m.origins[index-1].source == nil {
		return nil
	}
	return &m.origins[index-1]
}

// at is the origin of the token at idx, if it has one of its own.
func (m *sourceMap) at(idx file.Idx) *origin {
	if found := m.before(int(idx) - 1); found != nil && idxOf(int(found.generated)) == idx {
		return found
	}
	return nil
}

// text is the original file from this place on.
func (o *origin) text() string { return o.source.text[o.offset:] }

func readSourceMap(encoded []byte, bundle *source, find func(name string) *source) (*sourceMap, error) {
	var document struct {
		Sources, Names []string
		Mappings       string
	}
	if err := json.Unmarshal(encoded, &document); err != nil {
		return nil, fmt.Errorf("cannot read the bundle's source map: %w", err)
	}
	sources := make([]*source, len(document.Sources))
	for index, name := range document.Sources {
		if unescaped, err := url.PathUnescape(name); err == nil {
			sources[index] = find(unescaped)
		}
		if sources[index] == nil {
			sources[index] = find(name)
		}
	}

	// A segment's fields are differences from those of the segment before.
	const generatedColumn, sourceIndex, line, column, nameIndex = 0, 1, 2, 3, 4
	var fields [5]int
	m := &sourceMap{names: document.Names}
	for generatedLine, segments := range strings.Split(document.Mappings, ";") {
		fields[generatedColumn] = 0
		for segment := range strings.SplitSeq(segments, ",") {
			count := 0
			for ; segment != "" && count < len(fields); count++ {
				var step int
				step, segment = readVLQ(segment)
				fields[count] += step
			}
			if count <= column {
				continue
			}
			next := origin{source: sources[fields[sourceIndex]], generated: int32(bundle.offset(generatedLine, fields[generatedColumn]))}
			if next.source != nil {
				next.offset = int32(next.source.offset(fields[line], fields[column]))
			}
			if count > nameIndex {
				next.name = int32(fields[nameIndex] + 1)
			}
			m.origins = append(m.origins, next)
		}
	}
	return m, nil
}

// readVLQ reads base 64 digits of five bits, lowest first. The lowest bit of all is the sign.
func readVLQ(text string) (value int, rest string) {
	const digits, more = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 32
	for shift, digit := 0, more; digit&more != 0 && text != ""; shift, text = shift+5, text[1:] {
		digit = strings.IndexByte(digits, text[0])
		value |= (digit &^ more) << shift
	}
	if value&1 != 0 {
		return -(value >> 1), text
	}
	return value >> 1, text
}
