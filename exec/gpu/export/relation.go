// Package export copies a relation out of the GPU engine's own layout: into Arrow buffers on the device
// ([ToArrow]), or into vectors on the host ([Download]).
//
// Kernels write the Arrow buffers, in an allocation that belongs to the export alone. Only array
// columns pass through the host.
package export

import (
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/lib"
)

// Launcher runs kernels on the stream of the query that owns a relation.
type Launcher interface {
	lib.Launcher
	// ReleaseScratch waits for the stream, and frees all that AllocateScratch has returned.
	ReleaseScratch() error
	// ResetControl clears the fault and the counters of the query's Control.
	ResetControl() error
	// Synchronize waits for the stream, and returns the query's Control or the error that it reports.
	Synchronize() (lib.Control, error)
}

// Relation is rows in device memory.
type Relation struct {
	Columns  []Column
	RowCount int64
}

// Column is an array of values and, if it is nullable, an array with a NULL flag byte for each value.
type Column struct {
	codegen.ColumnProperties
	Values, Nulls device.Ptr
	// DictionaryStrings is the array of Str of a dictionary-encoded column.
	DictionaryStrings device.Ptr
}

// SkipRows returns the column without its first rowCount rows.
func (c Column) SkipRows(rowCount int64) Column {
	c.Values = c.Values.Plus(rowCount * int64(c.Width()))
	if c.Nullable {
		c.Nulls = c.Nulls.Plus(rowCount)
	}
	return c
}

func (c Column) newKernelArgs(rowCount int64) lib.ColumnArgs {
	return lib.ColumnArgs{RowCount: rowCount, Values: c.Values, Nulls: c.Nulls, Width: int64(c.Width()), Dictionary: c.DictionaryStrings}
}
