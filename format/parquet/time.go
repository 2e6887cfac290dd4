package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// unixJulianDay is the Julian day number of 1970-01-01.
const unixJulianDay = 2440588

// newRangeError takes the stored value as a format and its arguments.
func newRangeError(typeName, valueFormat string, args ...any) error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, "%s out of range: %s", typeName, fmt.Sprintf(valueFormat, args...))
}

func decodeDates(page *encoding.Values, out *column.Vector) error {
	widen(out.Ints, page.Int32())
	return checkDates(out.Ints)
}

func decodeMillisecondDates(page *encoding.Values, out *column.Vector) error {
	for i, millis := range page.Int64()[:len(out.Ints)] {
		out.Ints[i], _ = calendar.FloorDiv(millis, column.MicrosPerDay/1000)
	}
	return checkDates(out.Ints)
}

func checkDates(dates []int64) error {
	for _, days := range dates {
		if !calendar.ValidDate(days) {
			return newRangeError("date", "%d days from 1970-01-01", days)
		}
	}
	return nil
}

func newTimestampDecoder(isAdjustedToUTC bool, unit time.Duration) decoder {
	kind := column.Timestamp
	if isAdjustedToUTC {
		kind = column.TimestampTZ
	}
	return decoder{kind.Type(), func(page *encoding.Values, out *column.Vector) error {
		if page.Kind() == encoding.FixedLenByteArray {
			return decodeExtendedTimestamps(page, unit, out)
		}
		for i, count := range page.Int64()[:len(out.Ints)] {
			micros, ok := calendar.FloorToMicros(count, unit)
			// DuckDB writes infinity as the largest count.
			if !ok || !calendar.ValidTimestamp(micros) || count == math.MaxInt64 || count == -math.MaxInt64 {
				return newRangeError("timestamp", "%d units of %s from 1970-01-01", count, unit)
			}
			out.Ints[i] = micros
		}
		return nil
	}}
}

// decodeExtendedTimestamps reads FIXED_LEN_BYTE_ARRAY(12): a little-endian, signed 96-bit count of units.
func decodeExtendedTimestamps(page *encoding.Values, unit time.Duration, out *column.Vector) error {
	getValue := newByteArrayGetter(page)
	for i := range out.Ints {
		data := getValue(i)
		count := wide.Int128{Lo: binary.LittleEndian.Uint64(data), Hi: int64(int32(binary.LittleEndian.Uint32(data[8:])))}
		quotient, remainder := count.Mul(wide.From64(int64(unit))).QuoRem(wide.From64(int64(time.Microsecond)))
		if remainder.Sign() < 0 {
			quotient = quotient.Sub(wide.From64(1))
		}
		var ok bool
		if out.Ints[i], ok = quotient.Int64(); !ok || !calendar.ValidTimestamp(out.Ints[i]) {
			return newRangeError("timestamp", "%s units of %s from 1970-01-01", count, unit)
		}
	}
	return nil
}

// decodeInt96s reads the deprecated timestamps: nanoseconds since midnight, and then a Julian day.
func decodeInt96s(page *encoding.Values, out *column.Vector) error {
	const epochMicros = unixJulianDay * column.MicrosPerDay
	for i, words := range page.Int96()[:len(out.Ints)] {
		nanos, julianDay := int64(words[1])<<32|int64(words[0]), int64(int32(words[2]))
		clock, _ := calendar.FloorToMicros(nanos, time.Nanosecond)
		julianMicros := wide.Mul64(julianDay, column.MicrosPerDay).Add(wide.From64(clock))
		micros, ok := julianMicros.Sub(wide.From64(epochMicros)).Int64()
		// Spark adds epochMicros in 64 bits, which wraps after the year 287,000. The low 64 bits undo that.
		_, fitsSpark := julianMicros.Int64()
		if !ok && !fitsSpark || !calendar.ValidTimestamp(micros) {
			return newRangeError("timestamp", "Julian day %d and %d nanoseconds", julianDay, nanos)
		}
		out.Ints[i] = micros
	}
	return nil
}

func newTimeDecoder(unit time.Duration) decoder {
	return decoder{column.Time.Type(), func(page *encoding.Values, out *column.Vector) error {
		err := decodeIntegers(page, out)
		for i, count := range out.Ints {
			micros, ok := calendar.FloorToMicros(count, unit)
			if !ok || micros < 0 || micros > column.MicrosPerDay {
				return newRangeError("time", "%d units of %s", count, unit)
			}
			out.Ints[i] = micros
		}
		return err
	}}
}

func newDurationDecoder(unit time.Duration) decoder {
	return decoder{column.Interval.Type(), func(page *encoding.Values, out *column.Vector) error {
		for i, count := range page.Int64()[:len(out.Int128s)] {
			micros, ok := calendar.FloorToMicros(count, unit)
			if !ok {
				return newRangeError("interval", "%d units of %s", count, unit)
			}
			out.Int128s[i] = column.IntervalValue{Micros: micros}.Pack()
		}
		return nil
	}}
}

// decodeIntervals reads three unsigned 32-bit counts: months, days and milliseconds.
func decodeIntervals(page *encoding.Values, out *column.Vector) error {
	getValue, getWord := newByteArrayGetter(page), binary.LittleEndian.Uint32
	for i := range out.Int128s {
		data := getValue(i)
		months, days, millis := getWord(data), getWord(data[4:]), getWord(data[8:])
		if max(months, days) > math.MaxInt32 {
			return newRangeError("interval", "%d months and %d days", months, days)
		}
		out.Int128s[i] = column.IntervalValue{Months: int32(months), Days: int32(days), Micros: int64(millis) * 1000}.Pack()
	}
	return nil
}
