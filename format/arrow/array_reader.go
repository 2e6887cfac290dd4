package arrow

import (
	"io"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// arrayReader reads an untrusted Arrow array. The client may modify its memory concurrently, so each
// range is copied first and validated afterwards.
type arrayReader struct {
	rows     int64
	hasNulls bool
	buffers  []*io.SectionReader
	// decodedDictionary is nil until dictionary has been decoded.
	dictionary        *arrayReader
	decodedDictionary *column.Vector
	memory            *decodeMemory
}

func newMalformedError(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid Arrow data: "+format, args...)
}

// checkRange fails unless a buffer has count entries of width bytes, from index from on.
func (a *arrayReader) checkRange(buffer int, from, count, width int64) error {
	if buffer >= len(a.buffers) {
		return newMalformedError("buffer %d is missing", buffer)
	}
	if size := a.buffers[buffer].Size(); count > size/width-from {
		return newMalformedError("buffer %d has %d bytes, too few for %d entries of %d bytes from index %d", buffer, size, count, width, from)
	}
	return nil
}

// readStrings returns a copy of size bytes of a buffer, which hold the strings of rowCount rows.
func (a *arrayReader) readStrings(buffer int, offset, size int64, rowCount int) (string, error) {
	if err := a.checkRange(buffer, offset, size, 1); err != nil {
		return "", err
	}
	if err := a.memory.reserveStrings(size, rowCount); err != nil {
		return "", err
	}
	data, err := readElements[byte](a, buffer, offset, size)
	return aliasString(data), err
}

// readElements returns a copy of count elements of a buffer, starting at index from.
func readElements[T any](a *arrayReader, buffer int, from, count int64) ([]T, error) {
	var zero T
	width := int64(unsafe.Sizeof(zero))
	if err := a.checkRange(buffer, from, count, width); err != nil {
		return nil, err
	}
	data := make([]byte, count*width)
	if count > 0 {
		if _, err := a.buffers[buffer].ReadAt(data, from*width); err != nil {
			return nil, err
		}
	}
	return castBytes[T](data), nil
}

// readBits calls visit for count bits of a buffer, starting at bit from.
func (a *arrayReader) readBits(buffer int, from int64, count int, visit func(i int, set bool)) error {
	shift := int(from % 8)
	bits, err := readElements[byte](a, buffer, from/8, int64(shift+count+7)/8)
	for i := 0; i < count && err == nil; i++ {
		visit(i, bitutil.BitIsSet(bits, shift+i))
	}
	return err
}

// decodeVector decodes the given number of rows, starting at row from.
func (a *arrayReader) decodeVector(d decoder, from, rows int64) (*column.Vector, error) {
	out := column.NewVector(d.sqlType, int(rows))
	if a.hasNulls {
		out.Nulls = make([]bool, rows)
		if err := a.readBits(Validity, from, int(rows), func(i int, valid bool) { out.Nulls[i] = !valid }); err != nil {
			return nil, err
		}
	}
	return out, d.decode(a, from, out)
}

// maxDictionaryEntries bounds what a dictionary of the null type, which has no buffers, can declare.
const maxDictionaryEntries = 1 << 26

// decodeDictionary decodes all rows of a dictionary, and charges them to reservation.
func (a *arrayReader) decodeDictionary(d decoder, reservation *buffer.Reservation) (*column.Vector, error) {
	if a.rows > maxDictionaryEntries {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "a dictionary has more than %d entries", maxDictionaryEntries)
	}
	a.memory = &decodeMemory{batch: reservation, dictionaries: reservation, maxStringBytes: math.MaxInt64}
	all := column.VectorOf(d.sqlType)
	for from := int64(0); from < a.rows; from += maxBatchRows {
		rowCount := min(maxBatchRows, a.rows-from)
		if err := reservation.Grow(rowCount * decodingBytesPerValue); err != nil {
			return nil, err
		}
		decoded, err := a.decodeVector(d, from, rowCount)
		if err != nil {
			return nil, err
		}
		all.AppendVector(decoded)
	}
	return all, nil
}
