package catalog

import (
	"sync/atomic"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// Sequence is the sequence of a serial or identity column. All versions of the table share it, so
// transactions do not wait for each other, and a rollback does not return values.
type Sequence struct {
	// First is the first value, which is Start unless RESTART WITH or setval gave another.
	Start, First, Step int64
	// Identity is false for a serial column. Always is GENERATED ALWAYS.
	Identity, Always bool
	// Name is the explicit name of the sequence. If it is empty, the name is derived from the column's.
	Name string
	// AllocatedCount is the number of values allocated so far.
	AllocatedCount atomic.Int64
	// Log holds a SequenceLog once the sequence is on disk. Package storage sets it.
	Log atomic.Value
}

// SequenceLog prevents a sequence from repeating a value after a crash.
type SequenceLog interface {
	// Reserve returns once the value of AllocatedCount on disk is at least allocatedCount.
	Reserve(allocatedCount int64) error
}

// CloneRestarted returns a copy of c that starts at first and has allocated no value.
func (c *Sequence) CloneRestarted(first int64) *Sequence {
	return &Sequence{Start: c.Start, First: first, Step: c.Step, Identity: c.Identity, Always: c.Always, Name: c.Name}
}

// Allocate fills out with the next values.
func (c *Sequence) Allocate(out *column.Vector) error {
	allocatedCount := c.AllocatedCount.Add(int64(len(out.Ints)))
	if log, ok := c.Log.Load().(SequenceLog); ok {
		if err := log.Reserve(allocatedCount); err != nil {
			return err
		}
	}
	first, limits := allocatedCount-int64(len(out.Ints)), out.Type.Range()
	for i := range out.Ints {
		value := wide.Mul64(first+int64(i), c.Step).Add(wide.From64(c.First))
		if value.Less(limits.Min) || limits.Max.Less(value) {
			return sqlerr.New(sqlerr.SequenceLimitExceeded, "a generated number is out of range for type %s", out.Type)
		}
		out.Ints[i] = int64(value.Lo)
	}
	return nil
}
