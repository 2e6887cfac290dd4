package pgcodec

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/calendar"
)

// AppendText adds v, which is not NULL, to dst as PostgreSQL writes it.
func AppendText(dst []byte, v column.Value, zone *time.Location) []byte {
	switch v.Type.ID {
	case column.Bool:
		return append(dst, "ft"[v.Int])
	case column.Int2, column.Int4, column.Int8, column.OID, column.XID:
		return strconv.AppendInt(dst, v.Int, 10)
	case column.Numeric:
		return appendNumeric(dst, v.Int128, v.Type)
	case column.Float4:
		return appendFloat(dst, v.Float, 32, 1e6)
	case column.Float8:
		return appendFloat(dst, v.Float, 64, 1e15)
	case column.Char:
		return appendRepeated(append(dst, v.Str...), ' ', int(v.Type.Length)-utf8.RuneCountInString(v.Str))
	case column.Bytea:
		return hex.AppendEncode(append(dst, `\x`...), []byte(v.Str))
	case column.Date:
		return calendar.AppendDate(dst, v.Int)
	case column.Timestamp:
		return calendar.AppendTimestamp(dst, v.Int)
	case column.TimestampTZ:
		return calendar.AppendTimestampTZ(dst, v.Int, zone)
	case column.Interval:
		span := column.UnpackInterval(v.Int128)
		return calendar.AppendInterval(dst, span.Months, span.Days, span.Micros)
	case column.Time:
		return calendar.AppendTime(dst, v.Int)
	case column.InternalChar:
		return appendInternalChar(dst, v.Str)
	case column.RegClass, column.RegType, column.RegProc, column.RegNamespace, column.RegRole:
		return appendAlias(dst, v)
	}
	if v.Type.ID.IsArray() {
		return appendArray(dst, v, zone)
	}
	return append(dst, v.Str...)
}

// AppendVectorText is AppendText for value i of v. For the commonest types it constructs no Value.
func AppendVectorText(dst []byte, v *column.Vector, i int, zone *time.Location) []byte {
	switch v.Type.ID {
	case column.Int2, column.Int4, column.Int8:
		return strconv.AppendInt(dst, v.Ints[i], 10)
	case column.Numeric:
		return appendNumeric(dst, v.Int128s[i], v.Type)
	case column.Text, column.Varchar:
		return append(dst, v.Strings[i]...)
	default:
		return AppendText(dst, v.Value(i), zone)
	}
}

func appendRepeated(dst []byte, c byte, n int) []byte {
	for range n {
		dst = append(dst, c)
	}
	return dst
}

// appendFloat writes the fewest digits that read back as v, with an exponent if v is tiny or at
// least large.
func appendFloat(dst []byte, v float64, bits int, large float64) []byte {
	tiny := 1e-4
	if bits == 32 {
		tiny = float64(float32(tiny))
	}
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	case size >= large && size >= 1<<24:
		return appendLargeFloat(dst, v, bits)
	case size >= large || size < tiny && size > 0:
		return strconv.AppendFloat(dst, v, 'e', -1, bits)
	default:
		return strconv.AppendFloat(dst, v, 'f', -1, bits)
	}
}

// appendLargeFloat passes over a short form that lies just halfway to the next float. It would
// read back as v, but PostgreSQL does not use it: 1e23 is written 9.999999999999999e+22.
func appendLargeFloat(dst []byte, v float64, bits int) []byte {
	const exactBits = 1100
	size := math.Abs(v)
	below, above := math.Nextafter(size, 0), math.Nextafter(size, math.Inf(1))
	if bits == 32 {
		below, above = float64(math.Nextafter32(float32(size), 0)), float64(math.Nextafter32(float32(size), float32(math.Inf(1))))
	}
	text := strconv.AppendFloat(nil, size, 'e', -1, bits)
	for decimals := max(bytes.IndexByte(text, 'e')-1, 1); ; decimals++ {
		written, _ := new(big.Float).SetPrec(exactBits).SetString(string(text))
		offset, _ := written.Sub(written, big.NewFloat(size)).Float64()
		if below-size < 2*offset && 2*offset < above-size {
			break
		}
		text = strconv.AppendFloat(text[:0], size, 'e', decimals, bits)
	}
	if v < 0 {
		dst = append(dst, '-')
	}
	return append(dst, text...)
}
