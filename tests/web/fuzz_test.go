package web

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
)

// Whatever comes, the server stays up and sends valid HTTP. Where it and Go both take a body, they agree on it.
func FuzzServer(f *testing.F) {
	for _, request := range requests {
		f.Add(request[0][:min(len(request[0]), 500)])
	}
	server := start(f, program(f, `
		import { serve } from "kiln:http";
		const handler = async (request) => {
			const type = request.headers.get("content-type");
			if (type) await request.clone().formData().catch(() => {});
			return Response.json([request.url, [...request.headers], await request.bytes().then(Array.from)]);
		};
		console.log(serve({ port: 0, timeout: Infinity }, handler).port);`, largeHeap, nil))
	f.Add(head("POST /", "Content-Type: multipart/form-data; boundary=b", "Content-Length: 60") +
		"--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\nxy\r\n--b--\r\n")
	address := "127.0.0.1:" + server.line()
	f.Fuzz(func(t *testing.T, text string) {
		c := kilnServer{address: address}.dial(text)
		defer func() { _ = c.SetLinger(0); _ = c.Close() }()
		_ = c.CloseWrite()
		reply := string(must(io.ReadAll(c)))
		if reply = strings.TrimPrefix(reply, "HTTP/1.1 100 Continue\r\n\r\n"); reply == "" {
			return
		}
		response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(reply)), nil)
		if err != nil || response.StatusCode == http.StatusInternalServerError {
			t.Fatalf("the reply is %q: %v", reply, err)
		}
		defer func() { _ = response.Body.Close() }()
		request, err := http.ReadRequest(bufio.NewReader(strings.NewReader(text)))
		if err != nil || response.StatusCode != http.StatusOK || request.Method == http.MethodGet || request.Method == http.MethodHead {
			return
		}
		var seen [3]any
		if err := json.NewDecoder(response.Body).Decode(&seen); err != nil {
			t.Fatal(err)
		}
		if body, err := io.ReadAll(request.Body); err == nil {
			same(t, fmt.Sprintf("%d", body), fmt.Sprint(seen[2]))
		}
	})
}

// Whatever a server sends, fetch gives a TypeError, or a body on which Go agrees if it takes one.
func FuzzFetch(f *testing.F) {
	for _, response := range responses {
		f.Add(response[0][:min(len(response[0]), 500)])
	}
	replies := make(chan string, 1)
	url := rawServer(f, func(conn net.Conn, _ *http.Request) { put(conn, <-replies) })
	app := start(f, program(f, `
		import { read } from "kiln:stdio";
		while (await read()) {
			await fetch(env.URL, { redirect: "manual", headers: { connection: "close" } }).then(async (response) => {
				new Headers([...response.headers]);
				console.log("[" + (await response.bytes()).join(" ") + "]", response.status);
			}).catch((error) => console.log(error.message.startsWith("fetch failed") ? "refused" : error));
		}`, largeHeap, env{"URL": url}))
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 8000 {
			t.Skip()
		}
		replies <- text
		put(app.input, "\n")
		got := <-app.lines
		if got == "refused" {
			return
		} else if !strings.HasPrefix(got, "[") {
			t.Fatal(got)
		}
		response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(text)), nil)
		if err != nil || response.StatusCode < 200 || response.StatusCode == http.StatusResetContent {
			return
		}
		defer func() { _ = response.Body.Close() }()
		if body, err := io.ReadAll(response.Body); err == nil {
			same(t, fmt.Sprintf("%d %d", body, response.StatusCode), got)
		}
	})
}

// A URL is refused with a TypeError, or else parses to itself and has nothing that could end a request line.
func FuzzURL(f *testing.F) {
	f.Add("http://u:p@0x7f.1:80/a/../b c?d=é&%zz#f", "x:y")
	f.Add("../%2e/a\\b", "https://[::ffff:1.2.3.4]:1/x/y?q")
	f.Add("C|/a", "file://host/D:/b")
	f.Add("/.//p", "mqtt:/a")
	engine := must(cgo.New(cgo.Options{}))
	f.Cleanup(engine.Close)
	compiled, err := compiler.CompileSource("url.js", []byte(`
		export function fault(text, base) {
			let url;
			try {
				url = URL.parse(text) ?? new URL(text, base);
			} catch (error) {
				return /^(Invalid URL|Kiln does not)/.test(error.message) ? "" : String(error);
			}
			if (new URL(url.href).href !== url.href) return url.href + " parses to another URL";
			if (/[^ -~]/.test(url.href) || (url.host && url.href.includes(" "))) return url.href + " is not escaped";
			const query = String(url.searchParams);
			return String(new URLSearchParams(query)) === query ? "" : query + " parses to another query";
		}`), compiler.Options{})
	exports := must(engine.Run(f.Context(), encode(f, compiled, err)))
	f.Fuzz(func(t *testing.T, text, base string) {
		fault := must(exports.CallMethod(t.Context(), "fault", text, base))
		defer fault.Release()
		same(t, "", fault.String())
	})
}
