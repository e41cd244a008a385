package rv32

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"slices"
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

// Most of the library is compiled with -Os, which costs it little speed. These are the exceptions,
// as patterns for paths in vendor-c without their ".c".
var (
	// hotUnits have the paths that every program runs, and inner loops that -Os makes slower.
	hotUnits = []string{
		"engine/interpreter", "engine/instruction", "engine/call", "engine/cache", "engine/property",
		"engine/shape", "engine/float", "engine/text", "engine/collector", "engine/array",
		"builtins/regexp_match",
	}
	// coldUnits run rarely, or do much work in each call, so they also share their functions'
	// prologues, for about ten instructions a call.
	coldUnits = []string{
		"engine/api", "engine/error", "engine/liveness", "engine/trace", "engine/own_keys",
		"builtins/array_buffer", "builtins/bigint*", "builtins/boolean", "builtins/console",
		"builtins/date*", "builtins/internal_methods", "builtins/math_transcendental",
		"builtins/number", "builtins/number_format", "builtins/object", "builtins/reflection",
		"builtins/regexp_compile", "builtins/regexp_emit", "builtins/regexp_optimize",
		"builtins/regexp_parse", "builtins/regexp_set", "builtins/string_normalize",
		"builtins/symbol", "builtins/uri", "runtime/module_*",
	}
)

func optimisation(unit string) []string {
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern+".c", unit)
		return matched
	}
	switch {
	case slices.ContainsFunc(hotUnits, matches):
		return []string{"-O2"}
	case slices.ContainsFunc(coldUnits, matches):
		return []string{"-Os", "-msave-restore"}
	}
	return []string{"-Os"}
}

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
		{Path: "ports/rv32/firmware/board.c", Flags: forSize},
		{Path: "ports/rv32/firmware/main.c", Flags: forSize},
	}
	for _, name := range vendorc.Units() {
		units = append(units, cbuild.Unit{Path: path.Join("vendor-c", name), Flags: optimisation(name)})
	}
	return cbuild.Program{
		Name:     "rv32",
		Compiler: compiler,
		Trees:    map[string]fs.FS{"vendor-c": vendorc.Sources, "ports": ports.Sources},
		Units:    units,
		Flags: []string{
			"--specs=picolibc.specs", "--picolibc-buildtype=release", "-march=rv32imc", "-mabi=ilp32",
			"-std=gnu11", "-g1", "-malign-data=natural", "-ffunction-sections", "-fdata-sections", "-Ivendor-c/include",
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
