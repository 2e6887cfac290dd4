package format_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/format/pgcopy"
)

// Spark 4.1 wrote the file with compression=lz4, which has Hadoop's frames. Its "at" is INT96, and its
// columns 16 to 18 are an array, a struct and a map.
func TestParquetFromSpark(t *testing.T) {
	read := formattest.WithPattern("spark.parquet", formattest.FindFunction(t, "read_parquet", "testdata"))
	for i, expected := range []string{
		"id:int8 0;1;2;", "flag:bool t;f;t;", "i8:int2 -50;-49;-48;", "i16:int2 0;1;2;", "i32:int4 0;-1;-2;",
		"f32:float4 0;0.25;0.5;", "f64:float8 0;0.125;0.25;", "d5:numeric -5.00;-4.99;-4.98;", "d15:numeric 0.000;1000.001;2000.002;",
		"d30:numeric 0.0000;-12345678901234.5678;-24691357802469.1356;", "word:text żółw 0;~;żółw 2;", "uniq:text u0;u1;u2;",
		`raw:bytea \x00ff;\x00ff;\x00ff;`, "day:date 1969-12-31;1970-01-01;1970-01-02;",
		"at:timestamp 1969-12-31 23:59:59.999995;1970-01-01 00:00:00.999996;1970-01-01 00:00:01.999997;",
		"local:timestamp 1970-01-01 00:00:00;1970-01-01 00:00:01.000001;1970-01-01 00:00:02.000002;",
		"0A000", "0A000", "0A000", "last:int8 1;2;3;",
	} {
		if actual := formattest.CallFunction(t, read, "", i); actual != expected {
			t.Errorf("got %s, expected %s", actual, expected)
		}
	}
}

func TestPatternSkipsSparkSuccessFile(t *testing.T) {
	dir := formattest.NewImportDir(t, "n\n1\n")
	if err := formattest.WriteText(dir, "_SUCCESS", "", nil); err != nil {
		t.Fatal(err)
	}
	if actual := formattest.CallFunction(t, formattest.WithPattern("*", formattest.FindFunction(t, "read_csv", dir)), ""); actual != "n:int8 1;" {
		t.Errorf("got %s", actual)
	}
}

func encodeNestedArrow(t testing.TB) string {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "list", Type: arrow.ListOf(arrow.StructOf(arrow.Field{Name: "a", Type: arrow.BinaryTypes.String}))},
		{Name: "n", Type: arrow.PrimitiveTypes.Int32},
		{Name: "map", Type: arrow.MapOf(arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int8), Nullable: true},
		{Name: "s", Type: arrow.BinaryTypes.String},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(
		`[{"list": [{"a": "x"}], "n": 1, "map": [{"key": "k", "value": 1}], "s": "one"}, {"list": [], "n": 2, "map": null, "s": "two"}]`))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	w := ipc.NewWriter(&out, ipc.WithSchema(schema))
	if err := w.Write(record); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNestedArrowColumnFailsOnlyIfProjected(t *testing.T) {
	read := formattest.FindFunction(t, "read_arrow", formattest.NewImportDir(t, encodeNestedArrow(t)))
	if actual := formattest.CallFunction(t, read, "", 3, 1); actual != "s:text n:int4 one|1;two|2;" {
		t.Errorf("got %s", actual)
	}
	if actual := formattest.CallFunction(t, read, "", 1, 2); actual != `0A000 file "f"` {
		t.Errorf("got %s", actual)
	}
}

func TestParquetWritesOrRejectsEachType(t *testing.T) {
	for _, c := range []struct {
		kind       column.TypeID
		text, want string
	}{
		{column.Time, "23:59:59.000001", "c:time 23:59:59.000001;"},
		{column.UUID, "A0EEBC99-9c0b-4ef8-bb6d-6bb9bd380a11", "c:uuid a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11;"},
		{column.JSON, `{"a":  [1]}`, `c:json {"a":  [1]};`},
		{column.JSONB, `{"a":  [1]}`, `c:json {"a": [1]};`},
		{column.OID, "4294967295", "c:int8 4294967295;"},
		{column.Text.Array(), "{a,b}", "0A000"},
	} {
		value, err := pgcodec.ParseLiteral(c.kind, c.text, time.UTC)
		if err != nil {
			t.Fatal(err)
		}
		fields := []column.Field{{Name: "c", Type: value.Type}}
		_, err = format.NewWriter(t.Context(), fields, pgcopy.Options{Format: pgcopy.Parquet}, time.UTC, func([]byte) error { return io.ErrClosedPipe })
		actual := new(formattest.RowPrinter).FormatResult(err)
		if err == nil {
			content := formattest.EncodeFile(t, pgcopy.Parquet, fields, &column.Batch{Rows: 1, Columns: []*column.Vector{column.VectorOf(value.Type, value)}})
			actual = formattest.CallFunction(t, formattest.FindFunction(t, "read_parquet", formattest.NewImportDir(t, content)), "")
		}
		if actual != c.want {
			t.Errorf("got %s, expected %s", actual, c.want)
		}
	}
}
