// Package vecops has vectorized primitives on selection vectors, bitmaps and vectors.
//
// Two kinds of []int32 identify rows. A selection vector is distinct row indexes in ascending order.
// A rowIndexes slice maps output row i to source row rowIndexes[i], in any order and with repeats.
package vecops

import (
	"bytes"
	"strings"
	"unsafe"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/wide"
)

// Integer is the Go type of a stored or decoded integer.
type Integer interface{ int8 | int16 | int32 | int64 }

// BoolToInt returns 1 for true and 0 for false. It compiles without a branch, so a loop that advances
// its output index by the result has no branch mispredictions.
func BoolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// AsBytes reinterprets flags as bytes, so that the SIMD functions of package bytes can search them.
func AsBytes(flags []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))
}

// HasNull reports whether any value of v is NULL.
func HasNull(v *column.Vector) bool { return bytes.IndexByte(AsBytes(v.Nulls), 1) >= 0 }

// NewVectors returns an empty vector of each type.
func NewVectors(types []column.Type) []*column.Vector {
	vectors := make([]*column.Vector, len(types))
	for i, t := range types {
		vectors[i] = &column.Vector{Type: t}
	}
	return vectors
}

// NewLargeVector returns rowCount zero values without touching their pages, so that parallel workers
// take the page faults. Vector.Reset would write every page in one uninterruptible call.
func NewLargeVector(t column.Type, rowCount int) *column.Vector {
	v := &column.Vector{Type: t}
	switch t.Physical() {
	case column.PhysicalInt64:
		v.Ints = make([]int64, rowCount)
	case column.PhysicalFloat64:
		v.Floats = make([]float64, rowCount)
	case column.PhysicalInt128:
		v.Int128s = make([]wide.Int128, rowCount)
	case column.PhysicalString:
		v.Strings = make([]string, rowCount)
	}
	return v
}

// ElementBytes returns the size of one vector element of type t, excluding a string's contents.
func ElementBytes(t column.Type) int64 {
	if physicalType := t.Physical(); physicalType == column.PhysicalInt128 || physicalType == column.PhysicalString {
		return 16
	}
	return 8
}

// CloneStrings replaces each string of v with a copy that has its own allocation, and clears those under NULLs.
func CloneStrings(v *column.Vector) {
	for i, s := range v.Strings {
		if v.IsNull(i) {
			s = ""
		}
		v.Strings[i] = strings.Clone(s)
	}
}
