package column

import (
	"slices"
	"testing"
)

func TestGatherAndScatterKeepNullFlagsAligned(t *testing.T) {
	a, b, null := TextValue("a"), TextValue("b"), Null(Text.Type())
	dense, nullable, out := VectorOf(a.Type, a, b), VectorOf(a.Type, a, null), &Vector{Type: a.Type}
	check := func(operation string, expected ...Value) {
		t.Helper()
		var actual []Value
		for i := range out.Len() {
			actual = append(actual, out.Value(i))
		}
		if !slices.Equal(actual, expected) {
			t.Fatalf("%s gave %v, expected %v", operation, actual, expected)
		}
	}
	AppendGather(out, dense, []int32{1, 1})
	AppendGather(out, nullable, []int32{1, 0})
	AppendGather(out, dense, []int32{0})
	check("AppendGather", b, b, null, a, a)
	Scatter(out, dense, []int32{2, 4})
	check("Scatter over a NULL", b, b, a, a, b)
	GatherPadded(out, dense, []int32{NoRow, 1})
	check("GatherPadded", null, b)
	Gather(out, dense, []int32{0, 0, 1})
	check("Gather", a, a, b)
	Scatter(out, nullable, []int32{2, 0})
	check("Scatter of a NULL", null, a, a)
}
