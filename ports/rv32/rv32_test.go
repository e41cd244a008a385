package rv32

// The engine's own runs on this port are tested in ../../tests.

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/kiln/kiln/apps"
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
