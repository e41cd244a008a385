package bench

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/profile"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
)

// budgetTimes is the flash budget that is measured, as a multiple of the bytecode's size.
const budgetTimes = 2

// Compiled gives the program in a file with machine code, and with this one's output.
func (p Program) Compiled(ctx context.Context, file string, settings machinecode.Settings) (Program, error) {
	made, err := program.Recipe{Machine: settings}.Make(ctx, file)
	return Program{Image: made.Image, Output: p.Output, Code: []*machinecode.Code{made.Code}}, err
}

func writeProfile(ctx context.Context, file, output string) error {
	observed, err := program.Recipe{}.Observe(ctx, file)
	if err != nil {
		return err
	}
	stats, err := run.Image(ctx, observed.Image, run.Options{Profile: true, Plan: observed.Plan})
	if err != nil {
		return err
	}
	return profile.WritePprof(output, stats.Profile, observed.Sightings())
}

// tiers has a program's figures on rv32, in each way that it can be built.
type tiers struct {
	interpreted, compiled, profiled, budgeted run.Stats
	// compiledHeap is the smallest that works.
	compiledHeap int
}

func measureTiers(ctx context.Context, file, profilePath string) (t tiers, err error) {
	plain, err := ReadProgram(file)
	if err != nil {
		return t, err
	}
	if t.interpreted, err = plain.Run(ctx, run.RV32, speedHeap); err != nil {
		return t, err
	}
	if err := writeProfile(ctx, file, profilePath); err != nil {
		return t, err
	}
	for into, settings := range map[*run.Stats]machinecode.Settings{
		&t.compiled: {},
		&t.profiled: {Profile: profilePath},
		&t.budgeted: {Profile: profilePath, Budget: machinecode.Budget{Times: budgetTimes}},
	} {
		settings.Scope = machinecode.Repeated
		compiled, err := plain.Compiled(ctx, file, settings)
		if err == nil {
			*into, err = compiled.Run(ctx, run.RV32, speedHeap)
		}
		if err == nil && into == &t.compiled {
			t.compiledHeap, err = compiled.SmallestHeap(ctx, heapStep, speedHeap)
		}
		if err != nil {
			return t, err
		}
	}
	return t, nil
}

// speedUp is over the interpreter.
func (t tiers) speedUp(of run.Stats) float64 {
	return float64(t.interpreted.Instructions) / float64(of.Instructions)
}

// keptGain is the share of the instructions saved by --aot alone that are still saved at another speed-up.
func keptGain(alone, other float64) string {
	if alone <= 1 {
		return "-"
	}
	return fmt.Sprintf("%.0f%%", 100*(1-1/other)/(1-1/alone))
}

// tierColumns accumulates the cells for one way to build.
type tierColumns struct{ overPeer, overInterpreter, size geometricMean }

func (c *tierColumns) add(peer peer, t tiers, of run.Stats) string {
	return fmt.Sprintf("%s\t%s\t%d\t%s", c.overPeer.add(float64(peer.instructions)/float64(of.Instructions)),
		c.overInterpreter.add(t.speedUp(of)), of.MachineCodeBytes, c.size.add(float64(of.MachineCodeBytes)/float64(t.interpreted.ImageBytes)))
}

func (c *tierColumns) String() string {
	return fmt.Sprintf("%s\t%s\t\t%s", c.overPeer, c.overInterpreter, c.size)
}

func compareCompiled(ctx context.Context, w io.Writer, folder string) error {
	peers, err := readPeers(folder)
	if err != nil {
		return err
	}
	profiles, err := os.MkdirTemp("", "kiln-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(profiles) }()

	const columns = "over MQuickJS\tover interpreter\tcode\tover image"
	alone := []string{"program\tinstructions\t" + columns + "\theap\tover MQuickJS"}
	guided := []string{"program\t" + columns + "\t|\t" + columns + "\tgain kept"}
	var compiled, profiled, budgeted tierColumns
	var heap geometricMean
	for _, peer := range peers {
		t, err := measureTiers(ctx, filepath.Join(folder, peer.name+".js"), filepath.Join(profiles, "profile"))
		if err != nil {
			return fmt.Errorf("%s with --aot: %w", peer.name, err)
		}
		alone = append(alone, fmt.Sprintf("%s\t%d\t%s\t%d\t%s", peer.name, t.compiled.Instructions,
			compiled.add(peer, t, t.compiled), t.compiledHeap, heap.add(float64(t.compiledHeap)/float64(peer.heap))))
		guided = append(guided, fmt.Sprintf("%s\t%s\t|\t%s\t%s", peer.name, profiled.add(peer, t, t.profiled),
			budgeted.add(peer, t, t.budgeted), keptGain(t.speedUp(t.compiled), t.speedUp(t.budgeted))))
	}
	alone = append(alone, fmt.Sprintf("geometric mean\t\t%s\t\t%s", &compiled, heap))
	guided = append(guided, fmt.Sprintf("geometric mean\t%s\t|\t%s\t%s", &profiled, &budgeted,
		keptGain(compiled.overInterpreter.value(), budgeted.overInterpreter.value())))
	const title = "With --aot alone, on RV32IMC in a 64k heap: speed by instructions, bytes of machine code, and the smallest heap."
	if err := writeTable(w, title, alone); err != nil {
		return err
	}
	return writeTable(w, fmt.Sprintf("With a profile of the same run; then with --flash-budget %dx too. "+
		"The gain is the instructions that --aot alone saves.", budgetTimes), guided)
}
