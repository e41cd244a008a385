package firmware

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrNoIDF and ErrNoEsptool say how to get a tool that is missing.
var (
	ErrNoIDF = errors.New(`ESP-IDF 5.5 was not found. To install it:
  git clone --branch v5.5.5 --depth 1 --recursive --shallow-submodules https://github.com/espressif/esp-idf.git
  esp-idf/install.sh ` + strings.Join(Chips, ",") + `
Then, in each new shell:
  . esp-idf/export.sh`)
	ErrNoEsptool = errors.New("esptool was not found. It comes with ESP-IDF, or alone with: pipx install esptool")
)

// Tool is a program of the user's, which has been seen to run.
type Tool struct {
	// Command is the program and its first arguments.
	Command []string
	// Version is empty if the tool does not give one.
	Version      string
	major, minor int
}

func (t Tool) command(ctx context.Context, output io.Writer, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, t.Command[0], slices.Concat(t.Command[1:], arguments)...)
	command.Stdout, command.Stderr = output, output
	// An interrupt lets the tool end its own children.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 5 * time.Second
	return command
}

// output runs the tool, and gives all that it wrote. So does its error.
func (t Tool) output(ctx context.Context, arguments ...string) (string, error) {
	var text strings.Builder
	command := t.command(ctx, &text, arguments...)
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%s failed (%w):\n%s", strings.Join(command.Args, " "), err, strings.TrimSpace(text.String()))
	}
	return text.String(), nil
}

var versionLine = regexp.MustCompile(`(?m)^(?:ESP-IDF|esptool|esptool\.py) v((\d+)\.(\d+)\S*)`)

func probe(ctx context.Context, command []string, versionArgument string) (Tool, error) {
	tool := Tool{Command: command}
	text, err := tool.output(ctx, versionArgument)
	if match := versionLine.FindStringSubmatch(text); match != nil {
		tool.Version = match[1]
		tool.major, _ = strconv.Atoi(match[2])
		tool.minor, _ = strconv.Atoi(match[3])
	}
	return tool, err
}

// idfPython is the interpreter that has ESP-IDF's packages, or empty.
func idfPython() string {
	if environment := os.Getenv("IDF_PYTHON_ENV_PATH"); environment != "" {
		if python, err := exec.LookPath(filepath.Join(environment, "bin", "python")); err == nil {
			return python
		}
	}
	return ""
}

// FindIDF finds the idf.py of the ESP-IDF that this shell has exported.
func FindIDF(ctx context.Context) (Tool, error) {
	var command []string
	root := os.Getenv("IDF_PATH")
	// Some of Espressif's installers make idf.py a shell function, so the variables come first.
	if python := idfPython(); root != "" && python != "" {
		command = []string{python, filepath.Join(root, "tools", "idf.py")}
	} else if program, err := exec.LookPath("idf.py"); err == nil {
		command = []string{program}
	} else if root != "" {
		return Tool{}, fmt.Errorf("IDF_PATH is set, but this shell lacks ESP-IDF's tools. Run:\n  . %q", filepath.Join(root, "export.sh"))
	} else {
		return Tool{}, ErrNoIDF
	}
	idf, err := probe(ctx, command, "--version")
	if err == nil && idf.Version != "" && (idf.major != 5 || idf.minor < 5) {
		err = fmt.Errorf("this shell has ESP-IDF %s, and Kiln needs 5.5", idf.Version)
	}
	return idf, err
}

// FindEsptool finds esptool, of version 4, which ESP-IDF 5.5 installs, or later.
func FindEsptool(ctx context.Context) (Tool, error) {
	var command []string
	if program, err := exec.LookPath("esptool"); err == nil {
		command = []string{program}
	} else if program, err := exec.LookPath("esptool.py"); err == nil {
		command = []string{program}
	} else if python := idfPython(); python != "" {
		command = []string{python, "-m", "esptool"}
	} else {
		return Tool{}, ErrNoEsptool
	}
	esptool, err := probe(ctx, command, "version")
	if err == nil && esptool.Version != "" && esptool.major < 4 {
		err = fmt.Errorf("%s is version %s, and Kiln needs 4 or later: pipx install esptool", command[0], esptool.Version)
	}
	return esptool, err
}

// verb spells one of esptool's commands, which had underscores before version 5.
func (t Tool) verb(name string) string {
	if t.major < 5 {
		return strings.ReplaceAll(name, "-", "_")
	}
	return name
}
