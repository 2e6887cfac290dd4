package parquet

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/column"
	arrowcodec "github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	projectionHint = "Name the other columns to read them."
	arrowSchemaKey = "ARROW:schema"
)

// columnReader is a top-level column of a Parquet file, and how to read it.
type columnReader struct {
	// Field has the type that is read: the decoder's, or the result of cast.
	column.Field
	decoder
	cast     *function.Function
	physical parquet.Type
	// leaf is the index of the column's chunk in a row group.
	leaf     int
	optional bool
	// allNull marks a column that has no type, and so no values.
	allNull bool
	// unsupportedError says why the column cannot be read. It matters only if the column is projected.
	unsupportedError error
}

// describeColumns returns the top-level columns. The footer lists the schema depth first, from the root.
func describeColumns(footer *fileFooter) ([]columnReader, error) {
	if len(footer.Schema) == 0 {
		return nil, errors.New("its schema is empty")
	}
	arrowFields, err := decodeArrowSchema(footer)
	if err != nil {
		return nil, fmt.Errorf("its ARROW:schema metadata cannot be decoded: %w", err)
	}
	var columns []columnReader
	leafCount, descendantCount := 0, 0
	for i := range footer.Schema[1:] {
		element := &footer.Schema[i+1]
		if element.ChildCount < 0 {
			return nil, fmt.Errorf("schema element %d declares %d children", i+1, element.ChildCount)
		}
		if descendantCount == 0 {
			var arrowType arrow.DataType
			if index := len(columns); index < len(arrowFields) && arrowFields[index].Name == element.Name {
				arrowType = arrowFields[index].Type
			}
			columns = append(columns, describeColumn(element, arrowType, leafCount))
		} else {
			descendantCount--
		}
		descendantCount += int(element.ChildCount)
		if element.Type.Valid && element.ChildCount == 0 {
			leafCount++
		}
	}
	if descendantCount > 0 || len(columns) != int(footer.Schema[0].ChildCount) {
		return nil, fmt.Errorf("the child counts of its schema do not add up to its %d elements", len(footer.Schema))
	}
	return columns, nil
}

// decodeArrowSchema returns the fields of the Arrow schema that Arrow-based writers store in the footer.
func decodeArrowSchema(footer *fileFooter) ([]arrow.Field, error) {
	for _, entry := range footer.KeyValues {
		if entry.Key == arrowSchemaKey {
			message, err := base64.StdEncoding.DecodeString(entry.Value)
			if err != nil {
				return nil, err
			}
			return arrowcodec.DecodeTypeHints(message)
		}
	}
	return nil, nil
}

// describeColumn takes the column's type in the Arrow schema as arrowType, which may be nil.
func describeColumn(element *schemaElement, arrowType arrow.DataType, leaf int) columnReader {
	name := strings.Clone(strings.ReplaceAll(strings.ToValidUTF8(element.Name, "?"), "\x00", "?")) // It must not pin the footer.
	c := columnReader{Field: column.Field{Name: name, Type: column.Text.Type()}, leaf: leaf}
	c.optional = element.Repetition == thrift.Optional
	if !element.Type.Valid || element.ChildCount > 0 || element.Repetition == thrift.Repeated {
		c.unsupportedError = sqlerr.Unsupported(`nested Parquet column "%s"`, name).WithHint(projectionHint)
		return c
	}
	if _, c.allNull = element.getLogicalType().(*thrift.NullType); c.allNull {
		return c
	}
	if c.physical, c.decoder = element.getPhysicalType(), chooseDecoder(element, arrowType); c.physical == nil || c.decode == nil {
		c.unsupportedError = sqlerr.Unsupported(`Parquet column "%s" of type %s`, name, element.formatType()).WithHint(projectionHint)
		return c
	}
	c.Type = c.decodedType
	return c
}

// chooseDecoder returns the zero decoder for a type that has no SQL counterpart, and for an annotation
// on a physical type that it is not defined for.
func chooseDecoder(element *schemaElement, arrowType arrow.DataType) decoder {
	physical := element.Type.V
	isInteger := physical == thrift.Int32 || physical == thrift.Int64
	isBytes := physical == thrift.ByteArray || physical == thrift.FixedLenByteArray
	var selected decoder
	var applies bool
	switch logical := element.getLogicalType().(type) {
	case *thrift.StringType, *thrift.EnumType:
		selected, applies = newTextDecoder(), isBytes
	case *thrift.JsonType:
		selected, applies = decoder{column.JSON.Type(), decodeJSON}, isBytes
	case *thrift.UUIDType:
		selected, applies = decoder{column.UUID.Type(), decodeUUIDs}, element.hasFixedLength(16)
	case *thrift.Float16Type:
		selected, applies = decoder{column.Float4.Type(), decodeHalfFloats}, element.hasFixedLength(2)
	case *thrift.DecimalType:
		selected, applies = newDecimalDecoder(int(logical.Precision), int(logical.Scale)), isInteger || isBytes
	case *thrift.IntType:
		bits := logical.BitWidth
		selected = newIntegerDecoder(logical)
		applies = physical == thrift.Int64 && bits == 64 || physical == thrift.Int32 && (bits == 8 || bits == 16 || bits == 32)
	case *thrift.DateType:
		selected, applies = decoder{column.Date.Type(), decodeDates}, physical == thrift.Int32
	case *thrift.TimeType:
		if applies = isInteger && logical.Unit.Value != nil; applies {
			selected = newTimeDecoder(logical.Unit.Value.Duration())
		}
	case *thrift.TimestampType:
		if applies = (physical == thrift.Int64 || element.hasFixedLength(12)) && logical.Unit.Value != nil; applies {
			selected = newTimestampDecoder(logical.IsAdjustedToUTC, logical.Unit.Value.Duration())
		}
	default:
		switch {
		case element.isInterval():
			selected, applies = decoder{column.Interval.Type(), decodeIntervals}, element.hasFixedLength(12)
		case element.LogicalType.Valid || element.ConvertedType.Valid: // BSON, geometry, or an unknown annotation
			selected, applies = choosePhysicalDecoder(physical), isBytes
		default:
			return chooseUnannotatedDecoder(element, arrowType)
		}
	}
	if !applies {
		return decoder{}
	}
	return selected
}

// chooseUnannotatedDecoder applies the Arrow types that writers store without a Parquet annotation.
func chooseUnannotatedDecoder(element *schemaElement, arrowType arrow.DataType) decoder {
	physical := element.Type.V
	switch t := arrowType.(type) {
	case *arrow.DurationType:
		if physical == thrift.Int64 {
			return newDurationDecoder(t.Unit.Multiplier())
		}
	case *arrow.TimestampType:
		if physical == thrift.Int64 {
			return newTimestampDecoder(t.TimeZone != "", t.Unit.Multiplier())
		}
		if physical == thrift.Int96 && t.TimeZone != "" {
			return decoder{column.TimestampTZ.Type(), decodeInt96s}
		}
	case *arrow.Time32Type:
		if physical == thrift.Int32 {
			return newTimeDecoder(t.Unit.Multiplier())
		}
	case *arrow.Date64Type:
		if physical == thrift.Int64 {
			return decoder{column.Date.Type(), decodeMillisecondDates}
		}
	}
	return choosePhysicalDecoder(physical)
}

func choosePhysicalDecoder(physical thrift.Type) decoder {
	switch physical {
	case thrift.Boolean:
		return decoder{column.Bool.Type(), decodeBooleans}
	case thrift.Int32:
		return decoder{column.Int4.Type(), decodeIntegers}
	case thrift.Int64:
		return decoder{column.Int8.Type(), decodeIntegers}
	case thrift.Int96:
		return decoder{column.Timestamp.Type(), decodeInt96s}
	case thrift.Float:
		return decoder{column.Float4.Type(), decodeFloats}
	case thrift.Double:
		return decoder{column.Float8.Type(), decodeFloats}
	case thrift.ByteArray, thrift.FixedLenByteArray:
		return decoder{column.Bytea.Type(), decodeBytes}
	default:
		return decoder{}
	}
}

func (element *schemaElement) hasFixedLength(length int32) bool {
	return element.Type.V == thrift.FixedLenByteArray && element.TypeLength == length
}

func (element *schemaElement) isInterval() bool {
	return element.ConvertedType.Valid && element.ConvertedType.V == deprecated.Interval
}

// getPhysicalType returns nil for an unknown type, and for a length that the library cannot decode.
func (element *schemaElement) getPhysicalType() parquet.Type {
	if element.Type.V == thrift.FixedLenByteArray && element.TypeLength > 0 && element.TypeLength <= encoding.MaxFixedLenByteArraySize {
		return parquet.FixedLenByteArrayType(int(element.TypeLength))
	}
	return map[thrift.Type]parquet.Type{
		thrift.Boolean: parquet.BooleanType, thrift.Int32: parquet.Int32Type, thrift.Int64: parquet.Int64Type, thrift.Int96: parquet.Int96Type,
		thrift.Float: parquet.FloatType, thrift.Double: parquet.DoubleType, thrift.ByteArray: parquet.ByteArrayType,
	}[element.Type.V]
}

func (element *schemaElement) formatType() string {
	text := formatEnum(element.Type.V)
	if element.Type.V == thrift.FixedLenByteArray {
		text += fmt.Sprintf("(%d)", element.TypeLength)
	}
	switch logical := element.getLogicalType(); {
	case logical != nil:
		text += " annotated as " + logical.String()
	case element.ConvertedType.Valid:
		text += fmt.Sprintf(" annotated as converted type %d", element.ConvertedType.V)
	case element.LogicalType.Valid:
		text += " with an unknown annotation"
	}
	return text
}

// getLogicalType returns the element's annotation, translating a converted type. It may be nil.
func (element *schemaElement) getLogicalType() thrift.LogicalTypeValue {
	// INTERVAL has no logical type, and parquet-java stores UNKNOWN, the type of NULL, beside it.
	if logical := element.LogicalType.V.Value; logical != nil && !element.isInterval() || !element.ConvertedType.Valid {
		return logical
	}
	millis, micros := thrift.TimeUnit{Value: &thrift.MilliSeconds{}}, thrift.TimeUnit{Value: &thrift.MicroSeconds{}}
	switch converted := element.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum:
		return &thrift.StringType{}
	case deprecated.Json:
		return &thrift.JsonType{}
	case deprecated.Decimal:
		return &thrift.DecimalType{Scale: element.Scale, Precision: element.Precision}
	case deprecated.Date:
		return &thrift.DateType{}
	case deprecated.TimeMillis:
		return &thrift.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &thrift.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &thrift.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &thrift.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &thrift.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &thrift.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	default:
		return nil
	}
}
