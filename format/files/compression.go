package files

import (
	"bufio"
	"errors"
	"io"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// The window starts at the size that zstd's default level uses. maxZstdWindow is the most that the zstd
// command accepts unless it is told otherwise.
const minZstdWindow, maxZstdWindow = 2 << 20, 128 << 20

// OpenDecompressed returns the file's bytes from the start, uncompressed.
func OpenDecompressed(f *File) (*bufio.Reader, error) {
	_, err := f.Seek(0, io.SeekStart)
	if err != nil {
		return nil, err
	}
	raw, plain := bufio.NewReaderSize(f, readBufferBytes), decompressor{path: f.Path}
	switch {
	case HasPrefix(raw, "\x1f\x8b"):
		plain.Reader, err = gzip.NewReader(raw)
	case HasPrefix(raw, "\x28\xb5\x2f\xfd"), HasPrefix(raw, "\x50\x2a\x4d\x18"): // pzstd starts with a skippable frame
		reader := &zstdReader{file: f}
		plain.Reader, err = reader, reader.open(max(f.windowBytes, minZstdWindow))
	default:
		return raw, nil
	}
	return bufio.NewReader(plain), plain.wrapError(err)
}

// zstdReader charges its window to the file's reservation. Any frame can declare a larger window than those
// before it, so on such a frame it charges more and decodes the file again up to offset.
type zstdReader struct {
	file    *File
	decoder *zstd.Decoder
	offset  int64
}

func (z *zstdReader) open(windowBytes int64) (err error) {
	f := z.file
	// The decoder allocates up to half as much again for blocks.
	if err := f.Reservation.Grow((windowBytes - f.windowBytes) * 3 / 2); err != nil {
		return err
	}
	f.windowBytes = windowBytes
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	// With no concurrency there is no goroutine, and so nothing to close.
	z.decoder, err = zstd.NewReader(bufio.NewReaderSize(f, readBufferBytes), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(windowBytes)))
	if err == nil {
		_, err = io.CopyN(io.Discard, z.decoder, z.offset)
	}
	return err
}

func (z *zstdReader) Read(p []byte) (int, error) {
	for {
		n, err := z.decoder.Read(p)
		z.offset += int64(n)
		windowTooSmall := errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
		if !windowTooSmall || z.file.windowBytes == maxZstdWindow {
			return n, err
		}
		if err := z.open(2 * z.file.windowBytes); err != nil || n > 0 {
			return n, err
		}
	}
}

// HasPrefix reports whether in starts with prefix. A read error is left for the next read.
func HasPrefix(in *bufio.Reader, prefix string) bool {
	sample, _ := in.Peek(len(prefix))
	return string(sample) == prefix
}

// decompressor gives failures a SQLSTATE.
type decompressor struct {
	io.Reader
	path string
}

func (d decompressor) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	return n, d.wrapError(err)
}

func (d decompressor) wrapError(err error) error {
	if err == nil || errors.Is(err, io.EOF) || sqlerr.From(err).Code == sqlerr.OutOfMemory {
		return err
	}
	return formaterr.NewBadFormat(`could not decompress file "%s": %v`, d.path, err)
}

// WriteCompressed calls write with a stream to out, which is compressed if path ends in .gz or .zst.
func WriteCompressed(path string, out io.Writer, write func(io.Writer) error) (err error) {
	var compressor io.WriteCloser
	switch filepath.Ext(path) {
	case ".gz":
		compressor = gzip.NewWriter(out)
	case ".zst":
		if compressor, err = zstd.NewWriter(out, zstd.WithEncoderConcurrency(1)); err != nil {
			return err
		}
	default:
		return write(out)
	}
	if err := write(compressor); err != nil {
		return err
	}
	return compressor.Close()
}
