// Package doctor checks the tools and settings that Kiln's commands need, and says how to get what is missing.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/kiln/kiln/internal/firmware"
	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/ports/rv32"
)

// absent is the error for what is only missing, as against wrong. Many users never need it.
type absent struct{ error }

type check struct {
	name, neededFor string
	// run describes what it found.
	run func(context.Context) (string, error)
}

var checks = []check{
	{"project", "every command", checkProject},
	{"signing key", "every command that changes a device", checkKey},
	{"ESP-IDF", "kiln firmware build and kiln flash", checkIDF},
	{"esptool", "kiln flash", checkEsptool},
	{"board", "kiln flash; kiln sim stands in for the rest", checkBoards},
	{"C compiler", "--native and --aot on this machine", checkCompiler},
	{"rv32 tools", "--target rv32", checkRV32},
}

// Run reports on every check. It fails if something is there but wrong, and not if it is only missing.
func Run(ctx context.Context, w io.Writer) error {
	found, failures := make([]string, len(checks)), make([]error, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() { found[i], failures[i] = check.run(ctx) })
	}
	group.Wait()

	const indent = "\n         "
	var text strings.Builder
	var wrong []string
	for i, check := range checks {
		status, detail := "ok", found[i]
		if err := failures[i]; err != nil {
			status, detail = "missing", "for "+check.neededFor+"\n"+err.Error()
			if _, optional := errors.AsType[absent](err); !optional {
				status, wrong = "wrong", append(wrong, check.name)
			}
		}
		fmt.Fprintf(&text, "%-8s %s: %s\n", status, check.name, strings.ReplaceAll(detail, "\n", indent))
	}
	if _, err := io.WriteString(w, text.String()); err != nil || len(wrong) == 0 {
		return err
	}
	return fmt.Errorf("something is wrong with: %s", strings.Join(wrong, ", "))
}

func checkProject(context.Context) (string, error) {
	p, err := project.Of("")
	if err != nil || p.Folder == "" {
		return "none here; kiln init makes one", err
	}
	if p.Target != "" {
		err = firmware.CheckTarget(p.Target)
	}
	for _, path := range []string{p.Entry, p.Native} {
		if path != "" {
			_, missing := os.Stat(path)
			err = errors.Join(err, missing)
		}
	}
	return filepath.Join(p.Folder, project.FileName), err
}

// checkKey does not make the user's key.
func checkKey(context.Context) (string, error) {
	if os.Getenv(keys.Variable) == "" {
		path, err := keys.DefaultPath()
		if err != nil {
			return "", err
		}
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return "it will be made on first use, in " + path, nil
		}
	}
	key, err := keys.Open("", nil)
	if err != nil {
		return "", err
	}
	return keys.Fingerprint(key.Public()) + ", in " + key.Path, nil
}

// compilers are what ESP-IDF builds each chip's firmware with.
var compilers = map[string]string{
	"esp32": "xtensa-esp32-elf-gcc", "esp32s3": "xtensa-esp32s3-elf-gcc",
	"esp32c3": "riscv32-esp-elf-gcc", "esp32c6": "riscv32-esp-elf-gcc",
}

func checkIDF(ctx context.Context) (string, error) {
	idf, err := firmware.FindIDF(ctx)
	if errors.Is(err, firmware.ErrNoIDF) {
		return "", absent{err}
	} else if err != nil {
		return "", err
	}
	if !isInstalled("cmake") || !isInstalled("ninja") && !isInstalled("make") {
		return "", errors.New("it needs CMake and Ninja; on Debian or Ubuntu: apt install cmake ninja-build")
	}
	var with, without []string
	for _, chip := range firmware.Chips {
		if isInstalled(compilers[chip]) {
			with = append(with, chip)
		} else {
			without = append(without, chip)
		}
	}
	mend := fmt.Sprintf("for %s, run its install.sh %s and then its export.sh", strings.Join(without, ", "), strings.Join(without, ","))
	if len(with) == 0 {
		return "", errors.New("it has no compiler; " + mend)
	}
	found := describe(idf) + ", for " + strings.Join(with, ", ")
	if len(without) > 0 {
		found += "\n" + mend
	}
	return found, nil
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func describe(tool firmware.Tool) string { return cmp.Or(tool.Version, "an unknown version") }

func checkEsptool(ctx context.Context) (string, error) {
	esptool, err := firmware.FindEsptool(ctx)
	if errors.Is(err, firmware.ErrNoEsptool) {
		err = absent{err}
	}
	return describe(esptool), err
}

// checkBoards opens no port.
func checkBoards(context.Context) (string, error) {
	ports, err := link.Ports()
	var boards []string
	for _, port := range ports {
		if port.Simulator {
			continue
		}
		boards = append(boards, port.Path+" ("+port.Description+")")
		if unix.Access(port.Path, unix.R_OK|unix.W_OK) != nil {
			err = errors.Join(err, fmt.Errorf("you may not open %s; join the group that owns it, which is often dialout, and log in again", port.Path))
		}
	}
	if err == nil && len(boards) == 0 {
		err = absent{errors.New("plug one in, with a cable that carries data")}
	}
	return strings.Join(boards, "\n"), err
}

func checkCompiler(context.Context) (string, error) {
	path, err := exec.LookPath("cc")
	if err != nil {
		err = absent{errors.New("cc was not found; on Debian or Ubuntu: apt install gcc")}
	}
	return path, err
}

func checkRV32(context.Context) (string, error) {
	if err := rv32.CheckTools(); err != nil {
		return "", absent{err}
	}
	return "the compiler, its C library and QEMU", nil
}
