package column

import (
	"slices"

	"github.com/gsqld/gsqld/internal/wide"
)

// BatchRows is how many rows a batch should hold to stay in a core's cache. Any size is valid.
const BatchRows = 2048

// Element is the Go type of a PhysicalType.
type Element interface {
	int64 | float64 | wide.Int128 | string
}

// Vector is a sequence of values of one type. The slice of the type's PhysicalType holds them.
type Vector struct {
	Type    Type
	Ints    []int64
	Floats  []float64
	Int128s []wide.Int128
	Strings []string
	// Nulls is empty, or has an entry for each value. The value under a NULL means nothing.
	Nulls []bool
}

// NewVector returns n zero values.
func NewVector(t Type, n int) *Vector {
	v := &Vector{Type: t}
	v.Reset(n)
	return v
}

// VectorOf returns a vector of the given values, which have type t.
func VectorOf(t Type, values ...Value) *Vector {
	v := &Vector{Type: t}
	for _, value := range values {
		v.Append(value)
	}
	return v
}

// Elements returns the slice that holds v's values. T must be the Go type of its PhysicalType.
func Elements[T Element](v *Vector) []T {
	var values []T
	switch p := any(&values).(type) {
	case *[]int64:
		*p = v.Ints
	case *[]float64:
		*p = v.Floats
	case *[]wide.Int128:
		*p = v.Int128s
	case *[]string:
		*p = v.Strings
	}
	return values
}

// Len returns the number of values.
func (v *Vector) Len() int { return len(v.Ints) + len(v.Floats) + len(v.Int128s) + len(v.Strings) }

// Reset makes v hold n unspecified values and no NULL, reusing its memory.
func (v *Vector) Reset(n int) {
	switch v.Type.Physical() {
	case PhysicalInt64:
		v.Ints = slices.Grow(v.Ints[:0], n)[:n]
	case PhysicalFloat64:
		v.Floats = slices.Grow(v.Floats[:0], n)[:n]
	case PhysicalInt128:
		v.Int128s = slices.Grow(v.Int128s[:0], n)[:n]
	case PhysicalString:
		v.Strings = slices.Grow(v.Strings[:0], n)[:n]
	}
	v.Nulls = v.Nulls[:0]
}

// IsNull reports whether value i is NULL.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) > 0 && v.Nulls[i] }

// SetNull makes value i NULL.
func (v *Vector) SetNull(i int) {
	v.padNulls()
	v.Nulls[i] = true
}

func (v *Vector) padNulls() { v.Nulls = append(v.Nulls, make([]bool, v.Len()-len(v.Nulls))...) }

// Value returns value i.
func (v *Vector) Value(i int) Value {
	value := Value{Type: v.Type, Null: v.IsNull(i)}
	switch physicalType := v.Type.Physical(); {
	case value.Null:
	case physicalType == PhysicalInt64:
		value.Int = v.Ints[i]
	case physicalType == PhysicalFloat64:
		value.Float = v.Floats[i]
	case physicalType == PhysicalInt128:
		value.Int128 = v.Int128s[i]
	default:
		value.Str = v.Strings[i]
	}
	return value
}

// Append adds a value of v's type.
func (v *Vector) Append(value Value) {
	switch v.Type.Physical() {
	case PhysicalInt64:
		v.Ints = append(v.Ints, value.Int)
	case PhysicalFloat64:
		v.Floats = append(v.Floats, value.Float)
	case PhysicalInt128:
		v.Int128s = append(v.Int128s, value.Int128)
	case PhysicalString:
		v.Strings = append(v.Strings, value.Str)
	}
	if value.Null || len(v.Nulls) > 0 {
		v.padNulls()
		v.Nulls[len(v.Nulls)-1] = value.Null
	}
}

// AppendVector adds all of other, which has v's type.
func (v *Vector) AppendVector(other *Vector) {
	if len(other.Nulls) > 0 {
		v.padNulls()
		v.Nulls = append(v.Nulls, other.Nulls...)
	}
	v.Ints = append(v.Ints, other.Ints...)
	v.Floats = append(v.Floats, other.Floats...)
	v.Int128s = append(v.Int128s, other.Int128s...)
	v.Strings = append(v.Strings, other.Strings...)
	if len(v.Nulls) > 0 {
		v.padNulls()
	}
}

// Slice returns values [from, to), sharing v's memory.
func (v *Vector) Slice(from, to int) *Vector {
	return &Vector{
		Type: v.Type, Ints: sliceIfPresent(v.Ints, from, to), Floats: sliceIfPresent(v.Floats, from, to),
		Int128s: sliceIfPresent(v.Int128s, from, to), Strings: sliceIfPresent(v.Strings, from, to), Nulls: sliceIfPresent(v.Nulls, from, to),
	}
}

// sliceIfPresent returns values[from:to], or nil if values is empty.
func sliceIfPresent[T any](values []T, from, to int) []T {
	if len(values) == 0 {
		return nil
	}
	return values[from:to:to]
}

// Batch is a set of rows, with a vector for each column. It may have rows and no columns.
type Batch struct {
	Rows    int
	Columns []*Vector
}

// Slice returns rows [from, to), sharing b's memory.
func (b *Batch) Slice(from, to int) *Batch {
	columns := make([]*Vector, len(b.Columns))
	for i, v := range b.Columns {
		columns[i] = v.Slice(from, to)
	}
	return &Batch{Rows: to - from, Columns: columns}
}

// Emit receives a stream's batches in order, one call at a time. It may keep a batch but not change
// it, and the sender does not touch it again. An error from it ends the stream with that error.
type Emit func(*Batch) error
