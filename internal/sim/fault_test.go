package sim

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/internal/link"
)

// deployUntilCut reports whether the deploy got its verdict before the power went.
func deployUntilCut(t *testing.T, flash *cgo.Flash, pkg []byte) bool {
	s := must(Start(Options{Flash: flash}))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	go func() {
		<-s.Done()
		cancel()
	}()
	if client, err := link.New(ctx, must(s.Dial()), link.Options{Key: owner, Follow: true, Patience: patience}); err == nil {
		_, err = client.Upload(ctx, link.Deploy, pkg, nil)
		for decided := false; err == nil && !decided; err = ctx.Err() {
			select {
			case record := <-client.Records():
				decided = record.Kind == link.Confirmed || record.Kind == link.RolledBack
			case <-ctx.Done():
			}
		}
		// The device has finished with flash once it answers again.
		_, _ = client.Apps(ctx)
		client.Close()
	}
	err := s.Close()
	if err != nil && !errors.Is(err, cgo.ErrPowerCut) {
		t.Fatal(err)
	}
	return err == nil
}

// The power goes at each write and erase from the boot before a deploy to its verdict, and tears it.
func TestPowerCuts(t *testing.T) {
	t.Parallel()
	version := func(text, ending string) []byte {
		return signed(app("a", fmt.Sprintf("globalThis.padding = %q; console.log(%q, import.meta.env.SECRET); %s", strings.Repeat(text, 1500), text, ending)))
	}
	flash := newFlash(t)
	r := start(t, Options{Flash: flash})
	r.check(r.SetVariable(t.Context(), "a", "SECRET", "kept"))
	r.deploy(app("b", `console.log("other")`))
	// The journal of settings moves on with each deploy, and these leave a used slot to overwrite.
	for range 2 {
		must(r.Upload(t.Context(), link.Deploy, version("old", ""), nil))
		r.until(link.Confirmed)
	}
	r.check(r.halt())
	before := flash.Bytes()[:cgo.DefaultFlashLayout.Files.Offset]

	for name, pkg := range map[string][]byte{"new": version("new", ""), "bad": version("bad", "throw 0")} {
		booted := map[string]int{}
		for cut, finished := 1, false; !finished; cut++ {
			for seed := range uint64(3) {
				flash.Load(0, before)
				r.check(flash.Boot())
				flash.CutPower(cut, seed)
				finished = deployUntilCut(t, flash, pkg)
				r.check(flash.Boot())

				r := start(t, Options{Flash: flash})
				log := r.read(func(_ link.Record, log string) bool { return strings.Count(log, "finished]") == 2 })
				old, fresh := strings.Contains(log, "old kept\n"), strings.Contains(log, "new kept\n")
				if old == fresh || !strings.Contains(log, "other\n") || strings.Contains(log, "trial]") || finished && fresh != (name == "new") {
					t.Fatalf("after cut %d with seed %d of the %s app, the log is %q", cut, seed, name, log)
				}
				booted[fmt.Sprint("new: ", fresh)]++
				// What the cut left does not spoil the next deploy.
				r.deploy(app("a", ""))
				r.check(r.halt())
			}
		}
		if t.Logf("deploying the %s app: %v", name, booted); booted["new: false"] < 60 {
			t.Errorf("the %s app's deploy was cut too seldom", name)
		}
	}
}

// noisyCable loses or damages a share of the frames each way, and puts boot messages between them.
type noisyCable struct {
	io.ReadWriteCloser
	share   float64
	spoiled atomic.Int32
	in, out *rand.Rand
	reader  *bufio.Reader
	pending []byte
}

func (c *noisyCable) spoil(random *rand.Rand, frame []byte) []byte {
	if len(frame) < 2 || random.Float64() >= c.share {
		return frame
	}
	c.spoiled.Add(1)
	frame, at := bytes.Clone(frame), random.IntN(len(frame)-1)+1
	switch random.IntN(4) {
	case 0:
		return nil
	case 1:
		frame[at] ^= 1 << random.IntN(8)
		return frame
	case 2:
		return frame[:at]
	}
	return append(append(frame[:at:at], "ESP-ROM:esp32c3-api1-20210207\r\n"...), frame[at:]...)
}

func (c *noisyCable) Write(frame []byte) (int, error) {
	_, err := c.ReadWriteCloser.Write(c.spoil(c.out, frame))
	return len(frame), err
}

func (c *noisyCable) Read(buffer []byte) (int, error) {
	for len(c.pending) == 0 {
		frame, err := c.reader.ReadBytes(0)
		if err != nil {
			return 0, err
		}
		c.pending = c.spoil(c.in, frame)
	}
	count := copy(buffer, c.pending)
	c.pending = c.pending[count:]
	return count, nil
}

func TestANoisyLine(t *testing.T) {
	t.Parallel()
	for share, size := range map[float64]int{0.01: 600_000, 0.15: 8_000} {
		cable := &noisyCable{share: share, in: rand.New(rand.NewPCG(1, 2)), out: rand.New(rand.NewPCG(3, 4))}
		r := startThrough(t, Options{}, func(line io.ReadWriteCloser) io.ReadWriteCloser {
			cable.ReadWriteCloser, cable.reader = line, bufio.NewReader(line)
			return cable
		})
		r.until(link.Booted)
		config := app("a", fmt.Sprintf("globalThis.text = %q; console.log(text.length)", strings.Repeat("x", size)))
		r.equal(r.deploy(config), fmt.Sprintf("[a started trial]%d\n[a finished][a confirmed]", size))
		// A repeated request takes effect once.
		r.evaluate("", "var count = 0")
		for i := range 8 {
			r.equal(r.evaluate("", "++count"), fmt.Sprint(i+1, "[(repl) returned]"))
		}
		if t.Logf("%d frames were spoiled, at a share of %v", cable.spoiled.Load(), share); cable.spoiled.Load() < 5 {
			t.Error("that is too few")
		}
	}
}

// slowCable takes a real line's time to carry what the host sends, and a USB bridge's to start.
type slowCable struct {
	io.ReadWriteCloser
	free  time.Time
	queue chan func()
}

const bytesPerSecond = 921600 / 10

func (c *slowCable) Write(frame []byte) (int, error) {
	if now := time.Now(); c.free.Before(now) {
		c.free = now
	}
	c.free = c.free.Add(time.Duration(len(frame)) * time.Second / bytesPerSecond)
	arrival := c.free.Add(16 * time.Millisecond)
	c.queue <- func() {
		time.Sleep(time.Until(arrival))
		_, _ = c.ReadWriteCloser.Write(frame) // The client repeats what is lost.
	}
	return len(frame), nil
}

func BenchmarkDeploy(b *testing.B) {
	run := func(size int, cable func(io.ReadWriteCloser) io.ReadWriteCloser) func(*testing.B) {
		return func(b *testing.B) {
			pkg := signed(manyFunctions(size))
			r := startThrough(b, Options{Trial: time.Millisecond}, cable)
			b.SetBytes(int64(len(pkg)))
			for b.Loop() {
				must(r.Upload(b.Context(), link.Deploy, pkg, nil))
				r.expect("up\n")
			}
		}
	}
	direct := func(line io.ReadWriteCloser) io.ReadWriteCloser { return line }
	b.Run("5KB", run(5_000, direct))
	b.Run("500KB", run(500_000, direct))
	b.Run("500KB at 921600 baud", run(500_000, func(line io.ReadWriteCloser) io.ReadWriteCloser {
		cable := &slowCable{ReadWriteCloser: line, queue: make(chan func(), 64)}
		go func() {
			for deliver := range cable.queue {
				deliver()
			}
		}()
		return cable
	}))
}

func BenchmarkOutput(b *testing.B) {
	r, pkg := start(b, Options{}), signed(app("a", "for (let i = 0; i < 100000; i++) console.log('line', i)"))
	for b.Loop() {
		must(r.Upload(b.Context(), link.RunOnce, pkg, nil))
		b.SetBytes(int64(len(r.until(link.Finished))))
	}
}
