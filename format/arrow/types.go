package arrow

import (
	"cmp"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// CheckLayout fails unless a Layout can hold the columns. It rejects the types that are stored as strings
// in an internal representation.
func CheckLayout(fields []column.Field) error {
	for _, field := range fields {
		k := field.Type.ID.Element()
		if k.Physical() == column.PhysicalString && !k.IsStoredAsText() && k != column.Char && k != column.Bytea {
			return sqlerr.Unsupported(`column "%s" of type %s in Arrow`, field.Name, field.Type).WithHint("Cast it to text.")
		}
	}
	return nil
}

// getListType returns the Arrow type of an array. A list has no first subscript.
func getListType(t column.Type, elements columnSize) arrow.DataType {
	element := getArrowType(t.Element(), elements.stringBytes > math.MaxInt32)
	if elements.length > math.MaxInt32 {
		return arrow.LargeListOf(element)
	}
	return arrow.ListOf(element)
}

// getArrowType returns the Arrow type of anything but an array. Large strings have 64-bit offsets.
func getArrowType(t column.Type, large bool) arrow.DataType {
	switch {
	case t.ID == column.Numeric:
		return &arrow.Decimal128Type{Precision: int32(max(cmp.Or(t.Precision, column.MaxDigits), t.Scale)), Scale: int32(t.Scale)}
	case t.ID == column.Bytea && large:
		return arrow.BinaryTypes.LargeBinary
	case t.ID == column.Bytea:
		return arrow.BinaryTypes.Binary
	case large:
		return arrow.BinaryTypes.LargeString
	case t.Physical() == column.PhysicalString:
		return arrow.BinaryTypes.String
	}
	return map[column.TypeID]arrow.DataType{
		column.Bool:        arrow.FixedWidthTypes.Boolean,
		column.Int2:        arrow.PrimitiveTypes.Int16,
		column.Int4:        arrow.PrimitiveTypes.Int32,
		column.Int8:        arrow.PrimitiveTypes.Int64,
		column.Float4:      arrow.PrimitiveTypes.Float32,
		column.Float8:      arrow.PrimitiveTypes.Float64,
		column.OID:         arrow.PrimitiveTypes.Int64,
		column.XID:         arrow.PrimitiveTypes.Int64,
		column.Time:        arrow.FixedWidthTypes.Time64us,
		column.Date:        arrow.FixedWidthTypes.Date32,
		column.Timestamp:   &arrow.TimestampType{Unit: arrow.Microsecond},
		column.TimestampTZ: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
		column.Interval:    arrow.FixedWidthTypes.MonthDayNanoInterval,
	}[t.ID]
}

// getElementWidth returns the bytes of an entry in a column's second buffer: a value, or an offset.
// It is 0 for booleans, which are bits.
func getElementWidth(t arrow.DataType) int64 {
	switch t.ID() {
	case arrow.STRING, arrow.BINARY, arrow.LIST:
		return 4
	case arrow.LARGE_STRING, arrow.LARGE_BINARY, arrow.LARGE_LIST:
		return 8
	default:
		return int64(t.(arrow.FixedWidthDataType).BitWidth() / 8)
	}
}
