package pgcopy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	binarySignature = "PGCOPY\n\xff\r\n\x00"
	// binaryHeader has no flags and no extension.
	binaryHeader  = binarySignature + "\x00\x00\x00\x00\x00\x00\x00\x00"
	binaryTrailer = "\xff\xff"
)

// binaryParser is a COPY FROM in binary format.
type binaryParser struct {
	*Reader
	in          *bufio.Reader
	reservation *buffer.Reservation
	line        int
	// batchBytes counts the input of the current batch, and longFieldBytes what reservation holds for its long fields.
	batchBytes     int
	longFieldBytes int64
}

func (r *Reader) readBinary(ctx context.Context, in io.Reader, reservation *buffer.Reservation, emit column.Emit) error {
	if err := reservation.Grow(textscan.FirstReadBytes); err != nil {
		return err
	}
	parser := &binaryParser{Reader: r, in: bufio.NewReaderSize(in, textscan.FirstReadBytes), reservation: reservation}
	if err := parser.readHeader(); err != nil {
		return err
	}
	maxChunkBytes, maxRows := textscan.GetChunkBytes(reservation), textscan.GetBatchRowLimit(reservation, len(r.fields), column.BatchRows)
	// The batch limits start at 1/64 of their maximum and double, so that a COPY that sends little holds little.
	for more, capacity, divisor := true, maxRows, 64; more; divisor = max(divisor/2, 1) {
		chunkBytes, rowLimit := maxChunkBytes/divisor, max(maxRows/divisor, 1)
		batchCharge := int64(chunkBytes + rowLimit*len(r.fields)*textscan.MaxValueBytes)
		if err := reservation.Grow(batchCharge); err != nil {
			return err
		}
		batch := schema.NewEmptyBatch(r.fields, min(capacity, rowLimit))
		for more && batch.Rows < rowLimit && parser.batchBytes < chunkBytes {
			var err error
			if more, err = parser.appendRow(batch); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := emit(batch); err != nil {
			return err
		}
		reservation.Shrink(batchCharge + parser.longFieldBytes)
		parser.batchBytes, parser.longFieldBytes = 0, 0
		capacity = min(divisor, 2)*batch.Rows + batch.Rows/8 + 1 // Batch.Bytes does not count unused capacity.
	}
	return nil
}

func (l *binaryParser) readHeader() error {
	header, err := l.in.Peek(len(binaryHeader))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case !bytes.HasPrefix(header, []byte(binarySignature)):
		return formaterr.NewBadFormat("COPY file signature not recognized")
	case len(header) < len(binaryHeader):
		return formaterr.NewBadFormat("invalid COPY file header")
	}
	flags, extension := binary.BigEndian.Uint32(header[len(binarySignature):]), int32(binary.BigEndian.Uint32(header[len(header)-4:]))
	switch {
	case flags>>16 != 0:
		return formaterr.NewBadFormat("unrecognized critical flags in COPY file header")
	case extension < 0:
		return formaterr.NewBadFormat("invalid COPY file header (missing length)")
	}
	_, err = l.in.Discard(len(binaryHeader) + int(extension))
	return wrapUnexpectedEOF(err)
}

// appendRow reports false at the end of the rows.
func (l *binaryParser) appendRow(batch *column.Batch) (bool, error) {
	l.line++
	if more, err := l.startRow(); !more || err != nil {
		return false, l.addRowContext(err, "")
	}
	for i, v := range batch.Columns {
		value, err := l.readValue(i)
		if err != nil {
			return false, l.addRowContext(err, ", column "+l.fields[i].Name)
		}
		v.Append(value)
	}
	batch.Rows++
	return true, nil
}

func (l *binaryParser) startRow() (bool, error) {
	if _, err := l.in.Peek(1); err != nil {
		return false, ignoreEOF(err) // the trailer is optional
	}
	word, err := l.readBytes(2)
	if err != nil {
		return false, err
	}
	switch count := int(int16(binary.BigEndian.Uint16(word))); count {
	case len(l.fields):
		return true, nil
	case -1:
		if _, err := l.in.Peek(1); err != nil {
			return false, ignoreEOF(err)
		}
		return false, formaterr.NewBadFormat("received copy data after EOF marker")
	default:
		return false, formaterr.NewBadFormat("row field count is %d, expected %d", count, len(l.fields))
	}
}

func (l *binaryParser) readValue(i int) (column.Value, error) {
	word, err := l.readBytes(4)
	if err != nil {
		return column.Value{}, err
	}
	size := int(int32(binary.BigEndian.Uint32(word)))
	switch {
	case size == -1:
		return column.Null(l.fields[i].Type), l.checkNotNull(i)
	case size < 0 || size > textscan.MaxRecordBytes:
		return column.Value{}, formaterr.NewBadFormat("invalid field size")
	}
	data, err := l.readBytes(size)
	if err != nil {
		return column.Value{}, err
	}
	l.batchBytes += size
	return pgcodec.ParseBinary(l.fields[i].Type, data)
}

// readBytes returns the next n bytes, valid until the next read.
func (l *binaryParser) readBytes(n int) ([]byte, error) {
	if n > l.in.Size() {
		return l.readLongField(n)
	}
	data, err := l.in.Peek(n)
	if err == nil {
		_, err = l.in.Discard(n)
	}
	return data, wrapUnexpectedEOF(err)
}

// readLongField allocates as the bytes arrive, so that a false size costs no memory.
func (l *binaryParser) readLongField(size int) ([]byte, error) {
	var data []byte
	for len(data) < size {
		capacity := min(size, max(2*len(data), 2*textscan.FirstReadBytes))
		// Twice the growth covers the previous buffer now, and the parsed value later.
		charge := 2 * int64(capacity-len(data))
		if err := l.reservation.Grow(charge); err != nil {
			return nil, err
		}
		l.longFieldBytes += charge
		grown := make([]byte, capacity)
		if _, err := io.ReadFull(l.in, grown[copy(grown, data):]); err != nil {
			return nil, wrapUnexpectedEOF(err)
		}
		data = grown
	}
	return data, nil
}

// addRowContext names the row in an error about the data. The stream's own errors pass as they are.
func (l *binaryParser) addRowContext(err error, suffix string) error {
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		return known.WithWhere("%s, line %d%s", l.describeSource(), l.line, suffix)
	}
	return err
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func wrapUnexpectedEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return formaterr.NewBadFormat("unexpected EOF in COPY data")
	}
	return err
}
