package bench

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/image"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/ports/rv32"
)

// The method by which mquickjs.tsv was measured, and its figures for an empty program.
const (
	speedHeap = 64 << 10
	heapStep  = 256

	peerEmptyInstructions = 22566
	peerEmptyHeap         = 2816
	peerFlashBytes        = 151660
)

// peer is a row of mquickjs.tsv.
type peer struct {
	name         string
	instructions uint64
	heap, image  int
}

func readPeers(folder string) ([]peer, error) {
	name := filepath.Join(folder, "mquickjs.tsv")
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var peers []peer
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		var row peer
		var instructionsForSize uint64
		if _, err := fmt.Sscan(line, &row.name, &row.instructions, &instructionsForSize, &row.heap, &row.image); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+2, err)
		}
		peers = append(peers, row)
	}
	return peers, nil
}

func encode(compiled *image.Image, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return compiled.Encode()
}

// ReadProgram compiles a file, and reads the .out file beside it.
func ReadProgram(file string) (program Program, err error) {
	if program.Image, err = encode(compiler.CompileFile(file, compiler.Options{})); err != nil {
		return program, err
	}
	program.Output, err = os.ReadFile(strings.TrimSuffix(file, filepath.Ext(file)) + ".out")
	return program, err
}

type measurement struct {
	run.Stats
	smallestHeap int
	// inPeerHeap is the number of instructions in MQuickJS's smallest heap, or 0 if that is too small.
	inPeerHeap uint64
}

func measure(ctx context.Context, program Program, peerHeap int) (m measurement, err error) {
	if m.Stats, err = program.Run(ctx, run.RV32, speedHeap); err != nil {
		return m, err
	}
	if m.smallestHeap, err = program.SmallestHeap(ctx, heapStep, speedHeap); err != nil || m.smallestHeap > peerHeap {
		return m, err
	}
	tight, err := program.Run(ctx, run.RV32, peerHeap)
	m.inPeerHeap = tight.Instructions
	return m, err
}

func comparePrograms(ctx context.Context, w io.Writer, folder, chartPath string) error {
	peers, err := readPeers(folder)
	if err != nil {
		return err
	}
	rows := []string{"program\tinstructions\tMQuickJS\tspeed\tin its heap\theap\tMQuickJS\tratio\timage\tMQuickJS\tratio\tlink data"}
	var speed, tightSpeed, heap, size geometricMean
	var chart []chartRow
	stack := 0
	for _, peer := range peers {
		program, err := ReadProgram(filepath.Join(folder, peer.name+".js"))
		if err != nil {
			return err
		}
		m, err := measure(ctx, program, peer.heap)
		if err != nil {
			return fmt.Errorf("%s: %w", peer.name, err)
		}
		stack = max(stack, m.CStackBytes)
		row := chartRow{peer.name, float64(peer.instructions) / float64(m.Instructions), float64(m.smallestHeap) / float64(peer.heap)}
		chart = append(chart, row)
		tight := "no fit"
		if m.inPeerHeap != 0 {
			tight = tightSpeed.add(float64(peer.instructions) / float64(m.inPeerHeap))
		}
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%s\t%s\t%d\t%d\t%s\t%d\t%d\t%s\t%d", peer.name,
			m.Instructions, peer.instructions, speed.add(row.speed), tight,
			m.smallestHeap, peer.heap, heap.add(row.heap),
			m.ImageBytes, peer.image, size.add(float64(m.ImageBytes)/float64(peer.image)), m.LinkBytes))
	}
	if tightSpeed.count < len(peers) {
		tightSpeed = geometricMean{}
	}
	rows = append(rows, fmt.Sprintf("geometric mean\t\t\t%s\t%s\t\t\t%s\t\t\t%s\t", speed, tightSpeed, heap, size))
	const title = "RV32IMC under QEMU. Speed is MQuickJS's instructions in a 64k heap over Kiln's: first in 64k too,\n" +
		"then in MQuickJS's smallest heap. Heap is the smallest that works, in steps of 256 bytes."
	if err := writeTable(w, title, rows); err != nil {
		return err
	}
	if chartPath != "" {
		if err := writeChart(chartPath, append(chart, chartRow{"geometric mean", speed.value(), heap.value()})); err != nil {
			return err
		}
	}
	return compareFixedCosts(ctx, w, stack)
}

func compareFixedCosts(ctx context.Context, w io.Writer, stack int) error {
	empty, err := encode(compiler.CompileSource("empty.js", nil, compiler.Options{}))
	if err != nil {
		return err
	}
	m, err := measure(ctx, Program{Image: empty}, 0)
	if err != nil {
		return fmt.Errorf("the empty program: %w", err)
	}
	firmware, err := rv32.SmallFirmware(ctx)
	if err != nil {
		return err
	}
	small, err := rv32.Run(ctx, empty, rv32.Options{Heap: speedHeap, Firmware: firmware})
	if err != nil {
		return fmt.Errorf("the empty program on the small build: %w", err)
	}
	return writeTable(w, "Fixed costs. MQuickJS's flash is for a subset of ES5, and includes its parser.", []string{
		"\tKiln\tMQuickJS",
		fmt.Sprintf("empty program, instructions\t%d\t%d", m.Instructions, peerEmptyInstructions),
		fmt.Sprintf("empty program, heap\t%d\t%d", m.smallestHeap, peerEmptyHeap),
		fmt.Sprintf("flash\t%d\t%d", m.FlashBytes, peerFlashBytes),
		fmt.Sprintf("flash without BigInt, Proxy and the large Unicode tables\t%d\t-", small.FlashBytes),
		fmt.Sprintf("deepest C stack in the programs above\t%d\t-", stack),
	})
}
