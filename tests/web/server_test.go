package web

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/compiler"
)

// patient keeps a loaded machine from timing a client out.
const patient = `{"timeout": 600000}`

type kilnServer struct {
	*running
	address string
}

// startServer runs testdata/server.js with options in JSON.
func startServer(tb testing.TB, heap int, options string) kilnServer {
	compiled, err := compiler.CompileFile("testdata/server.js", compiler.Options{})
	app := start(tb, apps.Config{Name: "server", Image: encode(tb, compiled, err), Heap: heap, Env: env{"OPTIONS": options}})
	return kilnServer{app, "127.0.0.1:" + app.line()}
}

type client struct {
	*net.TCPConn
	reader *bufio.Reader
}

func (s kilnServer) dial(request string) client {
	conn := must(net.Dial("tcp", s.address)).(*net.TCPConn)
	_ = conn.SetDeadline(time.Now().Add(patience))
	put(conn, request)
	return client{conn, bufio.NewReader(conn)}
}

// send dials for a connection that lasts as long as the test.
func (s kilnServer) send(request string) client {
	c := s.dial(request)
	s.tb.Cleanup(func() { _ = c.Close() })
	return c
}

// answer gives the next response's status and body, and "close" if it ends the connection.
func (c client) answer() string {
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	text := strings.TrimSpace(fmt.Sprintf("%d %s", response.StatusCode, body))
	if err != nil {
		return text + ", " + err.Error()
	} else if response.Close {
		return text + ", close"
	}
	return text
}

func head(line string, fields ...string) string {
	return strings.Join(append([]string{line + " HTTP/1.1", "Host: device"}, fields...), "\r\n") + "\r\n\r\n"
}

const (
	inChunks   = "Transfer-Encoding: chunked"
	badRequest = "400 Bad Request, close"
	tooLarge   = "413 Content Too Large, close"
)

var requests = [][2]string{
	{head("GET /"), "200 hello"},
	{"\r\n" + head("GET /empty"), "204"},
	{head("GET /page"), "200 " + strings.Repeat("é", 3000)},
	{head("GET /framing"), "200 hello"},
	{head("GET /", "Connection: Close"), "200 hello, close"},
	{head("patch /x/../about?é", "X-A: 1", "x-a:\t2 "), `200 ["patch","http://device/about?%C3%A9","1, 2","127.0.0.1"]`},
	{head("GET http://other:81/about"), `200 ["GET","http://other:81/about",null,"127.0.0.1"]`},
	{"POST /echo HTTP/1.0\r\nContent-Length: 2\r\n\r\nhi", "200 hi, close"},
	{head("POST /text", inChunks) + "1;x\r\n\xc3\r\n1\r\n\xa9\r\n0\r\nA: b\r\n\r\n", "200 é"},
	{head("POST /", "Content-Length: 3000") + strings.Repeat("x", 3000), "200 hello"},
	{head("GET /", inChunks) + "1\r\nx\r\n0\r\n\r\n", "200 hello"},
	{head("POST /form", "Content-Type: application/x-www-form-urlencoded", "Content-Length: 5") + "a=b+c", `200 [["a","b c"]]`},
	{head("POST /", "Content-Length: 1", "Expect: 100-continue"), "200 hello, close"},
	{head("POST /", "Expect: more"), "417 Expectation Failed, close"},
	{head("POST /text", "Content-Length: 100000") + strings.Repeat("x", 100000), tooLarge},
	{head("POST /text", inChunks) + strings.Repeat("4\r\nxxxx\r\n", 1000), tooLarge},
	{head("GET /", "A: "+strings.Repeat("x", 50000)), "431 Request Header Fields Too Large, close"},
	{head("POST /text", inChunks) + "x\r\n", badRequest},
	{head("POST /text", inChunks, "Content-Length: 5") + "0\r\n\r\n", badRequest},
	{head("POST /text", inChunks, inChunks) + "0\r\n\r\n", badRequest},
	{head("POST /text", "Content-Length: 1, 1") + "x", badRequest},
	{head("POST /text", "Content-Length:"), badRequest},
	{"POST /text HTTP/1.0\r\n" + inChunks + "\r\n\r\n0\r\n\r\n", badRequest},
	{head("GET /", "A: b\nContent-Length: 1"), badRequest},
	{head("GET /", "Host: second"), badRequest},
	{head("GET /a b"), badRequest},
	{head("GET"), badRequest},
	{"GET / HTTP/1.1\r\n\r\n", badRequest},
	{"GET / HTTP/1.1\r\nHost: a/b\r\n\r\n", badRequest},
	{"GET / HTTP/2.0\r\n\r\n", "505 HTTP Version Not Supported, close"},
	{"\x16\x03\x01", badRequest},
}

func TestServerRequests(t *testing.T) {
	t.Parallel()
	server := startServer(t, smallHeap, patient)
	for _, request := range requests {
		// The second request shows that the first was read to its end and no further.
		c := server.dial(request[0] + head("GET /"))
		second := "200 hello"
		if strings.HasSuffix(request[1], "close") {
			second = "unexpected EOF"
		}
		if got := [2]string{c.answer(), c.answer()}; got != [2]string{request[1], second} {
			t.Errorf("%.100q gave %.100q", request[0], got)
		}
		_ = c.Close()
	}
}

func TestServerSendsNoBodyForHead(t *testing.T) {
	t.Parallel()
	c := startServer(t, smallHeap, patient).send(head("HEAD /", "Connection: close"))
	same(t, "HTTP/1.1 200 OK\r\ncontent-type: text/plain;charset=UTF-8\r\ncontent-length: 5\r\nconnection: close\r\n\r\n", string(must(io.ReadAll(c))))
}

func TestServerAsksForAnExpectedBody(t *testing.T) {
	t.Parallel()
	c := startServer(t, smallHeap, patient).send("")
	for _, line := range []string{"POST /text", "POST /echo"} {
		put(c, head(line, "Content-Length: 2", "Expect: 100-Continue"))
		same(t, "100", c.answer())
		put(c, "hi")
		same(t, "200 hi", c.answer())
	}
}

func TestServerOutlivesItsHandler(t *testing.T) {
	t.Parallel()
	server := startServer(t, smallHeap, patient)
	c := server.send("")
	for path, report := range map[string]string{
		"/throw": "the handler's secret", "/nothing": "the handler must give a Response to send, not undefined", "/hog": "out of memory",
	} {
		put(c, head("GET "+path))
		same(t, "500 Internal Server Error", c.answer())
		same(t, report, server.line())
	}
	put(c, head("GET /broken"))
	same(t, "200 start, unexpected EOF", c.answer())
	same(t, "the stream's secret", server.line())
	same(t, "200 "+strings.Repeat("é", 3000), server.send("GET /proxy HTTP/1.1\r\nHost: "+server.address+"\r\n\r\n").answer())
}

func TestServerEchoesTenMegabytesThroughASmallHeap(t *testing.T) {
	t.Parallel()
	server := startServer(t, smallHeap, `{"timeout": 600000, "maxBodyBytes": 1e9}`)
	sent := must(io.ReadAll(io.LimitReader(&pattern{}, 10<<20)))
	response := must(http.Post("http://"+server.address+"/echo", "", io.MultiReader(bytes.NewReader(sent))))
	defer func() { _ = response.Body.Close() }()
	same(t, true, bytes.Equal(sent, must(io.ReadAll(response.Body))))
	same(t, "nosniff", response.Header.Get("X-Content-Type-Options"))
}

func TestServerTimesOutSlowClients(t *testing.T) {
	t.Parallel()
	server := startServer(t, smallHeap, `{"timeout": 300, "maxConnections": 4}`)
	stalled := []client{server.send(""), server.send("GET / HT"), server.send(head("POST /text", "Content-Length: 9") + "x")}
	trickle := server.send("GET /")
	for err := error(nil); err == nil; _, err = trickle.Write([]byte("x")) {
		time.Sleep(50 * time.Millisecond)
	}
	for _, c := range stalled {
		same(t, 0, drain(c))
	}
	server.send(head("GET /endless"))
	same(t, "stream cancelled", server.line())
}

func TestServerMakesRoomForANewClient(t *testing.T) {
	t.Parallel()
	server := startServer(t, smallHeap, patient)
	server.send(head("GET /endless"))
	// These hold all that the default limits allow.
	for range 2 {
		server.send(head("POST /text", "Content-Length: 3072", "A: "+strings.Repeat("x", 1950)) + strings.Repeat("x", 3071))
	}
	for range 2 {
		server.send("")
		server.send("GET / HTTP/1.1\r\nA: " + strings.Repeat("x", 1950))
	}
	same(t, "200 hello", strings.TrimSuffix(server.send(head("GET /")).answer(), ", close"))
}

func TestServerNoticesAClientThatLeaves(t *testing.T) {
	t.Parallel()
	server := startServer(t, smallHeap, patient)
	c := server.dial(head("GET /wait"))
	same(t, "waiting", server.line())
	_ = c.Close()
	same(t, "client left", server.line())
}

func TestServerFinishesRequestsWhenItCloses(t *testing.T) {
	t.Parallel()
	server := startServer(t, smallHeap, patient)
	idle, busy := server.send(""), server.send(head("GET /wait"))
	same(t, "waiting", server.line())
	put(server.input, "\n")
	same(t, "200 released, close", busy.answer())
	same(t, 0, drain(idle))
	same(t, "closed", server.line())
	same(t, "ended: <nil>", server.line())
}

func TestStalledPeersBlockNoOtherApp(t *testing.T) {
	t.Parallel()
	stalled := program(t, `
		import { serve } from "kiln:http";
		import { send } from "kiln:apps";
		const { port } = serve({ port: 0 }, () => new Response(new ReadableStream({ pull: (c) => c.enqueue(new Uint8Array(999)) })));
		const response = await fetch("http://127.0.0.1:" + port);
		send("other", 0);
		for await (const chunk of response.body);`, 32<<10, nil)
	other := program(t, `
		import { receive } from "kiln:apps";
		await receive();
		await show(fetch(env.URL).then((response) => response.text()));`,
		smallHeap, env{"URL": goServer(t, func(w http.ResponseWriter, _ *http.Request) { put(w, "answered") })})
	other.Name = "other"
	same(t, "answered", start(t, stalled, other).line())
}
