package parquet

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Writers test a page's size only every so many values, 1,024 in pyarrow, so a page of long strings can
// exceed the whole budget. Such a page is decompressed incrementally, and decoded in fragments.

// A fragment ends at either limit, but has at least one row.
const fragmentRows, fragmentBytes = 1 << 12, 1 << 20

// minStreamedPageBytes is about the memory that a decompressor needs.
const minStreamedPageBytes = 4 << 20

func newStreamingError(reasonFormat string, args ...any) error {
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory").
		WithDetail("The page is too large for the memory budget, and cannot be streamed: %s.", fmt.Sprintf(reasonFormat, args...)).
		WithHint("Start the server with a larger --memory, or write the file with smaller pages.")
}

// stringStream reads the PLAIN byte arrays of a page in order.
type stringStream struct {
	in *bufio.Reader
	// unreadBytes is what remains of the uncompressed page.
	unreadBytes int
	// nextIndex is the index of the next of valueCount values, and previous is the value before it.
	nextIndex, valueCount int
	previous              []byte
	reservedBytes         int64
}

// streamedPage is the rest of a data page whose values come from a stringStream.
type streamedPage struct {
	page
	strings       *stringStream
	reservedBytes int64
}

// shouldStream has a higher threshold for a dictionary, which streams only if it is used in order.
func (r *pageReader) shouldStream(header *thrift.PageHeader) bool {
	threshold := r.budgetLimit / 16
	if header.Type == thrift.DictionaryPage {
		threshold = r.budgetLimit / 2
	}
	return int64(header.UncompressedPageSize) > max(threshold, minStreamedPageBytes) && r.physical.Kind() == parquet.ByteArray &&
		getValueEncoding(header) == thrift.Plain && r.chunk.Codec != thrift.Lz4 && r.chunk.Codec != thrift.Lz4Raw
}

// startStream sets r.streamedDictionary or r.streamedPage.
func (r *pageReader) startStream(header *thrift.PageHeader, body *io.SectionReader, valueCount int) (err error) {
	if header.CRC != 0 {
		checksum := crc32.NewIEEE()
		if _, err := io.Copy(checksum, io.NewSectionReader(body, 0, body.Size())); err != nil {
			return err
		}
		if err := checkPageChecksum(header, checksum.Sum32()); err != nil {
			return err
		}
	}
	s := &stringStream{in: bufio.NewReader(body), unreadBytes: int(header.UncompressedPageSize), valueCount: valueCount}
	levels, err := r.openValues(header, s)
	if err != nil {
		return err
	}
	if header.Type == thrift.DictionaryPage {
		r.streamedDictionary, s.reservedBytes = s, r.memory.takeBytes()
		return nil
	}
	p := page{count: valueCount}
	if r.optional {
		if err := r.memory.grow(2 * int64(valueCount)); err != nil {
			return err
		}
		if _, err := p.decodeLevels(nil, levels); err != nil {
			return err
		}
	}
	r.streamedPage = &streamedPage{page: p, strings: s, reservedBytes: r.memory.takeBytes()}
	return nil
}

// openValues advances s from the start of the page's body to its first value, and returns the encoded
// definition levels.
func (r *pageReader) openValues(header *thrift.PageHeader, s *stringStream) (levels []byte, err error) {
	if header.Type == thrift.DataPageV2 {
		v2 := &header.DataPageHeaderV2.V
		if _, err = s.readLevels(int(v2.RepetitionLevelsByteLength), r.memory); err == nil {
			levels, err = s.readLevels(int(v2.DefinitionLevelsByteLength), r.memory)
		}
		if err == nil && isCompressed(v2) {
			err = s.startDecompression(r.chunk.Codec, r.memory)
		}
		return levels, err
	}
	if err := s.startDecompression(r.chunk.Codec, r.memory); err != nil || header.Type == thrift.DictionaryPage || !r.optional {
		return nil, err
	}
	size, err := s.peekLength()
	if err == nil {
		levels, err = s.readLevels(4+size, r.memory)
	}
	if err != nil {
		return nil, err
	}
	return levels[4:], nil
}

func (s *stringStream) startDecompression(codec thrift.CompressionCodec, memory *pageMemory) (err error) {
	stateBytes := int64(4*snappyWindowBytes + fragmentBytes) // enough for gzip, and for s.previous
	var decompressor io.Reader
	switch codec {
	case thrift.Snappy:
		decompressor, err = newSnappyReader(s.in)
	case thrift.Gzip:
		decompressor, err = gzip.NewReader(s.in)
	case thrift.Brotli:
		const maxWindowBytes = 16 << 20
		decompressor, stateBytes = brotli.NewReader(s.in), stateBytes+maxWindowBytes
	case thrift.Zstd:
		var frame zstd.Header
		start, _ := s.in.Peek(zstd.HeaderMaxSize) // Decode reports a short one.
		if err := frame.Decode(start); err != nil {
			return err
		}
		windowBytes := max(frame.WindowSize, 1<<20)
		if frame.SingleSegment {
			windowBytes = max(frame.FrameContentSize, 1<<20)
		}
		windowBytes = min(windowBytes, uint64(s.unreadBytes)*2)
		stateBytes += 2 * int64(windowBytes)
		// With no concurrency there is no goroutine, and so nothing to close.
		decompressor, err = zstd.NewReader(s.in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowBytes))
	default:
		decompressor = s.in
	}
	if err != nil {
		return err
	}
	s.in = bufio.NewReader(decompressor)
	return memory.grow(stateBytes)
}

func (s *stringStream) checkLength(length int) error {
	if length < 0 || length > s.unreadBytes {
		return fmt.Errorf("a value or its levels declare %d bytes, but the page has %d left", length, s.unreadBytes)
	}
	return nil
}

func (s *stringStream) readLevels(size int, memory *pageMemory) ([]byte, error) {
	if err := s.checkLength(size); err != nil {
		return nil, err
	}
	if err := memory.grow(int64(size)); err != nil {
		return nil, err
	}
	levels := make([]byte, size)
	s.unreadBytes -= size
	_, err := io.ReadFull(s.in, levels)
	return levels, err
}

// peekLength returns the length prefix that comes next.
func (s *stringStream) peekLength() (int, error) {
	prefix, err := s.in.Peek(4)
	if err != nil {
		return 0, err
	}
	length := int(binary.LittleEndian.Uint32(prefix))
	return length, s.checkLength(4 + length)
}

// seekValue skips to the value at index, which may also be the previous one, and returns its length.
func (s *stringStream) seekValue(index int) (length int, err error) {
	switch {
	case index < 0 || index >= s.valueCount:
		return 0, newDictionaryIndexError(index, s.valueCount)
	case index == s.nextIndex-1 && s.previous != nil:
		return len(s.previous), nil
	case index < s.nextIndex:
		return 0, newStreamingError("dictionary entry %d is used after entry %d", index, s.nextIndex-1)
	}
	for length, err = s.peekLength(); err == nil && s.nextIndex < index; length, err = s.peekLength() {
		if _, err := s.in.Discard(4 + length); err != nil {
			return 0, err
		}
		s.nextIndex, s.unreadBytes, s.previous = s.nextIndex+1, s.unreadBytes-4-length, nil
	}
	return length, err
}

// readValue fills value, which is not nil, after seekValue(index) has returned its length.
func (s *stringStream) readValue(index int, value []byte) error {
	if index < s.nextIndex {
		copy(value, s.previous)
		return nil
	}
	s.nextIndex, s.unreadBytes, s.previous = s.nextIndex+1, s.unreadBytes-4-len(value), value
	_, err := s.in.Discard(4)
	if err == nil {
		_, err = io.ReadFull(s.in, value)
	}
	return err
}

// streamDictionaryIndexes sets r.streamedPage to p, whose codes index r.streamedDictionary.
func (r *pageReader) streamDictionaryIndexes(p page) {
	p.levels, p.dictionaryIndexes = slices.Clone(p.levels), slices.Clone(p.dictionaryIndexes[:p.count])
	r.streamedPage = &streamedPage{page: p, strings: r.streamedDictionary, reservedBytes: r.memory.takeBytes()}
}

// readFragment passes the next rows of r.streamedPage to use.
func (r *pageReader) readFragment(use func(page) error) error {
	if err := r.memory.grow(fragmentBytes + fragmentRows*decodingBytesPerValue); err != nil {
		return err
	}
	rest := r.streamedPage
	data, offsets, rowCount := make([]byte, 0, fragmentBytes), []uint32{0}, 0
	for maxRows := min(max(len(rest.levels), rest.count), fragmentRows); rowCount < maxRows; rowCount++ {
		if len(rest.levels) > 0 && rest.levels[rowCount] != 1 {
			continue
		}
		index := rest.strings.nextIndex
		if rest.dictionaryIndexes != nil {
			index = int(rest.dictionaryIndexes[len(offsets)-1])
		}
		length, err := rest.strings.seekValue(index)
		if err != nil {
			return err
		}
		if length > cap(data)-len(data) {
			if len(data) > 0 {
				break
			}
			if err := r.memory.grow(int64(length)); err != nil {
				return err
			}
			data = make([]byte, 0, length)
		}
		if err := rest.strings.readValue(index, data[len(data):][:length]); err != nil {
			return err
		}
		data = data[:len(data)+length]
		offsets = append(offsets, uint32(len(data)))
	}
	fragment := page{count: len(offsets) - 1, values: encoding.ByteArrayValues(data, offsets), spareBytes: cap(data) - len(data)}
	if len(rest.levels) > 0 {
		fragment.levels, rest.levels = rest.levels[:rowCount], rest.levels[rowCount:]
	}
	if rest.dictionaryIndexes != nil {
		rest.dictionaryIndexes = rest.dictionaryIndexes[fragment.count:]
	}
	if rest.count -= fragment.count; rest.count == 0 && len(rest.levels) == 0 {
		r.streamedPage = nil
		r.memory.release(rest.reservedBytes)
	}
	return use(fragment)
}
