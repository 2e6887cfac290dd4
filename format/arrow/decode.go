package arrow

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// decoder reads one Arrow type as a SQL type.
type decoder struct {
	sqlType column.Type
	// decode fills out with the rows that start at from. out.Nulls is already set.
	decode func(a *arrayReader, from int64, out *column.Vector) error
}

// findDecoder returns false for a type that cannot be imported.
func findDecoder(t arrow.DataType) (decoder, bool) {
	switch t := t.(type) {
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return newTimestampDecoder(column.Timestamp, t.Unit), true
		}
		return newTimestampDecoder(column.TimestampTZ, t.Unit), true
	case *arrow.Time32Type:
		return newTimeDecoder[int32](t.Unit), true
	case *arrow.Time64Type:
		return newTimeDecoder[int64](t.Unit), true
	case *arrow.DurationType:
		return newFixedWidthDecoder(column.Interval.Type(), func(count int64) (wide.Int128, bool) {
			micros, ok := calendar.FloorToMicros(count, t.Unit.Multiplier())
			return column.IntervalValue{Micros: micros}.Pack(), ok
		}), true
	case arrow.DecimalType:
		return newDecimalDecoder(t)
	case *arrow.FixedSizeBinaryType:
		return newFixedBinaryDecoder(int64(t.ByteWidth)), t.ByteWidth >= 0
	case *arrow.DictionaryType:
		values, ok := findDecoder(t.ValueType)
		return newDictionaryDecoder(t.IndexType, values), ok
	}
	d, ok := listPlainDecoders()[t.ID()]
	return d, ok
}

// listPlainDecoders has the types without parameters. An unsigned integer takes the next wider type.
func listPlainDecoders() map[arrow.Type]decoder {
	const uint64Digits, millisPerDay = 20, column.MicrosPerDay / 1000
	return map[arrow.Type]decoder{
		arrow.NULL:   {column.Text.Type(), decodeNulls},
		arrow.BOOL:   {column.Bool.Type(), decodeBooleans},
		arrow.INT8:   newNumberDecoder[int8, int64](column.Int2),
		arrow.INT16:  newNumberDecoder[int16, int64](column.Int2),
		arrow.INT32:  newNumberDecoder[int32, int64](column.Int4),
		arrow.INT64:  newNumberDecoder[int64, int64](column.Int8),
		arrow.UINT8:  newNumberDecoder[uint8, int64](column.Int2),
		arrow.UINT16: newNumberDecoder[uint16, int64](column.Int4),
		arrow.UINT32: newNumberDecoder[uint32, int64](column.Int8),
		arrow.UINT64: newFixedWidthDecoder(column.NumericType(uint64Digits, 0), func(v uint64) (wide.Int128, bool) { return wide.Int128{Lo: v}, true }),

		arrow.FLOAT16: newFixedWidthDecoder(column.Float4.Type(), func(bits uint16) (float64, bool) { return halfToFloat(bits), true }),
		arrow.FLOAT32: newNumberDecoder[float32, float64](column.Float4),
		arrow.FLOAT64: newNumberDecoder[float64, float64](column.Float8),

		arrow.STRING:       {column.Text.Type(), decodeStrings[int32]},
		arrow.LARGE_STRING: {column.Text.Type(), decodeStrings[int64]},
		arrow.STRING_VIEW:  {column.Text.Type(), decodeViews},
		arrow.BINARY_VIEW:  {column.Bytea.Type(), decodeViews},
		arrow.BINARY:       {column.Bytea.Type(), decodeStrings[int32]},
		arrow.LARGE_BINARY: {column.Bytea.Type(), decodeStrings[int64]},

		arrow.DATE32: newFixedWidthDecoder(column.Date.Type(), func(days int32) (int64, bool) { return int64(days), calendar.ValidDate(int64(days)) }),
		arrow.DATE64: newFixedWidthDecoder(column.Date.Type(), func(millis int64) (int64, bool) {
			days, _ := calendar.FloorDiv(millis, millisPerDay)
			return days, calendar.ValidDate(days)
		}),
		arrow.INTERVAL_MONTHS: newFixedWidthDecoder(column.Interval.Type(), func(months int32) (wide.Int128, bool) {
			return column.IntervalValue{Months: months}.Pack(), true
		}),
		arrow.INTERVAL_DAY_TIME: newFixedWidthDecoder(column.Interval.Type(), func(v arrow.DayTimeInterval) (wide.Int128, bool) {
			return column.IntervalValue{Days: v.Days, Micros: int64(v.Milliseconds) * 1000}.Pack(), true
		}),
		arrow.INTERVAL_MONTH_DAY_NANO: newFixedWidthDecoder(column.Interval.Type(), func(v arrow.MonthDayNanoInterval) (wide.Int128, bool) {
			micros, ok := calendar.FloorToMicros(v.Nanoseconds, time.Nanosecond)
			return column.IntervalValue{Months: v.Months, Days: v.Days, Micros: micros}.Pack(), ok
		}),
	}
}

func newNumberDecoder[From number, To int64 | float64](kind column.TypeID) decoder {
	return decoder{kind.Type(), func(a *arrayReader, from int64, out *column.Vector) error {
		values, err := readElements[From](a, Values, from, int64(out.Len()))
		if err == nil {
			putNumbers(column.Elements[To](out), values, out.Nulls)
		}
		return err
	}}
}

// newFixedWidthDecoder returns a decoder of fixed-width values. convert reports whether a value is in t's range.
func newFixedWidthDecoder[From any, To column.Element](t column.Type, convert func(From) (To, bool)) decoder {
	return decoder{t, func(a *arrayReader, from int64, out *column.Vector) error {
		values, err := readElements[From](a, Values, from, int64(out.Len()))
		converted := column.Elements[To](out)
		for i, value := range values {
			if out.IsNull(i) {
				continue
			}
			var ok bool
			if converted[i], ok = convert(value); !ok {
				return newRangeError(t).WithWhere("stored value %v", value)
			}
		}
		return err
	}}
}

func newRangeError(t column.Type) *sqlerr.Error {
	if t.ID == column.Numeric {
		return column.NewNumericOverflowError(t)
	}
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, "%s out of range", t)
}

func newTimestampDecoder(kind column.TypeID, unit arrow.TimeUnit) decoder {
	return newFixedWidthDecoder(kind.Type(), func(count int64) (int64, bool) {
		micros, ok := calendar.FloorToMicros(count, unit.Multiplier())
		return micros, ok && calendar.ValidTimestamp(micros)
	})
}

func newTimeDecoder[Count int32 | int64](unit arrow.TimeUnit) decoder {
	return newFixedWidthDecoder(column.Time.Type(), func(count Count) (int64, bool) {
		micros, ok := calendar.FloorToMicros(int64(count), unit.Multiplier())
		return micros, ok && 0 <= micros && micros <= column.MicrosPerDay
	})
}

func newDecimalDecoder(t arrow.DecimalType) (d decoder, supported bool) {
	precision, scale := int(t.GetPrecision()), int(t.GetScale())
	if scale < 0 || scale > precision || precision < 1 || precision > column.MaxDigits {
		return d, false
	}
	numeric := column.NumericType(precision, scale)
	checkDigits := func(v wide.Int128) (wide.Int128, bool) { return v, v.FitsDigits(precision) }
	switch t.ID() {
	case arrow.DECIMAL32:
		d = newFixedWidthDecoder(numeric, func(v int32) (wide.Int128, bool) { return checkDigits(wide.From64(int64(v))) })
	case arrow.DECIMAL64:
		d = newFixedWidthDecoder(numeric, func(v int64) (wide.Int128, bool) { return checkDigits(wide.From64(v)) })
	case arrow.DECIMAL128:
		d = newFixedWidthDecoder(numeric, checkDigits)
	default:
		d = newFixedWidthDecoder(numeric, func(v [2]wide.Int128) (wide.Int128, bool) {
			low, high := v[0], v[1]
			return low, low.FitsDigits(precision) && high == wide.From64(low.Hi>>63)
		})
	}
	return d, true
}

// halfToFloat converts subnormal numbers itself, because the library gets them wrong.
func halfToFloat(bits uint16) float64 {
	const exponentMask, fractionMask, leastExponent = 0x7C00, 0x03FF, -24
	if bits&exponentMask == 0 {
		return math.Copysign(math.Ldexp(float64(bits&fractionMask), leastExponent), float64(int16(bits)))
	}
	return float64(float16.FromBits(bits).Float32())
}

func decodeNulls(_ *arrayReader, _ int64, out *column.Vector) error {
	for i := range out.Len() {
		out.SetNull(i)
	}
	return nil
}

func decodeBooleans(a *arrayReader, from int64, out *column.Vector) error {
	return a.readBits(Values, from, out.Len(), func(i int, set bool) { out.Ints[i] = column.BoolInt(set) })
}

func newFixedBinaryDecoder(width int64) decoder {
	return decoder{column.Bytea.Type(), func(a *arrayReader, from int64, out *column.Vector) error {
		data, err := a.readStrings(Values, from*width, int64(out.Len())*width, out.Len())
		for i := int64(0); i < int64(out.Len()) && err == nil; i++ {
			out.Strings[i] = data[i*width:][:width]
		}
		return err
	}}
}

func decodeStrings[Offset int32 | int64](a *arrayReader, from int64, out *column.Vector) error {
	offsets, err := readElements[Offset](a, Values, from, int64(out.Len())+1)
	if err != nil {
		return err
	}
	for i, offset := range offsets {
		if offset < 0 || i > 0 && offset < offsets[i-1] {
			return newMalformedError("string offset %d of row %d is negative or out of order", offset, from+int64(i)+1)
		}
	}
	first, size := offsets[0], int64(offsets[out.Len()]-offsets[0])
	text, err := a.readStrings(Bytes, int64(first), size, out.Len())
	for i := 0; i < out.Len() && err == nil; i++ {
		if !out.IsNull(i) {
			if out.Strings[i] = text[offsets[i]-first : offsets[i+1]-first]; out.Type.ID == column.Text {
				err = checkText(out.Strings[i])
			}
		}
	}
	return err
}

func newDictionaryDecoder(indexType arrow.DataType, values decoder) decoder {
	indexes := listPlainDecoders()[indexType.ID()]
	if indexType.ID() == arrow.UINT64 { // One that turns negative is out of range anyway.
		indexes = newNumberDecoder[int64, int64](column.Int8)
	}
	return decoder{values.sqlType, func(a *arrayReader, from int64, out *column.Vector) (err error) {
		if a.dictionary == nil {
			return sqlerr.Unsupported("a dictionary outside an Arrow stream")
		}
		if a.decodedDictionary == nil {
			if a.decodedDictionary, err = a.dictionary.decodeDictionary(values, a.memory.dictionaries); err != nil {
				return err
			}
		}
		codes, err := a.decodeVector(indexes, from, int64(out.Len()))
		if err != nil {
			return err
		}
		out.Reset(0)
		for i, code := range codes.Ints {
			switch {
			case codes.IsNull(i):
				out.Append(column.Null(out.Type))
			case code < 0 || code >= int64(a.decodedDictionary.Len()):
				return newMalformedError("index %d lies outside a dictionary of %d entries", code, a.decodedDictionary.Len())
			default:
				out.Append(a.decodedDictionary.Value(int(code)))
			}
		}
		return a.memory.checkStrings(int64(out.StringBytes()), out.Len()) // Consumers copy them for each row.
	}}
}

func checkText(text string) error {
	if err := pgcodec.CheckEncoding(text); err != nil {
		return sqlerr.From(err).WithWhere(`"%s"`, sqlerr.Excerpt(text))
	}
	return nil
}
