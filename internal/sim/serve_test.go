package sim

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kiln/kiln/internal/link"
)

func TestServe(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, t.TempDir())
	}
	options := Options{FlashFile: filepath.Join(t.TempDir(), "flash"), Key: owner.Public(), Trial: time.Hour}
	ctx, stop := context.WithCancel(t.Context())
	output, input := io.Pipe()
	ended := make(chan error)
	go func() { ended <- Serve(ctx, options, input, io.Discard) }()
	port := strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))

	r := &rig{TB: t}
	_, err := Start(options)
	r.refused(err, "another simulator is using it")

	// A host that is killed does not give up its exclusive use.
	probe, killed := must(os.OpenFile(port, os.O_RDONLY|unix.O_NOCTTY, 0)), must(os.OpenFile(port, os.O_RDWR|unix.O_NOCTTY, 0))
	r.check(unix.IoctlSetInt(int(killed.Fd()), unix.TIOCEXCL, 0))
	r.check(killed.Close())
	for deadline := time.Now().Add(patience); must(unix.IoctlGetUint32(int(probe.Fd()), unix.TIOCGEXCL)) != 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the port stays exclusive")
		}
	}
	r.check(probe.Close())

	r.Client = must(link.Open(t.Context(), link.Port{Path: port}, link.Options{Key: owner, Follow: true, Patience: patience}))
	r.deploy(app("a", `import { sleep, resetReason } from "kiln:sys"; console.log(resetReason, "\r\n\x03é"); sleep(1e9)`))
	r.until(link.Leaving)
	r.check(unix.Kill(os.Getpid(), unix.SIGUSR1))
	r.expect("[a started deployed]power-on \r\n\x03é\n")
	r.Close()
	stop()
	r.check(<-ended)
}
