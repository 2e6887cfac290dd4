package eval

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
)

// Slot is one column of one chunk. It is inherited from another chunk, backed by a stored block, or
// set for every batch.
type Slot struct {
	chunk *DataChunk
	// values is valid if epoch equals the chunk's. It points to buffer or to a borrowed vector.
	values *column.Vector
	epoch  uint64
	buffer column.Vector

	// source is the slot that this one inherits, through mapping.
	source  *Slot
	mapping *rowMapping

	// Row 0 of the chunk is row blockStart of block.
	block      *encoding.Block
	blockStart int
}

// Set makes values the slot's values for the current batch.
func (s *Slot) Set(values *column.Vector) { s.values, s.epoch = values, s.chunk.epoch }

// SetSlice makes the slot a view of v from row start on, for the current batch.
func (s *Slot) SetSlice(v *column.Vector, start int) {
	s.buffer = *v.Slice(start, start+s.chunk.rowCount)
	s.Set(&s.buffer)
}

// SetBlock backs the slot with block from row start on. Nothing is decoded until the slot is read.
func (s *Slot) SetBlock(block *encoding.Block, start int) { s.block, s.blockStart = block, start }

// Allocate sets the slot to a reused vector with one unspecified value per row, and returns the
// vector for the caller to fill.
func (s *Slot) Allocate() *column.Vector {
	s.buffer.Reset(s.chunk.rowCount)
	s.Set(&s.buffer)
	return &s.buffer
}

// Vector materializes the column. The result is read-only, and valid until the chunk's next batch.
func (s *Slot) Vector() *column.Vector {
	if s.isMaterialized() {
		return s.values
	}
	source, mapping := s.traceSource(false)
	switch {
	case mapping.rowIndexes == nil:
		if !source.isMaterialized() {
			source.block.Decode(source.blockStart, source.blockStart+source.chunk.rowCount, &source.buffer)
			source.Set(&source.buffer)
		}
		s.Set(source.values)
		return s.values
	case !source.isMaterialized():
		source.block.Gather(&s.buffer, source.blockStart, mapping.rowIndexes)
	case mapping.padded:
		column.GatherPadded(&s.buffer, source.values, mapping.rowIndexes)
	default:
		column.Gather(&s.buffer, source.values, mapping.rowIndexes)
	}
	s.Set(&s.buffer)
	return s.values
}

// StoredIntegers returns the location of the current rows in a block of narrow integers, as its filter
// methods take it. block is nil if there is no such block, or if a nearer chunk has the values.
func (s *Slot) StoredIntegers() (block *encoding.Block, start int, rowIndexes []int32) {
	source, mapping := s.traceSource(false)
	if source.block == nil || !source.block.CanFilterIntegers() {
		return nil, 0, nil
	}
	return source.block, source.blockStart, mapping.rowIndexes
}

// BuildSide returns the join build side in which the column originates, and the column's vector in
// it. rows is nil if the column originates elsewhere.
func (s *Slot) BuildSide() (rows *column.Batch, values *column.Vector) {
	origin := s.getDefiningSlot()
	return origin.chunk.buildRows, origin.values
}

// OriginRowIndexes maps the current rows to those of the chunk in which the column originates; nil is the identity.
func (s *Slot) OriginRowIndexes() []int32 {
	_, mapping := s.traceSource(true)
	return mapping.rowIndexes
}

func (s *Slot) isMaterialized() bool { return s.epoch == s.chunk.epoch }

// getDefiningSlot returns the slot that defines the column.
func (s *Slot) getDefiningSlot() *Slot {
	for s.source != nil {
		s = s.source
	}
	return s
}

// traceSource returns the column's origin and the mapping to its rows. Unless toOrigin is true, it
// stops at the first materialized slot.
func (s *Slot) traceSource(toOrigin bool) (*Slot, *composedMapping) {
	slot, mapping := s, &s.chunk.identity
	for slot.source != nil && (toOrigin || !slot.isMaterialized()) {
		slot, mapping = slot.source, mapping.extend(slot.mapping, s.chunk.epoch)
	}
	return slot, mapping
}
