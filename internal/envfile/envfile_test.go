package envfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const sample = `# The network
SSID = Café du coin 
export PASSWORD='a#b $c\d "e"' # a comment

EMPTY=
URL=https://example.com/?a=b
PEM="one
two"
`

func TestEveryWayOfSavingGivesTheSame(t *testing.T) {
	want := []Variable{
		{"SSID", "Café du coin"}, {"PASSWORD", `a#b $c\d "e"`}, {"EMPTY", ""}, {"URL", "https://example.com/?a=b"}, {"PEM", "one\ntwo"},
	}
	windows := strings.ReplaceAll(sample, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"plain": sample, "unended": strings.TrimSpace(sample), "marked": "\ufeff" + windows, "wide": wide} {
		path := filepath.Join(t.TempDir(), ".env")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Read(path)
		if difference := cmp.Diff(want, got); err != nil || difference != "" {
			t.Errorf("%s: %v\n%s", name, err, difference)
		}
	}
}

func TestRefusalsNameTheLineAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nsecret\n\n":        ".env:3: a line must be NAME=VALUE",
		"A='x\ny'\nB=secret #1": ".env:3: the # after B",
		"A=1\r\nB='secret\r\n":  ".env:2: the value of B has no closing quote",
		`A="secret\n"`:          ".env:1: the value of A has a backslash",
		"A='it's secret'":       ".env:1: the value of A goes on",
		"A=1\nA=secret":         ".env:2: A is set twice",
	} {
		if _, err := parse(".env", text); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v, not %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		variables, err := parse(".env", text)
		if err != nil {
			return
		}
		var again strings.Builder
		for _, variable := range variables {
			if strings.Contains(variable.Value, "'") {
				return
			}
			again.WriteString(variable.Name + "='" + variable.Value + "'\n")
		}
		got, err := parse(".env", again.String())
		if difference := cmp.Diff(variables, got); err != nil || difference != "" {
			t.Errorf("written out and read again: %v\n%s", err, difference)
		}
	})
}
