package resident

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/internal/testenv"
)

const testChunkRows = 256

// fixture is a cache on the host device, whose Close reports leaked allocations.
type fixture struct {
	t      *testing.T
	cache  *Cache
	stream device.Stream
	// tables keeps the blocks alive, as a query's snapshot does.
	tables []*catalog.Table
}

func newFixture(t *testing.T, limitBytes int64) *fixture {
	dev, err := hostdevice.Open()
	if err != nil {
		testenv.Missing(t, "g++: %v", err)
	}
	f := &fixture{t: t}
	memory := pool.New(dev, limitBytes, time.Hour, func() bool { return f.cache.Evict() })
	f.cache = NewCache(dev, memory, testChunkRows)
	f.stream, err = dev.NewStream()
	f.check(err)
	t.Cleanup(func() { f.check(errors.Join(f.cache.Close(), memory.FreeIdle(), f.stream.Close(), dev.Close())) })
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// newTable returns a table of one column, with a segment for each list of values.
func (f *fixture) newTable(segments ...[]column.Value) *catalog.Table {
	field := column.Field{Name: "c", Type: segments[0][0].Type}
	table := catalog.NewTable(uint64(len(f.tables)+1), "t", []catalog.Column{{Field: field}})
	for _, values := range segments {
		table = f.appendSegment(table, values)
	}
	return table
}

func (f *fixture) appendSegment(table *catalog.Table, values []column.Value) *catalog.Table {
	block := encoding.Encode(column.VectorOf(table.Field(0).Type, values...))
	table = table.Append(&catalog.Segment{Rows: len(values), Blocks: []*encoding.Block{block}})
	f.tables = append(f.tables, table)
	return table
}

// open returns the table's column until the test ends.
func (f *fixture) open(table *catalog.Table) *Column {
	f.t.Helper()
	col, err := f.cache.Open(f.t.Context(), table, 0)
	f.check(err)
	f.t.Cleanup(func() { f.cache.Release(col) })
	return col
}

func (f *fixture) download(address device.Ptr, bytes int) []byte {
	data := make([]byte, bytes)
	f.check(f.stream.Download(data, address))
	return data
}

func (f *fixture) readInteger(array device.Ptr, width int, index int64) int64 {
	return integerAt(f.download(array.Plus(index*int64(width)), width), width, 0)
}

// readRow decodes a row through the chunk tables, as a kernel does.
func (f *fixture) readRow(col *Column, chunkTables Arrays, row int64) column.Value {
	chunkIndex, offset := row/testChunkRows, row%testChunkRows
	if col.Nullable && f.readInteger(device.Ptr(f.readInteger(chunkTables.Nulls, 8, chunkIndex)), 1, offset) != 0 {
		return column.Null(col.typeID.Type())
	}
	values := device.Ptr(f.readInteger(chunkTables.Values, 8, chunkIndex))
	switch stored := f.readInteger(values, col.Width, offset); {
	case col.Dictionary != nil:
		address, length := f.readInteger(col.Dictionary.Strings, 8, 2*stored), f.readInteger(col.Dictionary.Strings, 8, 2*stored+1)
		return column.TextValue(string(f.download(device.Ptr(address), int(length))))
	case col.isPlainString():
		return column.TextValue(string(f.download(values.Plus(stored), int(f.readInteger(values, col.Width, offset+1)-stored))))
	default:
		return column.IntValue(col.typeID, stored)
	}
}

// expectRows scans col from row begin, and reports whether it was streamed.
func (f *fixture) expectRows(col *Column, begin int64, expected []column.Value) (streamed bool) {
	f.t.Helper()
	scan, err := f.cache.StartScan(f.t.Context(), []*Column{col})
	f.check(err)
	defer scan.Close()
	next := begin
	f.check(scan.ForEachChunk(f.t.Context(), begin, col.rows, func(from, to int64) error {
		for row := from; row < to; row, next = row+1, next+1 {
			if actual := f.readRow(col, scan.ChunkTables[0], row); row != next || actual != expected[row] {
				return fmt.Errorf("row %d is %+v, expected row %d with %+v", row, actual, next, expected[next])
			}
		}
		return nil
	}))
	if next != int64(len(expected)) {
		f.t.Errorf("the scan ended at row %d, expected %d", next, len(expected))
	}
	return scan.IsStreaming()
}

func (f *fixture) expectResidentTables(expected ...*catalog.Table) {
	f.t.Helper()
	var actualIDs, expectedIDs []uint64
	for _, summary := range f.cache.Summaries() {
		actualIDs = append(actualIDs, summary.Table)
	}
	for _, table := range expected {
		expectedIDs = append(expectedIDs, table.ID)
	}
	if slices.Sort(actualIDs); !slices.Equal(actualIDs, expectedIDs) {
		f.t.Errorf("tables %v are resident, expected %v", actualIDs, expectedIDs)
	}
}

// makeIntegers returns count values from first upwards.
func makeIntegers(first int64, count int) []column.Value {
	values := make([]column.Value, count)
	for i := range values {
		values[i] = column.IntValue(column.Int8, first+int64(i))
	}
	return values
}

// makeStrings returns count values, of which distinctCount are distinct.
func makeStrings(prefix string, count, distinctCount int) []column.Value {
	values := make([]column.Value, count)
	for i := range values {
		values[i] = column.TextValue(prefix + strconv.Itoa(i%distinctCount))
	}
	return values
}

func withNulls(values []column.Value) []column.Value {
	for i := 3; i < len(values); i += 7 {
		values[i] = column.Null(values[i].Type)
	}
	return values
}

func TestEncodingsRoundTrip(t *testing.T) {
	for encoding, segments := range map[string][][]column.Value{
		"1-byte values":               {makeIntegers(-128, 256)},
		"2-byte values":               {makeIntegers(0, 100), withNulls(makeIntegers(-1000, 700))},
		"4-byte values":               {makeIntegers(-5, 10), makeIntegers(1<<15, 300)},
		"8-byte values":               {withNulls(makeIntegers(1<<40, 300)), makeIntegers(-200, 13)},
		"1-byte codes of 9 strings":   {makeStrings("b", 300, 5), makeStrings("a", 300, 4)},
		"2-byte codes of 200 strings": {makeStrings("b", 500, 100), makeStrings("a", 100, 100)},
		"offsets and bytes":           {withNulls(makeStrings("a", 300, 3)), makeStrings(strings.Repeat("c", stagingBufferBytes/40), 200, 3), makeStrings("b", maxDictionaryEntries+1, maxDictionaryEntries+1)},
	} {
		t.Run(encoding, func(t *testing.T) {
			f := newFixture(t, 64<<20)
			col := f.open(f.newTable(segments...))
			f.expectResidentTables() // Open uploads no rows.
			if f.expectRows(col, 0, slices.Concat(segments...)) {
				t.Error("a column that fits was streamed")
			}
			if summary := f.cache.Summaries()[0]; summary.Encoding != encoding || summary.Bytes != col.Bytes {
				t.Errorf("the summary is %+v, expected %d bytes", summary, col.Bytes)
			}
		})
	}
}

func TestPaddingRepeatsLastRow(t *testing.T) {
	f := newFixture(t, 1<<20)
	col := f.open(f.newTable(makeIntegers(1000, 11)))
	chunkTables, err := f.cache.Pin(t.Context(), col)
	f.check(err)
	defer f.cache.Unpin(col)
	for row := int64(10); row < 16; row++ {
		if actual := f.readRow(col, chunkTables, row).Int; actual != 1010 {
			t.Errorf("row %d is %d, expected 1010", row, actual)
		}
	}
}

func TestAppendSharesUnchangedChunks(t *testing.T) {
	original := makeIntegers(1000, 2*testChunkRows+10)
	for name, test := range map[string]struct {
		appended             column.Value
		expectedSharedChunks int
	}{
		"same encoding": {column.IntValue(column.Int8, 7), 2},
		"wider value":   {column.IntValue(column.Int8, 1<<20), 0},
		"first NULL":    {column.Null(column.Int8.Type()), 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 1<<20)
			table := f.newTable(original)
			previous := f.open(table)
			f.expectRows(previous, 0, original)
			latest := f.open(f.appendSegment(table, []column.Value{test.appended}))
			f.expectRows(latest, 0, append(slices.Clone(original), test.appended))
			f.expectRows(previous, 0, original)
			sharedChunks := 0
			for i, chunk := range previous.chunks {
				if chunk == latest.chunks[i] {
					sharedChunks++
				}
			}
			if sharedChunks != test.expectedSharedChunks {
				t.Errorf("%d chunks are shared, expected %d", sharedChunks, test.expectedSharedChunks)
			}
		})
	}
}

func TestDictionaryKeepsCodesAndUpdatesRanks(t *testing.T) {
	f := newFixture(t, 1<<20)
	table := f.newTable(makeStrings("m", 10, 2))
	previous := f.open(table).Dictionary
	latest := f.open(f.appendSegment(table, makeStrings("a", 10, 1))).Dictionary
	if !slices.Equal(previous.Entries, []string{"m0", "m1"}) || !slices.Equal(latest.Entries, []string{"m0", "m1", "a0"}) {
		t.Fatalf("the entries were %q and are %q", previous.Entries, latest.Entries)
	}
	if ranks := device.ViewAs[int16](f.download(latest.Ranks, 6)); !slices.Equal(ranks, []int16{1, 2, 0}) {
		t.Errorf("the ranks are %v, expected [1 2 0]", ranks)
	}
}

func TestOpenReturnsCachedVersion(t *testing.T) {
	f := newFixture(t, 1<<20)
	table := f.newTable(makeIntegers(0, 10))
	sameRows := table.WithSegments(table.Segments)
	if col := f.open(table); f.open(table) != col || f.open(sameRows) != col {
		t.Error("a table with the same blocks got a new version of the column")
	}
}

func TestEvictionSkipsPinnedAndRecentColumns(t *testing.T) {
	f := newFixture(t, 1<<20)
	values := makeIntegers(0, 1000)
	pinned, recent, stale := f.newTable(values), f.newTable(values), f.newTable(values)
	pinnedColumn := f.open(pinned)
	_, err := f.cache.Pin(t.Context(), pinnedColumn)
	f.check(err)
	f.expectRows(f.open(recent), 0, values)
	staleColumn := f.open(stale)
	f.expectRows(staleColumn, 0, values)
	f.open(recent)

	f.cache.Evict()
	f.expectResidentTables(pinned, recent)
	f.cache.Evict()
	if f.cache.Evict() {
		t.Error("Evict reported progress with only a pinned column left")
	}
	f.expectResidentTables(pinned)
	f.cache.Unpin(pinnedColumn)
	f.cache.Evict()
	f.expectResidentTables()
	f.expectRows(staleColumn, 0, values)
}

func TestRetainKeepsOpenColumnReadable(t *testing.T) {
	f := newFixture(t, 1<<20)
	values := makeStrings("a", 300, 3)
	kept, dropped := f.newTable(values), f.newTable(values)
	f.expectRows(f.open(kept), 0, values)
	droppedColumn := f.open(dropped)
	f.expectRows(droppedColumn, 0, values)
	f.cache.Retain(func(id uint64) bool { return id == kept.ID })
	f.expectResidentTables(kept)
	f.expectRows(droppedColumn, 0, values)
}

func TestColumnLargerThanLimitIsStreamed(t *testing.T) {
	f := newFixture(t, 16<<10)
	values := withNulls(makeIntegers(1<<40, 20*testChunkRows+5))
	col := f.open(f.newTable(values[:1000], values[1000:]))
	for _, begin := range []int64{0, 3*testChunkRows + 8} {
		if !f.expectRows(col, begin, values) {
			t.Errorf("a column of %d bytes was not streamed", col.Bytes)
		}
	}
	f.expectResidentTables()
}

func TestFailedPinLeavesNothingResident(t *testing.T) {
	f := newFixture(t, 16<<10)
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	small, large := f.open(f.newTable(makeIntegers(0, 10))), f.open(f.newTable(makeIntegers(1<<40, 20*testChunkRows)))
	if _, err := f.cache.Pin(canceled, small); !errors.Is(err, context.Canceled) {
		t.Errorf("Pin returned %v, expected cancellation", err)
	}
	if _, err := f.cache.Pin(t.Context(), large); !errors.Is(err, device.ErrOutOfMemory) {
		t.Errorf("Pin returned %v, expected out of memory", err)
	}
	if allocatedBytes, idleBytes := f.cache.pool.Usage(); allocatedBytes != idleBytes || small.pinCount+large.pinCount != 0 {
		t.Errorf("%d bytes and %d pins remain", allocatedBytes-idleBytes, small.pinCount+large.pinCount)
	}
}

// integerAt returns element i of an array of signed integers of 1, 2, 4 or 8 bytes.
func integerAt(array []byte, width, i int) int64 {
	var word [8]byte
	copy(word[8-width:], array[i*width:])
	return int64(binary.LittleEndian.Uint64(word[:])) >> (64 - 8*width)
}
