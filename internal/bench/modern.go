package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// The harness catches a program's one line of output, and checks it after taking the time.
const (
	modernStart = `const harness = { write: console.log.bind(console), start: Date.now() };
console.log = (...parts) => { harness.output = parts.join(" "); };`
	modernEnd = `harness.elapsed = Date.now() - harness.start;
if (harness.output !== %s) throw new Error("wrong output: " + harness.output);
harness.write("elapsed_ms: " + harness.elapsed);
export {};`
)

// writeModernScript bundles a program with its packages, since other engines do not resolve those.
func writeModernScript(file, source string) error {
	output, err := os.ReadFile(strings.TrimSuffix(source, ".js") + ".out")
	if err != nil {
		return err
	}
	// A string always marshals.
	expected, _ := json.Marshal(strings.TrimSpace(string(output)))
	bundle := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{source}, Outfile: file, Bundle: true, Write: true, Format: esbuild.FormatESModule,
		Banner: map[string]string{"js": modernStart},
		Footer: map[string]string{"js": fmt.Sprintf(modernEnd, expected)},
	})
	if len(bundle.Errors) > 0 {
		return fmt.Errorf("%s: %s (`npm ci` installs the packages)", source, bundle.Errors[0].Text)
	}
	return nil
}

func modernSuite(folder string) (hostSuite, error) {
	suite := hostSuite{title: "Modern programs", ending: ".mjs", write: func(file, name string) error {
		return writeModernScript(file, filepath.Join(folder, name+".js"))
	}}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if name, isProgram := strings.CutSuffix(entry.Name(), ".js"); isProgram {
			suite.programs = append(suite.programs, name)
		}
	}
	return suite, err
}
