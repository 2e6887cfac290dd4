package text

import (
	"fmt"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// findCast returns the casts among the string types. ApplyLength then applies the target's length.
func findCast(_ *function.Env, from, to column.Type) (*function.Function, function.CastContext) {
	switch {
	case from.ID.IsText() && to.ID.IsText():
		return &function.Function{BinaryCoercible: true, Monotone: true}, function.Implicit
	case from.ID == bytea && to.ID.IsText():
		show := func(s string) string { return string(pgcodec.AppendText(nil, column.Value{Type: from, Str: s}, nil)) }
		return &function.Function{Eval: function.MapInfallible1(show), Device: "text_hex($ctx, $1, true)"}, function.Assignment
	case from.ID.IsText() && to.ID == bytea:
		parse := func(s string) (string, error) {
			v, err := pgcodec.Parse(to, s+strings.Repeat(" ", countPadding(s, paddedWidth(from))), nil)
			return v.Str, err
		}
		return &function.Function{CanFail: true, Eval: function.Map1(parse)}, function.Explicit
	default:
		return nil, function.Explicit
	}
}

// ApplyLength extends toText, a cast to text, to produce the string type to. An explicit cast truncates a value that
// is too long; any other cast fails unless only spaces are lost.
func ApplyLength(toText *function.Function, from, to column.Type, context function.CastContext) *function.Function {
	f := toText
	if to.Length > 0 && (from.Length == 0 || from.Length > to.Length) {
		truncate := context == function.Explicit
		f = appendCastStep(f, fmt.Sprintf("text_fit($ctx, %%s, %d, %t)", to.Length, truncate), func(s string) (string, error) {
			kept := s[:skipChars(s, int64(to.Length))]
			if !truncate && len(strings.TrimRight(s, " ")) > len(kept) {
				return "", sqlerr.New(errTooLongForType.Code, "value too long for type %s", to)
			}
			return kept, nil
		})
		f.CanFail = f.CanFail || !truncate
	}
	if to.ID == char && (from.ID != char || !f.BinaryCoercible) {
		f = appendCastStep(f, "text_trim_blanks(%s, false, true)", func(s string) (string, error) { return strings.TrimRight(s, " "), nil })
	}
	return f
}

// appendCastStep returns a cast that applies step, or device on the GPU, to the result of first.
func appendCastStep(first *function.Function, device string, step func(string) (string, error)) *function.Function {
	finish := function.Map1(step)
	if first.BinaryCoercible {
		return &function.Function{Eval: finish, Device: fmt.Sprintf(device, "$1")}
	}
	f := &function.Function{CanFail: first.CanFail, Eval: func(args []*column.Vector, out *column.Vector) error {
		if err := first.Eval(args, out); err != nil {
			return err
		}
		return finish([]*column.Vector{out}, out)
	}}
	if first.Device != "" {
		f.Device, f.DeviceData = fmt.Sprintf(device, first.Device), first.DeviceData
	}
	return f
}
