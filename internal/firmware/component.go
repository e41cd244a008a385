package firmware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	espidf "github.com/kiln/kiln/esp-idf-component"
	"github.com/kiln/kiln/internal/generated"
	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/native"
	"github.com/kiln/kiln/internal/project"
	"github.com/kiln/kiln/internal/remote"
	"github.com/kiln/kiln/romgen"
	vendorc "github.com/kiln/kiln/vendor-c"
)

// Paths within a copy of the component. Its CMakeLists.txt has them too.
const (
	engineFolder = "vendor-c"
	nativeFolder = "project/native"
	bakedFile    = "project/baked_generated.c"
	compiledFile = "project/compiled_generated.c"
	stockFolder  = "firmware"
	romFile      = "generated/rom_generated.c"
)

// manifestFile lists what the last copy wrote, which is all that the next may replace or remove.
const (
	manifestFile   = "kiln-files.txt"
	manifestHeader = "# Written by kiln firmware, format 1. The next copy replaces these files."
)

// Contents say what goes into a firmware, beside the platform. All are optional.
type Contents struct {
	// Engine is the folder of a fork of vendor-c.
	Engine string
	// Native is a folder of native modules. The default is the project's.
	Native string
	// App is the source or the image of an app to bake in.
	App string
	// Snapshot runs the app's start-up now. The default is the project's setting.
	Snapshot *bool
	// Machine says what of the app becomes machine code. The defaults are the project's.
	Machine machinecode.Settings
}

// WriteComponent writes a copy of the component that needs nothing outside itself but ESP-IDF. It opens
// the key only to sign a baked app.
func (b Builder) WriteComponent(ctx context.Context, folder string, contents Contents) error {
	files, err := b.component(ctx, contents)
	if err != nil {
		return err
	}
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.HasPrefix(name, stockFolder+"/") })
	return writeCopy(folder, files)
}

func (b Builder) component(ctx context.Context, c Contents) (generated.Files, error) {
	p, err := project.Of(c.App)
	if err != nil {
		return nil, err
	}
	c.Native = cmp.Or(c.Native, p.Native)
	files := generated.Files{}
	if c.App != "" {
		if err := b.bake(ctx, c, files); err != nil {
			return nil, err
		}
	}
	engine, err := c.engine()
	if err != nil {
		return nil, err
	}
	err = errors.Join(addTree(files, "", espidf.Sources, nil), addTree(files, engineFolder, engine, isBuilt))
	if err != nil || c.Native == "" {
		return files, err
	}
	sources, rom, err := native.ForFirmware(c.Native, engine)
	if err != nil {
		return nil, err
	}
	files[path.Join(engineFolder, romFile)] = rom
	return files, addTree(files, nativeFolder, sources, nil)
}

// engine gives the engine's tree. A fork's generated files are made anew, in memory, since they may be stale.
func (c Contents) engine() (fs.FS, error) {
	if c.Engine == "" {
		return vendorc.Sources, nil
	}
	fork := os.DirFS(c.Engine)
	if _, err := fs.Stat(fork, "include/kiln_device.h"); err != nil {
		return nil, fmt.Errorf("%s is not a copy of Kiln's engine; kiln fork init makes one", c.Engine)
	}
	files := generated.Files{}
	if err := addTree(files, "", fork, nil); err != nil {
		return nil, fmt.Errorf("reading the engine in %s: %w", c.Engine, err)
	}
	fresh, err := romgen.Standard(fork)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, fresh)
	tree := fstest.MapFS{}
	for name, data := range files {
		tree[name] = &fstest.MapFile{Data: data}
	}
	return tree, nil
}

// isBuilt leaves out what only romgen reads, so that a project's own tools do not trip on it.
func isBuilt(name string) bool {
	return !strings.HasPrefix(name, "library/") && !strings.HasPrefix(name, "tables/") &&
		path.Ext(name) != ".ts" && path.Ext(name) != ".go"
}

// addTree adds the files that keep accepts, or all if it is nil. Hidden folders are left out.
func addTree(files generated.Files, folder string, tree fs.FS, keep func(name string) bool) error {
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && (keep == nil || keep(name)):
			files[path.Join(folder, name)], err = fs.ReadFile(tree, name)
		}
		return err
	})
}

func (b Builder) bake(ctx context.Context, c Contents, files generated.Files) error {
	p, err := project.App(c.App)
	if err != nil {
		return err
	}
	p.Native, p.Snapshot = c.Native, *cmp.Or(c.Snapshot, &p.Snapshot)
	settings := p.Machine
	p.Machine = c.Machine.Or(settings)
	built, err := remote.CompileForFirmware(ctx, p, b.Progress)
	if err != nil {
		return err
	}
	if built.Code != nil {
		files[compiledFile] = built.Code.C
		_, _ = fmt.Fprintf(b.Progress, "%d of the app's %d functions have machine code.\n", built.Code.Compiled, built.Code.Functions)
		if p.Machine != settings {
			_, _ = fmt.Fprintf(b.Progress, "A later kiln deploy gets it only with the same --aot flags, or with those settings in %s.\n", project.FileName)
		}
	}
	key, err := b.Key()
	if err != nil {
		return err
	}
	signed, err := link.Package(built.App, key)
	if err != nil {
		return err
	}
	text := []byte("/* Generated by kiln firmware: a signed app. DO NOT EDIT. */\n#include <stdint.h>\n\n")
	text = fmt.Appendf(text, "const uint32_t kiln_esp_baked_size = %d;\n_Alignas(16) const uint8_t kiln_esp_baked[] = {", len(signed))
	for row := range slices.Chunk(signed, 32) {
		text = append(text, '\n')
		for _, value := range row {
			text = fmt.Appendf(text, "%d,", value)
		}
	}
	files[bakedFile] = append(text, "\n};\n"...)
	return nil
}

// writeCopy leaves unchanged files alone, so that ESP-IDF compiles only what differs.
func writeCopy(folder string, files generated.Files) error {
	manifest, err := os.ReadFile(filepath.Join(folder, manifestFile))
	previous := strings.Split(strings.ReplaceAll(string(manifest), "\r\n", "\n"), "\n")
	if entries, _ := os.ReadDir(folder); len(entries) > 0 && (err != nil || previous[0] != manifestHeader) {
		return fmt.Errorf("%s has files that kiln did not write; name an empty or a new folder", folder)
	}
	for _, name := range previous[1:] {
		if _, kept := files[name]; !kept && filepath.IsLocal(name) {
			if err := os.Remove(filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	// The list comes first, so that a copy which was cut short can be finished.
	list := manifestHeader + "\n" + strings.Join(slices.Sorted(maps.Keys(files)), "\n") + "\n"
	if err := (generated.Files{manifestFile: []byte(list)}).Write(folder); err != nil {
		return err
	}
	return files.Write(folder)
}
