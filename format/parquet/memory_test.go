package parquet_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/internal/formattest"
	parquetcodec "github.com/gsqld/gsqld/format/parquet"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// makeLongStrings returns count values of about 100 KB, of which each fifth is nil.
func makeLongStrings(count int) []*string {
	values, random := make([]*string, count), rand.New(rand.NewPCG(1, 2))
	for i := range values {
		if i%5 != 4 {
			var text strings.Builder
			for text.Len() < 100_000 {
				text.WriteString(strings.Repeat(fmt.Sprint(random.Uint64()>>random.UintN(64)), 1+random.IntN(300)))
			}
			values[i] = new(text.String())
		}
	}
	return values
}

// expectStrings returns an Emit that compares the first column with the start of *expected, and removes that.
func expectStrings(expected *[]*string, maxBatchBytes int64) column.Emit {
	return func(batch *column.Batch) error {
		if batch.Bytes() > maxBatchBytes {
			return fmt.Errorf("a batch has %d bytes", batch.Bytes())
		}
		for row, value := range (*expected)[:batch.Rows] {
			if v := batch.Columns[0]; v.IsNull(row) != (value == nil) || value != nil && v.Strings[row] != *value {
				return fmt.Errorf("the value %d rows before the end differs", len(*expected)-row)
			}
		}
		*expected = (*expected)[batch.Rows:]
		return nil
	}
}

// referenceSnappy compresses 64 KiB at a time, as the reference implementation does. Go's refers back
// farther than snappyWindowBytes.
type referenceSnappy struct{ compress.Codec }

func (c referenceSnappy) Encode(dst, src []byte) ([]byte, error) {
	dst = binary.AppendUvarint(dst[:0], uint64(len(src)))
	for slice := range slices.Chunk(src, 64<<10) {
		block, err := c.Codec.Encode(nil, slice)
		if err != nil {
			return nil, err
		}
		_, headerSize := binary.Uvarint(block)
		dst = append(dst, block[headerSize:]...)
	}
	return dst, nil
}

func TestParquetPageLargerThanTheBudgetIsStreamed(t *testing.T) {
	const limit = 32 << 20
	type row struct {
		Text *string `parquet:"text,optional,plain"`
	}
	values := makeLongStrings(450)
	rows := make([]row, len(values))
	for i := range rows {
		rows[i].Text = values[i]
	}
	for _, c := range []struct {
		codec        compress.Codec
		pageVersion  int
		expectedCode sqlerr.Code
	}{
		{&parquet.Uncompressed, 1, ""}, {referenceSnappy{&parquet.Snappy}, 1, ""}, {referenceSnappy{&parquet.Snappy}, 2, ""}, {&parquet.Gzip, 2, ""}, {&parquet.Brotli, 1, ""},
		{&parquet.Lz4Raw, 1, sqlerr.OutOfMemory}, {&parquet.Snappy, 1, sqlerr.OutOfMemory},
	} {
		content := formattest.EncodeParquet(t, rows, parquet.PageBufferSize(1<<30), parquet.DataPageVersion(c.pageVersion), parquet.Compression(c.codec))
		remaining := values
		err := formattest.ScanWithBudget(t, "read_parquet", content, limit, expectStrings(&remaining, limit/16))
		if formattest.GetCode(err) != c.expectedCode || err == nil && len(remaining) > 0 {
			t.Errorf("%s, page version %d: got %v with %d rows missing", c.codec, c.pageVersion, err, len(remaining))
		}
	}
}

func TestParquetDictionaryLargerThanTheBudgetIsStreamedInOrder(t *testing.T) {
	const limit = 16 << 20
	type row struct {
		Text *string `parquet:"text,optional,dict"`
	}
	values := makeLongStrings(250)
	for expectedCode, last := range map[sqlerr.Code]*string{"": values[248], sqlerr.OutOfMemory: values[0]} {
		values[249] = last
		rows := make([]row, len(values))
		for i := range rows {
			rows[i].Text = values[i]
		}
		remaining := values
		err := formattest.ScanWithBudget(t, "read_parquet", formattest.EncodeParquet(t, rows), limit, expectStrings(&remaining, limit/16))
		if formattest.GetCode(err) != expectedCode || err == nil && len(remaining) > 0 {
			t.Errorf("got %v with %d rows missing, expected code %q", err, len(remaining), expectedCode)
		}
	}
}

func TestLongStringsAreWrittenAndReadWithinTheBudget(t *testing.T) {
	const limit = 32 << 20
	values, field := makeLongStrings(500), column.Field{Name: "text", Type: column.Text.Type()}
	batch := &column.Batch{Rows: len(values), Columns: []*column.Vector{column.NewVector(field.Type, len(values))}}
	for i, value := range values {
		if value == nil {
			batch.Columns[0].SetNull(i)
		} else {
			batch.Columns[0].Strings[i] = *value
		}
	}
	for function, fileFormat := range map[string]pgcopy.Format{"read_parquet": pgcopy.Parquet, "read_arrow": pgcopy.Arrow} {
		var content strings.Builder
		write := func(limit int64) error {
			options := pgcopy.Options{Format: fileFormat, Reservation: buffer.NewBudget(limit).NewReservation()}
			w, err := format.NewWriter(t.Context(), []column.Field{field}, options, nil, func(data []byte) error {
				_, err := content.Write(data)
				return err
			})
			if err != nil {
				return err
			}
			return errors.Join(w.Write(batch), w.Close())
		}
		if err := write(1 << 20); formattest.GetCode(err) != sqlerr.OutOfMemory {
			t.Errorf("writing for %s within 1 MB: got %v", function, err)
		}
		content.Reset()
		if err := write(limit); err != nil {
			t.Fatal(err)
		}
		remaining := values
		if err := formattest.ScanWithBudget(t, function, content.String(), limit, expectStrings(&remaining, limit/2)); err != nil || len(remaining) > 0 {
			t.Errorf("%s: got %v with %d rows missing", function, err, len(remaining))
		}
		if err := formattest.ScanWithBudget(t, function, content.String(), 1<<20, expectStrings(&values, limit)); formattest.GetCode(err) != sqlerr.OutOfMemory {
			t.Errorf("%s within 1 MB: got %v", function, err)
		}
	}
}

// The budget has no room for read-ahead, so later row groups are waiting when the consumer fails.
func TestParquetReadAheadWaitsForTheConsumer(t *testing.T) {
	rows, expected := makeItems(40_000)
	content := formattest.EncodeParquet(t, rows, parquet.MaxRowsPerRowGroup(2000))
	var out formattest.RowPrinter
	if err := formattest.ScanWithBudget(t, "read_parquet", content, 1<<20, out.Emit); out.FormatResult(err) != expected {
		t.Errorf("got %.80s", out.FormatResult(err))
	}
	if err := formattest.ScanWithBudget(t, "read_parquet", content, 1<<20, func(*column.Batch) error { return errors.ErrUnsupported }); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v, expected the consumer's error", err)
	}
}

func TestIntegerPagesAreChargedAtTheirWidth(t *testing.T) {
	const limit, columnCount, rowCount = 8 << 20, 300, 2000 // A page of each column totals 4.8 MB.
	fields, batch := make([]column.Field, columnCount), &column.Batch{Rows: rowCount}
	for i := range fields {
		fields[i] = column.Field{Name: fmt.Sprint("c", i), Type: column.Int8.Type()}
		batch.Columns = append(batch.Columns, column.NewVector(fields[i].Type, rowCount))
	}
	var content []byte
	writer, err := parquetcodec.NewWriter(fields, nil, func(data []byte) error {
		content = append(content, data...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(writer.Write(batch), writer.Close()); err != nil {
		t.Fatal(err)
	}
	valueCount := 0
	err = formattest.ScanWithBudget(t, "read_parquet", string(content), limit, func(batch *column.Batch) error {
		valueCount += batch.Rows * len(batch.Columns)
		return nil
	})
	if err != nil || valueCount != columnCount*rowCount {
		t.Errorf("got %d values and %v", valueCount, err)
	}
}
