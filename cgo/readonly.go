package cgo

import (
	"fmt"
	"os"
	"syscall"
)

// chunkSize lets the many small images of eval share pages, and the engine's address segments.
const chunkSize = 1 << 20

// readOnlyMemory stands for flash: it is writable only while a piece is being filled in.
type readOnlyMemory struct {
	chunks [][]byte
	// used is the taken part of the last chunk, and total that of them all.
	used, total int
}

// add passes a new piece of memory, aligned to 4 bytes and not empty, to fill.
func (m *readOnlyMemory) add(size int, fill func(piece []byte)) error {
	padded := (max(size, 1) + 3) &^ 3
	if size < 0 || padded < 0 {
		return fmt.Errorf("cannot map %d bytes", uint(size))
	}
	if len(m.chunks) == 0 || padded > len(m.chunks[len(m.chunks)-1])-m.used {
		chunk, err := syscall.Mmap(-1, 0, max(padded, chunkSize), syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON)
		if err != nil {
			return fmt.Errorf("cannot map %d bytes: %w", size, err)
		}
		m.chunks, m.used = append(m.chunks, chunk), 0
	}

	chunk, start := m.chunks[len(m.chunks)-1], m.used
	m.used += padded
	m.total += size
	pages := chunk[start-start%os.Getpagesize() : m.used]
	if err := syscall.Mprotect(pages, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		return os.NewSyscallError("mprotect", err)
	}
	fill(chunk[start:m.used])
	return os.NewSyscallError("mprotect", syscall.Mprotect(pages, syscall.PROT_READ))
}

func (m *readOnlyMemory) free() {
	for _, chunk := range m.chunks {
		_ = syscall.Munmap(chunk) // It fails only for memory that is not mapped.
	}
	*m = readOnlyMemory{}
}
