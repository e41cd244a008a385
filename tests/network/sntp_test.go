package network

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kiln/kiln/internal/run"
)

const secondsFrom1900 = 2208988800

// timeReply answers a request from a server of stratum 2.
func timeReply(request []byte, now time.Time) []byte {
	reply := make([]byte, 48)
	reply[0], reply[1] = 4<<3|4, 2
	copy(reply[24:32], request[40:])
	stamp := uint64(now.Unix()+secondsFrom1900)<<32 | uint64(now.Nanosecond())<<32/1e9
	binary.BigEndian.PutUint64(reply[32:], stamp)
	binary.BigEndian.PutUint64(reply[40:], stamp)
	return reply
}

func TestSettingTheClock(t *testing.T) {
	for _, year := range []int{2001, 2040} {
		var requests atomic.Int32
		server := serveUDP(t, func(request []byte) [][]byte {
			// The first request is lost, and a forgery comes before the answer to the second.
			if requests.Add(1) == 1 {
				return nil
			}
			forged := timeReply(request, time.Unix(0, 0))
			forged[31] ^= 1
			return [][]byte{forged, timeReply(request, time.Date(year, 6, 1, 0, 0, 0, 0, time.UTC))}
		})
		setter := app("setter", `
			const { stratum, offset } = await sntp.setClock({ host, port, timeout: 300 });
			console.log(stratum, offset > 0, new Date().toISOString().slice(0, 13));
			send("other", 0);`, env{"PORT": portOf(server)})
		_ = setter.Allow("device")
		got := outputOf(t, run.Options{SimulatedClock: year == 2040}, setter, app("other", `await receive(); console.log(new Date().getFullYear());`, nil))
		if want := fmt.Sprintf("2 %t %d-06-01T00\n%[2]d", year > time.Now().Year(), year); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	silent := serveUDP(t, func([]byte) [][]byte { return nil })
	expectOutput(t, "ETIMEDOUT", app("main", `console.log(await outcome(sntp.query({ host, port, timeout: 5 })))`, env{"PORT": portOf(silent)}))
}

// FuzzSNTP sends a reply that echoes the request's nonce, and then a good one with a stratum of 9.
func FuzzSNTP(f *testing.F) {
	good := timeReply(make([]byte, 48), time.Unix(1e9, 5e8))
	for _, change := range [][2]byte{{1, 2}, {1, 0}, {1, 16}, {0, 0xe4}, {0, 0x23}, {32, 0}, {40, 0}} {
		reply := bytes.Clone(good)
		reply[change[0]] = change[1]
		f.Add(reply)
	}
	f.Add(good[:47])
	f.Add(append(bytes.Clone(good), make([]byte, 20)...))
	config := app("main", `
		await sntp.query({ host, port, timeout: 60000 }).then(
			({ stratum, time, roundTrip }) => console.log(stratum, roundTrip >= 0, Math.round(time - roundTrip / 2)),
			(error) => console.log(error.code));`, nil)
	f.Fuzz(func(t *testing.T, reply []byte) {
		reply = bytes.Clone(reply[:min(len(reply), 1400)])
		config.Env = env{"PORT": portOf(serveUDP(t, func(request []byte) [][]byte {
			first, second := bytes.Clone(reply), timeReply(request, time.Unix(0, 0))
			copy(first[min(24, len(first)):], request[40:])
			second[1] = 9
			return [][]byte{first, second}
		}))}
		got := outputOf(t, run.Options{}, config)
		want, wantTime := "9 true", int64(0)
		if len(reply) >= 48 && reply[0]&7 == 4 {
			stamp := binary.BigEndian.Uint64(reply[40:])
			want, wantTime = fmt.Sprint(reply[1], " true"), int64(uint32(stamp>>32)-secondsFrom1900)*1000+int64(stamp&0xffffffff*1000>>32)
			if reply[1] == 0 {
				want = "EREFUSED"
			} else if reply[0]>>6 == 3 || reply[1] > 15 || stamp == 0 {
				want = "EPROTO"
			}
		}
		rest, ok := strings.CutPrefix(got, want)
		gotTime := wantTime
		_, _ = fmt.Sscan(rest, &gotTime) // An error has no time.
		if !ok || gotTime < wantTime-1 || gotTime > wantTime+2 {
			t.Errorf("got %q, want %s %d", got, want, wantTime)
		}
	})
}
