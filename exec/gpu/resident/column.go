package resident

import (
	"context"
	"math"
	"runtime"
	"slices"
	"time"
	"weak"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Column is one version of a table's column on the device. Its dictionary is resident while it is open;
// its chunks may be evicted unless it is pinned.
type Column struct {
	// Width is the size of a value, of a code into Dictionary, or of an offset if a string column has
	// no dictionary.
	Width      int
	Nullable   bool
	Dictionary *Dictionary
	// Bytes is the size of all chunks.
	Bytes int64

	key              columnKey
	typeID           column.TypeID
	rows             int64
	blocks           []blockID
	plans            []chunkPlan
	dictionaryMemory *pool.Arena

	// The cache's mutex guards the rest.
	// matchedTable caches the last table that matchesTable found to have these blocks.
	matchedTable weak.Pointer[catalog.Table]
	// refCount counts queries, plus one while this is the column's latest version.
	refCount, pinCount int
	lastUse            time.Time
	// chunks[i] is nil if that chunk is not resident. Once all are, chunkTables has their addresses.
	chunks      []*chunk
	chunkTables Arrays
	tableMemory *pool.Arena
}

// Arrays has the addresses of a chunk's values and, if the column is nullable, of its NULL flag bytes.
// For a whole column it has the addresses of the two chunk tables.
type Arrays struct{ Values, Nulls device.Ptr }

// chunk is shared by the versions of a column that have the same ranges in it.
type chunk struct {
	Arrays
	memory   *pool.Arena
	refCount int
}

// blockID identifies a block without keeping it alive. A query's snapshot does that.
type blockID = weak.Pointer[encoding.Block]

// blockRange is rows [from, to) of a block, which start at row chunkOffset of their chunk.
type blockRange struct {
	block                 blockID
	from, to, chunkOffset int
}

// chunkPlan lists the block ranges that make up a chunk.
type chunkPlan struct {
	ranges []blockRange
	rows   int
	// stringStarts has, for plain strings, the prefix sums of the ranges' string bytes.
	stringStarts []int
}

func (p *chunkPlan) paddedRows() int {
	return (p.rows + codegen.VectorRows - 1) / codegen.VectorRows * codegen.VectorRows
}

// isPlainString reports whether the column is stored as offsets and bytes.
func (col *Column) isPlainString() bool {
	return col.typeID.Physical() == column.PhysicalString && col.Dictionary == nil
}

// chunkBytes returns the bytes of a chunk's values, and of its NULL flags.
func (col *Column) chunkBytes(plan *chunkPlan) (values, nulls int64) {
	if values = int64(plan.paddedRows() * col.Width); col.isPlainString() {
		values = int64((plan.rows+1)*col.Width + plan.stringStarts[len(plan.ranges)])
	}
	return values, int64(plan.paddedRows()) * column.BoolInt(col.Nullable)
}

// describeColumn chooses a column's encoding, consistent with its previous version, which may be nil.
func describeColumn(ctx context.Context, table *catalog.Table, index, chunkRows int, previous *Column) (*Column, error) {
	t, stats := table.Field(index).Type, table.Stats[index]
	col := &Column{key: columnKey{table.ID, index}, typeID: t.ID, rows: table.Rows, Nullable: stats.NullCount > 0}
	for _, segment := range table.Segments {
		col.addBlock(weak.Make(segment.Blocks[index]), segment.Rows, chunkRows)
	}
	switch {
	case t.Physical() != column.PhysicalString:
	case previous == nil:
		col.Dictionary = extendDictionary(ctx, nil, table, index)
	case previous.Dictionary != nil:
		col.Dictionary = extendDictionary(ctx, previous.Dictionary, table, index)
	}
	switch {
	case col.Dictionary != nil:
		col.Width = col.Dictionary.Range().Width()
	case col.isPlainString():
		if err := col.measureStrings(ctx, previous); err != nil {
			return nil, err
		}
	default:
		col.Width = codegen.ColumnProperties{Type: t, Range: stats.Range}.Width()
	}
	if ctx.Err() != nil { // The work above may be incomplete.
		return nil, context.Cause(ctx)
	}
	for i := range col.plans {
		values, nulls := col.chunkBytes(&col.plans[i])
		col.Bytes += values + nulls
	}
	col.chunks = make([]*chunk, len(col.plans))
	return col, nil
}

func (col *Column) addBlock(block blockID, rows, chunkRows int) {
	col.blocks = append(col.blocks, block)
	for from := 0; from < rows; {
		if len(col.plans) == 0 || col.plans[len(col.plans)-1].rows == chunkRows {
			col.plans = append(col.plans, chunkPlan{})
		}
		last := &col.plans[len(col.plans)-1]
		to := min(rows, from+chunkRows-last.rows)
		last.ranges = append(last.ranges, blockRange{block, from, to, last.rows})
		last.rows += to - from
		from = to
	}
}

// sharesChunk reports whether a previous version has the same rows in chunk i.
func (col *Column) sharesChunk(previous *Column, i int) bool {
	return previous != nil && i < len(previous.plans) && slices.Equal(previous.plans[i].ranges, col.plans[i].ranges)
}

// measureStrings computes the layout of plain strings, and chooses the width of their offsets.
func (col *Column) measureStrings(ctx context.Context, previous *Column) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range col.plans {
		plan := &col.plans[i]
		if col.sharesChunk(previous, i) && previous.isPlainString() {
			plan.stringStarts = previous.plans[i].stringStarts
			continue
		}
		group.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			sqlerr.TrapFaults()
			plan.stringStarts = make([]int, len(plan.ranges)+1)
			for j := 0; j < len(plan.ranges) && ctx.Err() == nil; j++ {
				p := plan.ranges[j]
				plan.stringStarts[j+1] = plan.stringStarts[j] + countStringBytes(p.block.Value(), p.from, p.to)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	col.Width = 4
	for _, plan := range col.plans {
		if (plan.rows+1)*4+plan.stringStarts[len(plan.ranges)] > math.MaxInt32 {
			col.Width = 8
		}
	}
	return nil
}

// matchesTable reports whether col has the rows of a table's column. The caller holds the cache's mutex.
func (col *Column) matchesTable(table *catalog.Table) bool {
	if col.matchedTable.Value() == table {
		return true
	}
	same := col.typeID == table.Field(col.key.index).Type.ID && slices.EqualFunc(col.blocks, table.Segments,
		func(id blockID, s *catalog.Segment) bool { return id.Value() == s.Blocks[col.key.index] })
	if same {
		col.matchedTable = weak.Make(table)
	}
	return same
}
