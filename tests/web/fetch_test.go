package web

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// describe answers with the method, the path, the named headers and the body of a request.
func describe(w http.ResponseWriter, r *http.Request, names ...string) {
	body, _ := io.ReadAll(r.Body)
	text := r.Method + " " + r.RequestURI
	for _, name := range names {
		if value := r.Header.Get(name); value != "" {
			text += " " + name + "=" + value
		}
	}
	put(w, fmt.Sprintf("%s %d %q", text, r.ContentLength, body))
}

func TestFetchRequests(t *testing.T) {
	t.Parallel()
	url := goServer(t, func(w http.ResponseWriter, r *http.Request) { describe(w, r, "Content-Type", "X-A") })
	check(t, env{"URL": url}, `
		const ask = (path, init) => show(fetch(env.URL + path, init).then((response) => response.text()));
		async function* pieces() { yield "é"; yield ""; yield Uint8Array.of(33); }
		await ask("/a b\r\nX-A: 1?é#fragment");
		await ask("/", { method: "post" });
		await ask("/", { method: "PUT", body: "é😀", headers: { "X-A": "1", "Transfer-Encoding": "chunked", Host: "other" } });
		await ask("/", { method: "POST", body: new URLSearchParams({ a: "b c" }) });
		await ask("/", { method: "POST", body: pieces() });
		await ask("/", { method: "POST", body: pieces(), headers: { "content-length": 3 } });
		await ask("/", { method: "POST", body: pieces(), headers: { "content-length": 2 } });
		await ask("/", { method: "POST", body: pieces(), headers: { "content-length": 4 } });
		await ask("/", { method: "POST", body: "abc", headers: { "content-length": 2 } });
		await ask("/", { method: "POST", body: new ReadableStream({ pull() { throw new Error("no sensor"); } }) });
		await ask("/", { headers: { a: "1\r\nX-A: 2" } });
		await ask("/", { method: "GET / HTTP/1.1" });
		await show(fetch("ftp://127.0.0.1/"));
		const long = "aé€😀".repeat(400);
		await show(fetch(env.URL, { method: "POST", body: long }).then((r) => r.text()).then((text) => text.includes(long)));`, `
		GET /a%20bX-A:%201?%C3%A9 0 ""
		POST / 0 ""
		PUT / Content-Type=text/plain;charset=UTF-8 X-A=1 6 "é😀"
		POST / Content-Type=application/x-www-form-urlencoded;charset=UTF-8 5 "a=b+c"
		POST / -1 "é!"
		POST / 3 "é!"
		TypeError fetch failed: the body is longer than its Content-Length
		TypeError fetch failed: the body is shorter than its Content-Length
		TypeError fetch failed: the body's length is not its Content-Length
		TypeError fetch failed: no sensor
		TypeError the value of the header 'a' has a line break, a NUL or a character beyond Latin-1
		TypeError 'GET / HTTP/1.1' is not a method that a request can have
		TypeError fetch supports http and https, not 'ftp'
		true`)
}

const (
	statusOK  = "HTTP/1.1 200 OK\r\n"
	chunkedOK = statusOK + "Transfer-Encoding: chunked\r\n\r\n"
)

// responses are what a server sends before it closes, and the start of what fetch makes of that.
var responses = [][2]string{
	{statusOK + "Content-Length: 2\r\n\r\nhi, and more", "200 hi"},
	{"HTTP/1.0 404\r\n\r\nuntil the end", "404 until the end"},
	{chunkedOK + "1;a=\"b\"\r\nh\r\n00A \r\ni23456789.\r\n0\r\nTrailer: x\r\n\r\n", "200 hi23456789."},
	{"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: x\r\n\r\n" + statusOK + "\r\nhi", "200 hi"},
	{"HTTP/1.1 304 Not Modified\r\nContent-Length: 5\r\n\r\n", "304"},
	{"", "ECONNRESET"},
	{statusOK + "Content-Length: 5\r\n\r\nhi", "ECONNRESET"},
	{chunkedOK + "2\r\nhi\r\n", "ECONNRESET"},
	{chunkedOK + "2\r\nhi!\r\n0\r\n\r\n", "EPROTO"},
	{chunkedOK + "2\nhi\r\n0\r\n\r\n", "EPROTO"},
	{chunkedOK + "-2\r\nhi\r\n0\r\n\r\n", "EPROTO"},
	{chunkedOK + "100000002\r\nhi\r\n0\r\n\r\n", "EMSGSIZE"},
	{chunkedOK + "2;" + strings.Repeat("x", 5000), "EMSGSIZE"},
	{statusOK + "Content-Length: 2\r\nContent-Length: 2\r\n\r\nhi", "EPROTO"},
	{statusOK + "Content-Length: +2\r\n\r\nhi", "EPROTO"},
	{statusOK + "Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", "EPROTO"},
	{statusOK + "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", "EPROTO"},
	{statusOK + "Content-Length : 2\r\n\r\nhi", "EPROTO"},
	{statusOK + "A: b\r\n c\r\n\r\n", "EPROTO"},
	{"HTTP/1.1 2000 OK\r\n\r\n", "EPROTO"},
	{"HTTP/1.1 101 Switching Protocols\r\n\r\n", "EPROTO"},
	{"SSH-2.0\r\n\r\n", "EPROTO"},
	{strings.Repeat("HTTP/1.1 100 Continue\r\n\r\n", 17), "EPROTO"},
	{statusOK + "A: " + strings.Repeat("x", 16384), "EMSGSIZE"},
	{statusOK + "Content-Encoding: gzip\r\n\r\nx", "TypeError"},
}

func TestFetchFraming(t *testing.T) {
	t.Parallel()
	var want []string
	for _, response := range responses {
		want = append(want, response[1], response[1])
	}
	url := rawServer(t, func(conn net.Conn, request *http.Request) {
		text := responses[must(strconv.Atoi(request.URL.Path[1:]))][0]
		for ; request.URL.RawQuery == "bytewise" && text != ""; text = text[1:] {
			put(conn, text[:1])
		}
		put(conn, text)
	})
	printed := output(t, program(t, `
		for (let i = 0; i < env.COUNT; i++) for (const query of ["", "?bytewise"]) {
			console.log(await fetch(env.URL + "/" + i + query)
				.then(async (response) => (response.status + " " + await response.text()).trim())
				.catch((error) => error.code ?? error.name));
		}`, 128<<10, env{"URL": url, "COUNT": strconv.Itoa(len(responses))}))
	same(t, want, strings.Split(strings.TrimSpace(printed), "\n"))
}

func TestFetchStreamsTenMegabytesThroughASmallHeap(t *testing.T) {
	t.Parallel()
	const size = 10 << 20
	url := goServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			put(w, fmt.Sprint(drain(r.Body)))
			return
		}
		if r.URL.Path == "/length" {
			w.Header().Set("Content-Length", strconv.Itoa(size))
		}
		_, _ = io.CopyN(w, &pattern{}, size)
	})
	check(t, env{"URL": url}, `
		for (const path of ["/length", "/chunked"]) {
			const response = await fetch(env.URL + path);
			let offset = 0, wrong = 0;
			for await (const chunk of response.body) {
				for (let i = 0; i < chunk.length; i++) if (chunk[i] !== offset++ % 251) wrong++;
			}
			console.log(response.headers.get("transfer-encoding"), offset, wrong);
		}
		const { body } = await fetch(env.URL + "/chunked");
		await show(fetch(env.URL, { method: "POST", body }).then((response) => response.text()));
		await show(fetch(env.URL + "/length").then((response) => response.text()));
		await show(fetch(env.URL + "/length", { method: "HEAD" }).then((r) => r.headers.get("content-length") + " " + r.body));`, `
		null 10485760 0
		chunked 10485760 0
		10485760
		InternalError out of memory
		10485760 null`)
}

func TestFetchRedirects(t *testing.T) {
	t.Parallel()
	handler := func(w http.ResponseWriter, r *http.Request) {
		switch status, err := strconv.Atoi(r.URL.Path[1:]); {
		case err == nil:
			drain(r.Body)
			w.Header().Set("Location", r.URL.Query().Get("to"))
			w.WriteHeader(status)
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		default:
			describe(w, r, "Authorization", "Proxy-Authorization", "Cookie", "X-Api-Key", "Content-Type", "X-A")
		}
	}
	check(t, env{"HOME": goServer(t, handler), "AWAY": goServer(t, handler)}, `
		const via = (origin, status, to) => origin + "/" + status + "?to=" + encodeURIComponent(to);
		const ask = (status, to, init) => show(fetch(via(env.HOME, status, to), init).then((response) => response.text()));
		const headers = { Authorization: "a", "Proxy-Authorization": "p", Cookie: "c", "X-API-Key": "k", "X-A": "1" };
		await ask(302, "é", { headers });
		await ask(302, env.AWAY + "/away", { headers });
		await ask(307, via(env.AWAY, 307, env.HOME + "/back"), { headers });
		for (const status of [301, 303, 307]) for (const method of ["POST", "PUT"]) {
			await ask(status, "/end", { method, body: "x", headers: { "content-type": "a/b" } });
		}
		await ask(303, "/end", { method: "POST", body: ReadableStream.from(["x"]) });
		await ask(307, "/end", { method: "POST", body: ReadableStream.from(["x"]) });
		await ask(302, "file:///x");
		await ask(302, env.AWAY.replace("//", "//user:secret@"));
		await ask(302, "/end", { redirect: "error" });
		await show(fetch(env.HOME + "/loop"));
		for (const redirect of ["manual", "follow"]) {
			const response = await fetch(via(env.HOME, 308, "/end#x"), { redirect });
			console.log(response.status, response.redirected, response.url === env.HOME + "/end", response.headers.get("location"));
		}`, `
		GET /%C3%A9 Authorization=a Proxy-Authorization=p Cookie=c X-Api-Key=k X-A=1 0 ""
		GET /away X-A=1 0 ""
		GET /back X-A=1 0 ""
		GET /end 0 ""
		PUT /end Content-Type=a/b 1 "x"
		GET /end 0 ""
		GET /end 0 ""
		POST /end Content-Type=a/b 1 "x"
		PUT /end Content-Type=a/b 1 "x"
		GET /end 0 ""
		TypeError fetch failed: the server redirected with 307, and a streamed body cannot be sent again
		TypeError fetch failed: fetch supports http and https, not 'file'
		TypeError fetch failed: the URL has a user name or password: send an Authorization header instead
		TypeError fetch failed: the server redirected with 302, and redirect is "error"
		TypeError fetch failed: more than 20 redirects
		308 false false /end#x
		200 true true null`)
}

// stallingServer stalls /head before its answer, and other paths within the body. /left answers once
// the client has closed one of those.
func stallingServer(t *testing.T) string {
	left := make(chan struct{}, 1000)
	return rawServer(t, func(conn net.Conn, request *http.Request) {
		switch request.URL.Path {
		case "/left":
			<-left
			put(conn, statusOK+"\r\nclosed")
			return
		case "/deaf":
			<-t.Context().Done()
		case "/early":
			put(conn, "HTTP/1.1 413 No\r\nContent-Length: 0\r\n\r\n")
		case "/body":
			put(conn, chunkedOK+"1\r\nx\r\n")
		}
		drain(conn)
		left <- struct{}{}
	})
}

func TestFetchTimesOutAndAborts(t *testing.T) {
	t.Parallel()
	check(t, env{"URL": stallingServer(t)}, `
		const text = (path, init) => fetch(env.URL + path, init).then((response) => response.text());
		const endless = () => new ReadableStream({
			pull: (controller) => controller.enqueue(new Uint8Array(1000)),
			cancel: () => console.log("upload cancelled"),
		});
		let controller = new AbortController();
		let response = await fetch(env.URL + "/body", { signal: controller.signal });
		const reader = response.body.getReader();
		await reader.read();
		setTimeout(() => controller.abort());
		await show(reader.read());
		await show(text("/left"));

		controller = new AbortController();
		response = await fetch(env.URL + "/body", { signal: controller.signal });
		controller.abort(new RangeError("mine"));
		await show(text("/left"));
		await show(response.text());

		await (await fetch(env.URL + "/body")).body.cancel();
		await show(text("/left"));
		await show(fetch(env.URL + "/early", { method: "POST", body: endless() }).then((response) => response.status));

		controller = new AbortController();
		const connecting = text("/head", { signal: controller.signal });
		controller.abort("a string");
		await show(connecting);
		await show(text("/head", { signal: AbortSignal.abort() }));
		await show(text("/head", { signal: AbortSignal.timeout(30) }));
		await show(text("/head", { timeout: 30 }));
		await show(text("/body", { timeout: 30 }));
		await show(text("/deaf", { method: "POST", body: endless(), timeout: 30 }));`, `
		20 This operation was aborted
		closed
		closed
		RangeError mine
		closed
		upload cancelled
		413
		undefined a string
		20 This operation was aborted
		23 The operation was aborted due to timeout
		ETIMEDOUT fetch failed: peer: timed out after 30 ms
		ETIMEDOUT fetch failed: peer: timed out after 30 ms
		upload cancelled
		ETIMEDOUT fetch failed: peer: timed out after 30 ms`)
}

// The program also ends at once, though its last bodies are still open.
func TestFetchDropsBodiesThatNobodyReads(t *testing.T) {
	t.Parallel()
	check(t, env{"URL": stallingServer(t)}, `
		const first = await fetch(env.URL + "/body");
		const reader = (await fetch(env.URL + "/body")).body.getReader();
		await reader.read();
		for (let i = 0; i < 40; i++) await fetch(env.URL + "/body");
		await show(first.text());
		console.log(await Promise.race([reader.read(), fetch(env.URL + "/left").then((response) => response.text())]));
		await reader.cancel();`, `
		ECANCELED fetch failed: peer: the body was dropped, because nothing read it before later requests needed its place
		closed`)
}

func TestFetchQueuesAndReusesConnections(t *testing.T) {
	t.Parallel()
	url := goServer(t, func(w http.ResponseWriter, r *http.Request) { put(w, r.RemoteAddr) })
	same(t, "true 60\n", output(t, program(t, `
		const peers = new Set();
		for (let i = 0; i < 20; i++) peers.add(await (await fetch(env.URL)).text());
		const responses = await Promise.all(Array.from({ length: 60 }, () => fetch(env.URL)));
		console.log(peers.size < 5, (await Promise.all(responses.map((response) => response.text()))).filter(Boolean).length);`,
		largeHeap, env{"URL": url})))
}

func TestFetchRepeatsOnlyWhatIsSafeOnAStaleConnection(t *testing.T) {
	t.Parallel()
	var posts atomic.Int32
	url := rawServer(t, func(conn net.Conn, first *http.Request) {
		put(conn, statusOK+"Content-Length: 2\r\n\r\nok")
		second, err := http.ReadRequest(bufio.NewReader(conn))
		if first.Method == http.MethodPost || err == nil && second.Method == http.MethodPost {
			posts.Add(1)
		}
	})
	check(t, env{"URL": url}, `
		for (const method of ["GET", "GET", "POST"]) await fetch(env.URL, { method }).then(
			async (response) => console.log(await response.text()), (error) => console.log(error.code));`, `
		ok
		ok
		ECONNRESET`)
	same(t, 1, posts.Load())
}

func TestFetchNamesARefusedConnection(t *testing.T) {
	t.Parallel()
	// The port of a connection's own end is taken, and nothing listens on it.
	conn := must(net.Dial("tcp", strings.TrimPrefix(goServer(t, nil), "http://")))
	defer func() { _ = conn.Close() }()
	check(t, env{"URL": "http://" + conn.LocalAddr().String()}, `await show(fetch(env.URL));`,
		"ECONNREFUSED fetch failed: peer: the connection was refused")
}

func TestFetchOverTLS(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.CopyN(w, &pattern{}, drain(r.Body))
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	check(t, env{"URL": server.URL, "CA": string(authority)}, `
		async function* pieces() { for (let i = 0; i < 300; i++) yield new Uint8Array(1000); }
		for (const options of [{ ca: env.CA }, {}, { tls: { ca: env.CA } }, { tls: { ca: env.CA, serverName: "wrong.test" } }]) {
			try {
				let size = 0;
				for await (const chunk of (await fetch(env.URL, { ...options, method: "POST", body: pieces() })).body) size += chunk.length;
				console.log(size);
			} catch (error) {
				console.log(error.code);
			}
		}`, `
		300000
		ECERT
		300000
		ECERT`)
}
