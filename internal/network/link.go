package network

import (
	"io"
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// link is a descriptor that Go's poller watches, or the reason that there is none.
type link struct {
	err           error
	device        *Device
	file          descriptor
	raw           syscall.RawConn
	local, remote netip.AddrPort
	secure        *session

	readable, writable watch
}

type descriptor interface {
	io.Closer
	syscall.Conn
}

// watch is the wait for one direction of a link.
type watch struct {
	events int16
	wait   func(func(uintptr) bool) error
	active atomic.Bool
}

func (d *Device) newLink(file descriptor, local, remote net.Addr) *link {
	l := &link{device: d, file: file, local: addressOf(local), remote: addressOf(remote)}
	if l.raw, l.err = file.SyscallConn(); l.err == nil {
		l.readable.events, l.readable.wait = unix.POLLIN, l.raw.Read
		l.writable.events, l.writable.wait = unix.POLLOUT, l.raw.Write
	}
	return l
}

func addressOf(address net.Addr) netip.AddrPort {
	if known, ok := address.(interface{ AddrPort() netip.AddrPort }); ok {
		return netip.AddrPortFrom(known.AddrPort().Addr().Unmap(), known.AddrPort().Port())
	}
	return netip.AddrPort{}
}

func addressFromKernel(address unix.Sockaddr) netip.AddrPort {
	switch address := address.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(address.Addr), uint16(address.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(address.Addr).Unmap(), uint16(address.Port))
	}
	return netip.AddrPort{}
}

func nonBlockingFile(conn syscall.Conn) (file *os.File, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	if failure := raw.Control(func(fd uintptr) {
		var copied int
		if copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0); err == nil {
			file = os.NewFile(uintptr(copied), "socket")
		}
	}); failure != nil {
		return nil, failure
	}
	return file, err
}

func (l *link) close() {
	if l.secure != nil && l.err == nil {
		_ = l.secure.end() // The peer may have gone.
	}
	if l.file != nil {
		_ = l.file.Close() // The descriptor is released whatever the result.
	}
}

// call makes a system call. If that would block, the device is woken once it would not.
func (l *link) call(w *watch, operation func(fd int) (int, error)) (count int, err error) {
	// Every waiter tries again at every wake, and most are still waiting.
	if w != nil && w.active.Load() {
		return 0, Wait
	}
	if failure := l.raw.Control(func(fd uintptr) { count, err = operation(int(fd)) }); failure != nil {
		return 0, failure
	}
	if err != unix.EAGAIN || w == nil {
		return count, err
	}
	w.active.Store(true)
	go func() {
		// It fails only when the link is closed.
		_ = w.wait(func(fd uintptr) bool {
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: w.events}}, 0)
			return ready != 0
		})
		w.active.Store(false)
		l.device.wake()
	}()
	return 0, Wait
}

func (l *link) read(buffer []byte) (int, error) {
	return l.call(&l.readable, func(fd int) (int, error) { return unix.Read(fd, buffer) })
}

func (l *link) write(bytes []byte) (int, error) {
	return l.call(&l.writable, func(fd int) (int, error) { return unix.SendmsgN(fd, bytes, nil, nil, unix.MSG_NOSIGNAL) })
}

func (l *link) receive(buffer []byte) (count int, sender netip.AddrPort, err error) {
	count, err = l.call(&l.readable, func(fd int) (int, error) {
		count, from, err := unix.Recvfrom(fd, buffer, 0)
		sender = addressFromKernel(from)
		return count, err
	})
	return count, sender, err
}

func (l *link) send(bytes []byte, receiver netip.AddrPort) (int, error) {
	var to unix.Sockaddr = &unix.SockaddrInet6{Addr: receiver.Addr().As16(), Port: int(receiver.Port())}
	if receiver.Addr().Is4() && l.local.Addr().Is4() {
		to = &unix.SockaddrInet4{Addr: receiver.Addr().As4(), Port: int(receiver.Port())}
	}
	return l.call(&l.writable, func(fd int) (int, error) { return len(bytes), unix.Sendto(fd, bytes, 0, to) })
}

func (l *link) accept() (*link, error) {
	for {
		var peer unix.Sockaddr
		fd, err := l.call(&l.readable, func(fd int) (accepted int, err error) {
			accepted, peer, err = unix.Accept4(fd, unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC)
			return accepted, err
		})
		if err == unix.ECONNABORTED {
			continue
		} else if err != nil {
			return nil, err
		}
		if !l.device.reaches(true) {
			_ = unix.Close(fd) // Nothing reaches a device that has no network.
			continue
		}
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1) // It only affects speed.
		accepted := l.device.newLink(os.NewFile(uintptr(fd), "socket"), nil, nil)
		accepted.local, accepted.remote = l.local, addressFromKernel(peer)
		return accepted, nil
	}
}
