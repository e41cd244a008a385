package rv32

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/ports"
	"github.com/kiln/kiln/romgen"
	vendorc "github.com/kiln/kiln/vendor-c"
)

const (
	compiler = "riscv64-unknown-elf-gcc"
	emulator = "qemu-system-riscv32"
	romUnit  = "vendor-c/generated/rom_generated.c"
)

// ErrMissingTools is the cause of the error for a machine without the cross compiler, its C library
// or QEMU.
var ErrMissingTools = errors.New("the rv32 target needs tools that are not installed")

var sizeFlags = vendorc.Warm.Flags()

// compactFlags share the prologues of functions, for about ten instructions a call, and optimise
// across files. The link needs them too, because that is when their code is generated.
var compactFlags = append(vendorc.Cold.Flags(), "-msave-restore", "-flto", "-flto-partition=one")

var optimisation = map[vendorc.Heat][]string{
	vendorc.Hot:  vendorc.Hot.Flags(),
	vendorc.Warm: sizeFlags,
	vendorc.Cold: compactFlags,
}

// CheckTools returns an error that names the Debian packages which are missing, if any are.
func CheckTools() error {
	missing := missingForCompiling()
	if _, err := exec.LookPath(emulator); err != nil {
		missing = append(missing, "qemu-system-misc")
	}
	return askToInstall(missing)
}

func missingForCompiling() (missing []string) {
	// gcc prints the bare name of a file that it does not find.
	specs, err := exec.Command(compiler, "-print-file-name=picolibc.specs").Output()
	if err != nil {
		missing = append(missing, "gcc-riscv64-unknown-elf")
	}
	if !strings.Contains(string(specs), "/") {
		missing = append(missing, "picolibc-riscv64-unknown-elf")
	}
	return missing
}

func askToInstall(packages []string) error {
	if len(packages) == 0 {
		return nil
	}
	return fmt.Errorf("%w; on Debian or Ubuntu: apt install %s", ErrMissingTools, strings.Join(packages, " "))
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

// SmallFirmware is Firmware without the features of vendorc.SmallBuild, for Options.Firmware.
func SmallFirmware(ctx context.Context) (string, error) {
	if err := CheckTools(); err != nil {
		return "", err
	}
	rom, err := romgen.Extend(vendorc.Sources, romgen.Options{Name: "js_stdlib", Defines: vendorc.SmallBuild})
	if err != nil {
		return "", err
	}
	program := firmwareProgram()
	program.Name += "-small"
	program.Variant = withoutOptional("small/rom.c", vendorc.SmallBuild...)
	program.Trees["small"] = fstest.MapFS{"rom.c": {Data: rom}}
	for i, unit := range program.Units {
		if unit.Path == romUnit {
			program.Units[i].Path = "small/rom.c"
		}
	}
	for _, macro := range vendorc.SmallBuild {
		program.Flags = append(program.Flags, "-D"+macro)
	}
	firmware, err := program.Build(ctx)
	if err != nil {
		return "", fmt.Errorf("building the small engine for rv32: %w", err)
	}
	return firmware, nil
}

// withoutOptional is the firmware that Result.FlashBytes measures. It is linked and never run.
// Of the engine's C, only what deals with snapshots differs.
func withoutOptional(rom string, macros ...string) *cbuild.Variant {
	return &cbuild.Variant{Path: rom, Prefix: "kn_frozen_", Flags: []string{"-DKILN_NO_OPTIONAL"}, Source: func() ([]byte, error) {
		return romgen.Extend(vendorc.Sources, romgen.Options{Name: "js_stdlib", Defines: append([]string{"KILN_NO_OPTIONAL"}, macros...)})
	}}
}

// requiredFlash is the flash that a firmware's variant takes, or `whole` if it has none.
func requiredFlash(firmware string, whole int) int {
	file, err := elf.Open(firmware + cbuild.VariantSuffix)
	if err != nil {
		return whole
	}
	defer func() { _ = file.Close() }()
	symbols, _ := file.Symbols() // Without them the figure is the whole.
	for _, symbol := range symbols {
		if symbol.Name == "__data_source_end" {
			return int(symbol.Value - flashStart)
		}
	}
	return whole
}

func firmwareProgram() cbuild.Program {
	units := []cbuild.Unit{
		{Path: "ports/rv32/firmware/board.c", Flags: sizeFlags},
		{Path: "ports/rv32/firmware/main.c", Flags: compactFlags},
	}
	for _, name := range vendorc.Units() {
		units = append(units, cbuild.Unit{Path: path.Join("vendor-c", name), Flags: optimisation[vendorc.HeatOf(name)]})
	}
	return cbuild.Program{
		Name:     "rv32",
		Compiler: compiler,
		Trees:    map[string]fs.FS{"vendor-c": vendorc.Sources, "ports": ports.Sources},
		Units:    units,
		Variant:  withoutOptional(romUnit),
		Flags: []string{
			"--specs=picolibc.specs", "--picolibc-buildtype=release", "-march=rv32imc", "-mabi=ilp32",
			"-std=gnu11", "-g1", "-malign-data=natural", "-ffunction-sections", "-fdata-sections", "-Ivendor-c/include",
		},
		LinkFlags: append([]string{
			// Debian has no rv32imc libraries, and would give the uncompressed rv32im ones. What is
			// linked from these uses no atomics: the emulated CPU has none, and would trap.
			"-march=rv32imac",
			"-Wl,--gc-sections",
			// The firmware has no constructors, and main never returns.
			"--crt0=minimal",
			symbol("__flash", flashStart), symbol("__flash_size", ramStart-flashStart),
			symbol("__ram", ramStart), symbol("__ram_size", ramSize),
			symbol("__stack_size", stackSize), symbol("__job", jobStart),
			"-lm",
		}, compactFlags...),
	}
}

func symbol(name string, value uint32) string {
	return fmt.Sprintf("-Wl,--defsym=%s=%#x", name, value)
}
