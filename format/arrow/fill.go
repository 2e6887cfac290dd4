package arrow

import (
	"context"
	"runtime"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// Measure returns the layout that holds batches.
func Measure(fields []column.Field, batches []*column.Batch) *Layout {
	l := NewLayout(0)
	for _, batch := range batches {
		l.Rows += int64(batch.Rows)
	}
	for i, field := range fields {
		var size, elements columnSize
		for _, batch := range batches {
			size.addVector(batch.Columns[i], field.Type)
			if field.Type.ID.IsArray() {
				for values := range iterateElements(batch.Columns[i]) {
					elements.addVector(values, field.Type.Element())
				}
			}
		}
		l.Columns = append(l.Columns, l.allocateColumn(field, size, elements))
	}
	return l
}

func (s *columnSize) addVector(v *column.Vector, t column.Type) {
	s.length += int64(v.Len())
	s.nullable = s.nullable || slices.Contains(v.Nulls, true)
	for row, text := range v.Strings {
		if !v.IsNull(row) {
			s.stringBytes += int64(len(text) + countPadding(text, t))
		}
	}
}

func countPadding(s string, t column.Type) int {
	if t.ID != column.Char {
		return 0
	}
	return max(0, int(t.Length)-utf8.RuneCountInString(s))
}

// Fill writes the batches that were measured into memory, which must be zeroed. The values of NULLs stay zero.
func (l *Layout) Fill(ctx context.Context, memory []byte, fields []column.Field, batches []*column.Batch) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, field := range fields {
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			sqlerr.TrapFaults()
			f := columnWriter{Column: &l.Columns[i], sqlType: field.Type, memory: memory}
			for _, batch := range batches {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if err := f.append(batch.Columns[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// columnWriter writes one column. It has written the rows before row, and the string bytes or the
// list elements before end.
type columnWriter struct {
	*Column
	sqlType  column.Type
	memory   []byte
	row, end int
	// child writes a list's elements.
	child *columnWriter
}

func (f *columnWriter) append(v *column.Vector) (err error) {
	values := f.Buffers[Values].sliceOf(f.memory)
	switch f.arrowType.ID() {
	case arrow.BOOL:
		for i, value := range v.Ints {
			bitutil.SetBitTo(values, f.row+i, value != 0 && !v.IsNull(i))
		}
	case arrow.INT16:
		putNumbers(castBytes[int16](values)[f.row:], v.Ints, v.Nulls)
	case arrow.INT32, arrow.DATE32:
		putNumbers(castBytes[int32](values)[f.row:], v.Ints, v.Nulls)
	case arrow.INT64, arrow.TIMESTAMP:
		putNumbers(castBytes[int64](values)[f.row:], v.Ints, v.Nulls)
	case arrow.TIME64:
		out := castBytes[int64](values)[f.row:][:v.Len()]
		if putNumbers(out, v.Ints, v.Nulls); slices.Contains(out, column.MicrosPerDay) {
			err = NewEndOfDayError()
		}
	case arrow.FLOAT32:
		putNumbers(castBytes[float32](values)[f.row:], v.Floats, v.Nulls)
	case arrow.FLOAT64:
		putNumbers(castBytes[float64](values)[f.row:], v.Floats, v.Nulls)
	case arrow.DECIMAL128:
		out := castBytes[wide.Int128](values)[f.row:]
		copy(out, v.Int128s)
		clearNulls(out, v.Nulls)
	case arrow.INTERVAL_MONTH_DAY_NANO:
		err = putIntervals(castBytes[arrow.MonthDayNanoInterval](values)[f.row:], v)
	case arrow.LIST:
		err = putLists(f, castBytes[int32](values)[f.row:], v)
	case arrow.LARGE_LIST:
		err = putLists(f, castBytes[int64](values)[f.row:], v)
	case arrow.STRING, arrow.BINARY:
		putStrings(f, castBytes[int32](values)[f.row:], v)
	default:
		putStrings(f, castBytes[int64](values)[f.row:], v)
	}
	if validity := f.Buffers[Validity].sliceOf(f.memory); len(validity) > 0 {
		for i := range v.Len() {
			bitutil.SetBitTo(validity, f.row+i, !v.IsNull(i))
			f.NullCount += column.BoolInt(v.IsNull(i))
		}
	}
	f.row += v.Len()
	return err
}

type number interface{ integer | float32 | float64 }

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func putNumbers[To, From number](out []To, values []From, nulls []bool) {
	for i, value := range values {
		out[i] = To(value)
	}
	clearNulls(out, nulls)
}

func clearNulls[T any](values []T, nulls []bool) {
	for i, null := range nulls {
		if null {
			clear(values[i : i+1])
		}
	}
}

func putIntervals(out []arrow.MonthDayNanoInterval, v *column.Vector) error {
	for i, packed := range v.Int128s {
		if v.IsNull(i) {
			continue
		}
		span := column.UnpackInterval(packed)
		nanos, fits := wide.Mul64(span.Micros, nanosPerMicro).Int64()
		if !fits {
			return NewIntervalOverflowError()
		}
		out[i] = arrow.MonthDayNanoInterval{Months: span.Months, Days: span.Days, Nanoseconds: nanos}
	}
	return nil
}

const nanosPerMicro = 1000

// NewIntervalOverflowError is the error for an interval whose time does not fit Arrow's 64-bit nanoseconds.
func NewIntervalOverflowError() *sqlerr.Error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range").
		WithDetail("Arrow holds an interval's time in nanoseconds, up to 292 years.")
}

// NewEndOfDayError is the error for the time 24:00:00.
func NewEndOfDayError() *sqlerr.Error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, "time out of range").WithDetail("Arrow's times end before 24:00:00.")
}

func putStrings[Offset int32 | int64](f *columnWriter, offsets []Offset, v *column.Vector) {
	text := f.Buffers[Bytes].sliceOf(f.memory)
	for i, s := range v.Strings {
		if !v.IsNull(i) {
			f.end += copy(text[f.end:], s)
			for range countPadding(s, f.sqlType) {
				text[f.end] = ' '
				f.end++
			}
		}
		offsets[i+1] = Offset(f.end)
	}
}
