package project

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/internal/machinecode"
)

const everySetting = `{"version": 1, "name": "oven", "entry": "src/main é.ts", "native": "c", "target": "esp32c3", "snapshot": true,
"heap": "24k", "quota": 5000, "readLimit": "1k", "priority": 3, "onFailure": "sleep", "grace": "50ms", "sleep": "2m",
"rights": ["device", "apps"], "aot": "all", "profile": "app.pprof", "flashBudget": "2.5x"}`

func TestFoundFromASubfolder(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "\ufeff" + strings.ReplaceAll(everySetting, "\n", "\r\n")
	if os.MkdirAll("src/deep", 0o777) != nil || os.WriteFile(FileName, []byte(text), 0o666) != nil || os.WriteFile("src/main é.ts", nil, 0o666) != nil {
		t.Fatal("cannot make the project")
	}
	t.Chdir("src/deep")
	want := Project{Folder: "../..", Entry: "../../src/main é.ts", Native: "../../c", Target: "esp32c3", Snapshot: true, App: apps.Config{
		Name: "oven", Heap: 24 << 10, Quota: 5000, ReadLimit: 1024, Priority: 3, OnFailure: apps.SleepDevice,
		Grace: 50 * time.Millisecond, Sleep: 2 * time.Minute, Rights: apps.RightDevice | apps.RightApps,
	}}
	for _, test := range []struct{ file, entry, name string }{
		{"", want.Entry, "oven"}, {"../main é.ts", "../main é.ts", "oven"}, {"probe.ts", "probe.ts", "probe"},
	} {
		got, err := App(test.file)
		want.Entry, want.App.Name, want.Machine = test.entry, test.name, machinecode.Settings{}
		if test.name == "oven" {
			want.Machine = machinecode.Settings{Scope: machinecode.All, Profile: "../../app.pprof", Budget: machinecode.Budget{Times: 2.5}}
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", test.file, err, diff)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"name\": \"a\",\n\"heep\": 1}":   `kiln.json:3: there is no setting "heep"; the settings are aot, entry, flashBudget, grace, heap,`,
		"{\"heap\": \"1k\",\n\"heap\": 2048}": "kiln.json:2: heap is set twice",
		"{\n\"heap\": \"1k\",\n}":             "kiln.json:3: this is not JSON",
		"":                                    "kiln.json:1: this is not JSON",
		"null":                                "must be an object",
		`{"version": 2, "new": 1}`:            "has version 2, and this kiln reads version 1",
		`{"heap": "lots"}`:                    "heap: a size is a whole number",
		`{"heap": 8}`:                         "out of range",
		`{"name": "my app"}`:                  "cannot name an app",
		`{"entry": null}`:                     "entry: it must be a string, not null",
		`{"priority": 17}`:                    "a priority is from 1 to 16",
		`{"rights": ["root"]}`:                `the rights are device and apps, not "root"`,
		`{"grace": 5}`:                        `grace: it must be a time such as "500ms"`,
	} {
		if _, err := parse(FileName, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, which lacks %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everySetting)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parse(FileName, []byte(text))
		if err != nil {
			return
		}
		if p.App.Name, p.App.Heap = "app", max(p.App.Heap, 1024); p.App.Check() != nil {
			t.Errorf("it was accepted, and yet %v", p.App.Check())
		}
	})
}
