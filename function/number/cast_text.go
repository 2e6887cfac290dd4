package number

import (
	"fmt"
	"strconv"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
)

// toText has no device body for floats.
func toText(from column.Type) *function.Function {
	if from.ID == column.Bool {
		return &function.Function{
			Eval: function.MapInfallible1(func(v int64) string { return strconv.FormatBool(v != 0) }), Device: "bool_to_text($ctx, $1)",
		}
	}
	f := &function.Function{Eval: func(args []*column.Vector, out *column.Vector) error {
		var buffer []byte
		for i := range out.Strings {
			buffer = pgcodec.AppendText(buffer[:0], args[0].Value(i), nil)
			out.Strings[i] = string(buffer)
		}
		return nil
	}}
	if from.ID.IsExact() {
		f.Device = fmt.Sprintf("exact_to_text($ctx, $1, %d, %t)", from.Scale, from.Trimmed)
	}
	return f
}

// newCastFromText has no device body for floats.
func newCastFromText(to column.Type) *function.Function {
	f := &function.Function{CanFail: true, Eval: func(args []*column.Vector, out *column.Vector) error {
		out.Reset(0)
		for _, s := range args[0].Strings {
			v, err := pgcodec.Parse(to, s, nil)
			if err != nil {
				return err
			}
			out.Append(v)
		}
		return nil
	}}
	switch {
	case to.ID == column.Bool:
		f.Device = "text_to_bool($ctx, $1)"
	case to.ID.IsInteger():
		n := integers[to.ID]
		f.Device = n.formatNarrowingCast("text_to_integer($ctx, $1)")
	case to.ID == column.Numeric:
		f.Device = fmt.Sprintf("text_to_numeric($ctx, $1, %d, %d, %t, %s)",
			to.Digits(), to.Scale, to.IsUnconstrainedNumeric(), getOverflowFault(to).Name)
	}
	return f
}
