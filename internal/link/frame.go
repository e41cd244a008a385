package link

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

var little = binary.LittleEndian

// longestRun is the most bytes that COBS puts after one count.
const longestRun = 254

type frame struct {
	kind uint8
	id   uint16
	body []byte
}

func (f frame) content() []byte { return append(little.AppendUint16([]byte{f.kind}, f.id), f.body...) }

// encode gives the frame as it goes on the line.
func (f frame) encode() []byte {
	content := f.content()
	content = little.AppendUint32(content, crc32.ChecksumIEEE(content))
	line := make([]byte, 1, len(content)+len(content)/longestRun+3)
	for run := range bytes.SplitSeq(content, []byte{0}) {
		for ; len(run) >= longestRun; run = run[longestRun:] {
			line = append(append(line, longestRun+1), run[:longestRun]...)
		}
		line = append(append(line, byte(len(run)+1)), run...)
	}
	return append(line, 0)
}

// decodeFrame reads what lay between two zeros.
func decodeFrame(stuffed []byte) (frame, bool) {
	content := make([]byte, 0, len(stuffed))
	for len(stuffed) > 0 {
		count := int(stuffed[0])
		if count == 0 || count > len(stuffed) {
			return frame{}, false
		}
		content, stuffed = append(content, stuffed[1:count]...), stuffed[count:]
		if count <= longestRun && len(stuffed) > 0 {
			content = append(content, 0)
		}
	}
	end := len(content) - frameTail
	if end < frameHead || little.Uint32(content[end:]) != crc32.ChecksumIEEE(content[:end]) {
		return frame{}, false
	}
	return frame{kind: content[0], id: little.Uint16(content[1:]), body: content[frameHead:end]}, true
}

// longestPiece bounds what splitLine holds while it waits for a zero.
const longestPiece = 8 << 10

// splitLine is a bufio.SplitFunc that gives what lies between zeros.
func splitLine(data []byte, _ bool) (advance int, piece []byte, err error) {
	if end := bytes.IndexByte(data, 0); end >= 0 {
		return end + 1, data[:end], nil
	} else if len(data) >= longestPiece {
		return len(data), data, nil
	}
	return 0, nil, nil
}
