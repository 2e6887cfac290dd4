package parquet

import (
	"math"
	"strings"
	"unicode/utf8"

	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/wide"
)

// maxBoundBytes is the length beyond which a string's minimum and maximum are truncated.
const maxBoundBytes = 64

// chunkStatistics accumulates the statistics of one column chunk.
type chunkStatistics struct {
	nullCount, nanCount int64
	// bounds has the minimum and the maximum, or is nil if there are only NULLs and NaNs. A string keeps
	// maxBoundBytes+1 bytes, which preserves the order and shows whether it must be truncated.
	bounds *column.Vector
}

func (s *chunkStatistics) addValues(v *column.Vector) {
	switch v.Type.Physical() {
	case column.PhysicalInt64:
		s.updateBounds(v, func(a, b int64) bool { return a < b })
	case column.PhysicalFloat64:
		s.updateBounds(v, func(a, b float64) bool { return a < b })
	case column.PhysicalInt128:
		s.updateBounds(v, wide.Int128.Less)
	case column.PhysicalString:
		if s.updateBounds(v, func(a, b string) bool { return a < b }); s.bounds != nil {
			for i, bound := range s.bounds.Strings {
				s.bounds.Strings[i] = strings.Clone(bound[:min(len(bound), maxBoundBytes+1)])
			}
		}
	}
}

func (s *chunkStatistics) updateBounds[T column.Element](v *column.Vector, less func(a, b T) bool) {
	var bounds []T
	for row, value := range column.Elements[T](v) {
		switch {
		case v.IsNull(row):
			s.nullCount++
			continue
		case len(v.Floats) > 0 && math.IsNaN(v.Floats[row]):
			s.nanCount++
			continue
		case bounds == nil:
			if s.bounds == nil {
				s.bounds = column.VectorOf(v.Type, v.Value(row), v.Value(row))
			}
			bounds = column.Elements[T](s.bounds)
		}
		if less(value, bounds[0]) {
			bounds[0] = value
		} else if less(bounds[1], value) {
			bounds[1] = value
		}
	}
}

// encodeStatistics returns the statistics in the type-defined order of the column that encoder writes.
func (s *chunkStatistics) encodeStatistics(encoder *encoder) (statistics thrift.Statistics, err error) {
	statistics.NullCount = s.nullCount
	physical := encoder.element.Type.V
	if physical == thrift.Float || physical == thrift.Double {
		statistics.NaNCount = newOptional(s.nanCount)
	}
	// INTERVAL has no order. NaN sorts last in DuckDB and Polars, so a maximum without it would make
	// them skip rows.
	if s.bounds == nil || s.bounds.Type.ID == column.Interval || s.nanCount > 0 {
		return statistics, nil
	}
	if physical == thrift.ByteArray {
		isText := s.bounds.Type.ID != column.Bytea
		minimum, maximum := s.bounds.Strings[0], s.bounds.Strings[1]
		if upperBound, ok := truncateUpperBound(maximum, isText); ok {
			statistics.MinValue, statistics.MaxValue = []byte(truncateLowerBound(minimum, isText)), []byte(upperBound)
			statistics.IsMinValueExact, statistics.IsMaxValueExact = newOptional(len(minimum) <= maxBoundBytes), newOptional(len(maximum) <= maxBoundBytes)
		}
		return statistics, nil
	}
	for i, sign := range []float64{-1, 1} { // A zero bound must cover both signs.
		if len(s.bounds.Floats) > 0 && s.bounds.Floats[i] == 0 {
			s.bounds.Floats[i] = math.Copysign(0, sign)
		}
	}
	statistics.IsMinValueExact, statistics.IsMaxValueExact = newOptional(true), newOptional(true)
	if statistics.MinValue, err = encoder.append(nil, s.bounds, 0); err == nil {
		statistics.MaxValue, err = encoder.append(nil, s.bounds, 1)
	}
	return statistics, err
}

func truncateLowerBound(value string, isText bool) string {
	value = value[:min(len(value), maxBoundBytes)]
	if isText {
		return strings.ToValidUTF8(value, "")
	}
	return value
}

// truncateUpperBound returns a short string that is greater than every string that starts with value, or
// value itself if it is short. ok is false if there is none.
func truncateUpperBound(value string, isText bool) (bound string, ok bool) {
	if len(value) <= maxBoundBytes {
		return value, true
	}
	for prefix := truncateLowerBound(value, isText); prefix != ""; {
		last, size := rune(prefix[len(prefix)-1]), 1
		if isText {
			last, size = utf8.DecodeLastRuneInString(prefix)
		}
		switch prefix = prefix[:len(prefix)-size]; {
		case isText && utf8.ValidRune(last+1):
			return prefix + string(last+1), true
		case !isText && last < math.MaxUint8:
			return prefix + string([]byte{byte(last + 1)}), true
		}
	}
	return "", false
}
