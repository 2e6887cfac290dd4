package pgcodec

import (
	"encoding/binary"
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// jsonbVersion comes before a jsonb's text.
const jsonbVersion = 1

// AppendBinary appends PostgreSQL's binary form of v, which is not NULL.
func AppendBinary(dst []byte, v column.Value) []byte {
	order := binary.BigEndian
	switch v.Type.ID {
	case column.Bool:
		return append(dst, byte(v.Int))
	case column.Int2:
		return order.AppendUint16(dst, uint16(v.Int))
	case column.Int4, column.OID, column.XID:
		return order.AppendUint32(dst, uint32(v.Int))
	case column.Int8, column.Time:
		return order.AppendUint64(dst, uint64(v.Int))
	case column.Numeric:
		return appendBinaryNumeric(dst, v)
	case column.Float4:
		return order.AppendUint32(dst, math.Float32bits(float32(v.Float)))
	case column.Float8:
		return order.AppendUint64(dst, math.Float64bits(v.Float))
	case column.Char:
		return AppendText(dst, v, nil)
	case column.Date:
		return order.AppendUint32(dst, uint32(v.Int-column.PostgresEpochDays))
	case column.Timestamp, column.TimestampTZ:
		return order.AppendUint64(dst, uint64(v.Int-column.PostgresEpochMicros))
	case column.Interval:
		span := column.UnpackInterval(v.Int128)
		dst = order.AppendUint64(dst, uint64(span.Micros))
		return order.AppendUint32(order.AppendUint32(dst, uint32(span.Days)), uint32(span.Months))
	case column.UUID:
		return appendUUIDBytes(dst, v.Str)
	case column.JSONB:
		return append(append(dst, jsonbVersion), v.Str...)
	case column.InternalChar:
		return append(dst, (v.Str + "\x00")[0])
	case column.RegClass, column.RegType, column.RegProc, column.RegNamespace, column.RegRole:
		oid, _ := v.Alias()
		return order.AppendUint32(dst, oid)
	}
	if v.Type.ID.IsArray() {
		return appendBinaryArray(dst, v)
	}
	return append(dst, v.Str...)
}

// ParseBinary reads PostgreSQL's binary form as a value of type t. It does not keep src.
func ParseBinary(t column.Type, src []byte) (column.Value, error) {
	switch {
	case t.ID == column.Bytea:
		return column.Value{Type: t, Str: string(src)}, nil
	case t.ID == column.Numeric:
		text, err := binaryNumericText(src)
		if err != nil {
			return column.Value{}, err
		}
		return Parse(t, text, nil)
	case t.ID.IsArray():
		return parseBinaryArray(t, src, func(src []byte) (column.Value, error) { return ParseBinary(t.Element(), src) })
	case t.ID == column.JSONB:
		if len(src) == 0 || src[0] != jsonbVersion {
			return column.Value{}, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "unsupported jsonb version number")
		}
		return Parse(t, string(src[1:]), nil)
	case t.ID == column.UUID, t.ID == column.InternalChar, t.ID.IsOIDAlias():
		return parseFixedBinary(t, src)
	case t.Physical() == column.PhysicalString:
		text := string(src)
		if err := CheckEncoding(text); err != nil {
			return column.Value{}, err
		}
		return Parse(t, text, nil)
	default:
		return parseFixedBinary(t, src)
	}
}

// ParseBinaryLiteral is ParseBinary for a parameter: a numeric takes the scale that it is sent with.
func ParseBinaryLiteral(k column.TypeID, src []byte) (column.Value, error) {
	if k == column.Numeric.Array() {
		return parseBinaryArray(k.Type(), src, func(src []byte) (column.Value, error) { return ParseBinaryLiteral(column.Numeric, src) })
	}
	if k != column.Numeric {
		return ParseBinary(k.Type(), src)
	}
	text, err := binaryNumericText(src)
	if err != nil {
		return column.Value{}, err
	}
	return ParseLiteral(k, text, nil)
}

func parseFixedBinary(t column.Type, src []byte) (column.Value, error) {
	if err := checkBinarySize(src, int(t.ID.Size())); err != nil {
		return column.Value{}, err
	}
	n := int64(int8(src[0]))
	for _, b := range src[1:min(len(src), 8)] {
		n = n<<8 | int64(b)
	}
	v := column.Value{Type: t}
	switch t.ID {
	case column.Bool:
		v.Int = column.BoolInt(n != 0)
	case column.Float4:
		v.Float = float64(math.Float32frombits(uint32(n)))
	case column.Float8:
		v.Float = math.Float64frombits(uint64(n))
	case column.Date:
		if v.Int = n + column.PostgresEpochDays; !calendar.ValidDate(v.Int) {
			return v, timeOutOfRange("date", n == math.MinInt32 || n == math.MaxInt32)
		}
	case column.Timestamp, column.TimestampTZ:
		if v.Int = n + column.PostgresEpochMicros; v.Int < n || !calendar.ValidTimestamp(v.Int) {
			return v, timeOutOfRange("timestamp", n == math.MinInt64 || n == math.MaxInt64)
		}
	case column.Time:
		if n < 0 || n > column.MicrosPerDay {
			return v, timeOutOfRange("time", false)
		}
		v.Int = n
	case column.OID, column.XID:
		v.Int = int64(uint32(n))
	case column.RegClass, column.RegType, column.RegProc, column.RegNamespace, column.RegRole:
		v = column.AliasValue(t.ID, uint32(n), "")
	case column.UUID:
		v.Str = column.FormatUUID([16]byte(src))
	case column.InternalChar:
		v.Str = column.InternalCharOf(src[0])
	case column.Interval:
		days, months := binary.BigEndian.Uint32(src[8:]), binary.BigEndian.Uint32(src[12:])
		v.Int128 = column.IntervalValue{Months: int32(months), Days: int32(days), Micros: n}.Pack()
	default:
		v.Int = n
	}
	var err error
	v.Int, err = t.RoundSeconds(v.Int)
	return v, err
}

func checkBinarySize(src []byte, size int) error {
	switch {
	case len(src) < size:
		return sqlerr.New(sqlerr.ProtocolViolation, "insufficient data left in message")
	case len(src) > size:
		return sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format")
	default:
		return nil
	}
}

func timeOutOfRange(what string, infinite bool) error {
	if infinite {
		return sqlerr.Unsupported("an infinite %s", what)
	}
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, "%s out of range", what)
}
