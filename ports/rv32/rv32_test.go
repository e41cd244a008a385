package rv32

// The engine's own runs on this port are tested in ../../tests.

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kiln/kiln/apps"

	kiln "github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/ports"
)

func TestMissingToolsAreNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	const want = "apt install gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc"
	if err := CheckTools(); !errors.Is(err, ErrMissingTools) || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want an error that ends with %q", err, want)
	}
}

func TestFlashIsWriteProtected(t *testing.T) {
	if err := CheckTools(); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	program := firmwareProgram()
	program.Trees = map[string]fs.FS{"ports": ports.Sources, "testdata": os.DirFS("testdata")}
	program.Units = []cbuild.Unit{{Path: "ports/rv32/firmware/board.c"}, {Path: "testdata/store.c"}}
	program.Variant = nil
	firmware, err := program.Build(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for i, region := range []string{"firmware", "image", "link data", "heap"} {
		var output strings.Builder
		_, err := boot(t.Context(), firmware, []apps.Config{{Image: []byte{byte(i)}, Heap: 4096}}, Options{Stdout: &output})
		trapped := err != nil && strings.Contains(err.Error(), "a store to read-only")
		if output.String() != "storing" || trapped != (region != "heap") || !trapped && err != nil {
			t.Errorf("a store to the %s printed %q and gave %v", region, &output, err)
		}
	}
}

func TestSmallFirmware(t *testing.T) {
	if err := CheckTools(); err != nil && os.Getenv("CI") == "" || testing.Short() {
		t.Skip("it compiles the engine for rv32: ", err)
	}
	const script = "../../romgen/testdata/small"
	firmware, err := SmallFirmware(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := kiln.CompileFile(script+".js", kiln.Options{})
	if err != nil {
		t.Fatal(err)
	}
	image, err := compiled.Encode()
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile(script + ".out")
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	result, err := Run(t.Context(), image, Options{Heap: 16 << 10, Stdout: &output, Firmware: firmware})
	if err != nil {
		t.Error(err)
	}
	if diff := cmp.Diff(string(want), output.String()); diff != "" {
		t.Errorf("output (-want +got):\n%s", diff)
	}
	t.Logf("flash: %d bytes", result.FlashBytes)
}
