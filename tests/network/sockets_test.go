package network

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/internal/run"
	"github.com/kiln/kiln/internal/testrun"
)

// nameServer is where every look-up of these tests goes.
var nameServer net.Addr

func TestMain(m *testing.M) {
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		if nameServer == nil {
			return nil, net.ErrClosed
		}
		return net.Dial("udp", nameServer.String())
	}}
	os.Exit(m.Run())
}

func TestScripts(t *testing.T) {
	for _, file := range must(testrun.Find([]string{"."})) {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			var output bytes.Buffer
			options := testrun.Options{Heap: 128 << 10, Timeout: patience, Stdout: &output, Stderr: &output}
			if err := testrun.Run(t.Context(), []string{file}, options); err != nil {
				t.Errorf("%v\n%s", err, &output)
			}
		})
	}
}

func TestCertificates(t *testing.T) {
	authority, stranger := issue(nil, time.Hour), issue(nil, time.Hour)
	greet := func(config *tls.Config) string {
		return serveTCP(t, func(conn net.Conn) { _, _ = io.WriteString(tls.Server(conn, config), "hello") })
	}
	mutual, client := issue(authority, time.Hour).serverConfig(), issue(authority, time.Hour)
	mutual.ClientAuth, mutual.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
	mutual.ClientCAs.AddCert(authority.Leaf)
	expectOutput(t, "ok ok ok ECERT ECERT ECERT ECERT EINVAL ETLS ETLS ok EINVAL", app("main", `
		const { CA: ca, CERT: cert, KEY: key } = env;
		async function greeting(port, tls) {
			const connection = await net.connect({ host, port: Number(port), tls });
			if ((await connection.read()).length !== 5) throw new Error("no greeting");
			connection.close();
		}
		const results = [];
		for (const [server, tls] of [
			[port, { ca }], [port, { ca, serverName: "good.test" }],
			[port, { ca: "\ufeff" + ca.replaceAll("\n", "\r\n").slice(0, -1) }],
			[port, true], [port, { ca: env.STRANGER }], [port, { ca, serverName: "other.test" }], [env.EXPIRED, { ca }],
			[port, { ca: "no PEM" }], [env.PLAIN, { ca }],
			[env.MUTUAL, { ca }], [env.MUTUAL, { ca, cert, key }], [env.MUTUAL, { ca, cert }],
		]) results.push(await outcome(greeting(server, tls)));
		console.log(...results);`, env{
		"CA": authority.certPEM, "STRANGER": stranger.certPEM, "CERT": client.certPEM, "KEY": client.keyPEM,
		"PORT": greet(issue(authority, time.Hour).serverConfig()), "EXPIRED": greet(issue(authority, -time.Hour).serverConfig()),
		"MUTUAL": greet(mutual),
		"PLAIN": serveTCP(t, func(conn net.Conn) {
			_, _ = io.WriteString(conn, "this is not TLS")
			_, _ = io.Copy(io.Discard, conn)
		}),
	}))
}

// echoApp sends a pattern to an echo server, and reads it back at the same time.
const echoApp = `
	const connection = await net.connect({ host, port, tls: env.CA && { ca: env.CA } });
	const block = Uint8Array.from({ length: 4016 }, (_, i) => i % 251), buffer = new Uint8Array(4096);
	(async () => {
		for (let i = 0; i < env.BLOCKS; i++) await connection.write(block);
		await connection.end();
	})();
	let total = 0;
	for (let count; (count = await connection.readInto(buffer)) > 0; total += count) {
		if (buffer[0] !== total % 251 || buffer[count - 1] !== (total + count - 1) % 251) throw new Error("damaged at " + total);
	}
	console.log(total / block.length);`

// eachEchoServer calls body with the environment for a plain server, and for one with TLS.
func eachEchoServer(t testing.TB, delay time.Duration, body func(name string, environment env)) {
	authority := issue(nil, time.Hour)
	config := issue(authority, time.Hour).serverConfig()
	echo := func(conn net.Conn) {
		_, _ = io.CopyN(conn, conn, 1)
		time.Sleep(delay)
		_, _ = io.Copy(conn, conn)
	}
	body("tcp", env{"PORT": serveTCP(t, echo)})
	body("tls", env{"PORT": serveTCP(t, func(conn net.Conn) { echo(tls.Server(conn, config)) }), "CA": authority.certPEM})
}

func TestStreaming(t *testing.T) {
	// The delay lets the kernel's buffers fill, so that writes have to wait.
	eachEchoServer(t, 200*time.Millisecond, func(name string, environment env) {
		environment["BLOCKS"] = "3000"
		t.Run(name, func(t *testing.T) { expectOutput(t, "3000", app("main", echoApp, environment)) })
	})
}

func BenchmarkStreaming(b *testing.B) {
	eachEchoServer(b, 0, func(name string, environment env) {
		b.Run(name, func(b *testing.B) {
			environment["BLOCKS"] = fmt.Sprint(b.N)
			config := app("main", echoApp, environment)
			b.SetBytes(4016)
			b.ResetTimer()
			expectOutput(b, fmt.Sprint(b.N), config)
		})
	})
}

func TestSocketsAreReleasedHoweverAnAppEnds(t *testing.T) {
	for name, ending := range map[string]string{
		"finished":  ``,
		"threw":     `connection.read(); throw new Error("no");`,
		"full heap": `connection.read(); for (;;) globalThis.list = [globalThis.list];`,
		"stopped":   `connection.read(); (await import("kiln:apps")).stop("main");`,
	} {
		t.Run(name, func(t *testing.T) {
			// The second app outlives the first: it reads to the end, and then takes over the port.
			watcher := app("watcher", `
				const listener = net.listen({ port: 0 });
				send("main", listener.port);
				let text = "";
				for await (const chunk of await listener.accept()) text += new TextDecoder().decode(chunk);
				net.listen({ port: Number(text) });
				wifi.startAccessPoint({ ssid: "second" });
				console.log("released");`, nil)
			main := app("main", `
				wifi.startAccessPoint({ ssid: "first" });
				const connection = await net.connect({ host, port: (await receive()).data });
				await connection.write(String(net.listen({ port: 0 }).port));`+ending, nil)
			var output bytes.Buffer
			_, err := run.Apps(withPatience(t), []apps.Config{main, watcher}, run.Options{Stdout: &output})
			if output.String() != "released\n" {
				t.Errorf("got %q and %v", &output, err)
			}
		})
	}
}

func TestAppsShareTheDevice(t *testing.T) {
	const fill = `
		let count = 0;
		try { for (; ; count++) net.bind({ host }); } catch (error) { console.log(count, error.code); }`
	expectOutput(t, "16 EMFILE\n8 EMFILE\nok EBUSY EBUSY true\nsecond lacks the right \"device\"",
		app("first", fill+`
			await wifi.connect({ ssid: "home" });
			wifi.startAccessPoint({ ssid: "setup" });
			send("second", 0);
			await receive();`, nil),
		app("second", `await receive();`+fill+`
			console.log(
				await outcome(wifi.connect({ ssid: "home" })), await outcome(wifi.connect({ ssid: "other" })),
				await outcome((async () => wifi.startAccessPoint({ ssid: "mine" }))()), wifi.status().connected);
			console.log(await outcome(sntp.setClock({ host })));`, nil))
}

// answerName gives good.test the address 127.0.0.1, never answers for slow.test, and knows no other name.
func answerName(query []byte) [][]byte {
	const header = 12
	end := header + bytes.IndexByte(query[header:], 0) + 5
	name, reply := string(query[header:end-5]), bytes.Clone(query[:end])
	copy(reply[2:], []byte{0x85, 0x80, 0, 1, 0, 0, 0, 0, 0, 0})
	switch {
	case strings.HasPrefix(name, "\x04slow"):
		return nil
	case name != "\x04good\x04test":
		reply[3] |= 3
	case query[end-3] == 1:
		reply[7] = 1
		reply = append(reply, 0xc0, header, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1)
	}
	return [][]byte{reply}
}

func TestNamesAndSlowPeers(t *testing.T) {
	nameServer = serveUDP(t, answerName)
	authority := issue(nil, time.Hour)
	config := issue(authority, time.Hour).serverConfig()
	environment := env{
		"CA":     authority.certPEM,
		"PORT":   serveTCP(t, func(conn net.Conn) { _ = tls.Server(conn, config).Handshake() }),
		"SILENT": serveTCP(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }),
	}
	// The first app is stuck in a handshake, a read and a look-up until the second has done its work.
	expectOutput(t, "127.0.0.1 ENOTFOUND ENOTFOUND ok ETIMEDOUT\ndone done ok",
		app("stuck", `
			const controller = new AbortController(), { signal } = controller;
			const connection = await net.connect({ host, port: Number(env.SILENT) });
			const stuck = [
				net.connect({ host, port: Number(env.SILENT), tls: true, signal }), net.connect({ host: "slow.test.", port, signal }),
				connection.read(),
			].map((promise) => promise.then(() => "ok", (error) => error === "done" ? error : "ok?"));
			send("busy", 0);
			await receive();
			controller.abort("done");
			connection.close();
			console.log(...await Promise.all(stuck));`, environment),
		app("busy", `
			await receive();
			console.log(
				await net.lookup("good.test"), await outcome(net.lookup("bad.test")), await outcome(net.connect({ host: "bad.test", port })),
				await outcome(net.connect({ host: "good.test", port, tls: { ca: env.CA } })), await outcome(net.lookup("slow.test", { timeout: 10 })));
			send("stuck", 0);`, environment))
}

func TestSimulatedClockWaitsForAPeer(t *testing.T) {
	port := serveTCP(t, func(conn net.Conn) {
		time.Sleep(100 * time.Millisecond)
		_, _ = conn.Write([]byte{1})
	})
	got := outputOf(t, run.Options{SimulatedClock: true}, app("main", `
		setTimeout(() => console.log("an hour"), 3600_000);
		const connection = await net.connect({ host, port });
		console.log((await connection.read())[0]);
		connection.close();`, env{"PORT": port}))
	if got != "1\nan hour" {
		t.Errorf("got %q", got)
	}
}
