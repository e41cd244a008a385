package link

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"go.bug.st/serial/enumerator"
)

// PortVariable names the environment variable that chooses a port.
const PortVariable = "KILN_PORT"

// Port is somewhere that a device may be.
type Port struct {
	Path string
	// Description says what is there, as far as is known without opening it.
	Description string
	Simulator   bool
	// identity outlasts the path, which can change when a device goes and returns. It may be empty.
	identity string
}

// bridges are the makers of the USB serial chips on ESP32 boards, by vendor ID. Other ports may belong to
// anything, so nothing is sent to one unless the user names it.
var bridges = map[string]string{"303A": "Espressif", "10C4": "Silicon Labs", "1A86": "WCH", "0403": "FTDI"}

// Ports lists the user's running simulators, and the USB serial ports that may be boards. It opens none.
func Ports() ([]Port, error) {
	ports := simulators()
	found, err := enumerator.GetDetailedPortsList()
	if err != nil {
		return nil, fmt.Errorf("cannot list the serial ports: %w", err)
	}
	for _, details := range found {
		// macOS has two names for a port, and opening the tty. one waits for a carrier.
		if maker, known := bridges[details.VID]; known && !strings.HasPrefix(details.Name, "/dev/tty.") {
			port := Port{Path: details.Name, Description: strings.TrimSpace(maker + " " + details.Product)}
			if details.SerialNumber != "" {
				port.identity = details.VID + ":" + details.PID + ":" + details.SerialNumber
			}
			ports = append(ports, port)
		}
	}
	return ports, nil
}

// ErrNoDevice says that there is no port to choose.
var ErrNoDevice = errors.New("no device was found: plug in a board, start kiln sim, or name a port with --port")

// ErrSeveral says that there is more than one.
var ErrSeveral = errors.New("there are several devices; choose one with --port or " + PortVariable)

// Choose gives the port at path, or if that is empty the one that PortVariable names, or else the only one.
func Choose(path string) (Port, error) {
	if path == "" {
		path = os.Getenv(PortVariable)
	}
	ports, err := Ports()
	switch {
	case path != "":
		if index := slices.IndexFunc(ports, func(port Port) bool { return port.Path == path }); index >= 0 {
			return ports[index], nil
		}
		return Port{Path: path}, nil
	case err != nil:
		return Port{}, err
	case len(ports) == 0:
		return Port{}, ErrNoDevice
	case len(ports) == 1:
		return ports[0], nil
	}
	var list string
	for _, port := range ports {
		list += "\n  " + port.Path + "  " + port.Description
	}
	return Port{}, fmt.Errorf("%w:%s", ErrSeveral, list)
}

// relocate gives the port's present path. A simulator that has gone has none, since its old pseudo-terminal
// may now be somebody's shell.
func (p Port) relocate() (string, bool) {
	if p.Path == "" {
		only, err := Choose("")
		return only.Path, err == nil
	} else if p.identity == "" {
		return p.Path, true
	}
	ports, _ := Ports() // With no list, the port is not there yet.
	ports = slices.DeleteFunc(ports, func(port Port) bool { return port.identity != p.identity })
	// Cheap bridges all have one serial number.
	if len(ports) == 1 {
		return ports[0].Path, true
	}
	return p.Path, slices.ContainsFunc(ports, func(port Port) bool { return port.Path == p.Path })
}

func simulatorFolder() (string, error) {
	folder, err := os.UserConfigDir()
	return filepath.Join(folder, "kiln", "simulators-1"), err
}

// Announce lets this user's commands find a simulator's port, until withdraw is called or the process
// ends. They follow a simulator that starts again with the same flash file, which may be empty.
func Announce(path, flashFile string) (withdraw func(), err error) {
	folder, err := simulatorFolder()
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err == nil && flashFile != "" {
		flashFile, err = filepath.Abs(flashFile)
	}
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(folder, "")
	if err != nil {
		return nil, err
	}
	// The lock shows that the simulator lives. A notice has its final name only once it is whole and locked.
	notice := file.Name() + ".port"
	_, err = file.WriteString(path + "\n" + flashFile)
	if err = errors.Join(err, syscall.Flock(int(file.Fd()), syscall.LOCK_EX), os.Rename(file.Name(), notice)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() {
		// A notice that is left behind is unlocked, and so is ignored.
		_ = os.Remove(notice)
		_ = file.Close()
	}, nil
}

func simulators() (ports []Port) {
	folder, err := simulatorFolder()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(folder) // Without the folder there is none.
	for _, entry := range entries {
		notice := filepath.Join(folder, entry.Name())
		if filepath.Ext(notice) != ".port" {
			continue
		}
		if !isLocked(notice) {
			_ = os.Remove(notice)
		} else if text, err := os.ReadFile(notice); err == nil {
			path, flashFile, _ := strings.Cut(string(text), "\n")
			ports = append(ports, Port{Path: path, Description: strings.TrimSpace("simulator " + flashFile), Simulator: true, identity: "simulator " + flashFile})
		}
	}
	slices.SortFunc(ports, func(a, b Port) int { return strings.Compare(a.Path, b.Path) })
	return ports
}

func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}
