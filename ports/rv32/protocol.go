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
)

// The machine's memory. All of it is RAM to QEMU; the firmware write-protects what stands for flash.
const (
	flashStart = 0x8000_0000
	ramStart   = 0x8020_0000
	ramSize    = 64 << 10
	stackSize  = 32 << 10
	// The job, the image and its link data follow one another.
	jobStart = 0x8030_0000
	// The heap's address is fixed, because objects hash by address and counts should repeat.
	heapStart = 0x8800_0000

	pageSize     = 4096
	maxImageSize = 64 << 20
)

type job struct {
	Image, ImageSize uint32
	LinkData         uint32
	Heap, HeapSize   uint32
	SamplePeriod     uint32
}

const (
	frameStdout = iota + 1
	frameStderr
	frameUncaught
	frameSamples
	frameTrap
	frameResult
)

const (
	outcomeFinished = iota
	_
	outcomeOutOfMemory
)

type report struct {
	Instructions                                              uint64
	Outcome                                                   uint32
	LiveBytes, Collections, LinkBytes, FlashBytes, StackBytes uint32
}

// instructionsPerTick is the timer's period under -icount shift=0.
const instructionsPerTick = 100

func encodeJob(image []byte, options Options) ([]byte, error) {
	imageStart := jobStart + uint32(binary.Size(job{}))
	imageEnd := imageStart + uint32(len(image))
	header, err := binary.Append(nil, binary.LittleEndian, job{
		Image:        imageStart,
		ImageSize:    uint32(len(image)),
		LinkData:     (imageEnd + pageSize - 1) &^ (pageSize - 1),
		Heap:         heapStart,
		HeapSize:     uint32(options.Heap),
		SamplePeriod: uint32((options.SamplePeriod + instructionsPerTick - 1) / instructionsPerTick),
	})
	return append(header, image...), err
}

var errCutShort = errors.New("the machine stopped before the program ended")

// readFrames passes on the program's output until the firmware reports how it ended.
func readFrames(uart io.Reader, options Options) (Result, error) {
	var (
		result   Result
		uncaught strings.Builder
	)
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
		case frameResult:
			var end report
			if err = binary.Read(&body, binary.LittleEndian, &end); err == nil {
				return end.fill(result, uncaught.String())
			}
		default:
			err = fmt.Errorf("the firmware sent a frame of unknown kind %d", header.Kind)
		}
		if err != nil {
			return result, err
		}
	}
}

func (r report) fill(result Result, uncaught string) (Result, error) {
	result.Instructions = r.Instructions
	result.LiveBytes = int(r.LiveBytes)
	result.Collections = int(r.Collections)
	result.LinkBytes = int(r.LinkBytes)
	result.FlashBytes = int(r.FlashBytes)
	result.StackBytes = int(r.StackBytes)
	if r.Outcome == outcomeFinished {
		return result, nil
	}
	return result, &Exception{
		Text:        strings.TrimSuffix(uncaught, "\n"),
		OutOfMemory: r.Outcome == outcomeOutOfMemory,
	}
}
