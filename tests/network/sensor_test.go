package network

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/program"
	"github.com/kiln/kiln/internal/run"
)

type reading struct {
	Sequence, Time        int64
	Temperature, Humidity float64
}

// world is what the servers around the sensor app have seen.
type world struct {
	sync.Mutex
	t                 *testing.T
	ctx               context.Context
	published, posted map[int64]reading
	latest            int64
	output            bytes.Buffer
	// While the proxy swallows, it counts what the app sends in place of passing it on.
	swallows  bool
	swallowed int
	refused   int
	links     []net.Conn
}

func (w *world) do(action func()) {
	w.Lock()
	defer w.Unlock()
	action()
}

func (w *world) Write(text []byte) (int, error) {
	w.do(func() { w.output.Write(text) })
	return len(text), nil
}

func (w *world) await(what string, condition func() bool) {
	w.t.Helper()
	for met := false; !met; time.Sleep(5 * time.Millisecond) {
		w.do(func() {
			if met = condition(); !met && w.ctx.Err() != nil {
				w.t.Fatalf("waiting for %s: %v\n%s", what, context.Cause(w.ctx), &w.output)
			}
		})
	}
}

func (w *world) awaitReadings(count int64) {
	w.t.Helper()
	w.do(func() { count += w.latest })
	w.await("readings", func() bool { return w.latest >= count })
}

func (w *world) record(into map[int64]reading, text []byte) (r reading) {
	if err := json.Unmarshal(text, &r); err != nil {
		w.t.Errorf("%s: %v", text, err)
	}
	w.do(func() { into[r.Sequence] = r })
	return r
}

// subscribe starts a subscriber whose session the broker keeps. It lasts until the broker stops.
func (w *world) subscribe(broker *mosquitto) {
	conn := must(net.Dial("tcp", "127.0.0.1:"+broker.plainPort))
	_, _ = conn.Write(mqttPacket(0x10, mqttField("MQTT"), "\x04\x00\x00\x3c", mqttField("observer")))
	_, _ = conn.Write(mqttPacket(0x82, "\x00\x01", mqttField("room"), "\x01"))
	subscribed := make(chan struct{})
	go func() {
		defer func() { _ = conn.Close() }()
		for input := bufio.NewReader(conn); ; {
			first, body, err := readPacket(input)
			if err != nil {
				return
			} else if first == 0x90 {
				close(subscribed)
			} else if first>>4 == 3 {
				_, id, data := splitPublish(first, body)
				sequence := w.record(w.published, data).Sequence
				w.do(func() { w.latest = max(w.latest, sequence) })
				_, _ = conn.Write(mqttPacket(0x40, string(id)))
			}
		}
	}()
	select {
	case <-subscribed:
	case <-w.ctx.Done():
	}
}

func (w *world) proxy(port string) string {
	return serveTCP(w.t, func(client net.Conn) {
		server, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err != nil {
			w.do(func() { w.refused++ })
			return
		}
		w.do(func() { w.links = append(w.links, client) })
		go func() {
			defer func() { _ = server.Close() }()
			buffer, broken := make([]byte, 4096), false
			for count, err := client.Read(buffer); err == nil; count, err = client.Read(buffer) {
				w.do(func() {
					if broken = broken || w.swallows; broken {
						w.swallowed += count
					}
				})
				if !broken {
					_, _ = server.Write(buffer[:count])
				}
			}
		}()
		_, _ = io.Copy(client, server)
	})
}

// startSensor runs the example as its README does, and gives the servers that it talks to.
func startSensor(t *testing.T, change func(*mosquitto, env, *httptest.Server)) (*world, *mosquitto) {
	t.Parallel()
	ctx, stop := context.WithCancelCause(withPatience(t))
	w := &world{t: t, ctx: ctx, published: map[int64]reading{}, posted: map[int64]reading{}}
	broker := startMosquitto(t)
	w.subscribe(broker)
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if body, err := io.ReadAll(request.Body); err == nil {
			w.record(w.posted, body)
		}
	}))
	web.TLS, web.Config.ErrorLog = issue(broker.authority, time.Hour).serverConfig(), log.New(io.Discard, "", 0)
	clock := serveUDP(t, func(request []byte) [][]byte { return [][]byte{timeReply(request, time.Unix(1e9, 0))} })
	environment := env{
		"WIFI_SSID": "home", "MQTT_HOST": "127.0.0.1", "MQTT_PORT": w.proxy(broker.securePort), "TOPIC": "room", "PERIOD": "1",
		"CA": broker.authority.certPEM, "REPORT_URL": "https://" + web.Listener.Addr().String(), "NTP_HOST": "127.0.0.1", "NTP_PORT": portOf(clock),
	}
	change(broker, environment, web)
	web.StartTLS()
	load := func(name string) []byte { return must(program.Load("../../examples/sensor/"+name, compiler.Options{})) }
	configs := []apps.Config{{Name: "room", Image: load("room.ts")}, {Name: "main", Image: load("main.ts"), Env: environment, Rights: apps.RightDevice, OnFailure: apps.StopApp}}
	ended := make(chan struct{})
	go func() {
		_, err := run.Apps(ctx, configs, run.Options{Heap: smallHeap, Stdout: w, Stderr: w})
		stop(err)
		close(ended)
	}()
	t.Cleanup(func() {
		stop(nil)
		<-ended
		web.Close()
	})
	return w, broker
}

func TestSensorLosesNothing(t *testing.T) {
	w, broker := startSensor(t, func(*mosquitto, env, *httptest.Server) {})
	w.awaitReadings(5)

	// Several readings vanish on their way, and then the connection drops.
	w.do(func() { w.swallows = true })
	w.await("readings to swallow", func() bool { return w.swallowed > 400 })
	w.do(func() {
		w.swallows = false
		for _, link := range w.links {
			_ = link.Close()
		}
	})
	w.awaitReadings(10)

	// The broker stays away for one attempt to reconnect, which is long enough to fill the app's queue.
	broker.stop()
	w.await("an attempt", func() bool { return w.refused > 0 })
	broker.start()
	w.subscribe(broker)
	w.awaitReadings(60)
	w.await("posts", func() bool { return len(w.posted) >= 3 })

	w.do(func() {
		for line := range strings.Lines(w.output.String()) {
			if !strings.HasPrefix(line, "mqtt: ") {
				t.Errorf("the app said %q", line)
			}
		}
		for sequence := int64(1); sequence <= w.latest; sequence++ {
			got, posted := w.published[sequence], w.posted[sequence]
			want := reading{sequence, got.Time, float64(200+(sequence-1)%21) / 10, 45}
			if got != want || time.UnixMilli(got.Time).Year() != 2001 || (posted != reading{} && posted != want) {
				t.Errorf("published %v and posted %v, want %v in 2001", got, posted, want)
			}
		}
	})
}

func TestSensorRefusesAWrongBroker(t *testing.T) {
	w, _ := startSensor(t, func(_ *mosquitto, environment env, _ *httptest.Server) {
		environment["CA"], environment["REPORT_URL"] = issue(nil, time.Hour).certPEM, ""
	})
	<-w.ctx.Done()
	w.do(func() {
		if !strings.Contains(w.output.String(), "the certificate was refused") || len(w.published) > 0 {
			t.Errorf("%d were published:\n%s", len(w.published), &w.output)
		}
	})
}

func TestSensorRefusesAWrongWebServer(t *testing.T) {
	w, _ := startSensor(t, func(_ *mosquitto, _ env, web *httptest.Server) {
		web.TLS = issue(issue(nil, time.Hour), time.Hour).serverConfig()
	})
	w.await("a refusal", func() bool { return strings.Contains(w.output.String(), "the certificate was refused") })
	w.awaitReadings(3)
	w.do(func() {
		if len(w.posted) > 0 {
			t.Errorf("%d were posted", len(w.posted))
		}
	})
}
