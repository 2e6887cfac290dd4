package kernelcache

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"
)

// maxDiskFiles limits the images on disk. Beyond it, the least recently used are deleted.
const maxDiskFiles = 8192

// diskCache keeps kernel images across restarts. A nil diskCache stores nothing. A file is the image's SHA-256
// followed by the image. Any error, including a torn or corrupt file, is a cache miss.
type diskCache struct {
	path       string
	maxFiles   int
	writeCount atomic.Int64
}

func openDiskCache(path string, limit int) (*diskCache, error) {
	if path == "" {
		return nil, nil
	}
	return &diskCache{path: path, maxFiles: limit}, os.MkdirAll(path, 0o700)
}

func (f *diskCache) read(name string) ([]byte, bool) {
	if f == nil {
		return nil, false
	}
	path := filepath.Join(f.path, name)
	file, err := os.ReadFile(path)
	if err != nil || len(file) <= sha256.Size {
		return nil, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now())
	sum := sha256.Sum256(file[sha256.Size:])
	return file[sha256.Size:], bytes.HasPrefix(file, sum[:])
}

func (f *diskCache) write(name string, image []byte) {
	if f == nil {
		return
	}
	// Listing the directory is slow, so it is pruned only once in pruneInterval writes.
	if pruneInterval := max(1, f.maxFiles/8); (f.writeCount.Add(1)-1)%int64(pruneInterval) == 0 {
		f.keepNewest(f.maxFiles - pruneInterval)
	}
	sum := sha256.Sum256(image)
	_ = os.WriteFile(filepath.Join(f.path, name), append(sum[:], image...), 0o600)
}

func (f *diskCache) keepNewest(count int) {
	entries, _ := os.ReadDir(f.path)
	if len(entries) <= count {
		return
	}
	var disk []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			disk = append(disk, info)
		}
	}
	slices.SortFunc(disk, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range disk[min(count, len(disk)):] {
		_ = os.Remove(filepath.Join(f.path, file.Name()))
	}
}
