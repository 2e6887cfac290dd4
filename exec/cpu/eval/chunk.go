// Package eval evaluates expressions and filters on batches of rows.
//
// An expression is compiled, once per worker, to closures over a DataChunk. Nothing in this package
// is safe for concurrent use.
//
// # Late materialization
//
// An operator that drops or repeats rows copies no values. It derives a DataChunk whose rows map to
// those of its input. A column is materialized when it is first read, through the composed mappings,
// from the nearest chunk that has its values or else from the stored block. So only the columns that
// are read are decoded, and only for the rows that reach the reader.
//
// # Filters
//
// A predicate yields a selection vector, not booleans, and each conjunct sees only the rows that
// passed the previous ones. A comparison with a constant tests the stored narrow integers, and skips
// blocks by their zone maps. A predicate on one dictionary-encoded string column runs once per
// dictionary entry. AND, OR, CASE and COALESCE short-circuit per row, so an operand raises no error
// for a row that is already decided.
//
// # Function calls
//
// A function body runs on sub-batches that are sized by their duration and result bytes. Cancellation
// and the memory limit are checked between them. Wide rows also shorten the worker's batches.
package eval

import (
	"fmt"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
)

// DataChunk is the current batch of rows at one point of one worker's pipeline.
type DataChunk struct {
	worker   *Worker
	rowCount int
	// epoch is incremented for each batch. A result that was cached in another epoch is stale.
	epoch uint64
	slots map[expr.ID]*Slot
	// parent maps rows to the input chunk. In a join's output, build maps them to the build side.
	parent, build *rowMapping
	// buildRows is set if the chunk is the entire build side of a join.
	buildRows *column.Batch
	// identity is the composition of no mappings, and the root of the cached compositions.
	identity composedMapping
	// commonCalls holds the calls compiled so far, for common subexpression elimination.
	commonCalls []commonCall
}

// NewDataChunk returns a chunk without columns, whose expressions run on worker.
func NewDataChunk(worker *Worker) *DataChunk {
	return &DataChunk{worker: worker, epoch: 1, slots: map[expr.ID]*Slot{}}
}

// NewBuildChunk returns the chunk of a join's build side, in which columns[i] is rows.Columns[i].
// It is only an argument for DeriveJoined.
func NewBuildChunk(rows *column.Batch, columns []*expr.Column) *DataChunk {
	chunk := NewDataChunk(nil)
	chunk.buildRows = rows
	chunk.StartBatch(rows.Rows)
	for i, c := range columns {
		chunk.Define(c).Set(rows.Columns[i])
	}
	return chunk
}

// Derive returns a chunk that inherits the columns of c. SetSelection or SetRowIndexes gives it its rows.
func (c *DataChunk) Derive() *DataChunk {
	child := NewDataChunk(c.worker)
	child.parent = &rowMapping{source: c}
	return child
}

// DeriveJoined returns a chunk that inherits the columns of both c and build. If padded is true, its
// build row indexes may be column.NoRow.
func (c *DataChunk) DeriveJoined(build *DataChunk, padded bool) *DataChunk {
	child := c.Derive()
	child.build = &rowMapping{source: build, padded: padded}
	return child
}

// Worker returns the worker that owns the chunk.
func (c *DataChunk) Worker() *Worker { return c.worker }

// RowCount returns the number of rows in the current batch.
func (c *DataChunk) RowCount() int { return c.rowCount }

// StartBatch starts a batch of rowCount rows, and invalidates the values of the previous batch.
func (c *DataChunk) StartBatch(rowCount int) {
	c.rowCount = rowCount
	c.epoch++
}

// SetRowIndexes starts a batch whose row i is row rowIndexes[i] of the parent. The chunk retains
// rowIndexes until its next batch.
func (c *DataChunk) SetRowIndexes(rowIndexes []int32) {
	c.parent.rowIndexes = rowIndexes
	c.StartBatch(len(rowIndexes))
}

// SetSelection is SetRowIndexes for a selection vector. Selecting every row makes the mapping the identity.
func (c *DataChunk) SetSelection(selection []int32) {
	c.SetRowIndexes(selection)
	if len(selection) == c.parent.source.rowCount {
		c.parent.rowIndexes = nil
	}
}

// SetBuildRowIndexes sets the build row of each row of a chunk from DeriveJoined.
func (c *DataChunk) SetBuildRowIndexes(rowIndexes []int32) { c.build.rowIndexes = rowIndexes }

// Define adds a column that originates in this chunk. The caller sets its slot for every batch.
func (c *DataChunk) Define(col *expr.Column) *Slot {
	slot := &Slot{chunk: c, buffer: column.Vector{Type: col.T}}
	c.slots[col.ID] = slot
	return slot
}

// DefineAll calls Define for each of columns.
func (c *DataChunk) DefineAll(columns []*expr.Column) []*Slot {
	slots := make([]*Slot, len(columns))
	for i, col := range columns {
		slots[i] = c.Define(col)
	}
	return slots
}

// DefineAlias makes alias share the slot of target, without materializing it.
func (c *DataChunk) DefineAlias(alias, target *expr.Column) { c.slots[alias.ID] = c.Slot(target) }

// Slot returns the slot of col, which the chunk must define or inherit.
func (c *DataChunk) Slot(col *expr.Column) *Slot {
	slot := c.findSlot(col)
	if slot == nil {
		panic(fmt.Sprintf("the plan reads column %s (%d) where it is not defined", col.Name, col.ID))
	}
	return slot
}

// Slots calls Slot for each of columns.
func (c *DataChunk) Slots(columns []*expr.Column) []*Slot {
	slots := make([]*Slot, len(columns))
	for i, col := range columns {
		slots[i] = c.Slot(col)
	}
	return slots
}

func (c *DataChunk) findSlot(col *expr.Column) *Slot {
	if slot, ok := c.slots[col.ID]; ok {
		return slot
	}
	for _, mapping := range []*rowMapping{c.build, c.parent} {
		if mapping == nil {
			continue
		}
		if source := mapping.source.findSlot(col); source != nil {
			slot := c.Define(col)
			slot.source, slot.mapping, slot.buffer.Type = source, mapping, source.buffer.Type
			return slot
		}
	}
	return nil
}

// CloneStrings gives the current rows' strings their own memory, in each column that has a slot in c.
func (c *DataChunk) CloneStrings() {
	for _, slot := range c.slots {
		if slot.buffer.Type.Physical() == column.PhysicalString {
			shared := column.Batch{Rows: c.rowCount, Columns: []*column.Vector{slot.Vector()}}
			slot.Set(shared.CloneStrings().Columns[0])
		}
	}
}

// AppendRows copies the current rows of chunk to batch, from slots[i] to batch.Columns[i].
func AppendRows(batch *column.Batch, chunk *DataChunk, slots []*Slot) {
	batch.Rows += chunk.rowCount
	for i, slot := range slots {
		batch.Columns[i].AppendVector(slot.Vector())
	}
}
