package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/endian"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// encodeStream returns an IPC stream with two identical batches of one column, whose values are JSON.
func encodeStream(t *testing.T, arrowType arrow.DataType, values string, options ...ipc.Option) []byte {
	t.Helper()
	data, _, err := array.FromJSON(arrowmemory.DefaultAllocator, arrowType, strings.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}
	var stream bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: arrowType, Nullable: true}}, nil)
	w, record := ipc.NewWriter(&stream, append(options, ipc.WithSchema(schema))...), array.NewRecordBatch(schema, []arrow.Array{data}, -1)
	if err := errors.Join(w.Write(record), w.Write(record), w.Close()); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

// importAsText returns the type and the last batch of a stream's first column, or an error's code.
func importAsText(t *testing.T, stream []byte, budget *buffer.Budget) (text string) {
	relation, err := ImportStream("import", string(stream), budget)
	if err == nil && len(relation.Fields) > 0 {
		err = relation.Read(t.Context(), []int{0}, func(batch *column.Batch) error {
			text = relation.Fields[0].Type.String()
			for row := range batch.Rows {
				if value := batch.Columns[0].Value(row); value.Null {
					text += "|NULL"
				} else {
					text += "|" + string(pgcodec.AppendText(nil, value, time.UTC))
				}
			}
			return nil
		})
	}
	if err != nil {
		return string(sqlerr.From(err).Code)
	}
	return text
}

func newDictionaryType() arrow.DataType {
	return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
}

func TestImportedTypes(t *testing.T) {
	primitive, fixed := arrow.PrimitiveTypes, arrow.FixedWidthTypes
	for _, test := range []struct {
		arrowType    arrow.DataType
		values, want string
	}{
		{arrow.Null, `[null]`, "text|NULL"},
		{primitive.Int8, `[-128, null]`, "smallint|-128|NULL"},
		{primitive.Uint8, `[255]`, "smallint|255"},
		{primitive.Uint16, `[65535]`, "integer|65535"},
		{primitive.Uint32, `[4294967295]`, "bigint|4294967295"},
		{primitive.Uint64, `["18446744073709551615"]`, "numeric(20,0)|18446744073709551615"},
		{fixed.Float16, `[-1.5, 0]`, "real|-1.5|0"},
		{arrow.BinaryTypes.LargeString, `["é", null, ""]`, "text|é|NULL|"},
		{arrow.BinaryTypes.String, `["\u0000"]`, "22021"},
		{fixed.Time32ms, `["01:02:03.5"]`, "time without time zone|01:02:03.5"},
		{fixed.Time64ns, `[-1000]`, "22008"},
		{fixed.Date64, `["1969-12-31"]`, "date|1969-12-31"},
		{fixed.Date32, `[2147483647]`, "22008"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, `[1999, -1]`, "timestamp without time zone|1970-01-01 00:00:00.000001|1969-12-31 23:59:59.999999"},
		{fixed.Time64ns, `[86399999999999]`, "time without time zone|23:59:59.999999"},
		{fixed.Duration_ns, `[1999]`, "interval|00:00:00.000001"},
		{fixed.MonthDayNanoInterval, `[{"months": 1, "days": 2, "nanoseconds": 1999}]`, "interval|1 mon 2 days 00:00:00.000001"},
		{fixed.MonthInterval, `[{"months": -14}]`, "interval|-1 years -2 mons"},
		{fixed.DayTimeInterval, `[{"days": 2, "milliseconds": 3}]`, "interval|2 days 00:00:00.003"},
		{&arrow.Decimal32Type{Precision: 9, Scale: 2}, `["-1234567.89", null]`, "numeric(9,2)|-1234567.89|NULL"},
		{&arrow.Decimal64Type{Precision: 18, Scale: 3}, `["-1.005"]`, "numeric(18,3)|-1.005"},
		{&arrow.Decimal256Type{Precision: 38, Scale: 1}, `["-1.5", "2.5"]`, "numeric(38,1)|-1.5|2.5"},
		{&arrow.Decimal256Type{Precision: 39}, `["1"]`, "0A000"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 2}, `["AAE=", null, "AgM="]`, `bytea|\x0001|NULL|\x0203`},
		{fixed.Timestamp_s, `[60]`, "timestamp with time zone|1970-01-01 00:01:00+00"},
		{fixed.Timestamp_s, `[9000000000000000]`, "22008"},
		{fixed.Duration_ms, `[1500]`, "interval|00:00:01.5"},
		{newDictionaryType(), `["a", null, "b", "a"]`, "text|a|NULL|b|a"},
		{arrow.ListOf(primitive.Int8), `[[1]]`, "0A000"},
	} {
		if actual := importAsText(t, encodeStream(t, test.arrowType, test.values), nil); actual != test.want {
			t.Errorf("%s %s: got %s, expected %s", test.arrowType, test.values, actual, test.want)
		}
	}
	if actual := halfToFloat(0x8001); actual != -math.Ldexp(1, -24) {
		t.Errorf("the least subnormal half is %g", actual)
	}
}

func TestBigEndianStreamIsUnsupported(t *testing.T) {
	var stream bytes.Buffer
	schema := arrow.NewSchemaWithEndian([]arrow.Field{{Name: "c", Type: arrow.PrimitiveTypes.Int32}}, nil, endian.BigEndian)
	if err := ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close(); err != nil {
		t.Fatal(err)
	}
	if actual := importAsText(t, stream.Bytes(), nil); actual != string(sqlerr.FeatureNotSupported) {
		t.Errorf("got %q", actual)
	}
}

func TestBatchMetadataCountIsChecked(t *testing.T) {
	var buffer bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: arrow.Null, Nullable: true}}, nil)
	w, metadata := ipc.NewWriter(&buffer, ipc.WithSchema(schema)), arrow.NewMetadata([]string{"key"}, []string{"value"})
	if err := errors.Join(w.Write(array.NewRecordBatchWithMetadata(schema, []arrow.Array{array.NewNull(1)}, 1, metadata)), w.Close()); err != nil {
		t.Fatal(err)
	}
	stream := buffer.Bytes()
	if actual := importAsText(t, stream, nil); actual != "text|NULL" {
		t.Errorf("got %q", actual)
	}
	const prefixBytes = 8 // the marker and the length
	data := stream[2*prefixBytes+binary.LittleEndian.Uint32(stream[len(continuationMarker):]):]
	message := flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}
	entries := message.Vector(flatbuffers.UOffsetT(message.Offset(messageKeyValues)))
	binary.LittleEndian.PutUint32(data[entries-flatbuffers.SizeUOffsetT:], 1<<20)
	if actual := importAsText(t, stream, nil); actual != string(sqlerr.ProgramLimitExceeded) {
		t.Errorf("with a false count: got %q", actual)
	}
}

func TestLongStringsAreDecodedInSmallBatches(t *testing.T) {
	value := strings.Repeat("x", maxBatchStringBytes/3)
	values := "[" + strings.Repeat(`"`+value+`", null, `, 5) + `"last"]`
	for _, arrowType := range []arrow.DataType{arrow.BinaryTypes.String, arrow.BinaryTypes.StringView, newDictionaryType()} {
		relation, err := ImportStream("import", string(encodeStream(t, arrowType, values)), buffer.NewBudget(2*maxBatchStringBytes+1<<20))
		if err != nil {
			t.Fatal(err)
		}
		var lengths []int
		err = relation.Read(t.Context(), []int{0}, func(batch *column.Batch) error {
			if size := batch.Columns[0].StringBytes(); size > maxBatchStringBytes {
				t.Errorf("%s: a batch has %d bytes of strings", arrowType, size)
			}
			for row := range batch.Rows {
				lengths = append(lengths, len(batch.Columns[0].Value(row).Str))
			}
			return nil
		})
		if expected := slices.Repeat(append(slices.Repeat([]int{len(value), 0}, 5), 4), 2); err != nil || !slices.Equal(lengths, expected) {
			t.Errorf("%s: got %v and the lengths %v", arrowType, err, lengths)
		}
	}
}

func TestCompressedBatchCountsAgainstTheBudget(t *testing.T) {
	stream := encodeStream(t, arrow.PrimitiveTypes.Int64, "["+strings.Repeat("0,", 20000)+"7]", ipc.WithLZ4())
	roomForOne := buffer.NewBudget(200_000 + 20001*decodingBytesPerValue)
	if actual := importAsText(t, stream, roomForOne); !strings.HasSuffix(actual, "|0|7") || roomForOne.Used() != 0 {
		t.Errorf("got %.50s, and %d bytes stay reserved", actual, roomForOne.Used())
	}
	if actual := importAsText(t, stream, buffer.NewBudget(100_000+20001*decodingBytesPerValue)); actual != string(sqlerr.OutOfMemory) {
		t.Errorf("got %.50s, want a refusal", actual)
	}
}

func TestCorruptStreamFailsOrIsRead(t *testing.T) {
	for _, arrowType := range []arrow.DataType{arrow.BinaryTypes.String, newDictionaryType()} {
		whole := encodeStream(t, arrowType, `["one", null, "three"]`)
		for position := range whole {
			for _, flip := range []byte{0x01, 0x40, 0xFF} {
				damaged := slices.Clone(whole)
				damaged[position] ^= flip
				if actual := importAsText(t, damaged, buffer.NewBudget(1<<20)); actual == string(sqlerr.InternalError) {
					t.Errorf("%s: damage at byte %d is an internal error", arrowType, position)
				}
			}
		}
		for _, stream := range [][]byte{whole[:len(whole)-20], slices.Concat(whole, whole)} {
			if actual := importAsText(t, stream, nil); actual != string(sqlerr.InvalidBinaryRepresentation) {
				t.Errorf("%d bytes of a stream of %d: got %s", len(stream), len(whole), actual)
			}
		}
	}
}

func TestFillLeavesZerosUnderNulls(t *testing.T) {
	fields := []column.Field{{Name: "n", Type: column.Int2.Type()}, {Name: "s", Type: column.Type{ID: column.Char, Length: 2}}}
	nulls := []bool{true, false}
	batch := &column.Batch{Rows: 2, Columns: []*column.Vector{
		{Type: fields[0].Type, Ints: []int64{-1, 5}, Nulls: nulls}, {Type: fields[1].Type, Strings: []string{"stale", "a"}, Nulls: nulls},
	}}
	batches := []*column.Batch{batch, batch}
	layout := Measure(fields, batches)
	actual, expected := make([]byte, layout.Size()), make([]byte, gpuPageBytes)
	for i, buffer := range []string{"\x0A", "\x00\x00\x05\x00\x00\x00\x05", "\x0A", "\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00\x04", "a a "} {
		copy(expected[i*bufferAlignment:], buffer)
	}
	if err := layout.Fill(t.Context(), actual, fields, batches); err != nil || !bytes.Equal(actual, expected) || layout.Columns[1].NullCount != 2 {
		t.Errorf("got %v, %+v, %x", err, layout, actual[:layout.Used()])
	}
}

func TestLargeListsTakeWideOffsets(t *testing.T) {
	c := NewLayout(3).allocateColumn(column.Field{Type: column.Bool.Array().Type()}, columnSize{length: 3}, columnSize{length: math.MaxInt32 + 1})
	if c.arrowType.ID() != arrow.LARGE_LIST || c.Buffers[Values].Size() != 32 || c.Children[0].Buffers[Values].Size() != 1<<28 {
		t.Errorf("got %+v", c)
	}
}

func TestLargeStringsTakeWideOffsets(t *testing.T) {
	layout := NewLayout(3)
	layout.Add(column.Field{Type: column.Text.Type()}, false, math.MaxInt32+1)
	if c := layout.Columns[0]; c.arrowType.ID() != arrow.LARGE_STRING || c.Buffers[Values].Size() != 32 {
		t.Errorf("got %+v", c)
	}
}
