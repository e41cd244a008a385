package sim

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// line is a serial cable. The simulator holds both ends, so that it outlasts each host.
type line struct {
	board, host *os.File
	path        string
	watcher     *os.File
}

func openLine(terminal bool) (*line, error) {
	if !terminal {
		ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return nil, os.NewSyscallError("socketpair", err)
		}
		return &line{board: os.NewFile(uintptr(ends[0]), "board"), host: os.NewFile(uintptr(ends[1]), "host")}, nil
	}
	board, host, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot open a pseudo-terminal: %w", err)
	}
	l := &line{board: board, host: host, path: host.Name()}
	if _, err := term.MakeRaw(int(host.Fd())); err != nil {
		return nil, errors.Join(err, l.close())
	}
	l.unlockAfterEachHost()
	return l, nil
}

// unlockAfterEachHost does what closing a real port does: a host that was killed would otherwise leave it
// exclusive. Without inotify the port still serves hosts that end in order.
func (l *line) unlockAfterEachHost() {
	descriptor, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return
	}
	l.watcher = os.NewFile(uintptr(descriptor), "inotify")
	host, err := l.host.SyscallConn()
	if _, failure := unix.InotifyAddWatch(descriptor, l.path, unix.IN_CLOSE_WRITE); err != nil || failure != nil {
		return
	}
	go func() {
		for events := make([]byte, 256); err == nil; _, err = l.watcher.Read(events) {
			_ = host.Control(func(port uintptr) { _ = unix.IoctlSetInt(int(port), unix.TIOCNXCL, 0) })
		}
	}()
}

func (l *line) dial() (io.ReadWriteCloser, error) {
	descriptor, err := unix.FcntlInt(l.host.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("fcntl", err)
	}
	// So that closing it ends a read.
	if err := unix.SetNonblock(descriptor, true); err != nil {
		return nil, errors.Join(os.NewSyscallError("fcntl", err), unix.Close(descriptor))
	}
	return os.NewFile(uintptr(descriptor), "simulator"), nil
}

func (l *line) close() (err error) {
	if l.watcher != nil {
		err = l.watcher.Close()
	}
	return errors.Join(err, l.host.Close(), l.board.Close())
}
