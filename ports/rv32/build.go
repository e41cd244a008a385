package rv32

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"strings"
	"sync"

	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/ports"
	vendorc "github.com/kiln/kiln/vendor-c"
)

const (
	compiler = "riscv64-unknown-elf-gcc"
	emulator = "qemu-system-riscv32"
)

// ErrMissingTools is the cause of the error for a machine without the cross compiler, its C library
// or QEMU.
var ErrMissingTools = errors.New("the rv32 target needs tools that are not installed")

// coldUnits are compiled for size: no program's inner loop runs through them.
var coldUnits = map[string]bool{}

// CheckTools returns an error that names the Debian packages which are missing, if any are.
func CheckTools() error {
	var missing []string
	// gcc prints the bare name of a file that it does not find.
	specs, err := exec.Command(compiler, "-print-file-name=picolibc.specs").Output()
	if err != nil {
		missing = append(missing, "gcc-riscv64-unknown-elf")
	}
	if !strings.Contains(string(specs), "/") {
		missing = append(missing, "picolibc-riscv64-unknown-elf")
	}
	if _, err := exec.LookPath(emulator); err != nil {
		missing = append(missing, "qemu-system-misc")
	}
	if len(missing) > 0 {
		return fmt.Errorf("%w; on Debian or Ubuntu: apt install %s", ErrMissingTools, strings.Join(missing, " "))
	}
	return nil
}

var built struct {
	sync.Mutex
	firmware string
}

// Firmware returns the path of the engine's ELF file. The first call on a machine compiles it.
func Firmware(ctx context.Context) (string, error) {
	built.Lock()
	defer built.Unlock()
	if built.firmware != "" {
		return built.firmware, nil
	}
	if err := CheckTools(); err != nil {
		return "", err
	}
	firmware, err := firmwareProgram().Build(ctx)
	if err != nil {
		return "", fmt.Errorf("building the engine for rv32: %w", err)
	}
	built.firmware = firmware
	return firmware, nil
}

func firmwareProgram() cbuild.Program {
	forSize := []string{"-Os"}
	units := []cbuild.Unit{
		{Path: "ports/app/run_app.c", Flags: forSize},
		{Path: "ports/rv32/firmware/board.c", Flags: forSize},
		{Path: "ports/rv32/firmware/main.c", Flags: forSize},
	}
	for _, name := range vendorc.Units() {
		unit := cbuild.Unit{Path: path.Join("vendor-c", name)}
		if coldUnits[name] {
			unit.Flags = forSize
		}
		units = append(units, unit)
	}
	return cbuild.Program{
		Name:     "rv32",
		Compiler: compiler,
		Trees:    map[string]fs.FS{"vendor-c": vendorc.Sources, "ports": ports.Sources},
		Units:    units,
		Flags: []string{
			"--specs=picolibc.specs", "--picolibc-buildtype=release", "-march=rv32imc", "-mabi=ilp32",
			"-std=gnu11", "-O2", "-g1", "-ffunction-sections", "-fdata-sections", "-Ivendor-c/include",
		},
		LinkFlags: []string{
			// Debian has no rv32imc libraries, and would give the uncompressed rv32im ones. What is
			// linked from these uses no atomics: the emulated CPU has none, and would trap.
			"-march=rv32imac",
			"-Wl,--gc-sections",
			symbol("__flash", flashStart), symbol("__flash_size", ramStart-flashStart),
			symbol("__ram", ramStart), symbol("__ram_size", ramSize),
			symbol("__stack_size", stackSize), symbol("__job", jobStart),
			"-lm",
		},
	}
}

func symbol(name string, value uint32) string {
	return fmt.Sprintf("-Wl,--defsym=%s=%#x", name, value)
}
