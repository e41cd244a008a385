package tests

import (
	"fmt"
	"testing"

	"github.com/kiln/kiln/internal/run"
)

// Instructions repeat exactly on rv32, so a limit on them does not depend on the machine's load.
func TestPeripheralCosts(t *testing.T) {
	needRV32(t)
	const setUp = `import Digital from "embedded:io/digital"; import SPI from "embedded:io/spi"; import { drive } from "kiln:board";
		const output = new Digital({ pin: 1, mode: Digital.Output }), input = new Digital({ pin: 2, mode: Digital.Input });
		const spi = new SPI({ clock: 3, out: 4, hz: 1e6 }), bytes = new Uint8Array(4);`
	const rounds = 500
	for _, cost := range []struct {
		name, source string
		most         uint64
	}{
		{"Digital.write", "for (let i = 0; i < %d; i++) output.write(i & 1);", 1200},
		{"Digital.read", "for (let i = 0; i < %d; i++) input.read();", 800},
		{"SPI.write of 4 bytes", "for (let i = 0; i < %d; i++) spi.write(bytes);", 5000},
		{"an edge, from drive to callback", `let left = %d; drive(5, 0);
			new Digital({ pin: 5, mode: Digital.Input, edge: 3, onReadable() { left-- ? drive(5, 1 - this.read()) : this.close(); } });
			drive(5, 1);`, 12000},
	} {
		var totals [2]uint64
		for i := range totals {
			image := compileText(t, "costs.js", setUp+fmt.Sprintf(cost.source, (i+1)*rounds))
			stats, err := run.Image(withTimeout(t), image, run.Options{Target: run.RV32, Heap: 32 << 10})
			if err != nil {
				t.Fatal(err)
			}
			totals[i] = stats.Instructions
		}
		each := (totals[1] - totals[0]) / rounds
		if t.Logf("%s: %d instructions", cost.name, each); each > cost.most {
			t.Errorf("%s takes more than %d", cost.name, cost.most)
		}
	}
}
