package workflow

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestPeripheralsAndNativesInTheSimulator(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("there is no C compiler")
	}
	d := newDesk(t)
	d.check(os.CopyFS(filepath.Join(d.folder, "native"), os.DirFS("../../examples/native-module/native")))
	d.simulate("--native native")
	d.write("world.ts", `import { attachI2C, drive, watch } from "kiln:board";
		attachI2C({ address: 0x48, onRead: () => [1] });
		watch(5, (level) => drive(4, level === 1 ? 1 : 0));`)
	d.write("app.ts", `import Digital from "embedded:io/digital"; import I2C from "embedded:io/i2c";
		import { resetReason } from "kiln:sys"; import { crc8 } from "native:checksum";
		const sum = crc8(new Uint8Array(new I2C({ data: 6, clock: 7, hz: 1e5, address: 0x48 }).read(1)));
		new Digital({ pin: 4, mode: Digital.Input, edge: Digital.Rising, onReadable: () => console.log(resetReason, sum) });
		new Digital({ pin: 5, mode: Digital.Output }).write(1);`)
	d.run(0, "deploy world.ts", "confirmed")
	d.run(0, "deploy app.ts", "confirmed")
	d.logged(`\[app\] power-on 7`)
	// The new version gets the pins of the old, and another app does not.
	d.run(0, "deploy app.ts", "confirmed")
	d.run(1, "deploy --name rival app.ts", "address 0x48 is held by app")
	d.run(0, "restart")
	d.logged(`\[app\] software 7`)
}
