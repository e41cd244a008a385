// Package firmware builds Kiln's firmware with the user's ESP-IDF, and writes it to a board with esptool.
// docs/firmware.md is its manual.
package firmware

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	espidf "github.com/kiln/kiln/esp-idf-component"
	"github.com/kiln/kiln/internal/generated"
	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/project"
)

// Chips are those that the stock firmware is for.
var Chips = espidf.Chips

// Linux is ESP-IDF's target that runs a firmware as a process.
const Linux = "linux"

// What a build leaves in its folder, beside the images.
const (
	// workFolder has the copy of the component, and ESP-IDF's build folder.
	workFolder  = "idf"
	requestFile = "request.json"
	factoryFile = "factory.bin"
	programFile = "kiln.elf"
	reportFile  = "size.txt"
)

const requestVersion = 1

// Request is what the user asks of a build. What it leaves out comes from the project.
type Request struct {
	Contents
	// Target is one of Chips, or Linux.
	Target string
	// Settings is a file of sdkconfig lines, which follow the stock ones.
	Settings string
	// Partitions is a partition table in CSV, in place of the stock one.
	Partitions string
}

// Builder builds and flashes for one user.
type Builder struct {
	Key func() (*keys.Key, error)
	// Results gets reports, and Progress all else, such as the tools' own output.
	Results, Progress io.Writer
}

// CheckTarget says why there is no firmware for a target, if there is none.
func CheckTarget(target string) error {
	switch {
	case target == "":
		return fmt.Errorf("name the chip with --target, or with \"target\" in %s: %s", project.FileName, strings.Join(Chips, ", "))
	case target != Linux && !slices.Contains(Chips, target):
		return fmt.Errorf("there is no firmware for %q; the chips are %s", target, strings.Join(Chips, ", "))
	}
	return nil
}

// DefaultFolder is where a project's firmware for a target is built.
func DefaultFolder(p project.Project, target string) string {
	return filepath.Join(p.Folder, "build", "firmware", target)
}

// Build builds a firmware in a folder, and reports its size.
func (b Builder) Build(ctx context.Context, request Request, folder string) error {
	if err := CheckTarget(request.Target); err != nil {
		return err
	}
	work, err := filepath.Abs(filepath.Join(folder, workFolder))
	if err != nil {
		return err
	}
	if at := strings.IndexAny(work, ";[]\"\\$#\n"); at >= 0 {
		return fmt.Errorf("ESP-IDF cannot build in %s, because of the %q in it; name another folder with --output", work, work[at])
	}
	idf, err := FindIDF(ctx)
	if err != nil {
		return err
	}
	files, err := b.project(ctx, request)
	if err != nil {
		return err
	}
	key, err := b.Key()
	if err != nil {
		return err
	}
	// From here on the folder does not pass for a finished build.
	if err := removeFiles(folder, planFile, factoryFile); err != nil {
		return err
	}
	if err := b.runIDF(ctx, idf, work, request.Target, files); err != nil {
		return err
	}
	outputs, err := collect(filepath.Join(work, "build"), request.Target, key)
	if err != nil {
		return err
	}
	if outputs[requestFile], err = request.encode(folder); err != nil {
		return err
	}
	if err := errors.Join(outputs.Write(folder), os.Chmod(filepath.Join(folder, programFile), 0o755)); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(b.Progress, "\nThe firmware for %s is in %s\n", request.Target, folder)
	_, err = b.Results.Write(outputs[reportFile])
	return err
}

func removeFiles(folder string, names ...string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// project gives the component, with the stock firmware's project in it as the request would have it.
func (b Builder) project(ctx context.Context, r Request) (generated.Files, error) {
	p, err := project.Of(r.App)
	if err != nil {
		return nil, err
	}
	settings, err := readText(r.Settings, p, "sdkconfig.defaults")
	if err != nil {
		return nil, err
	}
	partitions, err := readText(r.Partitions, p, "partitions.csv")
	if err != nil {
		return nil, err
	}
	files, err := b.component(ctx, r.Contents)
	if err != nil {
		return nil, err
	}
	files[settingsFile(r.Target)] = slices.Concat(files[settingsFile(r.Target)], settings, []byte("\n"))
	if partitions != nil {
		files[path.Join(stockFolder, "partitions.csv")] = partitions
	}
	files[path.Join(stockFolder, "version.txt")] = []byte(version())
	return files, nil
}

// settingsFile is the last of the defaults that ESP-IDF reads.
func settingsFile(target string) string { return path.Join(stockFolder, "sdkconfig.defaults."+target) }

// readText reads a file that the user named, or else the project's file of the usual name, or else gives
// nil. ESP-IDF's readers do not expect a byte order mark.
func readText(named string, p project.Project, usual string) ([]byte, error) {
	if named == "" && p.Folder == "" {
		return nil, nil
	}
	text, err := os.ReadFile(cmp.Or(named, filepath.Join(p.Folder, usual)))
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n")), err
}

// version is kiln's own, cut to what an ESP-IDF image can hold.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[:min(len(info.Main.Version), 31)]
	}
	return "devel"
}

func (b Builder) runIDF(ctx context.Context, idf Tool, work, target string, files generated.Files) error {
	component, build := filepath.Join(work, "kiln"), filepath.Join(work, "build")
	stock := filepath.Join(component, stockFolder)

	// ESP-IDF reads the defaults only while there is no sdkconfig, and its build folder is bound to these
	// paths. So a change to either starts afresh.
	const stampFile = stockFolder + "/stamp.txt"
	files[stampFile] = fmt.Appendf(nil, "%q %q %q %q %q\n%s%s", work, target, idf.Command, idf.Version, os.Getenv("IDF_PATH"),
		files[path.Join(stockFolder, "sdkconfig.defaults")], files[settingsFile(target)])
	if stamp, err := os.ReadFile(filepath.Join(component, stampFile)); err == nil && !bytes.Equal(stamp, files[stampFile]) {
		if err := errors.Join(os.RemoveAll(build), removeFiles(stock, "sdkconfig")); err != nil {
			return err
		}
	}
	if err := writeCopy(component, files); err != nil {
		return err
	}

	arguments := []string{"-C", stock, "-B", build, "-DIDF_TARGET=" + target, "build"}
	if target == Linux {
		arguments = append([]string{"--preview"}, arguments...)
	}
	command := idf.command(ctx, b.Progress, arguments...)
	// What the shell has set for another project must not reach this one.
	command.Env = append(os.Environ(), "IDF_TARGET="+target, "SDKCONFIG_DEFAULTS=")
	if err := command.Run(); err != nil {
		return fmt.Errorf("ESP-IDF could not build the firmware (%w); its messages are above", cmp.Or(context.Cause(ctx), err))
	}
	return nil
}

// storedRequest has paths that lead from the build's folder, so that the project may move.
type storedRequest struct {
	Version int
	Request
}

func (r *Request) paths() []*string {
	return []*string{&r.Engine, &r.Native, &r.App, &r.Settings, &r.Partitions, &r.Machine.Profile}
}

func (r Request) encode(folder string) ([]byte, error) {
	base, err := filepath.Abs(folder)
	for _, path := range r.paths() {
		if *path != "" && err == nil {
			if *path, err = filepath.Abs(*path); err == nil {
				*path, err = filepath.Rel(base, *path)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(storedRequest{requestVersion, r}, "", "  ")
}

// lastRequest gives the request of the last build in a folder, or a plain one if there was none.
func lastRequest(folder, target string) (Request, error) {
	path := filepath.Join(folder, requestFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Request{Target: target}, nil
	} else if err != nil {
		return Request{}, err
	}
	var stored storedRequest
	if json.Unmarshal(text, &stored) != nil || stored.Version != requestVersion || stored.Target != target {
		return Request{}, fmt.Errorf("%s is not this kiln's record of a build for %s; run kiln firmware build again", path, target)
	}
	for _, path := range stored.paths() {
		if *path != "" {
			*path = filepath.Join(folder, *path)
		}
	}
	return stored.Request, nil
}
