package selfaudit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/cbuild"
	vendorc "github.com/kiln/kiln/vendor-c"
)

const probeTimeout = time.Minute

// buildHost builds one program with every C probe, in which undefined behaviour traps.
func buildHost(ctx context.Context, checkout fs.FS, records []record) (string, error) {
	program := cbuild.Program{
		Name: "probes", Compiler: "cc", LinkFlags: []string{"-lm"}, Trees: map[string]fs.FS{},
		Flags: []string{"-std=gnu11", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", "-I" + engine + "/include", "-I" + recordsFolder},
		Units: []cbuild.Unit{{Path: recordsFolder + "/host/main.c"}, {Path: "list/probes.c"}},
	}
	for _, folder := range []string{engine, recordsFolder} {
		tree, err := fs.Sub(checkout, folder)
		if err != nil {
			return "", err
		}
		program.Trees[folder] = tree
	}
	for _, unit := range vendorc.Units() {
		program.Units = append(program.Units, cbuild.Unit{Path: engine + "/" + unit})
	}
	var declarations, entries strings.Builder
	for i, r := range records {
		if r.inC {
			program.Units = append(program.Units, cbuild.Unit{Path: r.path(".c"), Flags: []string{fmt.Sprint("-Dprobe=probe_", i)}})
			fmt.Fprintf(&declarations, "Probe probe_%d;\n", i)
			fmt.Fprintf(&entries, "{%q, probe_%d}, ", r.name, i)
		}
	}
	list := fmt.Appendf(nil, "#include \"host/probe.h\"\n%sconst NamedProbe probes[] = {%s{0}};\n", &declarations, &entries)
	program.Trees["list"] = fstest.MapFS{"probes.c": {Data: list}}
	return program.Build(ctx)
}

func runProbes(ctx context.Context, checkout fs.FS, records []record, mqjs string) error {
	host, err := buildHost(ctx, checkout, records)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "kiln-audit")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	var problems []error
	for _, r := range records {
		if err := r.probe(ctx, checkout, folder, host, mqjs); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", r.path(".js"), err))
		}
	}
	return errors.Join(problems...)
}

func (r record) probe(ctx context.Context, checkout fs.FS, folder, host, mqjs string) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	source, err := fs.ReadFile(checkout, r.path(".js"))
	if err != nil {
		return err
	}
	compiled, err := compiler.CompileSource(r.name+".js", source, compiler.Options{Script: true})
	if err != nil {
		return err
	}
	image, err := compiled.Encode()
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, host, r.name)
	command.Stdin = bytes.NewReader(image)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("the probe fails on Kiln: %w\n%s", err, bytes.TrimSpace(output))
	}
	if mqjs == "" || r.inC {
		return nil
	}
	script := filepath.Join(folder, r.name+".js")
	if err := os.WriteFile(script, source, 0o644); err != nil {
		return err
	}
	err = exec.CommandContext(ctx, mqjs, script).Run()
	if err == nil {
		return errors.New("it no longer differs: the probe passes on MQuickJS too")
	} else if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil
	}
	return err
}
