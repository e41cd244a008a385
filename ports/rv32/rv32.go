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

	vendorc "github.com/kiln/kiln/vendor-c"
)

// Options configure a run.
type Options struct {
	// Heap is the size of the engine's buffer in bytes.
	Heap int
	// Stdout and Stderr receive the program's output. Nil discards it.
	Stdout, Stderr io.Writer
	// SamplePeriod, if not 0, is the mean number of instructions between Result.Samples. Taking
	// them adds to the figures for instructions and stack.
	SamplePeriod int
}

// Result has the figures of a run.
type Result struct {
	// Instructions covers context creation, load and run, without the time that output takes.
	Instructions uint64
	// LiveBytes is what a collection leaves of the heap at the end.
	LiveBytes   int
	Collections int
	LinkBytes   int
	// FlashBytes is the code and constant data of the engine, the port and the C library.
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

// Run runs an image and its promise jobs. The result is valid if the error is nil or an *Exception.
func Run(ctx context.Context, image []byte, options Options) (Result, error) {
	if err := vendorc.CheckHeapSize(options.Heap); err != nil {
		return Result{}, err
	}
	if len(image) > maxImageSize {
		return Result{}, fmt.Errorf("the image has %d bytes; rv32 takes at most %d", len(image), maxImageSize)
	}
	firmware, err := Firmware(ctx)
	if err != nil {
		return Result{}, err
	}
	result, err := boot(ctx, firmware, image, options)
	if _, trapped := errors.AsType[*Trap](err); trapped {
		err = fmt.Errorf("%w\nThis is a fault in Kiln. The firmware is %s", err, firmware)
	}
	return result, err
}

func boot(ctx context.Context, firmware string, image []byte, options Options) (Result, error) {
	if options.Stdout == nil {
		options.Stdout = io.Discard
	}
	if options.Stderr == nil {
		options.Stderr = io.Discard
	}
	jobFile, err := writeJob(image, options)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = os.Remove(jobFile) }()

	const megabyte = 1 << 20
	memory := (heapStart-flashStart)/megabyte + options.Heap/megabyte + 1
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

	result, err := readFrames(uart, options)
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

func writeJob(image []byte, options Options) (name string, err error) {
	data, err := encodeJob(image, options)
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
