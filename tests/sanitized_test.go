package tests

// These tests run the engine outside Go, built once with ASan, UBSan and the stress hooks.

import (
	"bytes"
	"context"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/ports"
	vendorc "github.com/kiln/kiln/vendor-c"
)

var (
	mutations     = flag.Int("mutations", 1500, "how many damaged copies of each image to run")
	firstMutation = flag.Int("first-mutation", 0, "the number of the first damaged copy")
)

var strictFlags = []string{"-std=gnu11", "-Wall", "-Wextra", "-Werror", "-Ivendor-c/include"}

func engineUnits() (units []cbuild.Unit) {
	for _, name := range vendorc.Units() {
		units = append(units, cbuild.Unit{Path: "vendor-c/" + name})
	}
	return units
}

var buildDriver = sync.OnceValues(func() (string, error) {
	units := engineUnits()
	files, err := filepath.Glob("driver/*.c")
	if err != nil {
		return "", err
	}
	for _, file := range files {
		units = append(units, cbuild.Unit{Path: "tests/" + file})
	}
	return cbuild.Program{
		Name:     "driver",
		Compiler: "cc",
		Trees:    map[string]fs.FS{"vendor-c": vendorc.Sources, "ports": ports.Sources, "tests/driver": os.DirFS("driver")},
		Units:    units,
		Flags: append([]string{"-O1", "-g1", "-DKILN_STRESS", "-fsanitize=address,undefined,float-cast-overflow",
			"-fno-sanitize-recover=all"}, strictFlags...),
		// ASan's shadow memory can collide with a position-independent executable on new kernels.
		LinkFlags: []string{"-no-pie", "-rdynamic", "-ldl", "-lm"},
	}.Build(context.Background())
})

func needDriver(t *testing.T) string {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		missingTool(t, err)
	}
	driver, err := buildDriver()
	if err != nil {
		t.Fatal(err)
	}
	return driver
}

func writeImage(t *testing.T, image []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "app.kbc")
	if err := os.WriteFile(file, image, 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

// runDriver returns the output of a run that must succeed.
func runDriver(t *testing.T, arguments ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	driver := needDriver(t)
	command := exec.CommandContext(withTimeout(t), driver, arguments...)
	// The engine has no malloc to leak from, and the leak checker needs ptrace.
	command.Env = append(os.Environ(), "ASAN_OPTIONS=detect_leaks=0", "UBSAN_OPTIONS=print_stacktrace=1")
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		t.Fatalf("driver %s: %v after printing %q\n%s", strings.Join(arguments, " "), err, lines[len(lines)-1], &stderr)
	}
	return output
}

func driveScript(t *testing.T, s script, options ...string) []byte {
	t.Helper()
	if s.needsCompiler(t) {
		t.Skip("the driver has no compiler")
	}
	return runDriver(t, append(options, "--heap", strconv.Itoa(scriptHeap), writeImage(t, s.compile(t).Image))...)
}

func checkSanitized(t *testing.T, prefixes []string, options ...string) {
	needDriver(t)
	forScripts(t, prefixes, func(t *testing.T, s script) {
		checkOutput(t, s.compile(t).Output, driveScript(t, s, options[:len(options):len(options)]...))
	})
}

func TestSanitized(t *testing.T) {
	checkSanitized(t, everyScript)
}

func TestSanitizedWithMovingCollector(t *testing.T) {
	checkSanitized(t, conformanceScript, "--stress")
}

func TestSanitizedWithSuspension(t *testing.T) {
	checkSanitized(t, everyScript, "--budget", "1")
}

// finalCount reads the figure that the driver prints last.
func finalCount(t *testing.T, name string, output []byte) int {
	t.Helper()
	match := regexp.MustCompile(name + `: (\d+)\n$`).FindSubmatch(output)
	if match == nil {
		t.Fatalf("the driver printed no count of %s", name)
	}
	count, _ := strconv.Atoi(string(match[1]))
	return count
}

// The scripts catch no errors but their own, so a failed allocation must reach the top unchanged.
func TestEachAllocationFailing(t *testing.T) {
	needDriver(t)
	forScripts(t, []string{"conformance/allocation/"}, func(t *testing.T, s script) {
		if count := finalCount(t, "allocations", driveScript(t, s, "--fail-each")); count < 10 {
			t.Errorf("only %d allocations were made to fail", count)
		}
	})
}

func TestDamagedImagesDoNoHarm(t *testing.T) {
	needDriver(t)
	forScripts(t, []string{"conformance/allocation/", "cases/class_layers", "bench/led_strip"}, func(t *testing.T, s script) {
		output := driveScript(t, s, "--mutate", strconv.Itoa(*mutations), "--first", strconv.Itoa(*firstMutation))
		if accepted := finalCount(t, "accepted", output); accepted == 0 || accepted == *mutations {
			t.Errorf("the verifier accepted %d of %d images, so the damage tested little", accepted, *mutations)
		}
	})
}

func TestCAPI(t *testing.T) {
	var arguments []string
	for _, name := range []string{"first", "second"} {
		source, err := os.ReadFile("driver/api_" + name + ".js")
		if err != nil {
			t.Fatal(err)
		}
		arguments = append(arguments, writeImage(t, compileText(t, name+".js", string(source))))
	}
	for _, options := range [][]string{{"--heap", "32k"}, {"--heap", "32k", "--stress"}} {
		output := runDriver(t, append(options, "--check-api", arguments[1], arguments[0])...)
		if count := finalCount(t, "checks", output); count == 0 {
			t.Error("nothing was checked")
		}
	}
}

func TestXtensaHasNoWarnings(t *testing.T) {
	compileForXtensa(t, engineUnits(), nil)
}

// compileForXtensa takes units of the engine, or of the folder "generated".
func compileForXtensa(t *testing.T, units []cbuild.Unit, generated fstest.MapFS) {
	t.Helper()
	const compiler = "xtensa-lx106-elf-gcc"
	if _, err := exec.LookPath(compiler); err != nil {
		missingTool(t, err)
	}
	// Debian's Xtensa compiler comes without a C library. The headers of rv32's suit any target.
	const headers = "/usr/lib/picolibc/riscv64-unknown-elf/include"
	if _, err := os.Stat(headers); err != nil {
		missingTool(t, err)
	}
	_, err := cbuild.Program{
		Name:     "xtensa",
		Compiler: compiler,
		Trees:    map[string]fs.FS{"vendor-c": vendorc.Sources, "generated": generated},
		Units:    units,
		Flags:    append([]string{"-Os", "-isystem", headers}, strictFlags...),
	}.Build(t.Context())
	if err != nil {
		t.Error(err)
	}
}
