// Package formattest has the helpers that the tests of the codecs share.
package formattest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func NewEnv() *function.Env { return &function.Env{Zone: time.UTC} }

// RowPrinter collects rows as "a|b;c|d;", with ~ for NULL.
type RowPrinter struct{ strings.Builder }

func (p *RowPrinter) Emit(batch *column.Batch) error {
	for row := range batch.Rows {
		for i, v := range batch.Columns {
			if i > 0 {
				p.WriteByte('|')
			}
			if v.IsNull(row) {
				p.WriteByte('~')
			} else {
				p.Write(pgcodec.AppendText(nil, v.Value(row), time.UTC))
			}
		}
		p.WriteByte(';')
	}
	return nil
}

// FormatResult is the rows, or else the SQLSTATE and the context of the error.
func (p *RowPrinter) FormatResult(err error) string {
	if err != nil {
		return strings.TrimSpace(string(sqlerr.From(err).Code) + " " + sqlerr.From(err).Where)
	}
	return p.String()
}

func NewTable(fields ...column.Field) *catalog.Table {
	columns := make([]catalog.Column, len(fields))
	for i, f := range fields {
		columns[i].Field = f
	}
	return catalog.NewTable(1, "t", columns)
}

// ParseOptionList reads "name=value name=value". A force option takes one column.
func ParseOptionList(text string) []pgcopy.Option {
	var options []pgcopy.Option
	for _, word := range strings.Fields(text) {
		name, value, _ := strings.Cut(word, "=")
		option := pgcopy.Option{Name: name, Value: value}
		if strings.HasPrefix(name, "force") && value != "*" {
			option.List = []string{value}
		}
		options = append(options, option)
	}
	return options
}

// NewImportDir returns a directory whose file f has the given content.
func NewImportDir(t *testing.T, content string) files.ImportDir {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return files.ImportDir(dir)
}

func FindFunction(t *testing.T, name string, dir files.ImportDir) catalog.TableFunction {
	return format.FindTableFunction(t.Context(), dir, name, nil)
}

// CallFunction prints the columns and then the rows of a table function on the file f.
func CallFunction(t *testing.T, read catalog.TableFunction, options string, projection ...int) string {
	args := []catalog.Argument{{Value: column.TextValue("f")}}
	for _, option := range ParseOptionList(options) {
		args = append(args, catalog.Argument{Name: option.Name, Value: column.TextValue(option.Value)})
	}
	var out RowPrinter
	relation, err := read(args)
	if err != nil {
		return out.FormatResult(err)
	}
	if projection == nil {
		for i := range relation.Fields {
			projection = append(projection, i)
		}
	}
	for _, f := range sliceutil.Select(relation.Fields, projection) {
		out.WriteString(f.Name + ":" + f.Type.ID.ShortName() + " ")
	}
	return out.FormatResult(relation.Read(t.Context(), projection, out.Emit))
}

// WithPattern makes a table function read the pattern, whatever path it is given.
func WithPattern(pattern string, read catalog.TableFunction) catalog.TableFunction {
	return func(args []catalog.Argument) (*catalog.VirtualTable, error) {
		args[0].Value = column.TextValue(pattern)
		return read(args)
	}
}

func WriteText(dir files.ImportDir, path, text string, failure error) error {
	return format.WriteFile(dir, path, pgcopy.CSV, func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return errors.Join(err, failure)
	})
}

// MakeEveryType returns rows of all types, of which each third is NULL.
func MakeEveryType(t testing.TB, rows int) (fields []column.Field, batch *column.Batch) {
	batch = &column.Batch{Rows: rows}
	for kind, text := range []string{
		column.Bool: "t", column.Int2: "-7", column.Int4: "70000", column.Int8: "-9000000000", column.Numeric: "-12345678901234567890.25",
		column.Float4: "0.1", column.Float8: "NaN", column.Text: "Zoë, at some length", column.Bytea: `\x00ff`, column.Date: "1969-12-31",
		column.Timestamp: "2024-01-31 12:00:00.000001", column.TimestampTZ: "2024-01-31 12:00:00+01", column.Interval: "1 mon 2 days 00:00:03.004",
	} {
		if text == "" {
			continue
		}
		value, err := pgcodec.ParseLiteral(column.TypeID(kind), text, time.UTC)
		if err != nil {
			t.Fatal(err)
		}
		values := slices.Repeat([]column.Value{value, column.Null(value.Type), value}, rows/3)
		fields = append(fields, column.Field{Name: fmt.Sprint("c", kind), Type: value.Type})
		batch.Columns = append(batch.Columns, column.VectorOf(value.Type, values...))
	}
	return fields, batch
}

func EncodeFile(t testing.TB, fileFormat pgcopy.Format, fields []column.Field, batches ...*column.Batch) string {
	var out strings.Builder
	w, err := format.NewWriter(t.Context(), fields, pgcopy.Options{Format: fileFormat}, time.UTC, func(data []byte) error {
		_, err := out.Write(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, batch := range batches {
		err = errors.Join(err, w.Write(batch))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// CheckAllocation fails if work allocates more than maxBytes in total.
func CheckAllocation(t *testing.T, maxBytes int, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(maxBytes) {
		t.Errorf("allocated %d bytes, expected at most %d", allocated, maxBytes)
	}
}

// ScanWithBudget reads every column of content under a budget of limit bytes, all of which must be released.
func ScanWithBudget(t *testing.T, function, content string, limit int64, emit column.Emit) error {
	t.Helper()
	budget := buffer.NewBudget(limit)
	relation, err := format.FindTableFunction(t.Context(), NewImportDir(t, content), function, budget)([]catalog.Argument{{Value: column.TextValue("f")}})
	if err == nil {
		err = format.ReadAll(t.Context(), relation, emit)
	}
	if budget.Used() != 0 {
		t.Errorf("%d bytes stay reserved", budget.Used())
	}
	return err
}

func GetCode(err error) sqlerr.Code {
	if err == nil {
		return ""
	}
	return sqlerr.From(err).Code
}

func EncodeParquet[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) string {
	var out strings.Builder
	if err := parquet.Write(&out, rows, options...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
