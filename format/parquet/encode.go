package parquet

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/parquet-go/parquet-go/deprecated"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// encoder writes the values of one SQL type.
type encoder struct {
	element thrift.SchemaElement
	// append adds a value in the plain encoding, except that a boolean takes a byte.
	append func(dst []byte, v *column.Vector, row int) ([]byte, error)
}

// newEncoder returns the zero encoder for a type that Parquet has no counterpart of.
func newEncoder(t column.Type) encoder {
	switch t.ID {
	case column.Bool:
		return newPlainEncoder(thrift.Boolean)
	case column.Int2:
		return newPlainEncoder(thrift.Int32).withAnnotation(&thrift.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case column.Int4:
		return newPlainEncoder(thrift.Int32)
	case column.Int8:
		return newPlainEncoder(thrift.Int64)
	case column.Float4:
		return newPlainEncoder(thrift.Float)
	case column.Float8:
		return newPlainEncoder(thrift.Double)
	case column.Numeric:
		decimal := &thrift.DecimalType{Scale: int32(t.Scale), Precision: int32(max(cmp.Or(t.Precision, column.MaxDigits), t.Scale))}
		e := newPlainEncoder(thrift.FixedLenByteArray).withAnnotation(decimal, deprecated.Decimal)
		e.element.TypeLength, e.element.Scale, e.element.Precision = newOptional[int32](16), newOptional(decimal.Scale), newOptional(decimal.Precision)
		return e
	case column.Date:
		return newPlainEncoder(thrift.Int32).withAnnotation(&thrift.DateType{}, deprecated.Date)
	case column.Timestamp, column.TimestampTZ:
		zoned := t.ID == column.TimestampTZ
		logical := &thrift.TimestampType{IsAdjustedToUTC: zoned, Unit: thrift.TimeUnit{Value: &thrift.MicroSeconds{}}}
		e := newPlainEncoder(thrift.Int64).withAnnotation(logical, deprecated.TimestampMicros)
		e.element.ConvertedType.Valid = zoned // The older annotation always means UTC.
		return e
	case column.Interval:
		element := thrift.SchemaElement{Type: newOptional(thrift.FixedLenByteArray), TypeLength: newOptional[int32](12), ConvertedType: newOptional(deprecated.Interval)}
		return encoder{element, appendInterval}
	case column.Bytea:
		return newPlainEncoder(thrift.ByteArray)
	case column.Time:
		e := newPlainEncoder(thrift.Int64).withAnnotation(&thrift.TimeType{Unit: thrift.TimeUnit{Value: &thrift.MicroSeconds{}}}, deprecated.TimeMicros)
		e.element.ConvertedType.Valid = false
		return e
	case column.OID, column.XID:
		return newPlainEncoder(thrift.Int32).withAnnotation(&thrift.IntType{BitWidth: 32}, deprecated.Uint32)
	case column.UUID:
		element := thrift.SchemaElement{Type: newOptional(thrift.FixedLenByteArray), TypeLength: newOptional[int32](16)}
		element.LogicalType.Value = &thrift.UUIDType{}
		return encoder{element, func(dst []byte, v *column.Vector, row int) ([]byte, error) {
			return pgcodec.AppendBinary(dst, v.Value(row)), nil
		}}
	case column.JSON, column.JSONB:
		return newPlainEncoder(thrift.ByteArray).withAnnotation(&thrift.JsonType{}, deprecated.Json)
	case column.Text, column.Varchar, column.Char, column.Name:
		return newPlainEncoder(thrift.ByteArray).withAnnotation(&thrift.StringType{}, deprecated.UTF8)
	default:
		return encoder{}
	}
}

func (e encoder) withAnnotation(logical thrift.LogicalTypeValue, converted deprecated.ConvertedType) encoder {
	e.element.LogicalType.Value, e.element.ConvertedType = logical, newOptional(converted)
	return e
}

func newPlainEncoder(physical thrift.Type) encoder {
	little, big := binary.LittleEndian, binary.BigEndian
	return encoder{thrift.SchemaElement{Type: newOptional(physical)}, func(dst []byte, v *column.Vector, row int) ([]byte, error) {
		switch physical {
		case thrift.Boolean:
			return append(dst, byte(v.Ints[row])), nil
		case thrift.Int32:
			return little.AppendUint32(dst, uint32(v.Ints[row])), nil
		case thrift.Int64:
			return little.AppendUint64(dst, uint64(v.Ints[row])), nil
		case thrift.Float:
			return little.AppendUint32(dst, math.Float32bits(float32(v.Floats[row]))), nil
		case thrift.Double:
			return little.AppendUint64(dst, math.Float64bits(v.Floats[row])), nil
		case thrift.FixedLenByteArray:
			return big.AppendUint64(big.AppendUint64(dst, uint64(v.Int128s[row].Hi)), v.Int128s[row].Lo), nil
		default:
			return append(little.AppendUint32(dst, uint32(len(v.Strings[row]))), v.Strings[row]...), nil
		}
	}}
}

func appendInterval(dst []byte, v *column.Vector, row int) ([]byte, error) {
	span := column.UnpackInterval(v.Int128s[row])
	for _, count := range [...]int64{int64(span.Months), int64(span.Days), span.Micros / 1000} {
		if count < 0 || count > math.MaxUint32 || span.Micros%1000 != 0 {
			return nil, sqlerr.New(sqlerr.IntervalFieldOverflow, `Parquet cannot hold the interval "%s"`, pgcodec.AppendVectorText(nil, v, row, nil)).
				WithDetail("It has no negative parts, no fractions of a millisecond, and at most 1193 hours.").
				WithHint("Cast the column to text, or use FORMAT arrow.")
		}
		dst = binary.LittleEndian.AppendUint32(dst, uint32(count))
	}
	return dst, nil
}
