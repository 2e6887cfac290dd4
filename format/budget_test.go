package format_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func encodeBinaryRows(rowCount, valueBytes int) []byte {
	row := append(binary.BigEndian.AppendUint32([]byte{0, 1}, uint32(valueBytes)), bytes.Repeat([]byte("x"), valueBytes)...)
	return append([]byte("PGCOPY\n\xff\r\n\x00"+strings.Repeat("\x00", 8)), bytes.Repeat(row, rowCount)...)
}

func encodeTextRows(rowCount, valueBytes int) []byte {
	return bytes.Repeat([]byte(strings.Repeat("x", valueBytes)+"\n"), rowCount)
}

// encodeZstdFrames returns a frame of 1,000 rows for each window size.
func encodeZstdFrames(t *testing.T, windowSizes ...int) []byte {
	var frames bytes.Buffer
	for _, windowSize := range windowSizes {
		encoder, err := zstd.NewWriter(&frames, zstd.WithWindowSize(windowSize))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := encoder.Write(encodeTextRows(1000, 500)); err != nil || encoder.Close() != nil {
			t.Fatal("cannot compress the rows", err)
		}
	}
	return frames.Bytes()
}

func TestCopyStaysWithinTheBudget(t *testing.T) {
	const limit = 16 << 20
	for _, c := range []struct {
		name       string
		fileFormat pgcopy.Format
		data       []byte
		// rowCount is 0 if the data does not fit.
		rowCount int
	}{
		{"many text rows", pgcopy.Text, encodeTextRows(64, 500_000), 64},
		{"many binary rows", pgcopy.Binary, encodeBinaryRows(64, 500_000), 64},
		{"long line", pgcopy.Text, encodeTextRows(1, limit), 0},
		{"long field", pgcopy.Binary, encodeBinaryRows(1, limit), 0},
		{"larger window in a later frame", pgcopy.Text, encodeZstdFrames(t, 1<<20, 8<<20, 1<<20), 3000},
		{"window beyond the budget", pgcopy.Text, encodeZstdFrames(t, 1<<20, 32<<20), 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			directory, budget := t.TempDir(), buffer.NewBudget(limit)
			if err := os.WriteFile(filepath.Join(directory, "rows"), c.data, 0o600); err != nil {
				t.Fatal(err)
			}
			loader := newTextColumnLoader(t, map[pgcopy.Format]string{pgcopy.Text: "text", pgcopy.Binary: "binary"}[c.fileFormat], budget)
			rowCount := 0
			err := loader.ReadFiles(buffer.NewContext(t.Context(), budget), files.ImportDir(directory), "rows", new(files.Progress), func(batch *column.Batch) error {
				if rowCount += batch.Rows; budget.Used() < batch.Bytes() {
					t.Errorf("a batch of %d bytes is charged as %d", batch.Bytes(), budget.Used())
				}
				return nil
			})
			if c.rowCount > 0 && (err != nil || rowCount != c.rowCount) || c.rowCount == 0 && (err == nil || sqlerr.From(err).Code != sqlerr.OutOfMemory) {
				t.Errorf("got %d rows and %v", rowCount, err)
			}
			if budget.Used() != 0 {
				t.Errorf("%d bytes are still charged", budget.Used())
			}
		})
	}
}

// usageProbe is an empty stream that records the budget's use when it is read.
type usageProbe struct {
	budget    *buffer.Budget
	usedBytes int64
}

func (p *usageProbe) Read([]byte) (int, error) {
	p.usedBytes = max(p.usedBytes, p.budget.Used())
	return 0, io.EOF
}

func TestCopyHoldsLittleAfterOneRow(t *testing.T) {
	for name, data := range map[string][]byte{"text": encodeTextRows(1, 10), "binary": encodeBinaryRows(1, 10)} {
		probe := &usageProbe{budget: buffer.NewBudget(8 << 30)}
		in := io.MultiReader(bytes.NewReader(data), probe)
		err := newTextColumnLoader(t, name, probe.budget).Read(t.Context(), in, func(*column.Batch) error { return nil })
		if err != nil || probe.usedBytes == 0 || probe.usedBytes > 96<<10 {
			t.Errorf("%s: got %v, with %d bytes charged", name, err, probe.usedBytes)
		}
	}
}

func newTextColumnLoader(t *testing.T, formatName string, budget *buffer.Budget) *format.Loader {
	options, err := pgcopy.ParseOptions(pgcopy.In, []pgcopy.Option{{Name: "format", Value: formatName}})
	if err != nil {
		t.Fatal(err)
	}
	loader, err := format.NewLoader(formattest.NewTable(catalog.Field("s", column.Text)), nil, options, formattest.NewEnv())
	if err != nil {
		t.Fatal(err)
	}
	loader.Budget = budget
	return loader
}
