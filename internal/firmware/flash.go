package firmware

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/project"
)

// DefaultBaud suits the common USB bridges.
const DefaultBaud = 460800

// FlashOptions say what to write, and where.
type FlashOptions struct {
	// Folder is a finished build, Kiln's or ESP-IDF's. If it is empty, the project's firmware is built first.
	Folder string
	// Target is the chip. The default is the build's, the project's, or what the board says.
	Target string
	// Port is as for link.Choose.
	Port string
	Baud int
	// Erase clears all of flash first: apps, settings and files.
	Erase bool
}

// Flash writes a firmware and enrols the user's key. It writes no other partition.
func (b Builder) Flash(ctx context.Context, options FlashOptions) error {
	esptool, err := FindEsptool(ctx)
	if err != nil {
		return err
	}
	port, err := chooseBoard(options.Port)
	if err != nil {
		return err
	}
	if options.Folder == "" {
		if options.Folder, err = b.refresh(ctx, esptool, port, options.Target); err != nil {
			return err
		}
	}
	// An absolute path is never taken for one of esptool's options.
	folder, err := filepath.Abs(options.Folder)
	if err != nil {
		return err
	}
	plan, err := readPlan(folder)
	if err != nil {
		return err
	}
	chip := plan.Esptool.Chip
	if cmp.Or(options.Target, chip) != chip {
		return fmt.Errorf("the firmware in %s is for %s, not %s", options.Folder, chip, options.Target)
	}
	built, err := plan.read(folder)
	if err != nil {
		return err
	}
	key, err := b.Key()
	if err != nil {
		return err
	}

	temporary, err := os.MkdirTemp("", "kiln-flash")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temporary) }()
	keyFile := filepath.Join(temporary, keyPartition+".bin")
	pieces, sector, err := built.enrolling(key, keyFile)
	if err != nil {
		return err
	}
	if err := os.WriteFile(keyFile, sector, 0o600); err != nil {
		return err
	}

	arguments := []string{"--chip", chip, "--port", port, "--baud", strconv.Itoa(cmp.Or(options.Baud, DefaultBaud))}
	if !plan.Esptool.Stub {
		arguments = append(arguments, "--no-stub")
	}
	arguments = append(arguments, esptool.verb("write-flash"))
	if options.Erase {
		arguments = append(arguments, "--erase-all")
	}
	for _, piece := range pieces {
		arguments = append(arguments, fmt.Sprintf("%#x", piece.offset), piece.path)
	}
	if err := esptool.command(ctx, b.Progress, arguments...).Run(); err != nil {
		return fmt.Errorf("esptool could not write to %s (%w). If it could not connect, hold the board's BOOT button while you reset it; "+
			"if it stopped partway, try --baud 115200", port, cmp.Or(context.Cause(ctx), err))
	}
	_, err = fmt.Fprintf(b.Results, "The %s on %s has Kiln's firmware, and obeys the key %s.\n", chip, port, keys.Fingerprint(key.Public()))
	return err
}

// chooseBoard is link.Choose, but a simulator is no candidate.
func chooseBoard(path string) (string, error) {
	if cmp.Or(path, os.Getenv(link.PortVariable)) == "" {
		ports, err := link.Ports()
		if err != nil {
			return "", err
		}
		switch boards := slices.DeleteFunc(ports, func(port link.Port) bool { return port.Simulator }); len(boards) {
		case 0:
			return "", errors.New("no board was found: plug one in, with a cable that carries data, or name its port with --port")
		case 1:
			return boards[0].Path, nil
		}
	}
	port, err := link.Choose(path)
	if err == nil && port.Simulator {
		err = fmt.Errorf("%s is a simulator, which has this kiln's firmware already", port.Path)
	}
	return port.Path, err
}

// refresh brings the project's firmware up to date, as it was last asked for, and gives its folder.
func (b Builder) refresh(ctx context.Context, esptool Tool, port, target string) (string, error) {
	p, err := project.Of("")
	if err != nil {
		return "", err
	}
	if target = cmp.Or(target, p.Target); target == "" {
		if target, err = detectChip(ctx, esptool, port); err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(b.Progress, "The board on %s has an %s.\n", port, target)
	}
	if err := CheckChip(target); err != nil {
		return "", err
	}
	folder := DefaultFolder(p, target)
	request, err := lastRequest(folder, target)
	if err != nil {
		return "", err
	}
	b.Results = b.Progress
	err = b.Build(ctx, request, folder)
	if _, missing := readPlan(folder); errors.Is(err, ErrNoIDF) && missing == nil {
		_, _ = fmt.Fprintf(b.Progress, "This shell has no ESP-IDF, so the firmware in %s is written as it was last built.\n", folder)
		return folder, nil
	}
	return folder, err
}

// CheckChip is CheckTarget, for what can be flashed.
func CheckChip(target string) error {
	if target == Linux {
		return errors.New("the linux target is a program to run, and cannot be flashed")
	}
	return CheckTarget(target)
}

var detectedChip = regexp.MustCompile(`(?m)^(?:Detecting chip type\.\.\. *|Connected to )(ESP[\w-]+)`)

func detectChip(ctx context.Context, esptool Tool, port string) (string, error) {
	text, err := esptool.output(ctx, "--port", port, esptool.verb("read-mac"))
	if err != nil {
		return "", err
	}
	match := detectedChip.FindStringSubmatch(text)
	if match == nil {
		return "", fmt.Errorf("esptool did not say which chip is on %s; name it with --target", port)
	}
	return strings.ToLower(strings.ReplaceAll(match[1], "-", "")), nil
}
