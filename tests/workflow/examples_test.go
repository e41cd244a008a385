package workflow

import (
	"os"
	"path/filepath"
	"testing"
)

func TestExamplesShareADevice(t *testing.T) {
	d := newDesk(t)
	d.simulate("")
	for _, name := range []string{"button-relay", "battery-logger"} {
		if err := os.CopyFS(filepath.Join(d.folder, name), os.DirFS(filepath.Join("../../examples", name))); err != nil {
			t.Fatal(err)
		}
	}
	d.run(0, "deploy button-relay/main.ts", "button-relay is confirmed")
	d.write("sleeper.ts", `import { sleep } from "kiln:sys"; sleep(1000);`)
	d.run(1, "deploy sleeper.ts", `lacks the right "device"`, `only the "rights" that its kiln.json lists`)
	d.run(0, "deploy battery-logger/main.ts", "wake 1", "battery-logger is confirmed")
}
