package arrow

import (
	"bytes"
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gsqld/gsqld/column"
)

// The tags of Arrow's Type union. lastKnownType is LargeListView.
const typeInt, typeDate, typeTime, typeTimestamp, typeDuration, lastKnownType = 2, 8, 9, 10, 18, 26

// The vtable slots of Field and of the type tables.
const (
	fieldName, fieldTypeTag, fieldType = 4, 8, 10
	intBitWidth                        = 4
	typeUnit, timestampZone            = 4, 6
)

// EncodeTypeHints returns the IPC schema message for the footer of a Parquet file that has these columns.
// An interval is declared as its 12 stored bytes, since no Arrow type has Parquet's layout.
func EncodeTypeHints(fields []column.Field) ([]byte, error) {
	hints := make([]arrow.Field, len(fields))
	for i, field := range fields {
		hint := &hints[i]
		switch hint.Name, hint.Nullable = field.Name, true; field.Type.ID {
		case column.Interval:
			hint.Type = &arrow.FixedSizeBinaryType{ByteWidth: 12}
		case column.UUID:
			hint.Type = &arrow.FixedSizeBinaryType{ByteWidth: 16}
		case column.JSON, column.JSONB:
			hint.Type = arrow.BinaryTypes.Binary // as Polars reads it without a hint
		case column.OID, column.XID:
			hint.Type = arrow.PrimitiveTypes.Uint32
		default:
			hint.Type = getArrowType(field.Type, false)
		}
	}
	var message bytes.Buffer
	err := ipc.NewWriter(&message, ipc.WithSchema(arrow.NewSchema(hints, nil))).Close()
	return message.Bytes(), err
}

// DecodeTypeHints returns the top-level fields of an IPC schema message, as a Parquet footer stores it.
// Names alias message. A field's Type is nil unless it is one that Parquet writers store without an
// annotation. The library's decoder is not used, because one type that it lacks fails the whole schema.
func DecodeTypeHints(message []byte) (fields []arrow.Field, err error) {
	defer func() {
		if cause := recover(); cause != nil { // The flatbuffers accessors panic on an invalid offset.
			fields, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	const lengthBytes = 4
	message = bytes.TrimPrefix(message, []byte(continuationMarker))[lengthBytes:]
	schema := getChildTable(flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}, messageHeader)
	for i := range getVectorLength(schema, schemaFields) {
		field := getVectorTable(schema, schemaFields, i)
		fields = append(fields, arrow.Field{Name: getString(field, fieldName), Type: decodeTypeHint(field)})
	}
	return fields, nil
}

func decodeTypeHint(field flatbuffers.Table) arrow.DataType {
	parameters := getChildTable(field, fieldType)
	getUnit := func(defaultUnit arrow.TimeUnit) arrow.TimeUnit {
		unit := arrow.TimeUnit(parameters.GetInt16Slot(typeUnit, int16(defaultUnit)))
		if unit < arrow.Second || unit > arrow.Nanosecond {
			panic(fmt.Sprintf("time unit %d is not defined", int(unit)))
		}
		return unit
	}
	switch field.GetByteSlot(fieldTypeTag, 0) {
	case typeDuration:
		return &arrow.DurationType{Unit: getUnit(arrow.Millisecond)}
	case typeTimestamp:
		return &arrow.TimestampType{Unit: getUnit(arrow.Second), TimeZone: getString(parameters, timestampZone)}
	case typeTime:
		if unit := getUnit(arrow.Millisecond); unit <= arrow.Millisecond {
			return &arrow.Time32Type{Unit: unit}
		}
	case typeDate:
		if getUnit(arrow.Millisecond) == arrow.Millisecond {
			return arrow.FixedWidthTypes.Date64
		}
	}
	return nil
}

func getVectorTable(parent flatbuffers.Table, slot flatbuffers.VOffsetT, index int) flatbuffers.Table {
	position := parent.Vector(flatbuffers.UOffsetT(parent.Offset(slot))) + flatbuffers.UOffsetT(index*flatbuffers.SizeUOffsetT)
	return flatbuffers.Table{Bytes: parent.Bytes, Pos: parent.Indirect(position)}
}

// getString returns a string that aliases the table's bytes.
func getString(table flatbuffers.Table, slot flatbuffers.VOffsetT) string {
	if offset := table.Offset(slot); offset != 0 {
		return aliasString(table.ByteVector(table.Pos + flatbuffers.UOffsetT(offset)))
	}
	return ""
}

// aliasString returns data, which must not be modified afterwards, as a string without a copy.
func aliasString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
