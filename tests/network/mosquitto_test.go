package network

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// mosquitto is a real broker, with a plain port and one for TLS. It keeps sessions through a restart.
type mosquitto struct {
	t                     testing.TB
	program, folder       string
	plainPort, securePort string
	authority             *identity
	process               *exec.Cmd
}

func startMosquitto(t testing.TB) *mosquitto {
	// Debian's is not on an ordinary user's path.
	onPath, _ := exec.LookPath("mosquitto")
	m := &mosquitto{t: t, program: cmp.Or(onPath, "/usr/sbin/mosquitto"), folder: t.TempDir(), authority: issue(nil, time.Hour)}
	if _, err := os.Stat(m.program); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	m.plainPort, m.securePort = freePort(), freePort()
	server := issue(m.authority, time.Hour)
	for name, text := range map[string]string{
		"cert.pem": server.certPEM,
		"key.pem":  server.keyPEM,
		"mosquitto.conf": fmt.Sprintf("user %s\nallow_anonymous true\npersistence true\nmax_queued_messages 0\nset_tcp_nodelay true\n"+
			"listener %s 127.0.0.1\nlistener %s 127.0.0.1\ncertfile cert.pem\nkeyfile key.pem\n",
			must(user.Current()).Username, m.plainPort, m.securePort),
	} {
		if err := os.WriteFile(filepath.Join(m.folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	m.start()
	t.Cleanup(m.stop)
	return m
}

// freePort is below the range that the kernel hands out, so it stays free while the broker restarts.
func freePort() string {
	for {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 10000+rand.IntN(20000))); err == nil {
			_ = listener.Close()
			return portOf(listener.Addr())
		}
	}
}

func (m *mosquitto) start() {
	m.process = exec.Command(m.program, "-c", "mosquitto.conf")
	m.process.Dir = m.folder
	m.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	log := bufio.NewReader(must(m.process.StderrPipe()))
	if err := m.process.Start(); err != nil {
		m.t.Fatal(err)
	}
	for text := ""; !strings.HasSuffix(text, " running\n"); {
		line, err := log.ReadString('\n')
		if text += line; err != nil {
			m.t.Fatalf("mosquitto ended:\n%s", text)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
}

func (m *mosquitto) stop() {
	_ = m.process.Process.Signal(syscall.SIGTERM)
	_ = m.process.Wait()
}

func TestWithMosquitto(t *testing.T) {
	t.Parallel()
	broker := startMosquitto(t)
	expectOutput(t, "retained true 3\nkept true\nwill gone\nlarge 5000\nECERT", app("main", `
		const next = (client, filter) => new Promise((resolve) => client.subscribe(filter, resolve, { qos: 1 }));
		const text = (message) => new TextDecoder().decode(message.data);
		const secure = { host, port: Number(env.SECURE), tls: { ca: env.CA } };
		const client = mqtt.connect(secure);
		await client.publish("room/é/lamp", Uint8Array.of(0, 1, 255), { qos: 1, retain: true });
		const retained = await next(client, "room/+/#");
		console.log("retained", retained.retain, retained.data.length);

		const away = { host, port, clientId: "away", clean: false };
		let other = mqtt.connect(away), present;
		await other.subscribe("mail", () => {}, { qos: 1 });
		await other.close();
		await client.publish("mail", "kept", { qos: 1 });
		other = mqtt.connect({ ...away, onConnect: (event) => (present = event.sessionPresent) });
		console.log(text(await next(other, "mail")), present);
		await other.close();

		const will = next(client, "will");
		await client.publish("nothing", "", { qos: 1 });
		send("dying", 0);
		console.log("will", text(await will));

		const large = next(client, "large");
		client.publish("large", new Uint8Array(5000));
		console.log("large", (await large).data.length);
		await client.close();
		console.log(await outcome(mqtt.connect({ ...secure, tls: true }).publish("t", "")));`,
		env{"PORT": broker.plainPort, "SECURE": broker.securePort, "CA": broker.authority.certPEM}),
		app("dying", `
			await receive();
			await mqtt.connect({ host, port, will: { topic: "will", data: "gone" } }).ready();
			(await import("kiln:apps")).stop("dying");`, env{"PORT": broker.plainPort}))
}

// backlogPrelude has the broker keep messages for a client that is away.
const backlogPrelude = `
	const qos = { qos: 1 }, away = { host, port, clientId: "away", clean: false, retryDelay: 10, onError() {} };
	async function leaveBacklog(topics, count, size) {
		const absent = mqtt.connect(away);
		for (const topic of topics) await absent.subscribe(topic, () => {}, qos);
		await absent.close({ timeout: 60000 });
		const sender = mqtt.connect({ host, port });
		for (let i = 0; i < count; i++) await sender.publish(topics[i % topics.length], new Uint8Array(size).fill(i), qos);
		await sender.close();
	}
`

func TestKeptMessagesWaitForTheirHandlers(t *testing.T) {
	t.Parallel()
	expectOutput(t, "a0 b1 a2 b3", app("main", backlogPrelude+`
		await leaveBacklog(["a", "b"], 4, 1);
		const client = mqtt.connect(away), seen = [];
		const note = ({ topic, data }) => seen.push(topic + data[0]);
		await client.ready();
		await client.subscribe("a", note, qos);
		await client.subscribe("b", note, qos);
		await client.publish("elsewhere", "", qos);
		await client.close();
		console.log(seen.join(" "));`, env{"PORT": startMosquitto(t).plainPort}))
}

// The answers that the handler awaits lie behind more messages than the heap holds.
func TestAHandlerPublishesThroughABacklog(t *testing.T) {
	t.Parallel()
	expectOutput(t, "true", app("main", backlogPrelude+`
		await leaveBacklog(["work"], 40, 1000);
		const client = mqtt.connect(away), seen = new Set();
		await new Promise((resolve) => client.subscribe("work", async ({ data }) => {
			await client.publish("done", "", qos);
			seen.add(data[0]);
			if (data[0] === 39) resolve();
		}, qos));
		await client.close();
		console.log(seen.size === 40 && [...seen].every((value, i) => value === i));`, env{"PORT": startMosquitto(t).plainPort}))
}

// Mosquitto drops a client that sends one of these, which would then send it again for ever.
func TestABadTopicDoesNotBlockTheQueue(t *testing.T) {
	t.Parallel()
	expectOutput(t, "TypeError TypeError TypeError TypeError TypeError TypeError ok ok", app("main", `
		const client = mqtt.connect({ host, port }), results = [];
		for (const topic of ["room\r", "\x7f", "é\x9f", "\ufdd0", "\uffff", "\u{1fffe}", "\xa0 \ufffd", "\u{1f3ff}"]) {
			results.push(await client.publish(topic, "", { qos: 1 }).then(() => "ok", (error) => error.name));
		}
		await client.close();
		console.log(results.join(" "));`, env{"PORT": startMosquitto(t).plainPort}))
}

// publishApp sends 32-byte messages, with a number of them under way at once. With ECHO it gets each back.
const publishApp = `
	const client = mqtt.connect({ host, port, tls: env.CA && { ca: env.CA } });
	const options = { qos: Number(env.QOS) }, data = new Uint8Array(32);
	let left = Number(env.COUNT), missing = left, echoed;
	if (env.ECHO) await new Promise((subscribed) => {
		echoed = new Promise((resolve) => client.subscribe("bench/+", () => --missing || resolve(), options).then(subscribed));
	});
	await Promise.all(Array.from({ length: Number(env.WINDOW) }, async () => {
		while (left-- > 0) await client.publish("bench/room", data, options);
	}));
	await echoed;
	await client.close({ timeout: 60000 });
	console.log("done");`

func BenchmarkMQTT(b *testing.B) {
	broker := startMosquitto(b)
	for _, test := range []struct{ name, qos, window, echo, port, ca string }{
		{"qos0/one_at_a_time", "0", "1", "", broker.plainPort, ""},
		{"qos0/16_at_a_time", "0", "16", "", broker.plainPort, ""},
		{"qos1/one_at_a_time", "1", "1", "", broker.plainPort, ""},
		{"qos1/16_at_a_time", "1", "16", "", broker.plainPort, ""},
		{"qos1/16_at_a_time/tls", "1", "16", "", broker.securePort, broker.authority.certPEM},
		{"qos1/16_at_a_time/and_back", "1", "16", "yes", broker.plainPort, ""},
	} {
		b.Run(test.name, func(b *testing.B) {
			config := app("main", publishApp, env{"PORT": test.port, "QOS": test.qos, "WINDOW": test.window, "ECHO": test.echo, "COUNT": fmt.Sprint(b.N)})
			if test.ca != "" {
				config.Env["CA"] = test.ca
			}
			b.ResetTimer()
			expectOutput(b, "done", config)
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
		})
	}
}
