package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

const module = "github.com/kiln/kiln"

// execute runs a command in a directory, and returns its standard output.
func execute(t *testing.T, directory string, environment []string, name string, arguments ...string) []byte {
	t.Helper()
	var diagnostics strings.Builder
	command := exec.CommandContext(t.Context(), name, arguments...)
	command.Dir, command.Env, command.Stderr = directory, append(os.Environ(), environment...), &diagnostics
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &diagnostics)
	}
	return output
}

func need(t *testing.T, tool string) {
	t.Helper()
	if _, err := exec.LookPath(tool); err != nil {
		missingTool(t, err)
	}
}

// commandLineScripts builds kiln, and runs the testscript files that match a pattern.
func commandLineScripts(t *testing.T, pattern string) {
	bin := t.TempDir()
	execute(t, ".", nil, "go", "build", "-o", bin, module+"/cmd/kiln")
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	examples, err := filepath.Abs("../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files:    files,
		Deadline: time.Now().Add(scriptTimeout),
		Setup: func(env *testscript.Env) error {
			cache, err := os.UserCacheDir()
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("EXAMPLES", examples)
			env.Setenv("BIN", bin)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": exitStatus, "truncate": truncateFile, "flip": flipByte,
		},
	})
}

// exitStatus is `status N COMMAND...`.
func exitStatus(script *testscript.TestScript, _ bool, arguments []string) {
	got := 0
	err := script.Exec(arguments[1], arguments[2:]...)
	if exit, ok := err.(*exec.ExitError); ok {
		got, err = exit.ExitCode(), nil
	}
	script.Check(err)
	if strconv.Itoa(got) != arguments[0] {
		script.Fatalf("the exit status is %d", got)
	}
}

// truncateFile is `truncate FROM TO LENGTH`.
func truncateFile(script *testscript.TestScript, _ bool, arguments []string) {
	editFile(script, arguments, func(data []byte, length int) []byte { return data[:length] })
}

// flipByte is `flip FROM TO OFFSET`.
func flipByte(script *testscript.TestScript, _ bool, arguments []string) {
	editFile(script, arguments, func(data []byte, offset int) []byte {
		data[offset] ^= 0xff
		return data
	})
}

func editFile(script *testscript.TestScript, arguments []string, edit func(data []byte, number int) []byte) {
	number, err := strconv.Atoi(arguments[2])
	script.Check(err)
	script.Check(os.WriteFile(script.MkAbs(arguments[1]), edit([]byte(script.ReadFile(arguments[0])), number), 0o644))
}

func TestCommandLine(t *testing.T) { commandLineScripts(t, "cli/*.txtar") }

func TestCommandLineOnRV32(t *testing.T) {
	needRV32(t)
	commandLineScripts(t, "cli/rv32/*.txtar")
}

// The module comes from a git repository of the working tree, and its dependencies from the module
// cache, so nothing is downloaded.
func TestGoInstall(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles everything again")
	}
	need(t, "git")
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	repository, home := t.TempDir(), t.TempDir()
	git := func(arguments ...string) {
		execute(t, checkout, []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=" + checkout, "GIT_CONFIG_GLOBAL=" + os.DevNull},
			"git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, arguments...)...)
	}
	git("init", "--quiet")
	git("add", "--all")
	git("commit", "--quiet", "--message", "Snapshot")

	downloads := filepath.Join(strings.TrimSpace(string(execute(t, ".", nil, "go", "env", "GOMODCACHE"))), "cache", "download")
	execute(t, home, []string{
		"GOBIN=" + home, "GOMODCACHE=" + filepath.Join(home, "modules"), "GOPROXY=file://" + downloads,
		"GONOPROXY=" + module, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", "-modcacherw", module+"/cmd/kiln@latest")

	const source = "enum Unit { Celsius = 'C' }\nconst reading: number = 21.5;\nconsole.log(`${reading} ${Unit.Celsius}`);\n"
	if err := os.WriteFile(filepath.Join(home, "hello.ts"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	checkOutput(t, []byte("21.5 C\n"), execute(t, home, nil, filepath.Join(home, "kiln"), "run", "hello.ts"))
}
