// Package link is the host's end of the device link, which docs/link.md specifies.
package link

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"go.bug.st/serial"
	"golang.org/x/sys/unix"
)

const baudRate = 115200

// ErrBusy says that another program has a port open.
var ErrBusy = errors.New("is in use: stop the kiln dev, logs or repl, or the serial monitor, that has it open")

// serialPort is a port with the descriptor that holds its lock.
type serialPort struct {
	serial.Port
	lock int
}

func (p serialPort) Close() error { return errors.Join(p.Port.Close(), unix.Close(p.lock)) }

// openSerial leaves DTR and RTS as the system sets them, which is both at once. It is a difference
// between the two that resets a board.
func openSerial(path string) (io.ReadWriteCloser, error) {
	lock, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, explainOpen(path, err)
	}
	var port serial.Port
	if err = unix.Flock(lock, unix.LOCK_EX|unix.LOCK_NB); err == nil {
		port, err = serial.Open(path, &serial.Mode{BaudRate: baudRate})
	}
	if err != nil {
		_ = unix.Close(lock)
		return nil, explainOpen(path, err)
	}
	// The library's own lock would outlive a killed kiln on a pseudo-terminal, and does not bind root.
	_ = unix.IoctlSetInt(lock, unix.TIOCNXCL, 0)
	return serialPort{port, lock}, nil
}

func explainOpen(path string, err error) error {
	portError, _ := errors.AsType[*serial.PortError](err)
	switch {
	case errors.Is(err, syscall.EWOULDBLOCK), errors.Is(err, syscall.EBUSY):
		return fmt.Errorf("%s %w", path, ErrBusy)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("cannot open %s: %w; join the group that owns it, which is often dialout, and log in again", path, err)
	case portError != nil && portError.Code() == serial.InvalidSerialPort:
		return fmt.Errorf("%s is not a serial port", path)
	}
	return fmt.Errorf("cannot open %s: %w", path, err)
}
