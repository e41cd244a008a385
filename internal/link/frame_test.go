package link

import (
	"bufio"
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFrameOnTheLine(t *testing.T) {
	// Python's zlib.crc32 gives the checksum.
	want := []byte{0, 3, 1, 7, 1, 6, 9, 0xb0, 0x5e, 0x49, 0x1f, 0}
	if diff := cmp.Diff(want, frame{kind: 1, id: 7, body: []byte{0, 9}}.encode()); diff != "" {
		t.Error(diff)
	}
}

func TestFramesSurviveNoiseAndDamageIsSeen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var line []byte
	var want, got []frame
	for size := range chunkBytes {
		sent := frame{kind: frameData, id: uint16(size), body: make([]byte, size)}
		for i := range sent.body {
			// Long runs without a zero are the hard case.
			if random.IntN(300) > 0 {
				sent.body[i] = byte(1 + random.IntN(255))
			}
		}
		encoded := sent.encode()
		if random.IntN(5) == 0 {
			encoded[1+random.IntN(len(encoded)-2)] ^= 1 << random.IntN(8)
		} else {
			want = append(want, sent)
		}
		line = append(append(line, "rst:0x1 (POWERON)\r\n"...), encoded...)
	}
	scanner := bufio.NewScanner(bytes.NewReader(append(bytes.Repeat([]byte("noise"), 20000), line...)))
	for scanner.Split(splitLine); scanner.Scan(); {
		if received, valid := decodeFrame(scanner.Bytes()); valid {
			got = append(got, received)
		}
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(frame{}), cmp.Comparer(bytes.Equal)); diff != "" {
		t.Error(diff)
	}
}

// FuzzReceive gives the client what a broken device might send, both raw and in a sound frame.
func FuzzReceive(f *testing.F) {
	f.Add(uint8(frameRecords), []byte("\x00\x00\x00\x00\x00\x01\x02\x00\x00\x00\x00\x00ahi"))
	f.Add(uint8(frameHello|frameReply), []byte("\x00\x01\x00\x00\x000123456789abcdefboot=1\nposition=4\n"))
	f.Add(uint8(frameFollow|frameReply), []byte("\x00\x05\x00\x00\x00\x09\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, kind uint8, body []byte) {
		c := &Client{options: Options{Follow: true}, session: 1, boot: 1, changed: make(chan struct{}), records: make(chan Record, recordQueue)}
		c.receive(body)
		encoded := frame{kind: kind, body: body}.encode()
		stuffed := encoded[1 : len(encoded)-1]
		if decoded, valid := decodeFrame(stuffed); !valid || !bytes.Equal(decoded.body, body) || bytes.IndexByte(stuffed, 0) >= 0 {
			t.Fatalf("% x does not come back from % x", body, encoded)
		}
		// A repeated frame adds no record.
		c.receive(stuffed)
		before := len(c.records)
		if c.receive(stuffed); len(c.records) != before {
			t.Errorf("a repeat made %d records out of %d", len(c.records), before)
		}
	})
}
