// Package network is the host's side of kiln_network.h: sockets that never block, TLS, and a
// simulated Wi-Fi radio.
//
// Bytes go straight between an app's buffer and the kernel, whose own buffers give the
// back-pressure. Goroutines only connect, and wait for a socket to become ready.
package network

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
)

// Code is a KilnNetError.
type Code int32

// The codes, in the order of KilnNetError.
const (
	Wait Code = -1 - iota
	Failed
	NotFound
	Refused
	Reset
	TimedOut
	Unreachable
	InUse
	Denied
	Exhausted
	TooLong
	Invalid
	Certificate
	TLSFailed
	NoNetwork
	Password
)

func (c Code) Error() string { return "network error " + strconv.Itoa(int(c)) }

// Timeout is part of [net.Error].
func (c Code) Timeout() bool { return false }

// Temporary tells crypto/tls that a read which has to wait can be repeated.
func (c Code) Temporary() bool { return c == Wait }

var errnoCodes = map[syscall.Errno]Code{
	syscall.EAGAIN: Wait, syscall.ECONNREFUSED: Refused, syscall.ETIMEDOUT: TimedOut,
	syscall.ECONNRESET: Reset, syscall.EPIPE: Reset, syscall.ECONNABORTED: Reset, syscall.ENOTCONN: Reset,
	syscall.ENETUNREACH: Unreachable, syscall.EHOSTUNREACH: Unreachable, syscall.ENETDOWN: Unreachable,
	syscall.EADDRINUSE: InUse, syscall.EACCES: Denied, syscall.EPERM: Denied, syscall.EMSGSIZE: TooLong,
	syscall.EMFILE: Exhausted, syscall.ENFILE: Exhausted, syscall.ENOBUFS: Exhausted, syscall.ENOMEM: Exhausted,
	syscall.EINVAL: Invalid, syscall.EADDRNOTAVAIL: Invalid, syscall.EAFNOSUPPORT: Invalid,
}

// CodeOf classifies an error of this package.
func CodeOf(err error) Code {
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return NotFound
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Certificate
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok && errnoCodes[errno] != 0 {
		return errnoCodes[errno]
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return Reset
	}
	if _, ok := errors.AsType[tlsError](err); ok {
		return TLSFailed
	}
	return Failed
}

// Kind is a KilnSocketKind.
type Kind int

// The kinds of socket.
const (
	TCP Kind = iota
	TLS
	Listener
	UDP
	Lookup
)

// Options are KilnSocketOptions.
type Options struct {
	Kind                                            Kind
	Port                                            uint16
	Host, ServerName, Authorities, Certificate, Key string
}

// Device is the network of one runtime. One goroutine at a time may use it and its sockets.
type Device struct {
	radio
	sockets map[int32]*Socket
	count   int32

	wakeLock sync.Mutex
	onWake   func()
}

// NewDevice makes a device that calls wake, from any goroutine, when what had to [Wait] may go on.
func NewDevice(wake func()) *Device {
	return &Device{sockets: map[int32]*Socket{}, onWake: wake}
}

// Close ends the calls of wake. The sockets must have been closed.
func (d *Device) Close() {
	d.wakeLock.Lock()
	defer d.wakeLock.Unlock()
	d.onWake = func() {}
}

func (d *Device) wake() {
	d.wakeLock.Lock()
	defer d.wakeLock.Unlock()
	d.onWake()
}

// Socket gives a socket that is open.
func (d *Device) Socket(id int32) *Socket { return d.sockets[id] }

func (d *Device) add(s *Socket) int32 {
	for d.count = d.count%(1<<29) + 1; d.sockets[d.count] != nil; {
		d.count++
	}
	s.device, s.id = d, d.count
	d.sockets[s.id] = s
	return s.id
}

// Open gives the id of a new socket.
func (d *Device) Open(options Options) (int32, error) {
	s := &Socket{kind: options.Kind, nearby: options.Host == "127.0.0.1" || options.Host == "localhost"}
	if options.Kind == Listener || options.Kind == UDP {
		link, err := d.bind(options)
		if err != nil {
			return 0, err
		}
		s.link.Store(link)
		return d.add(s), nil
	}
	if !d.reaches(s.nearby) {
		return 0, Unreachable
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	id := d.add(s)
	go func() {
		link := d.connect(ctx, options)
		if !s.link.CompareAndSwap(nil, link) {
			link.close()
		}
		d.wake()
	}()
	return id, nil
}

func (d *Device) bind(options Options) (*link, error) {
	address := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	if options.Host == "" && options.Kind == UDP && options.Port == 0 {
		// This is a client, which must reach other machines.
		address = netip.IPv4Unspecified()
	} else if options.Host != "" && options.Host != "localhost" {
		var err error
		if address, err = netip.ParseAddr(options.Host); err != nil {
			return nil, Invalid
		}
	}
	family, local := "", netip.AddrPortFrom(address, options.Port)
	if address.Is4() {
		family = "4"
	}
	if options.Kind == UDP {
		conn, err := net.ListenUDP("udp"+family, net.UDPAddrFromAddrPort(local))
		if err != nil {
			return nil, err
		}
		return d.newLink(conn, conn.LocalAddr(), nil), nil
	}
	listener, err := net.ListenTCP("tcp"+family, net.TCPAddrFromAddrPort(local))
	if err != nil {
		return nil, err
	}
	// A listener's own RawConn cannot wait, but that of a copy of its descriptor can.
	defer func() { _ = listener.Close() }()
	file, err := nonBlockingFile(listener)
	if err != nil {
		return nil, err
	}
	return d.newLink(file, listener.Addr(), nil), nil
}

func (d *Device) connect(ctx context.Context, options Options) *link {
	if options.Kind == Lookup {
		return lookUp(ctx, options.Host)
	}
	var config *tls.Config
	if options.Kind == TLS {
		var err error
		if config, err = tlsConfig(options); err != nil {
			return &link{err: err}
		}
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(options.Host, strconv.Itoa(int(options.Port))))
	if err != nil {
		return &link{err: err}
	}
	l := d.newLink(conn.(*net.TCPConn), conn.LocalAddr(), conn.RemoteAddr())
	if config != nil {
		l.secure, l.err = handshake(ctx, conn, l, config)
	}
	return l
}

// lookUp prefers IPv4, as a device does.
func lookUp(ctx context.Context, host string) *link {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return &link{err: err}
	}
	best := addresses[0].Unmap()
	for _, address := range addresses {
		if !best.Is4() && address.Unmap().Is4() {
			best = address.Unmap()
		}
	}
	return &link{remote: netip.AddrPortFrom(best, 0)}
}

// Socket is a connection, a listener, a UDP socket or a look-up. Its methods fail with [Wait] in
// place of blocking.
type Socket struct {
	device *Device
	id     int32
	kind   Kind
	// nearby is true if the peer may be a client of the access point.
	nearby bool
	cancel context.CancelFunc
	// link is nil while the socket connects.
	link atomic.Pointer[link]
	last error
}

// use runs an operation on the socket's link, if that works.
func (s *Socket) use(operation func(*link) (int, error)) (count int, err error) {
	l := s.link.Load()
	if l == nil {
		return 0, Wait
	}
	if err = l.err; err == nil {
		count, err = operation(l)
	}
	s.last = err
	return count, err
}

// Ready fails until the socket can be used.
func (s *Socket) Ready() error {
	_, err := s.use(func(*link) (int, error) { return 0, nil })
	return err
}

// Accept gives the id of a listener's next connection.
func (s *Socket) Accept() (int, error) {
	return s.use(func(l *link) (int, error) {
		accepted, err := l.accept()
		if err != nil {
			return 0, err
		}
		socket := &Socket{kind: TCP, nearby: true}
		socket.link.Store(accepted)
		return int(s.device.add(socket)), nil
	})
}

// Read gives 0 and no error at the end of the stream.
func (s *Socket) Read(buffer []byte) (int, error) {
	return s.use(func(l *link) (int, error) {
		if l.secure != nil {
			return l.secure.read(buffer)
		}
		return l.read(buffer)
	})
}

// Write gives how many bytes the kernel has taken. After [Wait] it must be given the same bytes.
func (s *Socket) Write(bytes []byte) (int, error) {
	return s.use(func(l *link) (int, error) {
		if l.secure != nil {
			return l.secure.write(bytes)
		}
		return l.write(bytes)
	})
}

// Receive reads a datagram.
func (s *Socket) Receive(buffer []byte) (count int, sender netip.AddrPort, err error) {
	count, err = s.use(func(l *link) (int, error) {
		for {
			count, sender, err = l.receive(buffer)
			if err != nil || s.device.reaches(true) {
				return count, err
			}
		}
	})
	return count, sender, err
}

// Send writes a datagram.
func (s *Socket) Send(bytes []byte, receiver netip.AddrPort) (int, error) {
	return s.use(func(l *link) (int, error) {
		if !s.device.reaches(receiver.Addr().IsLoopback()) {
			return 0, Unreachable
		}
		return l.send(bytes, receiver)
	})
}

// End tells the peer that nothing more will be written.
func (s *Socket) End() error {
	_, err := s.use(func(l *link) (int, error) {
		if l.secure != nil {
			if err := l.secure.end(); err != nil {
				return 0, err
			}
		}
		return l.call(nil, func(fd int) (int, error) { return 0, syscall.Shutdown(fd, syscall.SHUT_WR) })
	})
	return err
}

// Address gives the peer's address, or the socket's own.
func (s *Socket) Address(remote bool) (address netip.AddrPort, err error) {
	_, err = s.use(func(l *link) (int, error) {
		if address = l.local; remote {
			address = l.remote
		}
		return 0, nil
	})
	return address, err
}

// Explain says what the code of the last error leaves out.
func (s *Socket) Explain() string {
	if failure, ok := errors.AsType[*tls.CertificateVerificationError](s.last); ok {
		return failure.Err.Error()
	}
	if failure, ok := errors.AsType[*net.DNSError](s.last); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[explained](s.last); ok {
		return failure.detail
	}
	if s.last != nil && (CodeOf(s.last) == Failed || CodeOf(s.last) == TLSFailed) {
		return s.last.Error()
	}
	return ""
}

// Close releases the socket. The kernel still delivers what was written.
func (s *Socket) Close() {
	s.fail(net.ErrClosed)
	delete(s.device.sockets, s.id)
}

func (s *Socket) fail(err error) {
	if s.cancel != nil {
		s.cancel()
	}
	if old := s.link.Swap(&link{err: err}); old != nil {
		old.close()
	}
}

// explained is a code with more to say.
type explained struct {
	Code
	detail string
}

func (e explained) Unwrap() error { return e.Code }
