package eval

import (
	"context"

	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
)

// Worker is the state that all the chunks of one goroutine's pipeline share.
type Worker struct {
	Context   context.Context
	Memory    *accounting.Tracker
	BatchSize BatchSizer
}

// maxBatchBytes approximately bounds the stored or repeated strings of one batch, because hashing or
// comparing a batch cannot be interrupted.
const maxBatchBytes = 32 << 20

// BatchSizer chooses the row count of a worker's batches.
type BatchSizer struct {
	// maxRows only decreases, as wide rows are discovered.
	maxRows int
	// nextRows doubles with each batch, up to maxRows. It starts low while the size of computed strings
	// is unknown, and under a LIMIT, so that surplus rows are rarely evaluated and rarely raise errors.
	nextRows int
}

// NewBatchSizer returns a BatchSizer whose batches grow from initialRows to maxRows.
func NewBatchSizer(initialRows, maxRows int) BatchSizer {
	return BatchSizer{maxRows: maxRows, nextRows: initialRows}
}

// MaxRows returns the current upper bound on a batch's row count.
func (s *BatchSizer) MaxRows() int { return s.maxRows }

// LimitForRowBytes lowers the bound so that a batch of rows of rowBytes each fits in maxBatchBytes.
func (s *BatchSizer) LimitForRowBytes(rowBytes int) {
	s.maxRows = min(s.maxRows, max(maxBatchBytes/(rowBytes+1), 1))
}

// NextRowCount returns the row count of the next batch, which is at most availableRows.
func (s *BatchSizer) NextRowCount(availableRows int64) int {
	rowCount := int(min(int64(s.nextRows), int64(s.maxRows), availableRows))
	s.nextRows = min(2*s.nextRows, s.maxRows)
	return rowCount
}
