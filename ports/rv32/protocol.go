package rv32

// The Go side of firmware/board.h.

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/kiln/kiln/apps"
)

// The machine's memory. All of it is RAM to QEMU; the firmware write-protects what stands for flash.
const (
	flashStart = 0x8000_0000
	ramStart   = 0x8020_0000
	ramSize    = 64 << 10
	stackSize  = 32 << 10
	// The job, the images and their link data follow one another.
	jobStart = 0x8030_0000
	// The heap's address is fixed, because objects hash by address and counts should repeat.
	heapStart = 0x8800_0000

	pageSize     = 4096
	maxImageSize = 64 << 20
)

type job struct {
	LinkData, RAM, SamplePeriod, SimulatedClock, AppCount uint32
}

type jobApp struct {
	Name, Environment, Image, ImageSize uint32
	HeapSize, MailboxSize, Grace, Sleep uint32
	OnFailure, Priority, Rights         uint32
}

const (
	frameStdout = iota + 1
	frameStderr
	frameUncaught
	frameSamples
	frameTrap
	frameResult
	frameFailure
	frameApp
	frameNoRoom
	frameNotAttached
)

type failureReport struct {
	App, OutOfMemory uint32
}

type appReport struct {
	CPU                                                             uint64
	App, State, Starts, Failures, LinkBytes, LiveBytes, Collections uint32
}

type report struct {
	Instructions, LinkInstructions                 uint64
	FlashBytes, StackBytes, RAMBytes, LongestSlice uint32
}

// instructionsPerTick is the timer's period under -icount shift=0.
const instructionsPerTick = 100

func encodeJob(configs []apps.Config, options Options) ([]byte, error) {
	dataStart := jobStart + uint32(binary.Size(job{})+len(configs)*binary.Size(jobApp{}))
	var data []byte
	place := func(piece []byte) uint32 {
		address := dataStart + uint32(len(data))
		data = append(append(data, piece...), make([]byte, 4-len(piece)%4)...)
		return address
	}
	var entries []jobApp
	for _, config := range configs {
		entries = append(entries, jobApp{
			Name: place([]byte(config.Name)), Environment: place(config.Environment()),
			Image: place(config.Image), ImageSize: uint32(len(config.Image)),
			HeapSize: uint32(config.Heap), MailboxSize: uint32(config.MailboxSize()),
			Grace: uint32(config.Grace.Milliseconds()), Sleep: uint32(config.Sleep.Milliseconds()),
			OnFailure: uint32(config.OnFailure), Priority: uint32(config.Priority), Rights: uint32(config.Rights),
		})
	}
	header := job{
		LinkData:     (dataStart + uint32(len(data)) + pageSize - 1) &^ (pageSize - 1),
		RAM:          heapStart,
		SamplePeriod: uint32((options.SamplePeriod + instructionsPerTick - 1) / instructionsPerTick),
		AppCount:     uint32(len(configs)),
	}
	if options.SimulatedClock {
		header.SimulatedClock = 1
	}
	var out bytes.Buffer
	err := errors.Join(binary.Write(&out, binary.LittleEndian, header), binary.Write(&out, binary.LittleEndian, entries))
	return append(out.Bytes(), data...), err
}

var errCutShort = errors.New("the machine stopped before the program ended")

// readFrames passes on the program's output until the firmware reports how it ended.
func readFrames(uart io.Reader, configs []apps.Config, options Options) (Result, error) {
	result := Result{Apps: make([]apps.Status, len(configs))}
	var uncaught strings.Builder
	reader := bufio.NewReader(uart)
	for {
		var header struct {
			Kind uint8
			Size uint32
		}
		var body bytes.Buffer
		if binary.Read(reader, binary.LittleEndian, &header) != nil {
			return result, errCutShort
		}
		if _, err := io.CopyN(&body, reader, int64(header.Size)); err != nil {
			return result, errCutShort
		}

		var err error
		switch header.Kind {
		case frameStdout:
			_, err = body.WriteTo(options.Stdout)
		case frameStderr:
			_, err = body.WriteTo(options.Stderr)
		case frameUncaught:
			_, err = body.WriteTo(&uncaught)
		case frameSamples:
			samples := make([]Sample, body.Len()/binary.Size(Sample{}))
			err = binary.Read(&body, binary.LittleEndian, samples)
			result.Samples = append(result.Samples, samples...)
		case frameTrap:
			trap := new(Trap)
			if err = binary.Read(&body, binary.LittleEndian, trap); err == nil {
				err = trap
			}
		case frameFailure:
			var failure failureReport
			if err = binary.Read(&body, binary.LittleEndian, &failure); err == nil && options.OnError != nil {
				options.OnError(configs[failure.App].Name, &Exception{
					Text: strings.TrimSuffix(uncaught.String(), "\n"), OutOfMemory: failure.OutOfMemory != 0,
				})
			}
			uncaught.Reset()
		case frameApp:
			var app appReport
			if err = binary.Read(&body, binary.LittleEndian, &app); err == nil {
				app.fill(&result.Apps[app.App], configs[app.App].Name)
			}
		case frameNoRoom:
			err = errors.New("the link data does not fit in the machine's flash")
		case frameNotAttached:
			err = ErrNotAttached
		case frameResult:
			var end report
			if err = binary.Read(&body, binary.LittleEndian, &end); err == nil {
				result.Instructions, result.LongestSlice = end.Instructions, int(end.LongestSlice)
				result.LinkInstructions = end.LinkInstructions
				result.FlashBytes, result.StackBytes, result.RAMBytes = int(end.FlashBytes), int(end.StackBytes), int(end.RAMBytes)
				return result, nil
			}
		default:
			err = fmt.Errorf("the firmware sent a frame of unknown kind %d", header.Kind)
		}
		if err != nil {
			return result, err
		}
	}
}

func (r appReport) fill(status *apps.Status, name string) {
	status.Name, status.State, status.CPU = name, apps.State(r.State), time.Duration(r.CPU)*time.Microsecond
	status.Starts, status.Failures, status.LinkBytes = int(r.Starts), int(r.Failures), int(r.LinkBytes)
	if r.LiveBytes > 0 {
		status.HeapUsed, status.Collections = int(r.LiveBytes), int(r.Collections)
	}
}
