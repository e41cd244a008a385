package rv32

// A firmware with natives or machine code is linked from objects that are cached apart. The engine's
// has been optimised across its files already, so that the last link takes little time.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"testing/fstest"

	"github.com/kiln/kiln/compiler/aot"
	"github.com/kiln/kiln/internal/cbuild"
	vendorc "github.com/kiln/kiln/vendor-c"
)

// ErrNotAttached ends a run in which a firmware with machine code has none for some image.
var ErrNotAttached = errors.New("the firmware's machine code is for another image")

var relocatableFlags = []string{"-r", "-nostdlib", "-T/dev/null", "-Wl,--no-gc-sections"}

// Object describes an object for Link. The caller adds its own trees and units.
func Object(name string) (cbuild.Program, error) {
	return cbuild.Program{
		Name: name, Compiler: compiler, Trees: map[string]fs.FS{"vendor-c": vendorc.Sources},
		Flags: firmwareProgram().Flags, LinkFlags: relocatableFlags,
	}, askToInstall(missingForCompiling())
}

// Link returns the path of a firmware. native is an object with a ROM and the natives that it names, or
// empty for the standard ROM. compiled has objects of machine code, by the name of their attach function;
// if there are any, each image that the firmware runs must have its own.
func Link(ctx context.Context, native string, compiled map[string]string) (string, error) {
	objects, err := engineObjects(ctx, native == "")
	if err != nil {
		return "", fmt.Errorf("building the engine for rv32: %w", err)
	}
	if native != "" {
		objects = append(objects, native)
	}
	firmware := firmwareProgram()
	firmware.Name, firmware.Variant, firmware.Units = "rv32-linked", nil, nil
	if len(compiled) > 0 {
		names := slices.Sorted(maps.Keys(compiled))
		for _, name := range names {
			objects = append(objects, compiled[name])
		}
		firmware.Trees["compiled"] = fstest.MapFS{"attach.c": {Data: attachAny(names)}}
		firmware.Units = []cbuild.Unit{{Path: "compiled/attach.c", Flags: append([]string{"-Iports/rv32/firmware"}, sizeFlags...)}}
	}
	firmware.LinkFlags = append(objects, firmware.LinkFlags...)
	return firmware.Build(ctx)
}

// engineObjects joins the standard firmware's objects into one, and its ROM into another.
func engineObjects(ctx context.Context, withROM bool) ([]string, error) {
	standard := firmwareProgram()
	objects, err := standard.Objects(ctx)
	if err != nil {
		return nil, err
	}
	rom := slices.IndexFunc(standard.Units, func(unit cbuild.Unit) bool { return unit.Path == romUnit })
	parts := [][]string{slices.Concat(objects[:rom], objects[rom+1:])}
	if withROM {
		parts = append(parts, objects[rom:rom+1])
	}
	joined := make([]string, len(parts))
	for i, part := range parts {
		joined[i], err = cbuild.Program{
			Name: "rv32-engine", Compiler: compiler, Flags: standard.Flags,
			LinkFlags: slices.Concat(part, relocatableFlags, []string{"-flinker-output=nolto-rel"}, compactFlags),
		}.Build(ctx)
		if err != nil {
			return nil, err
		}
	}
	return joined, nil
}

func attachAny(names []string) []byte {
	text := fmt.Appendf(nil, "#include \"board.h\"\n#include \"kiln.h\"\n\nJS_BOOL %s(JSContext *ctx) {\n", aot.AttachName)
	for _, name := range names {
		text = fmt.Appendf(text, "    JS_BOOL %[1]s(JSContext *);\n    if (%[1]s(ctx))\n        return 1;\n", name)
	}
	return append(text, "    board_send(FRAME_NOT_ATTACHED, NULL, 0);\n    board_stop();\n}\n"...)
}

// EngineFlash is the standard firmware's Result.FlashBytes, or 0 if that cannot be built.
func EngineFlash(ctx context.Context) int {
	firmware, _ := Firmware(ctx)
	return requiredFlash(firmware, 0)
}
