package web

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"time"
)

var pressure = flag.Int("pressure", 25, "how many requests each client of TestNoClientEndsTheApp sends")

// costlyRequests are within the default limits for a heap, and take as much of it as they can.
func costlyRequests(heap int) (list []string) {
	room, body := max(heap/16, 2048)-150, max(heap/8, 2048)
	fill := func(text string, size int) string { return strings.Repeat(text, size/len(text)) }
	post := func(path, field, content string) string {
		return head("POST "+path, field, "Content-Type: application/x-www-form-urlencoded", fmt.Sprint("Content-Length: ", len(content))) + content
	}
	padding := "X-A: " + fill("\xff", room)
	for _, path := range []string{"/text", "/form", "/echo", "/about", "/page"} {
		list = append(list,
			post(path, padding, fill("a&", body)),
			post(path, padding, fill("\xff", body)),
			post(path+"?"+fill("\xff", room), "A: b", fill("€=%ff&", body)),
			post(path+"?"+fill("\"", room/3), "A: b", fill("a", body)),
			post(path, fill("x-a:1\r\n", room)+"A: b", fill("a", body)),
			head("POST "+path, padding, inChunks)+strings.Repeat("1\r\n\xff\r\n", body)+"0\r\n\r\n")
	}
	return append(list, head("GET "+fill("/a", room)), head("GET /", "Host: "+fill("a.", room)))
}

// pester sends requests whose last bytes come late, so that they overlap. Sometimes it leaves instead.
func pester(address string, requests []string, random *rand.Rand) error {
	for range *pressure {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		c, request := client{conn.(*net.TCPConn), bufio.NewReader(conn)}, requests[random.IntN(len(requests))]
		_ = c.SetDeadline(time.Now().Add(patience))
		put(c, request[:len(request)-1])
		time.Sleep(time.Duration(random.IntN(3)) * time.Millisecond)
		if random.IntN(4) > 0 {
			put(c, request[len(request)-1:]+request)
			c.answer()
		} else if random.IntN(2) == 0 {
			_ = c.SetLinger(0)
		}
		_ = c.Close()
	}
	return nil
}

func TestNoClientEndsTheApp(t *testing.T) {
	for _, kibibytes := range []int{16, 17, 24, 32, 48} {
		t.Run(fmt.Sprint(kibibytes), func(t *testing.T) {
			t.Parallel()
			server, requests := startServer(t, kibibytes<<10, `{"timeout": 600000, "busy": true}`), costlyRequests(kibibytes<<10)
			const clients = 8
			results := make(chan error, clients)
			for seed := range uint64(clients) {
				go func() { results <- pester(server.address, requests, rand.New(rand.NewPCG(seed, uint64(kibibytes)))) }()
			}
			for left := clients; left > 0; {
				select {
				case line := <-server.lines:
					if strings.HasPrefix(line, "ended:") {
						t.Fatal(line)
					}
				case err := <-results:
					if left--; err != nil {
						t.Error(err)
					}
				}
			}
			if !t.Failed() {
				// The last clients may still hold the heap.
				answer := ""
				for try := 0; try < 1000 && !strings.HasPrefix(answer, "200 hello"); try++ {
					answer = server.send(head("GET /", "Connection: close")).answer()
				}
				same(t, "200 hello, close", answer)
			}
		})
	}
}
