package sim

// These tests speak docs/link.md themselves, since the client sends only what is right.

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/link"
)

const (
	kindHello, kindApp, kindVariables, kindData, kindCommit, kindBegin, kindControl = 0x01, 0x03, 0x04, 0x06, 0x07, 0x10, 0x11
	ok, noKey, stale, badSignature, noUpload                                        = 0, 2, 3, 4, 6
	purposeLine, purposeVariable                                                    = 3, 5
)

var little = binary.LittleEndian

type wire struct {
	rig
	line   io.ReadWriteCloser
	reader *bufio.Reader
	id     uint16
	nonce  []byte
}

func connect(t testing.TB, options Options) *wire {
	s := must(Start(options))
	w := &wire{rig: rig{TB: t, sim: s}, line: must(s.Dial())}
	w.reader = bufio.NewReader(w.line)
	w.halt = func() error {
		_ = w.line.Close() // Nothing is left to write.
		return s.Close()
	}
	t.Cleanup(func() { w.check(w.halt()) })
	w.check(w.line.(*os.File).SetDeadline(time.Now().Add(patience)))
	w.awaitBoot()
	return w
}

func (w *wire) awaitBoot() {
	for w.receive()[0] != 0x70 {
		continue
	}
	w.hello()
}

func (w *wire) hello() []byte {
	reply := w.exchange(w.frame(kindHello, little.AppendUint32(nil, uint32(w.id))))
	w.nonce = reply[5:21]
	return reply
}

func (w *wire) frame(kind byte, fields ...[]byte) []byte {
	w.id++
	return append([]byte{kind, byte(w.id), byte(w.id >> 8)}, slices.Concat(fields...)...)
}

func (w *wire) sign(key *keys.Key, kind byte, fields ...[]byte) []byte {
	frame := w.frame(kind, w.nonce, slices.Concat(fields...))
	return append(frame, key.Sign(sha256.Sum256(frame))...)
}

func (w *wire) transmit(frame []byte) {
	line, code := []byte{0, 1}, 1
	for _, value := range little.AppendUint32(slices.Clip(frame), crc32.ChecksumIEEE(frame)) {
		if value != 0 {
			line = append(line, value)
			line[code]++
		}
		if value == 0 || line[code] == 0xff {
			line, code = append(line, 1), len(line)
		}
	}
	must(w.line.Write(append(line, 0)))
}

func (w *wire) receive() (frame []byte) {
	for len(frame) == 0 {
		for line := must(w.reader.ReadBytes(0)); len(line) > 1; line = line[line[0]:] {
			if frame = append(frame, line[1:line[0]]...); line[0] != 0xff && int(line[0]) < len(line)-1 {
				frame = append(frame, 0)
			}
		}
	}
	end := len(frame) - 4
	w.equal(little.Uint32(frame[end:]), crc32.ChecksumIEEE(frame[:end]))
	return frame[:end]
}

// exchange gives the reply from its status on.
func (w *wire) exchange(frame []byte) []byte {
	for w.transmit(frame); ; {
		if reply := w.receive(); reply[0] == frame[0]|0x80 && bytes.Equal(reply[1:3], frame[1:3]) {
			if frame[0] == kindBegin || frame[0] == kindControl {
				w.nonce = reply[4:20]
			}
			return reply[3:]
		}
	}
}

func (w *wire) status(frame []byte, want byte) {
	w.Helper()
	if reply := w.exchange(frame); reply[0] != want {
		w.Fatalf("got the reply %q, want the status %d", reply, want)
	}
}

func (w *wire) begin(key *keys.Key, purpose byte, data, image []byte, name string) []byte {
	digest := sha256.Sum256(data)
	head := append(slices.Clone(image), make([]byte, 64)...)[:64]
	return w.sign(key, kindBegin, little.AppendUint32([]byte{purpose}, uint32(len(data))), digest[:],
		little.AppendUint32(nil, uint32(len(image))), head, []byte(name))
}

// finish sends an upload, and gives its COMMIT.
func (w *wire) finish(data []byte) []byte {
	for at := 0; at < len(data); at += 1024 {
		w.exchange(w.frame(kindData, little.AppendUint32(nil, uint32(at)), data[at:min(at+1024, len(data))]))
	}
	return w.frame(kindCommit)
}

func TestAuthentication(t *testing.T) {
	t.Parallel()
	w := connect(t, Options{Key: owner.Public(), Baked: signed(app("a", stayUp))})
	restart := []byte{byte(link.Restart), 'a'}
	starts := func(want string) {
		t.Helper()
		// The app starts in a step after the reply.
		reply := ""
		for !strings.Contains(reply, "state=running") {
			reply = string(w.exchange(w.frame(kindApp, []byte{0})))
		}
		w.equal(strings.Contains(reply, "starts="+want+"\n"), true)
	}

	w.status(w.frame(kindControl, restart), badSignature)
	w.status(w.frame(kindControl, w.nonce, restart, make([]byte, 64)), badSignature)
	w.status(w.sign(keys.Generate(), kindControl, restart), badSignature)
	altered := w.sign(owner, kindControl, restart)
	altered[3+16] = byte(link.Remove)
	w.status(altered, badSignature)
	for purpose := range byte(purposeVariable + 1) {
		config := app("a", "")
		w.status(w.begin(keys.Generate(), purpose, signed(config), config.Image, "a"), badSignature)
		w.status(w.finish(signed(config)), noUpload)
	}
	starts("1")

	accepted := w.sign(owner, kindControl, restart)
	w.status(accepted, ok)
	starts("2")
	w.status(accepted, ok)
	starts("2")
	w.status(w.sign(owner, kindControl, []byte{byte(link.Interrupt), 'a'}), ok)
	w.status(accepted, stale)
	starts("2")

	unused := w.sign(owner, kindControl, restart)
	w.hello()
	w.status(unused, stale)
	unused = w.sign(owner, kindControl, restart)
	w.sim.Reset("power-on")
	w.awaitBoot()
	w.status(unused, stale)
	starts("1")
}

func TestAnUploadIsWhatWasSigned(t *testing.T) {
	t.Parallel()
	w := connect(t, Options{Key: owner.Public()})
	w.status(w.begin(owner, purposeVariable, []byte("A=secret"), nil, ""), ok)
	w.status(w.finish([]byte("B=secret")), badSignature)
	w.status(w.begin(owner, purposeVariable, []byte("A=secret"), nil, ""), ok)
	w.status(w.finish([]byte("A=secret")), ok)
	w.equal(string(w.exchange(w.frame(kindVariables, []byte{0}))), "\x00A\x00")
}

func TestNoKeyNoChange(t *testing.T) {
	t.Parallel()
	config := app("a", "")
	w := connect(t, Options{Baked: signed(config)})
	w.status(w.begin(owner, purposeLine, config.Image, config.Image, ""), noKey)
	w.status(w.frame(kindApp, []byte{0}), byte(link.StatusNotFound))
}
