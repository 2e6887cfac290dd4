package format_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// fuzzBudgetBytes is the memory budget of a fuzzed reader.
const fuzzBudgetBytes = 32 << 20

// errRowLimitReached ends a read, since a small valid file can have any number of rows.
var errRowLimitReached = errors.New("enough rows")

// fuzzReader requires that any content gives rows or an ordinary error, and that what read allocates is
// bounded by the budget and the size of the content.
func fuzzReader(f *testing.F, read func(t *testing.T, content string, emit column.Emit) error, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		var out formattest.RowPrinter
		rowCount := 0
		emit := func(batch *column.Batch) error {
			if rowCount += batch.Rows; rowCount > 1000 {
				return errRowLimitReached
			}
			return out.Emit(batch)
		}
		formattest.CheckAllocation(t, 2*fuzzBudgetBytes+1000*len(content), func() {
			if err := read(t, content, emit); formattest.GetCode(err) == sqlerr.InternalError && !strings.Contains(err.Error(), errRowLimitReached.Error()) {
				t.Error(err)
			}
		})
	})
}

func newFunctionReader(name string) func(*testing.T, string, column.Emit) error {
	return func(t *testing.T, content string, emit column.Emit) error {
		return formattest.ScanWithBudget(t, name, content, fuzzBudgetBytes, emit)
	}
}

func encodeSmallFile(f *testing.F, fileFormat pgcopy.Format) string {
	fields, batch := formattest.MakeEveryType(f, 3)
	return formattest.EncodeFile(f, fileFormat, fields, batch)
}

func FuzzReadCSV(f *testing.F) {
	fuzzReader(f, newFunctionReader("read_csv"), "a,b\n1.5,\"x\"\"\n\"\n", "Title\n\na;b\r\n1,5;31.01.2024\r\n", "sep=|\n1e3|2 Jan 2024", "\xff\xfea\x00\n\x00")
}

func FuzzReadJSON(f *testing.F) {
	fuzzReader(f, newFunctionReader("read_json"), `{"a": [1, {"b": "\"}"}], "c": -1.5e3}`+"\n"+`{"d": "2024-01-31", "c": null}`)
}

// writeEveryEncoding returns a file without compression, so that mutations reach the value decoders.
func writeEveryEncoding(f *testing.F) string {
	type row struct {
		Flag   bool
		Delta  int32   `parquet:",delta"`
		Prefix string  `parquet:",delta"`
		Split  float64 `parquet:",split"`
		Coded  *string `parquet:",optional,dict"`
		Length string
	}
	return formattest.EncodeParquet(f, []row{{true, 1, "ab", 0.5, new("x"), "a"}, {false, 9, "abc", 1, nil, "bc"}})
}

func FuzzReadParquet(f *testing.F) {
	spark, err := os.ReadFile("testdata/spark.parquet")
	if err != nil {
		f.Fatal(err)
	}
	fuzzReader(f, newFunctionReader("read_parquet"), encodeSmallFile(f, pgcopy.Parquet), string(spark), writeEveryEncoding(f))
}

func FuzzReadArrow(f *testing.F) {
	views, err := os.ReadFile("testdata/polars.arrow")
	if err != nil {
		f.Fatal(err)
	}
	fuzzReader(f, newFunctionReader("read_arrow"), encodeSmallFile(f, pgcopy.Arrow), string(views), encodeNestedArrow(f))
}

func FuzzCopyFrom(f *testing.F) {
	fields, _ := formattest.MakeEveryType(f, 0)
	fuzzReader(f, func(t *testing.T, content string, emit column.Emit) error {
		for _, fileFormat := range []string{"text", "csv", "binary"} {
			options, err := pgcopy.ParseOptions(pgcopy.In, formattest.ParseOptionList("format="+fileFormat))
			if err != nil {
				t.Fatal(err)
			}
			loader, err := format.NewLoader(formattest.NewTable(fields...), nil, options, formattest.NewEnv())
			if err != nil {
				t.Fatal(err)
			}
			loader.Budget = buffer.NewBudget(fuzzBudgetBytes)
			if err := loader.Read(t.Context(), strings.NewReader(content), emit); formattest.GetCode(err) == sqlerr.InternalError {
				return err
			}
		}
		return nil
	}, "t\t1\t\\N\t\\x31\n\\.\n", "t,1,,\"2\"\r\n", encodeSmallFile(f, pgcopy.Binary))
}
