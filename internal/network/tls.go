package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"strings"
	"time"
)

// recordBytes is the most that one TLS record holds.
const recordBytes = 16 << 10

// tlsError is a failure within TLS, unless what it wraps says more.
type tlsError struct{ error }

func (e tlsError) Unwrap() error { return e.error }

// pemBytes mends what package pem refuses of a file from Windows: a byte order mark, and the bare CR
// that a shell leaves when it drops the last LF.
func pemBytes(text string) []byte { return []byte(strings.ReplaceAll(text, "\ufeff", "") + "\n") }

func tlsConfig(options Options) (*tls.Config, error) {
	config := &tls.Config{ServerName: cmp.Or(options.ServerName, options.Host)}
	if options.Authorities != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pemBytes(options.Authorities)) {
			return nil, explained{Invalid, "tls.ca has no certificate in PEM; give the text of the file, not its name"}
		}
	}
	if options.Certificate != "" || options.Key != "" {
		pair, err := tls.X509KeyPair(pemBytes(options.Certificate), pemBytes(options.Key))
		if err != nil {
			return nil, explained{Invalid, err.Error()}
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// session is TLS over a link. Its methods Read and Write are the transport beneath crypto/tls, which
// blocks during the handshake and never afterwards.
type session struct {
	net.Conn
	link *link
	tls  *tls.Conn
	// unsent is the rest of a record for which the kernel had no room. crypto/tls cannot repeat a write.
	unsent []byte
	// taken is how many of the caller's bytes are in that record.
	taken int
}

func handshake(ctx context.Context, conn net.Conn, l *link, config *tls.Config) (*session, error) {
	s := &session{Conn: conn}
	s.tls = tls.Client(s, config)
	if err := s.tls.HandshakeContext(ctx); err != nil {
		return nil, tlsError{err}
	}
	s.link = l
	return s, nil
}

func (s *session) Read(buffer []byte) (int, error) {
	if s.link == nil {
		return s.Conn.Read(buffer)
	}
	count, err := s.link.read(buffer)
	if count == 0 && err == nil {
		return 0, io.EOF
	}
	return max(count, 0), err
}

func (s *session) Write(bytes []byte) (int, error) {
	if s.link == nil {
		return s.Conn.Write(bytes)
	}
	// Replies to a peer that asks for new keys and never reads would pile up.
	if len(s.unsent) > 4*recordBytes {
		return 0, Exhausted
	}
	s.unsent = append(s.unsent, bytes...)
	if err := s.flush(); err != Wait && err != nil {
		return 0, err
	}
	return len(bytes), nil
}

// SetWriteDeadline does nothing. crypto/tls sets one as it ends a stream, which would fail the link's watch.
func (s *session) SetWriteDeadline(time.Time) error { return nil }

func (s *session) flush() error {
	for len(s.unsent) > 0 {
		count, err := s.link.write(s.unsent)
		if err != nil {
			return err
		}
		s.unsent = s.unsent[:copy(s.unsent, s.unsent[count:])]
	}
	return nil
}

func (s *session) read(buffer []byte) (int, error) {
	count, err := s.tls.Read(buffer)
	switch {
	case count > 0 || err == nil || err == io.EOF:
		return count, nil
	case errors.Is(err, Wait):
		return 0, Wait
	}
	return 0, tlsError{err}
}

// write counts bytes as taken only when the kernel has their record, so that closing loses none.
func (s *session) write(bytes []byte) (count int, err error) {
	if s.taken == 0 {
		if s.taken, err = s.tls.Write(bytes[:min(len(bytes), recordBytes)]); err != nil {
			return 0, tlsError{err}
		}
	}
	if err := s.flush(); err != nil {
		return 0, err
	}
	count, s.taken = min(s.taken, len(bytes)), 0
	return count, nil
}

func (s *session) end() error {
	if err := s.tls.CloseWrite(); err != nil {
		return tlsError{err}
	}
	return s.flush()
}
