package tests

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/ports/rv32"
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

// zooImage is of a program with one of everything, which does this many rounds of random things.
func zooImage(t *testing.T, rounds int) []byte {
	source, err := os.ReadFile("../snapshot/testdata/zoo.js")
	if err != nil {
		t.Fatal(err)
	}
	source = fmt.Appendf(source, "globalThis.rounds = %d;", rounds)
	result, err := snapshot.Compile(t.Context(), "zoo.js", source, compiler.Options{}, snapshot.Options{})
	if err != nil {
		t.Fatal(err)
	}
	image, err := result.Image.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func TestSnapshotOnEveryTarget(t *testing.T) {
	image := zooImage(t, 8)
	want, err := bootImage(t, image, run.Host, 256<<10, nil)
	if err != nil || len(want.output) < 5000 {
		t.Fatalf("it printed %d bytes, and ended with %v", len(want.output), err)
	}
	t.Run("sanitized", func(t *testing.T) {
		file := writeImage(t, image)
		checkOutput(t, []byte(want.output), runDriver(t, "--heap", "256k", "--stress", "--budget", "7", file))
		finalCount(t, "used", runDriver(t, "--heap", "256k", "--check-linking", file))
	})
	t.Run("rv32", func(t *testing.T) {
		needRV32(t)
		got := bootOnRV32(t, image, nil)
		checkOutput(t, []byte(want.output), []byte(got.output))
		if got.LiveBytes != want.LiveBytes {
			t.Errorf("%d bytes are in use, and on the host %d", got.LiveBytes, want.LiveBytes)
		}
	})
	t.Run("without the optional parts", func(t *testing.T) {
		needRV32(t)
		firmware, _ := rv32.Firmware(t.Context()) // needRV32 has built it.
		_, err := rv32.Run(t.Context(), image, rv32.Options{Heap: 64 << 10, Firmware: firmware + cbuild.VariantSuffix})
		if err == nil || !strings.Contains(err.Error(), "KILN_NO_OPTIONAL leaves out snapshots") {
			t.Errorf("it ended with %v", err)
		}
	})
}

func TestDamagedSnapshotsDoNoHarm(t *testing.T) {
	count := *mutations / 5
	output := runDriver(t, "--heap", "128k", "--mutate", strconv.Itoa(count), "--first", strconv.Itoa(*firstMutation),
		writeImage(t, zooImage(t, 3)))
	if accepted := finalCount(t, "accepted", output); accepted == 0 || accepted == count {
		t.Errorf("the linker accepted %d of %d images, so the damage tested little", accepted, count)
	}
}

func TestEachAllocationFailingInASnapshot(t *testing.T) {
	image := withAndWithoutSnapshot(t, "snapshots/writes.js")[1]
	if count := finalCount(t, "allocations", runDriver(t, "--heap", "64k", "--fail-each", writeImage(t, image))); count < 50 {
		t.Errorf("only %d allocations were made to fail", count)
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
