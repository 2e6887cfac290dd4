package parquet

import (
	"fmt"
	"runtime/debug"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// chunkReader decodes the pages of one column of a row group into vectors.
type chunkReader struct {
	*columnReader
	group      *rowGroupReader
	pageMemory pageMemory

	pages *pageReader
	// buffered has the decoded rows that no batch has taken.
	buffered []decodedPage
	// releasableBytes is the reservation of the pages that have left buffered.
	releasableBytes int64

	// dictionary is already cast, unless the cast failed for some entry, which no row need use.
	dictionary      *column.Vector
	dictionaryCast  bool
	dictionaryBytes int64
}

type decodedPage struct {
	rows          *column.Vector
	reservedBytes int64
}

// bufferRows decodes pages as needed, and returns how many rows fit in a batch: from 1 to maxRows.
func (r *chunkReader) bufferRows(maxRows int) (rowCount int, err error) {
	if r.allNull {
		return maxRows, nil
	}
	stringBytes := 0
	for i := 0; rowCount < maxRows; i++ {
		if i == len(r.buffered) {
			if i > 0 && r.buffered[i-1].reservedBytes > r.group.batchBytes {
				break // A large page is released before the next is read.
			}
			if err := r.bufferPage(); err != nil {
				return 0, err
			}
		}
		rows := r.buffered[i].rows
		count := min(rows.Len(), maxRows-rowCount)
		for row := range min(count, len(rows.Strings)) {
			if rows.IsNull(row) {
				continue
			}
			if stringBytes += len(rows.Strings[row]); stringBytes > r.group.columnStringBytes {
				return max(rowCount+row, 1), nil
			}
		}
		rowCount += count
	}
	return rowCount, nil
}

// takeRows removes rowCount rows that bufferRows has decoded.
func (r *chunkReader) takeRows(rowCount int) (out *column.Vector) {
	if r.allNull {
		return schema.NewNullVector(r.Type, rowCount)
	}
	for missing := rowCount; missing > 0; {
		first := &r.buffered[0]
		count := min(missing, first.rows.Len())
		slice := first.rows.Slice(0, count)
		if first.rows, missing = first.rows.Slice(count, first.rows.Len()), missing-count; first.rows.Len() == 0 {
			r.releasableBytes += first.reservedBytes
			*first, r.buffered = decodedPage{}, r.buffered[1:]
		}
		if count == rowCount {
			return slice
		}
		if out == nil {
			out = schema.NewEmptyVector(r.Type, rowCount)
		}
		out.AppendVector(slice)
	}
	return out
}

// takeReleasableBytes returns the reservation of the memory that only the taken rows still use.
func (r *chunkReader) takeReleasableBytes(isLastBatch bool) (bytes int64) {
	if bytes, r.releasableBytes = r.releasableBytes, 0; isLastBatch {
		bytes, r.dictionary = bytes+r.dictionaryBytes, nil
		if r.pages != nil && r.pages.streamedDictionary != nil {
			bytes += r.pages.streamedDictionary.reservedBytes
		}
	}
	return bytes
}

// bufferPage appends the next data page that has rows to r.buffered.
func (r *chunkReader) bufferPage() (err error) {
	// A corrupt page can lead decoding out of bounds: a panic in Go, and a fault in the codecs' assembly.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the page cannot be decoded: %v", cause)
		}
		if err != nil {
			err = r.locateError(wrapCorruption(r.group.file.Path, err))
		}
	}()
	if r.pages == nil {
		if r.pages, err = newPageReader(r.group.file, r.group.metadata, r.columnReader, &r.pageMemory); err != nil {
			return err
		}
	}
	for count := len(r.buffered); len(r.buffered) == count && err == nil; {
		err = r.pages.readPage(r.decodePage)
	}
	return err
}

// locateError prefixes the context of err, which is empty or names a value, with the position in the file.
func (r *chunkReader) locateError(err *sqlerr.Error) error {
	location := fmt.Sprintf(`file "%s", column %s, row group %d`, r.group.file.Path, r.Name, r.group.groupIndex+1)
	if r.pages != nil {
		location += fmt.Sprintf(", page %d", r.pages.pageNumber)
	}
	if err.Where != "" {
		location += ": " + err.Where
	}
	return err.WithWhere("%s", location)
}

func (r *chunkReader) decodePage(p page) error {
	if p.isDictionary {
		return r.setDictionary(p)
	}
	rows, err := r.decodeNonNullValues(p)
	if err != nil {
		return err
	}
	decoded := decodedPage{rows: rows, reservedBytes: int64(max(p.count, len(p.levels))) * getSlotBytes(rows.Type)}
	if p.dictionaryIndexes == nil || !r.dictionaryCast {
		decoded.reservedBytes += int64(rows.StringBytes() + p.spareBytes)
	}
	if len(p.levels) > 0 {
		decoded.rows = insertNulls(rows, p.levels)
	}
	if decoded.rows.Len() > 0 {
		r.buffered = append(r.buffered, decoded)
	}
	return r.pageMemory.detach(decoded.reservedBytes)
}

func (r *chunkReader) setDictionary(p page) error {
	dictionary, err := r.decodeValues(p)
	if err != nil {
		return err
	}
	cast, castError := r.castValues(dictionary)
	if r.dictionary, r.dictionaryCast = cast, castError == nil; !r.dictionaryCast {
		r.dictionary = dictionary
	}
	bytes := r.dictionary.Bytes()
	r.dictionaryBytes += bytes
	return r.pageMemory.detach(bytes)
}

// decodeNonNullValues returns the page's values other than NULL, in the column's type.
func (r *chunkReader) decodeNonNullValues(p page) (values *column.Vector, err error) {
	if p.dictionaryIndexes == nil {
		values, err = r.decodeValues(p)
	} else if values, err = r.lookUpDictionary(p.dictionaryIndexes[:p.count]); r.dictionaryCast {
		return values, err
	}
	if err != nil {
		return nil, err
	}
	cast, err := r.castValues(values)
	if err != nil {
		return nil, r.nameFailedValue(values, err)
	}
	return cast, nil
}

func (r *chunkReader) lookUpDictionary(codes []int32) (*column.Vector, error) {
	if r.dictionary == nil {
		return nil, fmt.Errorf("the page has %d dictionary indexes, but no dictionary precedes it", len(codes))
	}
	entryCount := r.dictionary.Len()
	for _, code := range codes {
		if uint(code) >= uint(entryCount) {
			return nil, newDictionaryIndexError(int(code), entryCount)
		}
	}
	return r.dictionary.Take(codes), nil
}

func newDictionaryIndexError(index, entryCount int) error {
	return fmt.Errorf("the page has index %d into a dictionary of %d entries", index, entryCount)
}

func (r *chunkReader) decodeValues(p page) (*column.Vector, error) {
	values := column.NewVector(r.decodedType, p.count)
	if p.count == 0 {
		return values, nil
	}
	return values, r.decode(&p.values, values)
}

func (r *chunkReader) castValues(values *column.Vector) (*column.Vector, error) {
	if r.cast == nil || r.cast.BinaryCoercible {
		values.Type = r.Type
		return values, nil
	}
	out := column.NewVector(r.Type, values.Len())
	return out, r.cast.Eval([]*column.Vector{values}, out)
}

// nameFailedValue returns the error of the first value that cannot be cast, with that value as its context.
func (r *chunkReader) nameFailedValue(values *column.Vector, pageError error) error {
	for row := range values.Len() {
		if _, err := r.castValues(values.Slice(row, row+1)); err != nil {
			return sqlerr.From(err).WithWhere(`"%s"`, sqlerr.Excerpt(string(pgcodec.AppendVectorText(nil, values, row, time.UTC))))
		}
	}
	return pageError
}

// insertNulls puts a NULL among the values wherever the definition level is not 1.
func insertNulls(present *column.Vector, levels []byte) *column.Vector {
	if present.Len() == 0 {
		return schema.NewNullVector(present.Type, len(levels))
	}
	rows, nulls := make([]int32, len(levels)), make([]bool, len(levels))
	next := int32(0)
	for i, level := range levels {
		if nulls[i] = level != 1; !nulls[i] {
			rows[i] = next
			next++
		}
	}
	out := present.Take(rows)
	out.Nulls = nulls
	return out
}
