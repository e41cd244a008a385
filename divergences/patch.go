package divergences

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kiln/kiln/provenance"
)

const contextLines = 3

// MatchLineEnds undoes a checkout's choice of line ends. If all the text of either tree is CRLF and
// that of the other is not, it gives the fork's files upstream's line ends, and returns true.
func MatchLineEnds(upstream, fork provenance.Tree) bool {
	allCRLF := func(tree provenance.Tree) (found bool) {
		for _, file := range tree {
			if !opaque(file) && bytes.Contains(file.Data, []byte("\n")) && !file.CRLF() {
				return false
			}
			found = found || file.CRLF()
		}
		return found
	}
	if allCRLF(upstream) == allCRLF(fork) {
		return false
	}
	useEndsOf(upstream, fork)
	return true
}

func useEndsOf(upstream, fork provenance.Tree) {
	for _, files := range pairFiles(upstream, fork, nil) {
		if files.from != "" && files.to != "" {
			fork[files.to] = fork[files.to].WithEndsOf(upstream[files.from])
		}
	}
}

// Diff is a unified diff, in git's form, that turns upstream into fork byte for byte.
func Diff(upstream, fork provenance.Tree) []byte {
	var out bytes.Buffer
	for _, files := range pairFiles(upstream, fork, nil) {
		before, after := upstream[files.from], fork[files.to]
		if files.from == files.to && (before.Mode == provenance.Symlink) != (after.Mode == provenance.Symlink) {
			writeFile(&out, pair{from: files.from}, before, provenance.File{})
			writeFile(&out, pair{to: files.to}, provenance.File{}, after)
		} else if files.from != files.to || before.Mode != after.Mode || !bytes.Equal(before.Data, after.Data) {
			writeFile(&out, files, before, after)
		}
	}
	return out.Bytes()
}

// quotePath is C's quoting, which both git and patch read.
func quotePath(path string) string {
	var quoted strings.Builder
	for _, b := range []byte(path) {
		switch {
		case b == '"' || b == '\\':
			quoted.WriteString(`\` + string(b))
		case b < ' ' || b > '~':
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(path) && !strings.Contains(path, " ") {
		return path
	}
	return `"` + quoted.String() + `"`
}

func blobHash(file provenance.File) [sha1.Size]byte {
	if file.Mode == 0 {
		return [sha1.Size]byte{}
	}
	return sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(file.Data)), file.Data...))
}

func writeFile(out *bytes.Buffer, files pair, before, after provenance.File) {
	oldName, newName := quotePath("a/"+cmp.Or(files.from, files.to)), quotePath("b/"+cmp.Or(files.to, files.from))
	fmt.Fprintf(out, "diff --git %s %s\n", oldName, newName)
	sameMode := ""
	switch {
	case files.from == "":
		fmt.Fprintf(out, "new file mode %o\n", after.Mode)
		oldName = "/dev/null"
	case files.to == "":
		fmt.Fprintf(out, "deleted file mode %o\n", before.Mode)
		newName = "/dev/null"
	case before.Mode != after.Mode:
		fmt.Fprintf(out, "old mode %o\nnew mode %o\n", before.Mode, after.Mode)
	default:
		sameMode = fmt.Sprintf(" %o", before.Mode)
	}
	if files.from != "" && files.to != "" && files.from != files.to {
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", quotePath(files.from), quotePath(files.to))
	}
	if oldHash, newHash := blobHash(before), blobHash(after); oldHash != newHash {
		fmt.Fprintf(out, "index %x..%x%s\n", oldHash, newHash, sameMode)
	}
	switch {
	case bytes.Equal(before.Data, after.Data):
	case before.Binary() || after.Binary():
		out.WriteString("GIT binary patch\n")
		writeLiteral(out, after.Data)
		writeLiteral(out, before.Data)
	default:
		fmt.Fprintf(out, "--- %s\n+++ %s\n", oldName, newName)
		writeHunks(out, newText(files.from, before.Data), newText(files.to, after.Data))
	}
}

func writeHunks(out *bytes.Buffer, before, after text) {
	write := func(mark string, lines []string) {
		for _, line := range lines {
			out.WriteString(mark + line)
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	lineRange := func(start, end int) string {
		return fmt.Sprintf("%d,%d", min(start+1, end), end-start)
	}
	for spans := diffLines(before.lines, after.lines); len(spans) > 0; {
		count := 1
		for count < len(spans) && spans[count].start-spans[count-1].end <= 2*contextLines {
			count++
		}
		first, last := spans[0], spans[count-1]
		above, below := min(contextLines, first.start), min(contextLines, len(before.lines)-last.end)
		signature := ""
		for _, s := range spans[:count] {
			signature = cmp.Or(signature, enclosing(s, before, after).signature)
		}
		out.WriteString(strings.TrimSpace(fmt.Sprintf("@@ -%s +%s @@ %s", lineRange(first.start-above, last.end+below),
			lineRange(first.newStart-above, last.newEnd+below), signature)) + "\n")
		next := first.start - above
		for _, s := range spans[:count] {
			write(" ", before.lines[next:s.start])
			write("-", before.lines[s.start:s.end])
			write("+", after.lines[s.newStart:s.newEnd])
			next = s.end
		}
		write(" ", before.lines[next:next+below])
		spans = spans[count:]
	}
}

// writeLiteral is one half of a git binary patch: deflated, then in base 85 with a letter for each
// line's length.
func writeLiteral(out *bytes.Buffer, data []byte) {
	const (
		letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
		digits  = "0123456789" + letters + "!#$%&()*+-;<=>?@^_`{|}~"
	)
	var deflated bytes.Buffer
	compressor := zlib.NewWriter(&deflated)
	_, _ = compressor.Write(data) // A buffer does not fail.
	_ = compressor.Close()
	fmt.Fprintf(out, "literal %d\n", len(data))
	for line := range slices.Chunk(deflated.Bytes(), len(letters)) {
		out.WriteByte(letters[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
				out.WriteByte(digits[binary.BigEndian.Uint32(padded[:])/unit%85])
			}
		}
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
}

// Stat counts the lines that each function gained and lost.
func Stat(upstream, fork provenance.Tree) []byte {
	var rows strings.Builder
	files, gained, lost := 0, 0, 0
	for _, paths := range pairFiles(upstream, fork, nil) {
		before, after := upstream[paths.from], fork[paths.to]
		name := cmp.Or(paths.to, paths.from)
		note := ""
		switch {
		case paths.from == "":
			note = "(added)"
		case paths.to == "":
			note = "(deleted)"
		case paths.from != paths.to:
			note = "(renamed from " + paths.from + ")"
		case before.Binary() || after.Binary():
			if !bytes.Equal(before.Data, after.Data) {
				note = "(binary)"
			}
		}
		if note == "" && before.Mode != after.Mode {
			note = "(mode changed)"
		}
		var counts []*functionCount
		if !before.Binary() && !after.Binary() {
			counts = countByFunction(newText(paths.from, before.Data), newText(paths.to, after.Data))
		}
		if len(counts) == 0 && note != "" {
			counts = []*functionCount{{}}
		}
		for _, row := range counts {
			fmt.Fprintf(&rows, "%s\t%s\t+%d\t-%d\n", strings.TrimSpace(name+" "+note), row.name, row.gained, row.lost)
			gained, lost, note = gained+row.gained, lost+row.lost, ""
		}
		files += min(1, len(counts))
	}
	var out bytes.Buffer
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "%sfiles changed: %d\t\t+%d\t-%d\n", rows.String(), files, gained, lost)
	_ = table.Flush() // A buffer does not fail.
	return out.Bytes()
}

type functionCount struct {
	name         string
	gained, lost int
}

func countByFunction(before, after text) (rows []*functionCount) {
	byName := map[string]*functionCount{}
	row := func(in text, line int) *functionCount {
		name := in.functionIn(line, line+1).name
		if byName[name] == nil {
			byName[name] = &functionCount{name: name}
			rows = append(rows, byName[name])
		}
		return byName[name]
	}
	for _, s := range diffLines(before.lines, after.lines) {
		for line := s.start; line < s.end; line++ {
			row(before, line).lost++
		}
		for line := s.newStart; line < s.newEnd; line++ {
			row(after, line).gained++
		}
	}
	return rows
}
