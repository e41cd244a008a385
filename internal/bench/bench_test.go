package bench

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kiln/kiln/ports/rv32"
)

func writeFiles(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestProgramTable(t *testing.T) {
	if err := rv32.CheckTools(); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	files := map[string]string{
		"mquickjs.tsv": "header\nfill\t1000000\t0\t2048\t100\n",
		"fill.js":      "console.log(new Uint8Array(20000).length)",
		"fill.out":     "20000\n",
	}
	var table strings.Builder
	if err := Run(t.Context(), &table, Options{Programs: writeFiles(t, files), AOT: true}); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{
		`fill +\d+ +1000000 +[\d.]+ +no fit +2[012]\d\d\d +2048 +1[01]\.\d\d `,
		`fill +\d+ +[\d.]+ +[\d.]+ +[1-9]\d* +[\d.]+ +2[012]\d\d\d +1[01]\.\d\d\n`,
		`fill( +[\d.]+){4} +\|( +[\d.]+){4} +\S+\n`,
	} {
		if !regexp.MustCompile(row).MatchString(table.String()) {
			t.Errorf("no row matches %s in\n%s", row, &table)
		}
	}

	files["fill.out"] = "other\n"
	if err := Run(t.Context(), &table, Options{Programs: writeFiles(t, files)}); err == nil || !strings.Contains(err.Error(), "fill: wrong output") {
		t.Errorf("got %v, want the wrong output to be noticed", err)
	}
}

// The folder imitates only the shape of Octane's harness.
func TestOctaneChecksAreRun(t *testing.T) {
	files := map[string]string{"base.js": "var BenchmarkSuite = { suites: [], ResetRNG() {} };"}
	for _, name := range octanePrograms {
		files[name+".js"] = `BenchmarkSuite.suites.push({ benchmarks: [{ deterministicIterations: 10,
			Setup() {}, TearDown() {}, run() { if ("\101" !== "A") throw new Error("bad checksum"); } }] });`
	}
	var table strings.Builder
	if err := Run(t.Context(), &table, Options{Octane: writeFiles(t, files)}); err != nil || !strings.Contains(table.String(), "regexp") {
		t.Errorf("got %v and\n%s", err, &table)
	}

	files["splay.js"] = strings.Replace(files["splay.js"], `"A"`, `"B"`, 1)
	err := Run(t.Context(), &table, Options{Octane: writeFiles(t, files)})
	if err == nil || !strings.Contains(err.Error(), "splay in Kiln: Error: bad checksum") {
		t.Errorf("got %v, want splay's failure", err)
	}
}

func TestModernOutputIsChecked(t *testing.T) {
	files := map[string]string{"sum.js": "console.log(await 1, 2);", "sum.out": "1 2\n"}
	compare := func() (string, error) {
		var table strings.Builder
		suite, err := modernSuite(writeFiles(t, files))
		if err == nil {
			err = suite.compare(t.Context(), &table, nil)
		}
		return table.String(), err
	}
	if table, err := compare(); err != nil || !strings.Contains(table, "sum") {
		t.Errorf("got %v and\n%s", err, table)
	}
	files["sum.out"] = "3\n"
	if _, err := compare(); err == nil || !strings.Contains(err.Error(), "wrong output: 1 2") {
		t.Errorf("got %v, want the wrong output to be noticed", err)
	}
}
