// Package rv32 runs an image on bare-metal RV32IMC, the ESP32-C3's instruction set, under QEMU.
//
// The firmware is the engine and little else. It is compiled once and cached; each run loads an
// image beside it. The firmware, the image and its link data are write-protected, as flash is.
package rv32

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/kiln/kiln/apps"
	vendorc "github.com/kiln/kiln/vendor-c"
)

// Options configure a run.
type Options struct {
	// Heap is the size of the engine's buffer in bytes, for Run.
	Heap int
	// Stdout and Stderr receive the program's output. Nil discards it.
	Stdout, Stderr io.Writer
	// SamplePeriod, if not 0, is the mean number of instructions between Result.Samples. Taking
	// them adds to the figures for instructions and stack.
	SamplePeriod int
	// SimulatedClock makes time pass as KilnOptions describes. Otherwise an instruction takes a
	// nanosecond. Either way the machine skips the time in which it sleeps.
	SimulatedClock bool
	// OnError is told of each failure of an app, for RunApps.
	OnError func(app string, thrown *Exception)
	// Firmware, if not empty, is the ELF file to run in place of the standard one.
	Firmware string
}

// Result has the figures of a run.
type Result struct {
	// Instructions covers context creation, load and run, without the time that output takes.
	Instructions uint64
	// LinkInstructions is the part of Instructions that verified and linked the images. A device
	// does that when an app is deployed, and not when it boots.
	LinkInstructions uint64
	// LongestSlice is the instructions of the longest step, if there are several apps.
	LongestSlice int
	// RAMBytes is the heaps, the mailboxes, the runtime's and the port's data, and StackBytes.
	RAMBytes int
	Apps     []apps.Status
	// FlashBytes is the code and constant data of the engine, the port and the C library, linked
	// without the optional globals and modules. For a firmware from Link it is the whole.
	FlashBytes int
	// StackBytes is the most C stack that the engine used.
	StackBytes int
	Samples    []Sample
}

// Sample is where the CPU was at one moment, as addresses in the Firmware.
type Sample struct {
	PC uint32
	// ReturnAddress is the ra register, which names the caller of a leaf function.
	ReturnAddress uint32
}

// Exception is an error that the program did not catch, or the reason that its image was refused.
type Exception struct {
	// Text has the error's name, message and stack.
	Text string
	// OutOfMemory says that the heap or the JavaScript stack was full.
	OutOfMemory bool
}

func (e *Exception) Error() string { return e.Text }

// Trap is a CPU exception, and so a fault in the engine.
type Trap struct {
	// These are the mcause, mepc and mtval registers.
	Cause, PC, Address uint32
}

func (t *Trap) Error() string {
	cause := cmp.Or(map[uint32]string{
		1: "a jump to memory that cannot be executed",
		2: "an illegal instruction",
		3: "a breakpoint",
		5: "a load from unmapped memory",
		7: "a store to read-only or unmapped memory",
	}[t.Cause], fmt.Sprintf("exception %d", t.Cause))
	return fmt.Sprintf("the engine trapped on rv32: %s (pc %#x, address %#x)", cause, t.PC, t.Address)
}

// Run runs an image until nothing is pending. The result is valid if the error is nil or an
// *Exception.
func Run(ctx context.Context, image []byte, options Options) (Result, error) {
	var uncaught error
	options.OnError = func(_ string, thrown *Exception) { uncaught = thrown }
	result, err := RunApps(ctx, []apps.Config{{Name: "app", Image: image, Heap: options.Heap}}, options)
	return result, cmp.Or(err, uncaught)
}

// RunApps runs apps together until none can go on by itself.
func RunApps(ctx context.Context, configs []apps.Config, options Options) (Result, error) {
	var images, heaps int64
	for _, config := range configs {
		if err := config.Check(); err != nil {
			return Result{}, err
		}
		images += int64(len(config.Image))
		heaps += int64(config.Heap)
	}
	if images > maxImageSize {
		return Result{}, fmt.Errorf("the images have %d bytes; rv32 takes at most %d", images, maxImageSize)
	}
	if heaps > vendorc.MaxHeapSize {
		return Result{}, fmt.Errorf("the heaps have %d bytes; rv32 takes at most %d in all", heaps, vendorc.MaxHeapSize)
	}
	firmware := options.Firmware
	if firmware == "" {
		var err error
		if firmware, err = Firmware(ctx); err != nil {
			return Result{}, err
		}
	}
	result, err := boot(ctx, firmware, configs, options)
	result.FlashBytes = requiredFlash(firmware, result.FlashBytes)
	if _, trapped := errors.AsType[*Trap](err); trapped {
		err = fmt.Errorf("%w\nThis is a fault in Kiln. The firmware is %s", err, firmware)
	}
	return result, err
}

func boot(ctx context.Context, firmware string, configs []apps.Config, options Options) (Result, error) {
	if options.Stdout == nil {
		options.Stdout = io.Discard
	}
	if options.Stderr == nil {
		options.Stderr = io.Discard
	}
	jobFile, err := writeJob(configs, options)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = os.Remove(jobFile) }()

	const megabyte = 1 << 20
	ram := 0
	for _, config := range configs {
		// The page is for the runtime's own record of the app.
		ram += config.Heap + config.MailboxSize() + pageSize
	}
	memory := (heapStart-flashStart)/megabyte + ram/megabyte + 2
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(running, emulator,
		"-M", "virt", "-cpu", "rv32,a=false,f=false,d=false", "-m", fmt.Sprintf("%dM", memory),
		"-bios", "none", "-nodefaults", "-display", "none", "-serial", "stdio",
		"-icount", "shift=0,sleep=off", "-rtc", "clock=vm",
		"-device", "loader,cpu-num=0,file="+escapeCommas(firmware),
		"-device", fmt.Sprintf("loader,addr=%#x,force-raw=on,file=%s", uint32(jobStart), escapeCommas(jobFile)))
	var complaints bytes.Buffer
	command.Stderr = &complaints
	uart, err := command.StdoutPipe()
	if err != nil {
		return Result{}, err
	}
	if err := command.Start(); err != nil {
		return Result{}, err
	}

	result, err := readFrames(uart, configs, options)
	stop()
	_ = command.Wait() // It was just killed, unless it had already stopped.
	if errors.Is(err, errCutShort) {
		if ctx.Err() != nil {
			return result, context.Cause(ctx)
		}
		err = fmt.Errorf("%w: %s", err, cmp.Or(strings.TrimSpace(complaints.String()), command.ProcessState.String()))
	}
	return result, err
}

func writeJob(configs []apps.Config, options Options) (name string, err error) {
	data, err := encodeJob(configs, options)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "kiln-job-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// escapeCommas quotes a value within one of QEMU's options.
func escapeCommas(value string) string {
	return strings.ReplaceAll(value, ",", ",,")
}
