package network

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/run"
)

const (
	smallHeap = 24 << 10
	patience  = 2 * time.Minute
)

type env = map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func withPatience(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// prelude gives each script the modules, its environment and a helper.
const prelude = `
	import * as mqtt from "kiln:mqtt";
	import * as net from "kiln:net";
	import * as sntp from "kiln:sntp";
	import * as wifi from "kiln:wifi";
	import { send, receive } from "kiln:apps";
	const env = import.meta.env, host = "127.0.0.1", port = Number(env.PORT);
	const outcome = (promise) => promise.then(() => "ok", (error) => error.code ?? error.message);
`

// app is a script in a small heap.
func app(name, source string, environment env) apps.Config {
	image := must(must(compiler.CompileSource(name+".ts", []byte(prelude+source), compiler.Options{})).Encode())
	return apps.Config{Name: name, Image: image, Env: environment, Heap: smallHeap}
}

// outputOf runs apps to their end.
func outputOf(t testing.TB, options run.Options, configs ...apps.Config) string {
	t.Helper()
	var output bytes.Buffer
	options.Stdout, options.Stderr = &output, &output
	if _, err := run.Apps(withPatience(t), configs, options); err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}
	return strings.TrimSpace(output.String())
}

func expectOutput(t testing.TB, want string, configs ...apps.Config) {
	t.Helper()
	if diff := cmp.Diff(want, outputOf(t, run.Options{}, configs...)); diff != "" {
		t.Errorf("output (-want +got):\n%s", diff)
	}
}

func portOf(address net.Addr) string {
	return strconv.Itoa(int(address.(interface{ AddrPort() netip.AddrPort }).AddrPort().Port()))
}

// serveTCP calls handle for each connection and then closes it. It gives the port.
func serveTCP(t testing.TB, handle func(net.Conn)) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				handle(conn)
				_ = conn.Close()
			}()
		}
	}()
	return portOf(listener.Addr())
}

// serveUDP sends back the datagrams that answer gives for each that comes.
func serveUDP(t testing.TB, answer func(request []byte) [][]byte) net.Addr {
	conn := must(net.ListenPacket("udp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		buffer := make([]byte, 2048)
		for count, sender, err := conn.ReadFrom(buffer); err == nil; count, sender, err = conn.ReadFrom(buffer) {
			for _, reply := range answer(buffer[:count]) {
				_, _ = conn.WriteTo(reply, sender)
			}
		}
	}()
	return conn.LocalAddr()
}

// identity is a certificate and its key.
type identity struct {
	tls.Certificate
	certPEM, keyPEM string
}

// issue makes a certificate for 127.0.0.1 and good.test, or without an issuer an authority.
func issue(issuer *identity, lifetime time.Duration) *identity {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: rand.Text()},
		NotBefore: time.Now().Add(-48 * time.Hour), NotAfter: time.Now().Add(lifetime),
		IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	parent, signer := template, any(key)
	if issuer != nil {
		template.DNSNames, template.IPAddresses = []string{"good.test"}, []net.IP{{127, 0, 0, 1}}
		parent, signer = issuer.Leaf, issuer.PrivateKey
	}
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer))})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
	return &identity{must(tls.X509KeyPair(certPEM, keyPEM)), string(certPEM), string(keyPEM)}
}

func (i *identity) serverConfig() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{i.Certificate}}
}
