package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// The library's decoders allocate for whatever counts the encoded data declares. So each count is
// checked against the page header, whose values have been charged to the budget, before they run.

// plainDictionary is the name that version 1 writers give to dictionary encoding.
const plainDictionary = thrift.PlainDictionary //nolint:staticcheck // Deprecated for writers; files still have it.

// decodeValues decodes the p.count values in data into p.values or p.codes.
func (r *pageReader) decodeValues(p *page, valueEncoding thrift.Encoding, data []byte) (err error) {
	if p.count == 0 {
		return nil
	}
	if valueEncoding == thrift.RLEDictionary || valueEncoding == plainDictionary {
		return r.decodeDictionaryIndexes(p, data)
	}
	if data, err = r.checkValueCount(valueEncoding, data, p.count); err != nil {
		return err
	}
	switch decoder := parquet.LookupEncoding(valueEncoding); {
	case valueEncoding == thrift.DeltaBinaryPacked && r.physical.Kind() == parquet.Int32:
		p.values, err = decodeWideDeltas(data)
	case r.physical.Kind() == parquet.ByteArray:
		var values []byte // not pooled, because the decoded strings alias it
		if valueEncoding == thrift.Plain && r.unpooled {
			values = data // Removing the length prefixes only moves bytes down.
		} else if valueEncoding == thrift.Plain {
			values = make([]byte, max(len(data)-4*p.count, 0))
		}
		p.values, err = r.physical.Decode(encoding.ByteArrayValues(values, r.offsets), data, decoder)
		_, r.offsets = p.values.Data()
	default:
		p.values, err = r.physical.Decode(r.physical.NewValues(r.values, nil), data, decoder)
		r.values, _ = p.values.Data()
	}
	if errors.Is(err, encoding.ErrNotSupported) {
		return sqlerr.Unsupported("Parquet encoding %s for type %s", formatEnum(valueEncoding), r.chunk.Type)
	}
	if err == nil && countValues(&p.values) < p.count {
		err = fmt.Errorf("the page declares %d values, but has %d", p.count, countValues(&p.values))
	}
	return err
}

func (r *pageReader) decodeDictionaryIndexes(p *page, data []byte) (err error) {
	bitWidth := int(data[0])
	if bitWidth == 0 { // Some writers store no runs after it.
		p.dictionaryIndexes = make([]int32, p.count)
		return nil
	}
	size, err := measureRuns(data[1:], bitWidth, p.count)
	if err == nil {
		p.dictionaryIndexes, err = parquet.RLEDictionary.DecodeInt32(r.codes, data[:1+size])
		r.codes = p.dictionaryIndexes
	}
	return err
}

// checkValueCount fails if data declares more than count values, and reserves memory for an encoding that
// expands strings. It returns the part of data to decode.
func (r *pageReader) checkValueCount(valueEncoding thrift.Encoding, data []byte, count int) (_ []byte, err error) {
	switch valueEncoding {
	case thrift.RLE:
		if r.physical.Kind() != parquet.Boolean {
			return nil, sqlerr.Unsupported("Parquet encoding RLE for type %s", r.chunk.Type)
		}
		size, err := measureRuns(data[4:], 1, count)
		binary.LittleEndian.PutUint32(data, uint32(size))
		return data, err
	case thrift.DeltaBinaryPacked, thrift.DeltaLengthByteArray:
		_, err = measureDeltas(data, count)
	case thrift.DeltaByteArray:
		err = r.reservePrefixes(data, count)
	case thrift.ALP:
		if mode, integerEncoding := data[0], data[1]; mode != 0 || integerEncoding != 0 {
			return nil, sqlerr.Unsupported("Parquet encoding ALP with mode %d and integer encoding %d", mode, integerEncoding)
		}
		err = checkEncodedCount(uint64(binary.LittleEndian.Uint32(data[3:])), count)
	}
	return data, err
}

func checkEncodedCount(encodedCount uint64, count int) error {
	if encodedCount > uint64(count) {
		return fmt.Errorf("the page declares %d values, but encodes %d", count, encodedCount)
	}
	return nil
}

// reservePrefixes reserves the bytes that the strings of a DELTA_BYTE_ARRAY page repeat.
func (r *pageReader) reservePrefixes(data []byte, count int) error {
	size, err := measureDeltas(data, count)
	if err != nil {
		return err
	}
	if _, err := measureDeltas(data[size:], count); err != nil { // the suffix lengths
		return err
	}
	if r.codes, err = parquet.DeltaBinaryPacked.DecodeInt32(r.codes, data); err != nil {
		return err
	}
	var total int64
	for _, length := range r.codes {
		if uint(length) > uint(len(data)) {
			return fmt.Errorf("a prefix declares %d bytes, but the page has %d", length, len(data))
		}
		total += int64(length)
	}
	return r.memory.grow(total)
}

// measureRuns returns the size of the RLE and bit-packed runs in data that hold the first count values.
func measureRuns(data []byte, bitWidth, count int) (size int, err error) {
	const maxPaddingValues = 1 << 16 // Writers pad the last run to a whole block.
	for remaining := count; remaining > 0; {
		header, headerSize := binary.Uvarint(data[size:])
		if headerSize <= 0 {
			return 0, fmt.Errorf("the page declares %d values, but its runs have %d", count, count-remaining)
		}
		runLength, runSize := int(uint32(header>>1)), (bitWidth+7)/8
		if bitPacked := header&1 == 1; bitPacked {
			runLength, runSize = runLength*8, runLength*bitWidth
		}
		if header>>32 != 0 || runLength > remaining+maxPaddingValues {
			return 0, fmt.Errorf("the page declares %d values, but has a run of %d", count, runLength)
		}
		size, remaining = min(size+headerSize+runSize, len(data)), remaining-runLength
	}
	return size, nil
}

// measureDeltas returns the size of the DELTA_BINARY_PACKED data at the start of data, which may have at
// most count values.
func measureDeltas(data []byte, count int) (size int, err error) {
	readVarint := func() uint64 {
		value, length := binary.Uvarint(data[min(size, len(data)):])
		size += max(length, 0)
		return value
	}
	blockSize, miniblockCount, encodedCount, _ := readVarint(), readVarint(), readVarint(), readVarint()
	if miniblockCount == 0 || miniblockCount > blockSize || blockSize > 1<<32 {
		return 0, fmt.Errorf("a delta block declares %d values in %d miniblocks", blockSize, miniblockCount)
	}
	if err := checkEncodedCount(encodedCount, count); err != nil {
		return 0, err
	}
	miniblockSize := int(blockSize / miniblockCount)
	for remaining := int(encodedCount) - 1; remaining > 0; {
		readVarint() // the block's minimum delta
		if int(miniblockCount) > len(data)-size {
			return 0, fmt.Errorf("the page ends %d values before its deltas do", remaining)
		}
		bitWidths := data[size:][:miniblockCount]
		size += len(bitWidths)
		for i := 0; i < len(bitWidths) && remaining > 0; i++ {
			size, remaining = size+miniblockSize*int(bitWidths[i])/8, remaining-miniblockSize
		}
	}
	return min(size, len(data)), nil
}

// decodeWideDeltas sums in 64 bits and keeps the low 32, which is right however the writer wrapped.
func decodeWideDeltas(data []byte) (encoding.Values, error) {
	sums, err := parquet.DeltaBinaryPacked.DecodeInt64(nil, data)
	values := make([]int32, len(sums))
	for i, sum := range sums {
		values[i] = int32(sum)
	}
	return encoding.Int32Values(values), err
}

func countValues(values *encoding.Values) int {
	data, offsets := values.Data()
	switch values.Kind() {
	case encoding.Boolean:
		return 8 * len(data)
	case encoding.Int32, encoding.Float:
		return len(data) / 4
	case encoding.Int96:
		return len(data) / 12
	case encoding.ByteArray:
		return len(offsets) - 1
	case encoding.FixedLenByteArray:
		_, size := values.FixedLenByteArray()
		return len(data) / size
	default:
		return len(data) / 8
	}
}
