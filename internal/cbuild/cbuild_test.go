package cbuild

import (
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

func greeter(t *testing.T, header string) Program {
	if _, err := exec.LookPath("cc"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	return Program{
		Name:     "greeter",
		Compiler: "cc",
		Trees: map[string]fs.FS{"src": fstest.MapFS{
			"main.c":     {Data: []byte("#include <stdio.h>\n#include \"greeting.h\"\nint main(void) { fputs(GREETING, stdout); }")},
			"greeting.h": {Data: []byte(header)},
		}},
		Units:     []Unit{{Path: "src/main.c"}},
		LinkFlags: []string{"-lc"},
	}
}

func useEmptyCache(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", folder)
	t.Setenv("HOME", folder)
}

func TestConcurrentBuildsShareOneResult(t *testing.T) {
	useEmptyCache(t)
	for _, greeting := range []string{"hello", "a changed header"} {
		program := greeter(t, `#define GREETING "`+greeting+`"`)
		files := make([]os.FileInfo, 4)
		var group sync.WaitGroup
		for i := range files {
			group.Go(func() {
				executable, err := program.Build(t.Context())
				if err != nil {
					t.Error(err)
					return
				}
				if output, err := exec.Command(executable).Output(); string(output) != greeting {
					t.Errorf("got %q and %v, want %q", output, err, greeting)
				}
				files[i], _ = os.Stat(executable)
			})
		}
		group.Wait()
		for _, file := range files {
			if !os.SameFile(file, files[0]) {
				t.Error("the program was built more than once")
			}
		}
	}
}

func TestFailureIsReportedAndNotCached(t *testing.T) {
	useEmptyCache(t)
	for range 2 {
		if _, err := greeter(t, "#error on purpose").Build(t.Context()); err == nil || !strings.Contains(err.Error(), "greeting.h:1") {
			t.Errorf("got %v, want the compiler's message", err)
		}
	}
}
