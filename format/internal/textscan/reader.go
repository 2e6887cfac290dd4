// Package textscan is the parallel record pipeline of the text formats.
//
// A Reader finds record boundaries sequentially, with the codec's BoundaryFunc. MapRecords parses runs of
// records on all cores, and delivers the results in file order. Records alias the read buffer.
package textscan

import (
	"io"
	"strings"
	"unsafe"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	FirstReadBytes = 64 << 10
	// The first two reads are the same under every budget, since the CSV dialect is inferred from them.
	minReadBytes, maxReadBytes = 2 * FirstReadBytes, 1 << 20
	MaxRecordBytes             = 1 << 30
)

// Record is the text of one row, without its line ending.
type Record struct {
	Text string
	// Line is the number of its last line, from 1.
	Line int
}

// Field is one value of a record, with quotes and escapes undone.
type Field struct {
	Text string
	Null bool
	// Quoted is set only by read_csv.
	Quoted bool
}

// Boundary is the record at the start of some data.
type Boundary struct {
	Text string
	// Size counts the line ending too. It is 0 if more data is needed to find the end.
	Size int
	// InnerLineBreaks counts the line endings inside text.
	InnerLineBreaks int
	// EndsData marks a line that is no record, and ends the rows whatever data follows.
	EndsData bool
}

// BoundaryFunc finds the first record of data, which is not empty. At EOF it takes at least one byte.
type BoundaryFunc func(data string, atEOF bool) (Boundary, error)

// Reader finds the records of a stream. Only this step of reading must be sequential.
type Reader struct {
	in           io.Reader
	FindBoundary BoundaryFunc
	// source names the stream in errors.
	source string
	// StopLine, unless it is 0, ends the stream before the record that reaches that line.
	StopLine int
	// Reservation is charged for the read buffer and the records being parsed. Its owner releases it.
	Reservation *buffer.Reservation

	data        string // read, and not yet cut
	AtEOF, done bool
	LineCount   int
	// lastRecordCount is the size of ReadRecords' last result, and lastReadBytes that of Fill's last read.
	lastRecordCount, lastReadBytes int
	// bufferBytes is the size of the buffer that data lies in.
	bufferBytes int64
}

// ReadRecords returns up to limit records, or none at the end. Records that precede an error come with it.
func (r *Reader) ReadRecords(limit int) ([]Record, error) {
	records := make([]Record, 0, min(limit, 2*r.lastRecordCount+1))
	defer func() { r.lastRecordCount = len(records) }()
	for !r.done && len(records) < limit {
		var c Boundary
		if r.data != "" {
			var err error
			if c, err = r.FindBoundary(r.data, r.AtEOF); err != nil {
				return records, r.WrapLineError(err, r.LineCount+c.InnerLineBreaks+1)
			}
		}
		switch {
		case c.Size > 0 && r.LineCount+c.InnerLineBreaks+1 == r.StopLine:
			r.done = true
		case c.Size > 0:
			r.data, r.LineCount, r.done = r.data[c.Size:], r.LineCount+c.InnerLineBreaks+1, c.EndsData
			if !c.EndsData {
				records = append(records, Record{c.Text, r.LineCount})
			}
		case r.AtEOF:
			r.done = true
		case len(records) > 0:
			return records, nil
		default:
			if err := r.Fill(); err != nil {
				return nil, err
			}
		}
	}
	return records, nil
}

// Fill at least doubles the data, so that a long record is not scanned too often.
func (r *Reader) Fill() error {
	if len(r.data) >= MaxRecordBytes {
		return r.WrapLineError(sqlerr.New(sqlerr.ProgramLimitExceeded, "a row is longer than 1 GB"), r.LineCount+1)
	}
	r.lastReadBytes = max(len(r.data), min(2*r.lastReadBytes, GetChunkBytes(r.Reservation)), FirstReadBytes)
	bufferBytes := int64(len(r.data) + r.lastReadBytes)
	if err := r.Reservation.Grow(bufferBytes); err != nil {
		return r.WrapLineError(err, r.LineCount+1)
	}
	buffer := make([]byte, bufferBytes) // A new one, since records share it.
	filled := copy(buffer, r.data)
	r.data = unsafe.String(&buffer[0], filled) // The old buffer is garbage while Read blocks.
	r.Reservation.Shrink(r.bufferBytes)
	r.bufferBytes = bufferBytes
	var err error
	for n := 0; filled < len(buffer) && err == nil; filled += n {
		n, err = r.in.Read(buffer[filled:])
	}
	if r.data, r.AtEOF = unsafe.String(&buffer[0], filled), err == io.EOF; r.AtEOF {
		return nil
	}
	return err
}

func (r *Reader) WrapLineError(err error, line int) *sqlerr.Error {
	return sqlerr.From(err).WithWhere("%s, line %d", r.source, line)
}

func (r *Reader) WrapRecordError(err error, rec Record) *sqlerr.Error {
	return sqlerr.From(err).WithWhere(`%s, line %d: "%s"`, r.source, rec.Line, sqlerr.Excerpt(rec.Text))
}

func (r *Reader) WrapValueError(err error, rec Record, name, value string) *sqlerr.Error {
	return sqlerr.From(err).WithWhere(`%s, line %d, column %s: "%s"`, r.source, rec.Line, name, sqlerr.Excerpt(value))
}

// GetChunkBytes returns how much input to parse into one batch, so that a reader needs at most half of LoadBytes.
func GetChunkBytes(reservation *buffer.Reservation) int {
	return int(min(max(reservation.Budget().LoadBytes()/16, minReadBytes), maxReadBytes))
}

// SkipToLine drops records until that many lines are read.
func (r *Reader) SkipToLine(line int) (err error) {
	for r.LineCount < line && !r.done && err == nil {
		_, err = r.ReadRecords(1)
	}
	return err
}

// SampleLines returns a bounded sample of the whole lines that are buffered and not yet cut.
func (r *Reader) SampleLines() string {
	const maxSampleBytes = 256 << 10
	sample := r.data[:min(len(r.data), maxSampleBytes)]
	if end := strings.LastIndexAny(sample, "\r\n"); end >= 0 && (!r.AtEOF || len(sample) < len(r.data)) {
		return sample[:end]
	}
	return sample
}

// NewReader returns a reader that charges reservation. source names the stream in errors.
func NewReader(in io.Reader, source string, cut BoundaryFunc, reservation *buffer.Reservation) *Reader {
	return &Reader{in: in, source: source, FindBoundary: cut, Reservation: reservation}
}

// NewStringReader returns a reader of the records in data.
func NewStringReader(data string, cut BoundaryFunc) *Reader {
	return &Reader{FindBoundary: cut, data: data, AtEOF: true}
}

// GetBuffered returns the input that has been read and not yet cut into records.
func (r *Reader) GetBuffered() string { return r.data }
