package parquet_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/format/pgcopy"
)

func TestParquetTypes(t *testing.T) {
	type row struct {
		Nested struct{ A, B int32 }
		Flag   bool
		U32    uint32
		U64    uint64
		Real   float32
		Price  int64   `parquet:",decimal(2:15)"`
		Wide   [9]byte `parquet:",decimal(1:20)"`
		Day    int32   `parquet:",date"`
		Millis int64   `parquet:",timestamp(millisecond)"`
		Nanos  int64   `parquet:",timestamp(nanosecond:local)"`
		Old    deprecated.Int96
		ID     [16]byte `parquet:",uuid"`
		Raw    []byte
	}
	read := formattest.FindFunction(t, "read_parquet", formattest.NewImportDir(t, formattest.EncodeParquet(t, []row{{
		Flag: true, U32: math.MaxUint32, U64: math.MaxUint64, Real: 0.1, Price: -105, Wide: [9]byte{0xff},
		Day: -1, Millis: 1500, Nanos: -1400, Old: deprecated.Int96{2000, 0, 2440589}, ID: [16]byte{15: 1}, Raw: []byte{0},
	}})))
	for i, expected := range []string{
		"0A000", "Flag:bool t;", "U32:int8 4294967295;", "U64:numeric 18446744073709551615;", "Real:float4 0.1;",
		"Price:numeric -1.05;", "Wide:numeric -1844674407370955161.6;", "Day:date 1969-12-31;",
		"Millis:timestamptz 1970-01-01 00:00:01.5+00;", "Nanos:timestamp 1969-12-31 23:59:59.999998;",
		"Old:timestamp 1970-01-02 00:00:00.000002;", "ID:uuid 00000000-0000-0000-0000-000000000001;", `Raw:bytea \x00;`,
	} {
		if actual := formattest.CallFunction(t, read, "", i); actual != expected {
			t.Errorf("got %s, expected %s", actual, expected)
		}
	}
}

type item struct {
	N    int64   `parquet:"n"`
	Name *string `parquet:"name,optional,dict"`
}

func makeItems(n int) (rows []item, expected string) {
	var text strings.Builder
	for i := range n {
		row, name := item{N: int64(i)}, "~"
		if i%5 != 0 && i/1000 != 3 {
			name = fmt.Sprint("x", i%11)
			row.Name = &name
		}
		rows = append(rows, row)
		fmt.Fprintf(&text, "%d|%s;", i, name)
	}
	return rows, text.String()
}

func TestParquetAcrossPagesAndGroups(t *testing.T) {
	rows, expected := makeItems(150_000)
	for version, rowsPerGroup := range map[int]int64{1: 7000, 2: 100_000} {
		content := formattest.EncodeParquet(t, rows, parquet.MaxRowsPerRowGroup(rowsPerGroup), parquet.PageBufferSize(1000),
			parquet.DataPageVersion(version), parquet.Compression(&parquet.Snappy))
		if actual := formattest.CallFunction(t, formattest.FindFunction(t, "read_parquet", formattest.NewImportDir(t, content)), ""); actual != "n:int8 name:text "+expected {
			t.Errorf("page version %d: got %.80s", version, actual)
		}
	}
}

func TestCopyFromParquet(t *testing.T) {
	rows, _ := makeItems(2)
	dir := formattest.NewImportDir(t, formattest.EncodeParquet(t, rows))
	text, short := column.Text.Type(), column.Type{ID: column.Varchar, Length: 1}
	for expected, fields := range map[string][]column.Field{
		"~|0.0;x1|1.0;": {{Name: "name", Type: text}, {Name: "n", Type: column.NumericType(2, 1)}},
		"0|~;1|x1;":     {{Name: "a", Type: column.Int2.Type()}, {Name: "b", Type: text}},
		"0|~;1|x1  ;":   {{Name: "n", Type: text}, {Name: "name", Type: column.Type{ID: column.Char, Length: 4}}},
		`22003 file "f", column n, row group 1, page 1: "1"`: {{Name: "n", Type: column.NumericType(2, 2)}},
		"22P04": {{Name: "name", Type: text}, {Name: "b", Type: text}},
		"42804": {{Name: "n", Type: column.Date.Type()}},
		`22001 file "f", column name, row group 1, page 2: "x1"`: {{Name: "name", Type: short}},
	} {
		loader, err := format.NewLoader(formattest.NewTable(fields...), nil, pgcopy.Options{Format: pgcopy.Parquet}, formattest.NewEnv())
		if err != nil {
			t.Fatal(err)
		}
		var out formattest.RowPrinter
		if actual := out.FormatResult(loader.ReadFiles(t.Context(), dir, "f", new(files.Progress), out.Emit)); actual != expected {
			t.Errorf("got %s, expected %s", actual, expected)
		}
	}
}

func TestCorruptParquetIsNeverAnInternalError(t *testing.T) {
	rows, _ := makeItems(20)
	content := formattest.EncodeParquet(t, rows)
	rejectedCount := 0
	for index := range len(content) {
		changed := []byte(content)
		changed[index] ^= 0x55
		actual := formattest.CallFunction(t, formattest.FindFunction(t, "read_parquet", formattest.NewImportDir(t, string(changed))), "")
		if strings.HasPrefix(actual, "XX000") {
			t.Errorf("with byte %d changed: %s", index, actual)
		}
		if strings.HasPrefix(actual, "22P04") {
			rejectedCount++
		}
	}
	if rejectedCount < len(content)/4 {
		t.Errorf("only %d of %d changes were noticed", rejectedCount, len(content))
	}
	if actual := formattest.CallFunction(t, formattest.FindFunction(t, "read_parquet", formattest.NewImportDir(t, content[:len(content)/2])), ""); actual != "22P04" {
		t.Errorf("half a file: got %.80s", actual)
	}
}
