package divergences

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/kiln/kiln/provenance"
)

// maxRenameComparisons bounds the search for files that were both renamed and edited. Past it they
// count as deleted and added.
const maxRenameComparisons = 10_000

// pair is a file's path in two trees. One is empty if it was added or deleted.
type pair struct{ from, to string }

// pairFiles matches every file of two trees. The renames in known count whatever the contents are.
func pairFiles(before, after provenance.Tree, known []pair) []pair {
	var pairs []pair
	deleted, added := map[string]bool{}, map[string]bool{}
	for file := range before {
		if _, kept := after[file]; kept {
			pairs = append(pairs, pair{file, file})
		} else {
			deleted[file] = true
		}
	}
	for file := range after {
		if _, old := before[file]; !old {
			added[file] = true
		}
	}
	for _, match := range slices.Concat(known, similarFiles(only(before, deleted), only(after, added))) {
		if (match.from == "" || deleted[match.from]) && (match.to == "" || added[match.to]) {
			pairs = append(pairs, match)
			delete(deleted, match.from)
			delete(added, match.to)
		}
	}
	for file := range deleted {
		pairs = append(pairs, pair{from: file})
	}
	for file := range added {
		pairs = append(pairs, pair{to: file})
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(cmp.Or(a.to, a.from), cmp.Or(b.to, b.from)) })
	return pairs
}

// only keeps the named files that could have been renamed.
func only(tree provenance.Tree, files map[string]bool) provenance.Tree {
	part := provenance.Tree{}
	for file := range files {
		if len(tree[file].Data) > 0 && tree[file].Mode != provenance.Symlink {
			part[file] = tree[file]
		}
	}
	return part
}

// similarFiles lists possible renames, best first: equal files, then text that is half the same.
func similarFiles(deleted, added provenance.Tree) (matches []pair) {
	byHash, addedPaths := map[string][]string{}, added.Paths()
	for _, file := range addedPaths {
		hash := added[file].Hash()
		byHash[hash] = append(byHash[hash], file)
	}
	for _, file := range deleted.Paths() {
		if hash := deleted[file].Hash(); len(byHash[hash]) > 0 {
			matches, byHash[hash] = append(matches, pair{file, byHash[hash][0]}), byHash[hash][1:]
		}
	}
	if len(deleted) == 0 || len(deleted)*len(added) > maxRenameComparisons {
		return matches
	}
	weights := map[string]map[string]int{}
	for _, file := range addedPaths {
		weights[file] = lineWeights(added[file])
	}
	var similar []pair
	percent := map[pair]int64{}
	for _, from := range deleted.Paths() {
		old := lineWeights(deleted[from])
		for _, to := range addedPaths {
			shared := 0
			for line, weight := range old {
				shared += min(weight, weights[to][line])
			}
			if score := 100 * int64(shared) / int64(max(len(deleted[from].Data), len(added[to].Data))); score >= 50 {
				similar, percent[pair{from, to}] = append(similar, pair{from, to}), score
			}
		}
	}
	slices.SortStableFunc(similar, func(a, b pair) int { return cmp.Compare(percent[b], percent[a]) })
	return append(matches, similar...)
}

// lineWeights says how many of a text file's bytes each distinct line takes.
func lineWeights(file provenance.File) map[string]int {
	weights := map[string]int{}
	if !file.Binary() {
		for _, line := range splitLines(file.Normal()) {
			weights[line] += len(line)
		}
	}
	return weights
}

func sameContents(a, b provenance.File) bool { return bytes.Equal(a.Normal(), b.Normal()) }

// opaque reports whether any of the files has no lines to compare.
func opaque(files ...provenance.File) bool {
	return slices.ContainsFunc(files, func(f provenance.File) bool { return f.Binary() || f.Mode == provenance.Symlink })
}
