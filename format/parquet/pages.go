package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/rle"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	// decodingBytesPerValue bounds what a value needs, besides its string bytes, while its page is decoded:
	// a level, a code or a physical value, and vector elements before and after a cast and among the NULLs.
	decodingBytesPerValue = 72
	// maxPageHeaderBytes allows for the statistics in a header, which may have two whole values.
	maxPageHeaderBytes = 16 << 20
)

// pageReader frames the pages of a flat column chunk, and runs the library's decoders on them. The
// library's own reader cannot be used: it silently misreads the 33-bit deltas that DuckDB writes for
// 32-bit integers.
type pageReader struct {
	chunk       *chunkMetadata
	physical    parquet.Type
	optional    bool
	memory      *pageMemory
	budgetLimit int64
	in          *io.SectionReader
	// offset is the position in the chunk of the next page header.
	offset int64
	// pageNumber counts the pages, from 1, up to the current one.
	pageNumber int
	// unreadRows counts the rows of the pages still to come.
	unreadRows int64
	// pageBuffers is nil between pages. unpooled is set if no later page will reuse them.
	*pageBuffers
	unpooled bool
	// These are set while a page that is too large to decode at once is in use.
	streamedDictionary *stringStream
	streamedPage       *streamedPage
}

// pageBuffers are pooled, because they would otherwise be half of what a load allocates.
type pageBuffers struct {
	compressed, uncompressed, levels, values []byte
	offsets                                  []uint32
	codes                                    []int32
}

var pageBufferPool = sync.Pool{New: func() any { return new(pageBuffers) }}

// page is a decoded page. Its BYTE_ARRAY data is immutable; the rest is valid until readPage returns.
type page struct {
	isDictionary bool
	// levels has 1 for each value and 0 for each NULL. It is empty if there is no NULL.
	levels []byte
	// count values are either in values, or else given by their codes in the dictionary.
	count             int
	values            encoding.Values
	dictionaryIndexes []int32
	// spareBytes is the unused capacity of the BYTE_ARRAY data.
	spareBytes int
}

func newPageReader(f *files.File, group *rowGroupMetadata, c *columnReader, memory *pageMemory) (*pageReader, error) {
	if c.leaf >= len(group.Chunks) {
		return nil, fmt.Errorf("the row group has only %d column chunks", len(group.Chunks))
	}
	chunk := &group.Chunks[c.leaf]
	metadata := &chunk.Metadata
	start := metadata.DataPageOffset
	if metadata.DictionaryPageOffset > 0 {
		start = min(start, metadata.DictionaryPageOffset)
	}
	switch {
	case chunk.Encryption.Valid:
		return nil, sqlerr.Unsupported(`encrypted Parquet column "%s"`, c.Name).WithHint(projectionHint)
	case chunk.FilePath != "":
		return nil, sqlerr.Unsupported(`a Parquet column chunk in the separate file "%s"`, sqlerr.Excerpt(chunk.FilePath)).
			WithHint("Read that file instead.")
	case maxCompressionRatios[metadata.Codec] == 0:
		return nil, sqlerr.Unsupported("Parquet compression codec %s", formatEnum(metadata.Codec))
	case metadata.Type != thrift.Type(c.physical.Kind()):
		return nil, fmt.Errorf("the column chunk has type %s, but the schema has %s", metadata.Type, c.physical.Kind())
	case start < 0 || metadata.CompressedSize < 0 || metadata.CompressedSize > f.Info.Size()-start:
		return nil, fmt.Errorf("the column chunk declares %d bytes at offset %d of %d", metadata.CompressedSize, start, f.Info.Size())
	}
	return &pageReader{
		chunk: metadata, physical: c.physical, optional: c.optional, memory: memory, budgetLimit: getBudgetLimit(f.Reservation.Budget()),
		in: io.NewSectionReader(f, start, metadata.CompressedSize), unreadRows: group.RowCount,
	}, nil
}

// formatEnum returns the name of a Thrift enum value, or its number if the library does not know it.
func formatEnum[Enum interface {
	~int32
	fmt.Stringer
}](value Enum) string {
	if strings.Contains(value.String(), "?") {
		return fmt.Sprint(int32(value))
	}
	return value.String()
}

// readPage advances by one page or fragment, and passes what it has decoded, if anything, to use. The
// memory that decoding needs stays in r.memory, which use must detach.
func (r *pageReader) readPage(use func(page) error) error {
	if r.streamedPage != nil {
		return r.readFragment(use)
	}
	header, body, err := r.readHeader()
	if err != nil {
		return err
	}
	var valueCount int32
	switch header.Type {
	case thrift.DictionaryPage:
		valueCount = header.DictionaryPageHeader.V.NumValues
	case thrift.DataPage:
		valueCount = header.DataPageHeader.V.NumValues
	case thrift.DataPageV2:
		valueCount = header.DataPageHeaderV2.V.NumValues
	default: // The specification lets readers skip other page types.
		return nil
	}
	if err := r.checkSizes(header, int64(valueCount)); err != nil {
		return err
	}
	if v1 := &header.DataPageHeader.V; header.Type == thrift.DataPage && r.optional && v1.DefinitionLevelEncoding != thrift.RLE {
		return sqlerr.Unsupported("Parquet encoding %s for definition levels", formatEnum(v1.DefinitionLevelEncoding))
	}
	if r.shouldStream(header) {
		return r.startStream(header, body, int(valueCount))
	}
	return r.readWholePage(header, body, int(valueCount), use)
}

func (r *pageReader) readWholePage(header *thrift.PageHeader, body *io.SectionReader, valueCount int, use func(page) error) error {
	bufferBytes := int64(header.CompressedPageSize)
	if r.chunk.Codec != thrift.Uncompressed {
		bufferBytes += int64(header.UncompressedPageSize)
	}
	r.unpooled = max(int64(header.UncompressedPageSize), body.Size(), 8*int64(valueCount)) > r.getMaxPooledBytes()
	if !r.unpooled || r.physical.Kind() != parquet.ByteArray || getValueEncoding(header) != thrift.Plain {
		bufferBytes += int64(header.UncompressedPageSize) // Only large PLAIN strings are decoded in place.
	}
	if err := r.memory.grow(bufferBytes + int64(valueCount)*decodingBytesPerValue); err != nil {
		return err
	}
	defer func() { r.pageBuffers = nil }()
	if r.unpooled {
		r.pageBuffers = new(pageBuffers)
	} else {
		r.pageBuffers = pageBufferPool.Get().(*pageBuffers)
		defer pageBufferPool.Put(r.pageBuffers)
	}
	p, err := r.decodeBody(header, body, valueCount)
	if err != nil {
		return err
	}
	if p.dictionaryIndexes != nil && r.streamedDictionary != nil {
		r.streamDictionaryIndexes(p)
		return nil
	}
	return use(p)
}

// getMaxPooledBytes returns the size of the largest page that is decoded in pooled buffers, which stay
// allocated after their reservation is released.
func (r *pageReader) getMaxPooledBytes() int64 { return min(max(r.budgetLimit/256, 2<<20), 32<<20) }

func (r *pageReader) readHeader() (header *thrift.PageHeader, body *io.SectionReader, err error) {
	r.pageNumber++
	available := r.in.Size() - r.offset
	if available == 0 {
		return nil, nil, fmt.Errorf("the column chunk ends %d rows before its row group does", r.unreadRows)
	}
	header = new(thrift.PageHeader)
	var headerSize int
	for window := int64(1 << 8); ; window *= 16 { // A header does not declare its own size.
		data := make([]byte, min(window, available))
		if _, err := r.in.ReadAt(data, r.offset); err != nil {
			return nil, nil, err
		}
		if headerSize, err = decodeThrift(data, header, nil); err == nil {
			break
		}
		if truncated := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); !truncated || window >= min(available, maxPageHeaderBytes) {
			return nil, nil, fmt.Errorf("the page header cannot be decoded: %w", err)
		}
	}
	size := int64(header.CompressedPageSize)
	if available -= int64(headerSize); size < 0 || size > available {
		return nil, nil, fmt.Errorf("the page declares %d bytes, but its column chunk has %d left", size, available)
	}
	r.offset += int64(headerSize) + size
	return header, io.NewSectionReader(r.in, r.offset-size, size), nil
}

func (r *pageReader) checkSizes(header *thrift.PageHeader, valueCount int64) error {
	size := int64(header.UncompressedPageSize)
	if size < 0 || size > int64(header.CompressedPageSize)*maxCompressionRatios[r.chunk.Codec] {
		return fmt.Errorf("the page declares %d uncompressed bytes for %d bytes of %s data", size, header.CompressedPageSize, r.chunk.Codec)
	}
	if header.Type == thrift.DictionaryPage {
		if valueCount < 0 || valueCount > 8*size {
			return fmt.Errorf("the dictionary page declares %d values in %d bytes", valueCount, size)
		}
		return nil
	}
	if valueCount < 0 || valueCount > r.unreadRows {
		return fmt.Errorf("the page declares %d rows, but its row group has %d left", valueCount, r.unreadRows)
	}
	r.unreadRows -= valueCount
	return nil
}

func getValueEncoding(header *thrift.PageHeader) thrift.Encoding {
	switch {
	case header.Type == thrift.DataPage:
		return header.DataPageHeader.V.Encoding
	case header.Type == thrift.DataPageV2:
		return header.DataPageHeaderV2.V.Encoding
	case header.DictionaryPageHeader.V.Encoding == plainDictionary:
		return thrift.Plain
	default:
		return header.DictionaryPageHeader.V.Encoding
	}
}

func (r *pageReader) decodeBody(header *thrift.PageHeader, body *io.SectionReader, valueCount int) (p page, err error) {
	r.compressed = slices.Grow(r.compressed[:0], int(body.Size()))[:body.Size()]
	if _, err := io.ReadFull(body, r.compressed); err != nil {
		return p, err
	}
	if header.CRC != 0 {
		if err := checkPageChecksum(header, crc32.ChecksumIEEE(r.compressed)); err != nil {
			return p, err
		}
	}
	levels, data, err := r.splitBody(header)
	if err != nil {
		return p, err
	}
	p = page{isDictionary: header.Type == thrift.DictionaryPage, count: valueCount}
	if r.optional && !p.isDictionary {
		if r.levels, err = p.decodeLevels(r.levels, levels); err != nil {
			return p, err
		}
	}
	err = r.decodeValues(&p, getValueEncoding(header), data)
	return p, err
}

func checkPageChecksum(header *thrift.PageHeader, checksum uint32) error {
	if checksum != uint32(header.CRC) {
		return fmt.Errorf("the page declares checksum %08x, but has %08x", uint32(header.CRC), checksum)
	}
	return nil
}

// splitBody decompresses the page, and returns its encoded definition levels and values.
func (r *pageReader) splitBody(header *thrift.PageHeader) (levels, data []byte, err error) {
	size := int(header.UncompressedPageSize)
	if data = slices.Clip(r.compressed); header.Type == thrift.DataPageV2 {
		v2 := &header.DataPageHeaderV2.V
		start := int(v2.RepetitionLevelsByteLength)
		end := start + int(v2.DefinitionLevelsByteLength)
		if start < 0 || end < start || end > min(size, len(data)) {
			return nil, nil, fmt.Errorf("the page declares %d bytes of levels, but has %d bytes", end, len(data))
		}
		if levels, data = data[start:end], data[end:]; isCompressed(v2) {
			data, err = r.decompress(data, size-end)
		}
		return levels, data, err
	}
	if data, err = r.decompress(data, size); err != nil || header.Type == thrift.DictionaryPage || !r.optional {
		return nil, data, err
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	if end > len(data) {
		return nil, nil, fmt.Errorf("the page declares %d bytes of levels, but has %d bytes", end-4, len(data))
	}
	return data[4:end], data[end:], nil
}

func isCompressed(header *thrift.DataPageHeaderV2) bool {
	return !header.IsCompressed.Valid || header.IsCompressed.V
}

func (r *pageReader) decompress(data []byte, size int) ([]byte, error) {
	if r.chunk.Codec == thrift.Uncompressed || len(data) == 0 {
		if len(data) != size {
			return nil, fmt.Errorf("the page declares %d bytes of data, but has %d", size, len(data))
		}
		return data, nil
	}
	const overrunBytes = 64 // The fast path of the Zstandard decoder writes past the end.
	r.uncompressed = slices.Grow(r.uncompressed[:0], size+overrunBytes)[:size]
	return slices.Clip(r.uncompressed), decompressPage(r.chunk.Codec, r.uncompressed, data)
}

// decodeLevels decodes p.count definition levels into buffer, which it returns, and reduces p.count to
// the number of values other than NULL.
func (p *page) decodeLevels(buffer, encoded []byte) ([]byte, error) {
	size, err := measureRuns(encoded, 1, p.count)
	if err == nil {
		buffer, err = (&rle.Encoding{BitWidth: 1}).DecodeLevels(buffer, encoded[:size])
	}
	if err != nil {
		return buffer, err
	}
	levels := slices.Clip(buffer)[:p.count]
	if p.count = bytes.Count(levels, []byte{1}); p.count < len(levels) {
		p.levels = levels
	}
	return buffer, nil
}
