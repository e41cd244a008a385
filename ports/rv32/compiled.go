package rv32

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/kiln/kiln/compiler/aot"
	"github.com/kiln/kiln/internal/cbuild"
)

// Engine describes the standard firmware, for WithCompiled.
func Engine() (cbuild.Program, error) { return firmwareProgram(), CheckTools() }

// WithCompiled returns the path of a firmware that also has the C which package aot wrote for some
// images. The engine is compiled and linked into one object first, so that other programs reuse it.
func WithCompiled(ctx context.Context, engine cbuild.Program, sources ...[]byte) (string, error) {
	firmware := firmwareProgram()
	engine.Name, engine.Variant = engine.Name+"-object", nil
	engine.LinkFlags = append([]string{"-r", "-nostdlib", "-T/dev/null", "-Wl,--no-gc-sections", "-flinker-output=nolto-rel"}, compactFlags...)
	object, err := engine.Build(ctx)
	if err != nil {
		return "", fmt.Errorf("building the engine for rv32: %w", err)
	}

	files := fstest.MapFS{}
	firmware.Name, firmware.Variant, firmware.Units = "rv32-compiled", nil, []cbuild.Unit{{Path: "compiled/attach.c"}}
	var declarations, attempts []string
	for i, source := range sources {
		name := fmt.Sprintf("%s_%d", aot.AttachName, i)
		files[name+".c"] = &fstest.MapFile{Data: source}
		firmware.Units = append(firmware.Units, cbuild.Unit{
			Path: "compiled/" + name + ".c", Flags: append(slices.Clone(aot.CFlags), "-D"+aot.AttachName+"="+name),
		})
		declarations, attempts = append(declarations, "JS_BOOL "+name+"(JSContext *ctx);\n"), append(attempts, name+"(ctx)")
	}
	files["attach.c"] = &fstest.MapFile{Data: fmt.Appendf(nil, "#include \"kiln.h\"\n%sJS_BOOL %s(JSContext *ctx) { return %s; }\n",
		strings.Join(declarations, ""), aot.AttachName, strings.Join(attempts, " || "))}
	firmware.Trees["compiled"] = files
	firmware.LinkFlags = append([]string{object}, firmware.LinkFlags...)
	path, err := firmware.Build(ctx)
	if err != nil {
		return "", fmt.Errorf("compiling the generated C for rv32: %w", err)
	}
	return path, nil
}
