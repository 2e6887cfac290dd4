package parquet

import (
	"encoding/binary"
	"math"
	"unicode/utf8"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// decoder turns a page's values into those of a SQL type. It fills out, which has no NULLs, and
// keeps nothing of the page but BYTE_ARRAY data. It panics if the page is of another physical type.
type decoder struct {
	decodedType column.Type
	decode      func(page *encoding.Values, out *column.Vector) error
}

func decodeBooleans(page *encoding.Values, out *column.Vector) error {
	bits := page.Boolean()
	for i := range out.Ints {
		out.Ints[i] = int64(bits[i/8] >> (i % 8) & 1)
	}
	return nil
}

func decodeIntegers(page *encoding.Values, out *column.Vector) error {
	if page.Kind() == encoding.Int32 {
		widen(out.Ints, page.Int32())
	} else {
		widen(out.Ints, page.Int64())
	}
	return nil
}

func decodeFloats(page *encoding.Values, out *column.Vector) error {
	if page.Kind() == encoding.Float {
		widen(out.Floats, page.Float())
	} else {
		widen(out.Floats, page.Double())
	}
	return nil
}

func widen[To int64 | float64, From int32 | uint32 | int64 | float32 | float64](to []To, from []From) {
	for i := range to {
		to[i] = To(from[i])
	}
}

func decodeHalfFloats(page *encoding.Values, out *column.Vector) error {
	getValue := newByteArrayGetter(page)
	for i := range out.Floats {
		half := binary.LittleEndian.Uint16(getValue(i))
		var magnitude float64
		switch exponent, fraction := int(half>>10&31), float64(half&1023); {
		case exponent == 0:
			magnitude = math.Ldexp(fraction, -24)
		case exponent < 31:
			magnitude = math.Ldexp(1024+fraction, exponent-25)
		case fraction == 0:
			magnitude = math.Inf(1)
		default:
			magnitude = math.NaN()
		}
		out.Floats[i] = math.Copysign(magnitude, float64(int16(half)))
	}
	return nil
}

// newIntegerDecoder chooses the narrowest type that holds every value of the annotation.
func newIntegerDecoder(t *thrift.IntType) decoder {
	switch {
	case t.BitWidth == 8, t.BitWidth == 16 && t.IsSigned:
		return decoder{column.Int2.Type(), decodeSmallIntegers}
	case t.BitWidth == 16, t.BitWidth == 32 && t.IsSigned:
		return decoder{column.Int4.Type(), decodeIntegers}
	case t.IsSigned:
		return decoder{column.Int8.Type(), decodeIntegers}
	case t.BitWidth == 32:
		return decoder{column.Int8.Type(), func(page *encoding.Values, out *column.Vector) error {
			widen(out.Ints, page.Uint32())
			return nil
		}}
	default:
		return decoder{column.NumericType(20, 0), func(page *encoding.Values, out *column.Vector) error {
			for i, v := range page.Uint64()[:len(out.Int128s)] {
				out.Int128s[i] = wide.Int128{Lo: v}
			}
			return nil
		}}
	}
}

func decodeSmallIntegers(page *encoding.Values, out *column.Vector) error {
	widen(out.Ints, page.Int32())
	for _, v := range out.Ints {
		if v != int64(int16(v)) {
			return formaterr.NewBadFormat("value %d does not fit the column's declared width", v)
		}
	}
	return nil
}

func newDecimalDecoder(precision, scale int) decoder {
	if precision < 1 || precision > column.MaxDigits || scale < 0 || scale > precision {
		return decoder{}
	}
	return decoder{column.NumericType(precision, scale), decodeDecimals}
}

func decodeDecimals(page *encoding.Values, out *column.Vector) error {
	switch page.Kind() {
	case encoding.Int32:
		widenDecimals(out.Int128s, page.Int32())
	case encoding.Int64:
		widenDecimals(out.Int128s, page.Int64())
	default:
		getValue := newByteArrayGetter(page)
		for i := range out.Int128s {
			out.Int128s[i] = decodeBigEndianInteger(getValue(i))
		}
	}
	limit := wide.Pow10(out.Type.Digits())
	floor := limit.Neg()
	for _, v := range out.Int128s {
		if !v.Less(limit) || !floor.Less(v) {
			return column.NewNumericOverflowError(out.Type).WithWhere("unscaled value %s", v)
		}
	}
	return nil
}

func widenDecimals[T int32 | int64](to []wide.Int128, from []T) {
	for i := range to {
		to[i] = wide.From64(int64(from[i]))
	}
}

// decodeBigEndianInteger reads two's complement of any length. What is too large gives wide.Max.
func decodeBigEndianInteger(data []byte) wide.Int128 {
	v := wide.From64(int64(int8(data[0])))
	for _, b := range data[1:] {
		if v.Hi<<8>>8 != v.Hi {
			return wide.Max()
		}
		v = wide.Int128{Hi: v.Hi<<8 | int64(v.Lo>>56), Lo: v.Lo<<8 | uint64(b)}
	}
	return v
}

// newByteArrayGetter returns a function that gives value i in a page of byte arrays, of fixed length or not.
func newByteArrayGetter(page *encoding.Values) func(i int) []byte {
	if page.Kind() == encoding.FixedLenByteArray {
		data, size := page.FixedLenByteArray()
		return func(i int) []byte { return data[i*size : (i+1)*size : len(data)] }
	}
	data, offsets := page.ByteArray()
	return func(i int) []byte { return data[offsets[i]:offsets[i+1]:len(data)] }
}

func decodeBytes(page *encoding.Values, out *column.Vector) error {
	if page.Kind() == encoding.ByteArray {
		sliceStrings(page, out.Strings)
		return nil
	}
	getValue := newByteArrayGetter(page)
	for i := range out.Strings {
		out.Strings[i] = string(getValue(i))
	}
	return nil
}

// sliceStrings fills out with strings that alias the page, and returns them joined.
func sliceStrings(page *encoding.Values, out []string) string {
	data, offsets := page.ByteArray()
	all := unsafe.String(unsafe.SliceData(data), len(data))[:offsets[len(out)]]
	for i := range out {
		out[i] = all[offsets[i]:offsets[i+1]]
	}
	return all[offsets[0]:]
}

func newTextDecoder() decoder { return decoder{column.Text.Type(), decodeText} }

func decodeText(page *encoding.Values, out *column.Vector) error {
	var valid bool
	if page.Kind() == encoding.ByteArray {
		valid = pgcodec.CheckEncoding(sliceStrings(page, out.Strings)) == nil
	} else if err := decodeBytes(page, out); err != nil {
		return err
	}
	for _, s := range out.Strings {
		// Strings that are valid when joined are valid apart, unless one starts inside a character.
		if !valid || s != "" && !utf8.RuneStart(s[0]) {
			if err := pgcodec.CheckEncoding(s); err != nil {
				return sqlerr.From(err).WithWhere(`"%s"`, sqlerr.Excerpt(s))
			}
		}
	}
	return nil
}

func decodeJSON(page *encoding.Values, out *column.Vector) error {
	err := decodeText(page, out)
	for i := 0; i < len(out.Strings) && err == nil; i++ {
		if _, err := pgcodec.Parse(out.Type, out.Strings[i], nil); err != nil {
			return sqlerr.From(err).WithWhere(`"%s"`, sqlerr.Excerpt(out.Strings[i]))
		}
	}
	return err
}

func decodeUUIDs(page *encoding.Values, out *column.Vector) error {
	getValue := newByteArrayGetter(page)
	for i := range out.Strings {
		out.Strings[i] = column.FormatUUID([16]byte(getValue(i)))
	}
	return nil
}
