package network

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/internal/run"
)

func mqttPacket(first byte, parts ...string) []byte {
	body := strings.Join(parts, "")
	return append(binary.AppendUvarint([]byte{first}, uint64(len(body))), body...)
}

func mqttField(text string) string {
	return string(binary.BigEndian.AppendUint16(nil, uint16(len(text)))) + text
}

var errLength = errors.New("the length has more than four bytes")

// readPacket is the tests' own reader, against which the client's is checked.
func readPacket(input *bufio.Reader) (first byte, body []byte, err error) {
	if first, err = input.ReadByte(); err != nil {
		return 0, nil, err
	}
	size := 0
	for shift, more := 0, true; more; shift += 7 {
		if shift > 21 {
			return 0, nil, errLength
		}
		digit, err := input.ReadByte()
		if err != nil {
			return 0, nil, err
		}
		size, more = size|int(digit&127)<<shift, digit > 127
	}
	if body, err = io.ReadAll(io.LimitReader(input, int64(size))); err == nil && len(body) < size {
		err = io.ErrUnexpectedEOF
	}
	return first, body, err
}

// splitPublish takes the body of a PUBLISH apart. The topic is empty if it is malformed.
func splitPublish(first byte, body []byte) (topic string, id, data []byte) {
	qos := int(first >> 1 & 3)
	if len(body) < 2 || qos > 1 {
		return "", nil, nil
	}
	end := 2 + int(binary.BigEndian.Uint16(body))
	if end+2*qos > len(body) || !utf8.Valid(body[2:end]) || bytes.Equal(body[end:end+2*qos], []byte{0, 0}) {
		return "", nil, nil
	}
	return string(body[2:end]), body[end : end+2*qos], body[end+2*qos:]
}

// fuzzLimit is the fuzzed client's maxPacketSize.
const fuzzLimit = 100

// expectedEvents says what a client that has sent nothing must make of what follows CONNACK.
func expectedEvents(stream []byte) (events []string) {
	input := bufio.NewReader(bytes.NewReader(stream))
	for {
		first, body, err := readPacket(input)
		if err != nil && err != errLength {
			return append(events, "ECONNRESET")
		}
		kept := body[:min(len(body), fuzzLimit-(len(mqttPacket(0, string(body)))-len(body)))]
		topic, _, data := splitPublish(first, kept)
		switch size, isAnswer := map[byte]int{0x40: 2, 0x90: 3, 0xb0: 2, 0xd0: 0}[first]; {
		case err == nil && isAnswer && size == len(body):
		case err != nil || first>>4 != 3 || topic == "":
			return append(events, "EPROTO")
		case len(kept) < len(body):
			events = append(events, "EMSGSIZE")
		default:
			events = append(events, fmt.Sprintf("message %x %x %d %t", topic, data, first>>1&3, first&1 == 1))
		}
	}
}

func FuzzMQTT(f *testing.F) {
	message := mqttPacket(0x33, mqttField("a/é"), "\x00\x07", "data")
	for i, stream := range [][]byte{
		message, message[:7], {0x30, 0xff, 0xff, 0xff, 0x7f}, {0x30, 0x80, 0x80, 0x80, 0x80, 0}, {0x30, 0x83, 0x00, 0, 1, 'a'},
		slices.Concat(mqttPacket(0xd0), mqttPacket(0x40, "\x00\x01"), mqttPacket(0x90, "\x00\x01\x80"), message, mqttPacket(0x20, "\x00\x00")),
		slices.Concat(mqttPacket(0x30, mqttField("big"), strings.Repeat("x", 3000)), bytes.Repeat(message, 200)),
		mqttPacket(0x30, mqttField(strings.Repeat("t", 200))),
	} {
		f.Add(stream, uint8(i*i))
	}
	// Go's fuzzer cannot see into bytecode, so it starts from streams of packets around the limits.
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var stream []byte
		for range random.IntN(40) {
			qos := random.IntN(2)
			topic, data := strings.Repeat("é/", 1+random.IntN(4)), strings.Repeat("d", random.IntN(140))
			stream = append(stream, mqttPacket(byte(0x30|qos<<1|random.IntN(2)), mqttField(topic), "\x01\x02"[:2*qos], data)...)
		}
		f.Add(stream, uint8(random.IntN(80)))
	}
	config := app("main", `
		const hex = (bytes) => bytes.reduce((text, byte) => text + byte.toString(16).padStart(2, "0"), "");
		const client = mqtt.connect({
			host, port, maxPacketSize: `+fmt.Sprint(fuzzLimit)+`, retryDelay: 60000,
			onMessage: ({ topic, data, qos, retain }) => console.log("message", hex(new TextEncoder().encode(topic)), hex(data), qos, retain),
			onError({ code }) {
				console.error(code);
				if (code !== "EMSGSIZE") client.close();
			},
		});`, nil)
	f.Fuzz(func(t *testing.T, stream []byte, piece uint8) {
		config.Env = env{"PORT": serveTCP(t, func(conn net.Conn) {
			_, _ = conn.Write(mqttPacket(0x20, "\x00\x00"))
			for part := range slices.Chunk(stream, int(piece)*16+1) {
				_, _ = conn.Write(part)
			}
			_ = conn.(*net.TCPConn).CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
		})}
		// Errors are reported by a job, and messages at once.
		messagesFirst := func(events []string) []string {
			return slices.SortedStableFunc(slices.Values(events), func(a, b string) int { return int(b[0]) - int(a[0]) })
		}
		got := strings.Split(outputOf(t, run.Options{}, config), "\n")
		if diff := cmp.Diff(messagesFirst(expectedEvents(stream)), messagesFirst(got)); diff != "" {
			t.Errorf("events (-want +got):\n%s", diff)
		}
	})
}

func TestAHandlerThatFailsEndsTheApp(t *testing.T) {
	for _, handler := range []string{`() => { throw new Error("no"); }`, `async () => { await 0; throw new Error("no"); }`} {
		replies := make(chan []byte, 1)
		port := serveTCP(t, func(conn net.Conn) {
			input := bufio.NewReader(conn)
			_, _, _ = readPacket(input)
			_, _ = conn.Write(slices.Concat(mqttPacket(0x20, "\x00\x00"), mqttPacket(0x32, mqttField("t"), "\x00\x01")))
			rest, _ := io.ReadAll(input)
			replies <- rest
		})
		config := app("main", `mqtt.connect({ host, port, onMessage: `+handler+` });`, env{"PORT": port})
		_, err := run.Apps(withPatience(t), []apps.Config{config}, run.Options{})
		if sent := <-replies; err == nil || !strings.HasPrefix(err.Error(), "Error: no") || len(sent) > 0 {
			t.Errorf("%s: the app ended with %v, after sending %x", handler, err, sent)
		}
	}
}

// The client has 60,000 ids for its requests.
func TestPacketIDsWrap(t *testing.T) {
	t.Parallel()
	const count = 61000
	port := serveTCP(t, func(conn net.Conn) {
		input, output := bufio.NewReader(conn), bufio.NewWriter(conn)
		var held []byte
		for seen := 0; ; {
			first, body, err := readPacket(input)
			_, id, _ := splitPublish(first, body)
			switch {
			case err != nil || first == 0xe0:
				return
			case first == 0x10:
				_, _ = output.Write(mqttPacket(0x20, "\x00\x00"))
			case bytes.Equal(id, held):
				t.Errorf("id %x was used twice at once", id)
			case seen == 0:
				held = id
			default:
				_, _ = output.Write(mqttPacket(0x40, string(id)))
			}
			// The first message is acknowledged only when every other id has been used.
			if seen += len(id) / 2; seen == 60000 {
				_, _ = output.Write(mqttPacket(0x40, string(held)))
				held = nil
			}
			if input.Buffered() == 0 {
				_ = output.Flush()
			}
		}
	})
	expectOutput(t, "done", app("main", publishApp, env{"PORT": port, "QOS": "1", "WINDOW": "32", "COUNT": fmt.Sprint(count)}))
}
