package tests

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/snapshot"
)

// withAndWithoutSnapshot gives two images that do the same: the first calls main itself.
func withAndWithoutSnapshot(t testing.TB, path string) (images [2][]byte) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	plain, err := compiler.CompileSource(path, append(source, "main();"...), compiler.Options{})
	if err == nil {
		images[0], err = plain.Encode()
	}
	if err == nil {
		images[1], err = program.Recipe{Snapshot: &snapshot.Options{}}.Load(t.Context(), path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return images
}

// boot is a run's figures, and the instructions that it takes once its image is linked.
type boot struct {
	run.Stats
	instructions uint64
	output       string
}

func bootImage(t testing.TB, image []byte, target string, heap int, environment map[string]string) (boot, error) {
	var output bytes.Buffer
	config := apps.Config{Name: "app", Image: image, Heap: heap, Env: environment}
	stats, err := run.Apps(t.Context(), []apps.Config{config}, run.Options{Target: target, Stdout: &output})
	return boot{stats, stats.Instructions - stats.LinkInstructions, output.String()}, err
}

func bootOnRV32(t testing.TB, image []byte, environment map[string]string) boot {
	result, err := bootImage(t, image, run.RV32, 256<<10, environment)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func smallestHeap(t testing.TB, image []byte) int {
	const step = 256
	fails, fits := 3, 1024
	for fits-fails > 1 {
		middle := (fails + fits) / 2
		if _, err := bootImage(t, image, run.Host, middle*step, nil); err == nil {
			fits = middle
		} else {
			fails = middle
		}
	}
	return fits * step
}

func TestSnapshotSavesStartUp(t *testing.T) {
	needPackages(t)
	needRV32(t)
	var idle, busy [2]boot
	var heap [2]int
	for i, image := range withAndWithoutSnapshot(t, "snapshots/gateway.js") {
		idle[i], busy[i] = bootOnRV32(t, image, map[string]string{"IDLE": "1"}), bootOnRV32(t, image, nil)
		heap[i] = smallestHeap(t, image)
		t.Logf("snapshot %t: %d instructions and %d bytes to reach main; %d and %d with a message, in a heap of %d; "+
			"image %d, link data %d, linked in %d instructions", i == 1, idle[i].instructions, idle[i].LiveBytes,
			busy[i].instructions, busy[i].LiveBytes, heap[i], busy[i].ImageBytes, busy[i].LinkBytes, busy[i].LinkInstructions)
	}
	if want := "porch-1 73 20.9 "; busy[1].output != busy[0].output || !bytes.HasPrefix([]byte(busy[1].output), []byte(want)) {
		t.Errorf("it printed %q, and without a snapshot %q; both should start with %q", busy[1].output, busy[0].output, want)
	}
	if idle[1].instructions*10 > idle[0].instructions {
		t.Error("it takes over a tenth of the instructions to reach main")
	}
	if idle[1].LiveBytes*2 >= idle[0].LiveBytes || heap[1]*2 >= heap[0] {
		t.Error("it takes half of the RAM or more")
	}
}

// BenchmarkSnapshotUses gives the instructions on rv32 for each turn of a loop, without a snapshot
// and with one.
func BenchmarkSnapshotUses(b *testing.B) {
	const path, turns = "snapshots/reads.js", 20_000
	images := withAndWithoutSnapshot(b, path)
	// It was read just now.
	source, _ := os.ReadFile(path)
	start := [2]boot{bootOnRV32(b, images[0], nil), bootOnRV32(b, images[1], nil)}
	for _, use := range regexp.MustCompile(`(?m)^  (\w+)\(\w*\) \{ for`).FindAllSubmatch(source, -1) {
		b.Run(string(use[1]), func(b *testing.B) {
			for i, name := range []string{"plain", "snapshot"} {
				result := bootOnRV32(b, images[i], map[string]string{"USE": string(use[1])})
				b.ReportMetric(float64(result.instructions-start[i].instructions)/turns, fmt.Sprintf("%s-instructions", name))
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
