package parquet_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	wire "github.com/parquet-go/parquet-go/encoding/thrift"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const testMagic = "PAR1"

func valid[T any](value T) wire.Null[T] { return wire.Null[T]{V: value, Valid: true} }

// testFile is a Parquet file with one required column "c", one row and one data page. Tests modify its parts.
type testFile struct {
	element thrift.SchemaElement
	chunk   thrift.ColumnChunk
	header  thrift.PageHeader
	// prefix precedes the page in its chunk, and footerPrefix the first field of the footer.
	prefix, body, footerPrefix []byte
	magic                      string
}

func newTestFile(physical thrift.Type, value []byte) *testFile {
	f := &testFile{magic: testMagic}
	f.element = thrift.SchemaElement{Name: "c", Type: valid(physical), TypeLength: valid(int32(len(value))), RepetitionType: valid(thrift.Required)}
	f.chunk.MetaData = thrift.ColumnMetaData{Type: physical, DataPageOffset: int64(len(testMagic))}
	f.header.DataPageHeader = valid(thrift.DataPageHeader{NumValues: 1, DefinitionLevelEncoding: thrift.RLE})
	f.setBody(thrift.Plain, value...)
	return f
}

func (f *testFile) setBody(valueEncoding thrift.Encoding, body ...byte) {
	f.body, f.header.DataPageHeader.V.Encoding = body, valueEncoding
	f.header.CompressedPageSize, f.header.UncompressedPageSize = int32(len(body)), int32(len(body))
}

func marshalThrift(t *testing.T, value any) []byte {
	data, err := wire.Marshal(new(wire.CompactProtocol), value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readValue returns the file's value as text, or else the SQLSTATE and the message.
func (f *testFile) readValue(t *testing.T) string {
	pages := slices.Concat(f.prefix, marshalThrift(t, &f.header), f.body)
	f.chunk.MetaData.TotalCompressedSize = int64(len(pages))
	footer := slices.Concat(f.footerPrefix, marshalThrift(t, &thrift.FileMetaData{
		Schema:  []thrift.SchemaElement{{Name: "schema", NumChildren: valid[int32](1)}, f.element},
		NumRows: 1, RowGroups: []thrift.RowGroup{{NumRows: 1, Columns: []thrift.ColumnChunk{f.chunk}}},
	}))
	content := f.magic + string(binary.LittleEndian.AppendUint32(append(pages, footer...), uint32(len(footer)))) + f.magic
	var out formattest.RowPrinter
	var err error
	formattest.CheckAllocation(t, 32<<20+4*len(content), func() { err = formattest.ScanWithBudget(t, "read_parquet", content, 0, out.Emit) })
	if err != nil {
		return string(formattest.GetCode(err)) + " " + sqlerr.From(err).Message
	}
	return strings.TrimSuffix(out.String(), ";")
}

func TestParquetIsCorruptOrUnsupported(t *testing.T) {
	hugeRun := binary.AppendUvarint(nil, math.MaxInt32<<1)
	compress := func(codec thrift.CompressionCodec) func(*testFile) {
		return func(f *testFile) { // The page declares 8 bytes, and has far more.
			body, err := parquet.LookupCompressionCodec(codec).Encode(nil, make([]byte, 40<<20))
			if err != nil {
				t.Fatal(err)
			}
			f.setBody(thrift.Plain, body...)
			f.chunk.MetaData.Codec, f.header.UncompressedPageSize = codec, 8
		}
	}
	for _, c := range []struct {
		modify       func(*testFile)
		code, detail string
	}{
		{func(f *testFile) { f.prefix = bytes.Repeat(marshalThrift(t, &thrift.PageHeader{Type: 9}), 1000) }, "7", ""},
		{func(f *testFile) { f.header.CompressedPageSize = math.MaxInt32 }, "22P04", "declares 2147483647 bytes, but its column chunk has 8"},
		{func(f *testFile) { f.chunk.MetaData.Codec, f.header.UncompressedPageSize = thrift.Zstd, math.MaxInt32 }, "22P04", "2147483647 uncompressed"},
		{func(f *testFile) { f.header.DataPageHeader.V.NumValues = math.MaxInt32 }, "22P04", "declares 2147483647 rows"},
		{func(f *testFile) { f.setBody(thrift.RLEDictionary, slices.Concat([]byte{1}, hugeRun, []byte{0})...) }, "22P04", "run of 2147483647"},
		{func(f *testFile) { f.setBody(thrift.RLEDictionary, 1, 2, 0) }, "22P04", "no dictionary"},
		{func(f *testFile) {
			f.setBody(thrift.DeltaBinaryPacked, slices.Concat([]byte{0x80, 1, 4}, hugeRun, []byte{0})...)
		}, "22P04", "encodes 4294967294"},
		{func(f *testFile) { f.prefix = bytes.Repeat([]byte{0xfc}, 1<<20) }, "22P04", "nested more than"},
		{func(f *testFile) { f.footerPrefix = bytes.Repeat([]byte{0xfc}, 1<<20) }, "22P04", "nested more than"},
		{func(f *testFile) { f.footerPrefix = []byte{0x29, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07} }, "22P04", "footer cannot be decoded"},
		{func(f *testFile) { f.chunk.MetaData.Type = thrift.Double }, "22P04", "has type DOUBLE"},
		{compress(thrift.Snappy), "22P04", "declares 8 uncompressed bytes"},
		{compress(thrift.Zstd), "22P04", "ZSTD data"},
		{compress(thrift.Gzip), "22P04", "exceeds the declared 8 bytes"},

		{func(f *testFile) { f.magic = "PARE" }, "0A000", "encrypted Parquet file"},
		{func(f *testFile) { f.chunk.CryptoMetadata.Value = &thrift.EncryptionWithFooterKey{} }, "0A000", `encrypted Parquet column "c"`},
		{func(f *testFile) { f.chunk.FilePath = "part-0.parquet" }, "0A000", "part-0.parquet"},
		{func(f *testFile) { f.chunk.MetaData.Codec = thrift.LZO }, "0A000", "codec LZO"},
		{func(f *testFile) { f.header.DataPageHeader.V.Encoding = 42 }, "0A000", "encoding 42"},
		{func(f *testFile) { f.element.Type.V = 42 }, "0A000", "of type 42"},
		{func(f *testFile) {
			f.element.RepetitionType.V, f.header.DataPageHeader.V.DefinitionLevelEncoding = thrift.Optional, thrift.BitPacked
		}, "0A000", "BIT_PACKED"},
	} {
		f := newTestFile(thrift.Int64, binary.LittleEndian.AppendUint64(nil, 7))
		c.modify(f)
		if code, message, _ := strings.Cut(f.readValue(t), " "); code != c.code || !strings.Contains(message, c.detail) {
			t.Errorf("got %s %s, expected %s with %q", code, message, c.code, c.detail)
		}
	}
}

func TestParquetAnnotations(t *testing.T) {
	encodeWords := func(low int64, high int32) []byte {
		return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, uint64(low)), uint32(high))
	}
	nanos, millis := thrift.TimeUnit{Value: &thrift.NanoSeconds{}}, thrift.TimeUnit{Value: &thrift.MilliSeconds{}}
	const fixed = thrift.FixedLenByteArray
	for _, c := range []struct {
		physical thrift.Type
		logical  thrift.LogicalTypeValue
		value    []byte
		expected string
	}{
		{fixed, &thrift.TimestampType{Unit: nanos}, encodeWords(-1, -1), "1969-12-31 23:59:59.999999"},
		{fixed, &thrift.TimestampType{Unit: nanos}, encodeWords(0, 1), "2554-07-21 23:34:33.709551"},
		{fixed, &thrift.TimestampType{Unit: millis, IsAdjustedToUTC: true}, encodeWords(1500, 0), "1970-01-01 00:00:01.5+00"},
		{fixed, &thrift.TimestampType{Unit: millis}, encodeWords(0, 1), "22008 timestamp out of range: 18446744073709551616 units of 1ms"},
		{thrift.Int96, nil, encodeWords(86399999999900, 5373484), "9999-12-31 23:59:59.999999"},
		{thrift.Int96, nil, encodeWords(-32509551616000, -105862232), "290000-12-30 23:00:00"}, // wrapped by Spark
		{thrift.Int96, nil, encodeWords(0, math.MaxInt32), "22008 timestamp out of range: Julian day 2147483647"},
		{thrift.Int64, &thrift.TimeType{Unit: nanos}, encodeWords(86399999999999, 0)[:8], "23:59:59.999999"},
		{fixed, &thrift.TimestampType{Unit: nanos}, make([]byte, 16), "0A000"},
		{thrift.Int32, &thrift.TimestampType{Unit: millis}, make([]byte, 4), "0A000"},
		{thrift.Int64, &thrift.DateType{}, make([]byte, 8), "0A000"},
		{thrift.Double, &thrift.TimeType{Unit: millis}, make([]byte, 8), "0A000"},
		{thrift.Int64, &thrift.IntType{BitWidth: 32}, make([]byte, 8), "0A000"},
		{thrift.Double, &thrift.DecimalType{Precision: 9}, make([]byte, 8), "0A000"},
		{fixed, &thrift.UUIDType{}, make([]byte, 17), "0A000"},
		{fixed, &thrift.Float16Type{}, make([]byte, 4), "0A000"},
		{thrift.Int64, &thrift.BsonType{}, make([]byte, 8), "0A000"},
	} {
		f := newTestFile(c.physical, c.value)
		f.element.LogicalType.Value = c.logical
		if actual := f.readValue(t); !strings.HasPrefix(actual, c.expected) {
			t.Errorf("%s as %s: got %s, expected %s", c.physical, c.logical, actual, c.expected)
		}
	}
	f := newTestFile(fixed, encodeWords(2<<32|1, 3)) // as parquet-java annotates it
	f.element.LogicalType.Value, f.element.ConvertedType = &thrift.NullType{}, valid(deprecated.Interval)
	if actual := f.readValue(t); actual != "1 mon 2 days 00:00:00.003" {
		t.Errorf("an interval: got %s", actual)
	}
}
