package cbuild

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Kept is a place in the cache for something that this program has worked out, such as generated C.
// It only saves time, so its errors are ignored.
type Kept struct{ folder string }

// KeptFor gives the place for what follows from a key. Another build of this program has other places.
func KeptFor(name string, key []byte) Kept {
	executable, _ := os.Executable()
	info, err := os.Stat(executable)
	cache, cacheError := cacheFolder()
	if err != nil || cacheError != nil {
		return Kept{}
	}
	sum := sha256.Sum256(fmt.Appendf(key[:len(key):len(key)], "%q %d %d", executable, info.Size(), info.ModTime().UnixNano()))
	return Kept{filepath.Join(cache, fmt.Sprintf("%s-%x", name, sum[:12]))}
}

func (k Kept) file() string { return filepath.Join(k.folder, "kept") }

// Read gives nil if nothing is kept.
func (k Kept) Read() []byte {
	if k.folder == "" {
		return nil
	}
	now := time.Now()
	_ = os.Chtimes(k.folder, now, now)
	data, _ := os.ReadFile(k.file())
	return data
}

// Write makes the data appear whole or not at all.
func (k Kept) Write(data []byte) {
	if k.folder == "" || os.MkdirAll(k.folder, 0o755) != nil {
		return
	}
	file, err := os.CreateTemp(k.folder, "work")
	if err != nil {
		return
	}
	_, err = file.Write(data)
	if file.Close() != nil || err != nil || os.Rename(file.Name(), k.file()) != nil {
		_ = os.Remove(file.Name())
	}
}
