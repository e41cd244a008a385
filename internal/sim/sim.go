// Package sim is a whole device in a process: the portable firmware, a flash chip and a serial line.
// docs/link.md describes it.
package sim

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"github.com/kiln/kiln/cgo"
)

const (
	// DefaultMemory is about what an ESP32-C3 has left beside ESP-IDF.
	DefaultMemory = 256 << 10
	// listenTime is longer than a board's, since the host shares the machine and may be kept waiting.
	listenTime = 250 * time.Millisecond
)

// Options configure a simulator. The zero value is a blank board with no key, which is gone once closed.
type Options struct {
	// FlashFile keeps the flash, and is made if it is missing. Flash is a chip to use instead, which
	// stays the caller's.
	FlashFile string
	Flash     *cgo.Flash
	// Key is the public key to enrol, if the flash has none.
	Key []byte
	// Terminal puts the line on a pseudo-terminal, whose path is [Simulator.Port].
	Terminal bool
	// Memory is the board's RAM in bytes, or 0 for DefaultMemory.
	Memory int
	// The rest are as in [cgo.DeviceOptions].
	Firmware string
	Library  unsafe.Pointer
	Baked    []byte
	Trial    time.Duration
	REPLHeap int
}

// Simulator is a running device. It must be closed.
type Simulator struct {
	line     *line
	flash    *cgo.Flash
	ownFlash bool
	resets   chan string
	stop     context.CancelFunc
	done     chan struct{}
	err      error
}

// Start switches a device on.
func Start(options Options) (*Simulator, error) {
	s := &Simulator{flash: options.Flash, resets: make(chan string), done: make(chan struct{})}
	device, err := s.assemble(options)
	if err != nil {
		return nil, errors.Join(err, s.release())
	}
	var power context.Context
	power, s.stop = context.WithCancel(context.Background())
	go func() {
		defer close(s.done)
		defer device.Close()
		for reason := "power-on"; s.err == nil; s.err = s.flash.Boot() {
			if reason, s.err = s.live(power, device, reason); s.err != nil || power.Err() != nil {
				return
			}
		}
	}()
	return s, nil
}

func (s *Simulator) assemble(options Options) (device *cgo.Device, err error) {
	if s.ownFlash = s.flash == nil; s.ownFlash && options.FlashFile != "" {
		s.flash, err = cgo.OpenFlash(options.FlashFile, cgo.DefaultFlashSize)
	} else if s.ownFlash {
		s.flash, err = cgo.NewFlash(cgo.DefaultFlashSize)
	}
	if err == nil && options.Key != nil {
		err = enrol(s.flash, options.Key)
	}
	if err != nil {
		return nil, err
	}
	if s.line, err = openLine(options.Terminal); err != nil {
		return nil, err
	}
	return cgo.NewDevice(cgo.DeviceOptions{
		Flash: s.flash, Line: int(s.line.board.Fd()), ID: deviceID(options.FlashFile), Firmware: options.Firmware,
		Memory: cmp.Or(options.Memory, DefaultMemory), Library: options.Library, Baked: options.Baked,
		Trial: options.Trial, Listen: listenTime, REPLHeap: options.REPLHeap,
	})
}

func enrol(flash *cgo.Flash, key []byte) error {
	store, err := cgo.OpenStore(flash, cgo.DefaultFlashLayout)
	if err != nil {
		return err
	}
	defer store.Close()
	if store.Key() != nil {
		return nil
	}
	return store.Enrol(key)
}

// deviceID stays the same for a flash file, as a board's does.
func deviceID(flashFile string) [6]byte {
	seed := rand.Text()
	if path, err := filepath.Abs(flashFile); err == nil && flashFile != "" {
		machine, _ := os.Hostname() // The path is enough without it.
		seed = fmt.Sprint(machine, ":", path)
	}
	digest := sha256.Sum256([]byte(seed))
	return [6]byte(digest[:])
}

// live is one boot and the sleep after it. It gives the reason for the next.
func (s *Simulator) live(power context.Context, device *cgo.Device, reason string) (next string, err error) {
	boot, end := context.WithCancel(power)
	pressed := make(chan string, 1)
	go func() {
		select {
		case reason := <-s.resets:
			pressed <- reason
			end()
		case <-boot.Done():
			close(pressed)
		}
	}()
	sleeps, sleep, err := device.Run(boot, reason)
	if next = "software"; sleeps && err == nil {
		next = "deep-sleep"
		select {
		case <-time.After(sleep):
		case <-boot.Done():
		}
	}
	end()
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	return cmp.Or(<-pressed, next), err
}

// Reset stops the device where it stands, or wakes it, and boots it with a reason such as "power-on"
// or "panic".
func (s *Simulator) Reset(reason string) {
	select {
	case s.resets <- reason:
	case <-s.done:
	}
}

// Port is the path of the pseudo-terminal, if there is one.
func (s *Simulator) Port() string { return s.line.path }

// Dial opens the host's end of the line. Close one before opening the next.
func (s *Simulator) Dial() (io.ReadWriteCloser, error) { return s.line.dial() }

// Done is closed if the device stops by itself, as it does at a power cut. Close says why.
func (s *Simulator) Done() <-chan struct{} { return s.done }

// Close cuts the power.
func (s *Simulator) Close() error {
	s.stop()
	<-s.done
	return cmp.Or(s.err, s.release())
}

func (s *Simulator) release() (err error) {
	if s.line != nil {
		err = s.line.close()
	}
	if s.ownFlash && s.flash != nil {
		err = errors.Join(err, s.flash.Close())
	}
	s.line, s.flash = nil, nil
	return err
}
