package link

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"go.bug.st/serial"
	"golang.org/x/sys/unix"
)

const baudRate = 115200

// ErrBusy says that another program has a port open.
var ErrBusy = errors.New("is in use: stop the kiln dev, logs or repl, or the serial monitor, that has it open")

// serialPort is a port with a second descriptor, which holds its lock. Writes go through that one, because
// closing it ends a write that a stalled device has blocked.
type serialPort struct {
	serial.Port
	locked *os.File
}

func (p serialPort) Write(data []byte) (int, error) { return p.locked.Write(data) }

func (p serialPort) Close() error { return errors.Join(p.Port.Close(), p.locked.Close()) }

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
	// What has waited in the buffer is of an earlier time.
	_ = port.ResetInputBuffer()
	return serialPort{port, os.NewFile(uintptr(lock), path)}, nil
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
