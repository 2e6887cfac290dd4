package column

import "github.com/gsqld/gsqld/internal/sliceutil"

// NoRow is the row index of an outer join's NULL-padded row, and terminates a linked list of rows.
const NoRow = -1

// Gather overwrites out with the values of v at rowIndexes.
func Gather(out, v *Vector, rowIndexes []int32) {
	out.Reset(0)
	AppendGather(out, v, rowIndexes)
}

// AppendGather appends the values of v at rowIndexes to out.
func AppendGather(out, v *Vector, rowIndexes []int32) {
	oldLength := out.Len()
	switch out.Type.Physical() {
	case PhysicalInt64:
		out.Ints = AppendGatherSlice(out.Ints, v.Ints, rowIndexes)
	case PhysicalFloat64:
		out.Floats = AppendGatherSlice(out.Floats, v.Floats, rowIndexes)
	case PhysicalInt128:
		out.Int128s = AppendGatherSlice(out.Int128s, v.Int128s, rowIndexes)
	case PhysicalString:
		out.Strings = AppendGatherSlice(out.Strings, v.Strings, rowIndexes)
	}
	switch {
	case len(v.Nulls) > 0:
		if len(out.Nulls) == 0 {
			out.Nulls = sliceutil.ResizeZeroed(out.Nulls, oldLength)
		}
		out.Nulls = AppendGatherSlice(out.Nulls, v.Nulls, rowIndexes)
	case len(out.Nulls) > 0:
		out.Nulls = sliceutil.Extend(out.Nulls, len(rowIndexes))
		clear(out.Nulls[oldLength:])
	}
}

// Take returns a new vector of the values of v at rowIndexes.
func (v *Vector) Take(rowIndexes []int32) *Vector {
	out := &Vector{Type: v.Type}
	AppendGather(out, v, rowIndexes)
	return out
}

// GatherBatch returns a copy of the rows of columns at rowIndexes.
func GatherBatch(columns []*Vector, rowIndexes []int32) *Batch {
	batch := &Batch{Rows: len(rowIndexes), Columns: make([]*Vector, len(columns))}
	for i, v := range columns {
		batch.Columns[i] = v.Take(rowIndexes)
	}
	return batch
}

// GatherSlice returns the elements of values at indexes, reusing buffer, which may alias indexes.
func GatherSlice[T any](buffer, values []T, indexes []int32) []T {
	buffer = sliceutil.Resize(buffer, len(indexes))
	for i, index := range indexes {
		buffer[i] = values[index]
	}
	return buffer
}

// AppendGatherSlice appends the elements of values at indexes to out.
func AppendGatherSlice[T any](out, values []T, indexes []int32) []T {
	oldLength := len(out)
	out = sliceutil.Extend(out, len(indexes))
	GatherSlice(out[oldLength:], values, indexes)
	return out
}

// GatherPadded is Gather for rowIndexes that may contain NoRow, which yields NULL.
func GatherPadded(out, v *Vector, rowIndexes []int32) {
	out.Reset(len(rowIndexes))
	gatherPaddedSlice(out.Ints, v.Ints, rowIndexes)
	gatherPaddedSlice(out.Floats, v.Floats, rowIndexes)
	gatherPaddedSlice(out.Int128s, v.Int128s, rowIndexes)
	gatherPaddedSlice(out.Strings, v.Strings, rowIndexes)
	out.Nulls = sliceutil.Resize(out.Nulls, len(rowIndexes))
	for i, row := range rowIndexes {
		out.Nulls[i] = row == NoRow || v.IsNull(int(row))
	}
}

func gatherPaddedSlice[T any](out, values []T, rowIndexes []int32) {
	for i := range out {
		if row := rowIndexes[i]; row != NoRow {
			out[i] = values[row]
		}
	}
}

// Scatter writes value i of v to row rowIndexes[i] of out.
func Scatter(out, v *Vector, rowIndexes []int32) {
	scatterSlice(out.Ints, v.Ints, rowIndexes)
	scatterSlice(out.Floats, v.Floats, rowIndexes)
	scatterSlice(out.Int128s, v.Int128s, rowIndexes)
	scatterSlice(out.Strings, v.Strings, rowIndexes)
	switch {
	case len(v.Nulls) > 0:
		if len(out.Nulls) == 0 {
			out.Nulls = sliceutil.ResizeZeroed(out.Nulls, out.Len())
		}
		scatterSlice(out.Nulls, v.Nulls, rowIndexes)
	case len(out.Nulls) > 0:
		for _, row := range rowIndexes {
			out.Nulls[row] = false
		}
	}
}

func scatterSlice[T any](out, values []T, rowIndexes []int32) {
	for i, value := range values {
		out[rowIndexes[i]] = value
	}
}
