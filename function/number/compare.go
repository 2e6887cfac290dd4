package number

import (
	"fmt"
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

// comparison derives an operator from a = b or a < b.
type comparison struct {
	name, device               string
	equality, swapped, negated bool
}

var comparisonOperators = [...]comparison{
	{name: "=", device: "==", equality: true},
	{name: "<>", device: "!=", equality: true, negated: true},
	{name: "<", device: "<"},
	{name: ">", device: ">", swapped: true},
	{name: "<=", device: "<=", swapped: true, negated: true},
	{name: ">=", device: ">=", negated: true},
}

// IsComparison reports whether name is one of the six comparison operators.
func IsComparison(name string) bool {
	return slices.ContainsFunc(comparisonOperators[:], func(c comparison) bool { return c.name == name })
}

// orderedTypes leaves out varchar, which compares as text.
var orderedTypes = [...]column.TypeID{
	column.Bool, column.Int2, column.Int4, column.Int8, column.Numeric, column.Float4, column.Float8,
	column.Text, column.Char, column.Bytea, column.Date, column.Timestamp, column.TimestampTZ, column.Interval,
}

func comparisonOverloads() []function.Overload {
	var overloads []function.Overload
	for _, c := range comparisonOperators {
		for _, k := range orderedTypes {
			overloads = append(overloads, declare(c.build, repeatParam(2, k), c.name)...)
		}
		overloads = append(overloads, mixedFloats(c.build, c.name)...)
	}
	return overloads
}

func (c comparison) build(args []function.Arg) *function.Function {
	t := args[0].Type
	f := &function.Function{Result: column.Bool.Type(), Device: c.deviceBody(t.ID)}
	if t.ID.IsExact() {
		f.ResultRange, f.Unchecked = constantBounds(f.Result.Range()), f.Device
	}
	switch {
	case t.ID == column.Interval:
		f.Eval = compareWith(c, equalIntervals, lessIntervals)
	case t.ID == column.Numeric:
		f.Args, f.Eval = getCommonScaleTypes(args), compareWith(c, equal[wide.Int128], lessInt128s)
	case t.Physical() == column.PhysicalInt64:
		f.Eval = compareWith(c, equal[int64], less[int64])
	case t.Physical() == column.PhysicalFloat64:
		f.Eval = compareWith(c, equalFloats, lessFloats)
	default:
		f.Eval = compareWith(c, equal[string], less[string])
	}
	return f
}

func (c comparison) deviceBody(k column.TypeID) string {
	body := "($1 %s $2)"
	switch {
	case k == column.Interval:
		body = "(span_length($1) %s span_length($2))"
	case k.Physical() == column.PhysicalFloat64:
		body = "(compare_floats($1, $2) %s 0)"
	case k.Physical() == column.PhysicalString && c.equality:
		body = "(equal_strings($1, $2) %s true)"
	case k.Physical() == column.PhysicalString:
		body = "(compare_strings($1, $2) %s 0)"
	}
	return fmt.Sprintf(body, c.device)
}

// compareLoop compares a and b elementwise, and stores each result XOR flip.
type compareLoop[T column.Element] func(a, b []T, out []int64, flip int64)

func compareWith[T column.Element](c comparison, equal, less compareLoop[T]) function.Body {
	run, flip := less, column.BoolInt(c.negated)
	if c.equality {
		run = equal
	}
	return func(args []*column.Vector, out *column.Vector) error {
		a, b, results := operands[T, int64](args, out)
		if c.swapped {
			a, b = b, a
		}
		run(a, b, results, flip)
		return nil
	}
}

func equal[T column.Element](a, b []T, out []int64, flip int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = column.BoolInt(a[i] == b[i]) ^ flip
	}
}

func less[T int64 | string](a, b []T, out []int64, flip int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = column.BoolInt(a[i] < b[i]) ^ flip
	}
}

func lessInt128s(a, b []wide.Int128, out []int64, flip int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		x, y := a[i], b[i]
		out[i] = (column.BoolInt(x.Hi < y.Hi) | column.BoolInt(x.Hi == y.Hi)&column.BoolInt(x.Lo < y.Lo)) ^ flip
	}
}

func equalFloats(a, b []float64, out []int64, flip int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = (column.BoolInt(a[i] == b[i]) | isNaN(a[i])&isNaN(b[i])) ^ flip
	}
}

func lessFloats(a, b []float64, out []int64, flip int64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = (column.BoolInt(a[i] < b[i]) | isNaN(b[i])&^isNaN(a[i])) ^ flip
	}
}

func isNaN(v float64) int64 { return column.BoolInt(math.IsNaN(v)) }

func intervalLength(v wide.Int128) wide.Int128 { return column.UnpackInterval(v).Length() }

func equalIntervals(a, b []wide.Int128, out []int64, flip int64) {
	for i := range out {
		out[i] = column.BoolInt(intervalLength(a[i]) == intervalLength(b[i])) ^ flip
	}
}

func lessIntervals(a, b []wide.Int128, out []int64, flip int64) {
	for i := range out {
		out[i] = column.BoolInt(intervalLength(a[i]).Less(intervalLength(b[i]))) ^ flip
	}
}
