package link

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/internal/keys"
)

// greeter is a device of another build, which only shakes hands. Its first reply is for an earlier session.
func greeter(fields string) io.ReadWriteCloser {
	host, board := net.Pipe()
	go func() {
		session := make([]byte, 4)
		scanner := bufio.NewScanner(board)
		for scanner.Split(splitLine); scanner.Scan(); {
			if request, valid := decodeFrame(scanner.Bytes()); valid {
				text := fields
				if session[0] == 0 {
					text = "protocol=0\n"
				}
				reply := frame{request.kind | frameReply, request.id, slices.Concat([]byte{0}, session, make([]byte, nonceBytes), []byte(text))}
				_, _ = board.Write(append([]byte("I (31) boot: ESP-IDF\r\n"), reply.encode()...)) // The host may have gone.
				session = request.body
			}
		}
	}()
	return host
}

func TestMismatchesSayWhatToDo(t *testing.T) {
	key := keys.Generate()
	right := fmt.Sprintf("protocol=%d\nbytecode=%d\nkey=%x\n", protocolVersion, isa.Version, key.Public())
	for change, want := range map[string]string{
		"":             "",
		"protocol=99":  "speaks version 99 of the link",
		"bytecode=999": "runs bytecode version 999",
		"key=":         "has no key enrolled",
		"key=04ff":     "obeys the key",
	} {
		client, err := New(t.Context(), greeter(right+change), Options{Patience: time.Minute})
		if err == nil {
			err = errors.Join(client.CheckProgram(t.Context(), nil), client.Info().CheckKey(key))
			client.Close()
		}
		if (err == nil) != (want == "") || err != nil && !regexp.MustCompile(want+".*kiln flash").MatchString(err.Error()) {
			t.Errorf("%q gives %v", change, err)
		}
	}
}

func TestAnEchoIsNoDevice(t *testing.T) {
	host, board := net.Pipe()
	go func() { _, _ = io.Copy(board, board) }()
	if _, err := New(t.Context(), host, Options{Patience: 100 * time.Millisecond}); !errors.Is(err, ErrSilent) {
		t.Errorf("got %v", err)
	}
}
