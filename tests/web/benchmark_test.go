package web

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"testing"
)

func forHeaps(b *testing.B, benchmark func(b *testing.B, heap int)) {
	for _, heap := range []int{smallHeap, largeHeap} {
		b.Run(fmt.Sprintf("heap=%dk", heap>>10), func(b *testing.B) { benchmark(b, heap) })
	}
}

func reportRequests(b *testing.B) {
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
}

// One request at a time, to Go's server.
func BenchmarkFetch(b *testing.B) {
	url := goServer(b, func(w http.ResponseWriter, r *http.Request) {
		drain(r.Body)
		put(w, `{"ok":true}`)
	})
	forHeaps(b, func(b *testing.B, heap int) {
		app := program(b, `
			for (let i = 0; i < env.COUNT; i++) {
				const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ i }) };
				if (!(await (await fetch(env.URL + "/readings", init)).json()).ok) throw new Error("a wrong answer");
			}`, heap, env{"URL": url, "COUNT": strconv.Itoa(b.N)})
		b.ResetTimer()
		output(b, app)
		reportRequests(b)
	})
}

// An operation is a mebibyte of one body.
func BenchmarkFetchStream(b *testing.B) {
	block := make([]byte, 16<<10)
	url := goServer(b, func(w http.ResponseWriter, r *http.Request) {
		size := must(strconv.Atoi(r.URL.RawQuery))
		if r.URL.Path == "/length" {
			w.Header().Set("Content-Length", r.URL.RawQuery)
		}
		for range size / len(block) {
			_, _ = w.Write(block)
		}
	})
	for _, framing := range []string{"length", "chunked"} {
		b.Run(framing, func(b *testing.B) {
			forHeaps(b, func(b *testing.B, heap int) {
				app := program(b, `
					let size = 0;
					for await (const chunk of (await fetch(env.URL)).body) size += chunk.length;
					console.log(size);`, heap, env{"URL": fmt.Sprintf("%s/%s?%d", url, framing, b.N<<20)})
				b.SetBytes(1 << 20)
				b.ResetTimer()
				same(b, fmt.Sprintln(b.N<<20), output(b, app))
			})
		})
	}
}

// Four clients, each with one request at a time, to a handler that routes by URL.
func BenchmarkServer(b *testing.B) {
	const clients = 4
	request := head("GET /?a=1", "User-Agent: benchmark", "Accept: */*", "Accept-Encoding: gzip, deflate")
	forHeaps(b, func(b *testing.B, heap int) {
		server := startServer(b, heap, `{"maxConnections": 4}`)
		var connections [clients]client
		for i := range connections {
			connections[i] = server.send(request)
		}
		b.ResetTimer()
		for i := range b.N {
			c := connections[i%clients]
			if answer := c.answer(); answer != "200 hello" {
				b.Fatal(answer)
			}
			put(c, request)
		}
		reportRequests(b)
	})
}

// An operation is a mebibyte that goes to the server and back, in chunks.
func BenchmarkServerEcho(b *testing.B) {
	forHeaps(b, func(b *testing.B, heap int) {
		server := startServer(b, heap, `{"maxBodyBytes": 1e15}`)
		block := make([]byte, 1<<20)
		blocks := make([]io.Reader, b.N)
		for i := range blocks {
			blocks[i] = bytes.NewReader(block)
		}
		b.SetBytes(1 << 20)
		b.ResetTimer()
		response := must(http.Post("http://"+server.address+"/echo", "", io.MultiReader(blocks...)))
		defer func() { _ = response.Body.Close() }()
		same(b, int64(b.N)<<20, drain(response.Body))
	})
}
