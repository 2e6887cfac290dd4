package builtin

import (
	"fmt"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/array"
	"github.com/gsqld/gsqld/function/identifier"
	"github.com/gsqld/gsqld/function/text"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// Cast returns the conversion to exactly the type to, or nil if from is that type already.
func Cast(env *function.Env, from, to column.Type, context function.CastContext) (*function.Function, error) {
	if from == to {
		return nil, nil
	}
	cast := findCastWithModifier(env, from, to, context)
	if cast == nil {
		return nil, sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", from.ID, to.ID)
	}
	cast.Name, cast.Args, cast.Result = function.CastName, []column.Type{from}, to
	env.MakeCancelable(cast)
	return cast, nil
}

// findCastWithModifier extends a family's cast with the type modifier of to: a length or a fractional-second
// precision.
func findCastWithModifier(env *function.Env, from, to column.Type, context function.CastContext) *function.Function {
	if from.ID.IsArray() && to.ID == to.ID.Array() {
		return arrayCast(env, from, to, context)
	}
	source, target, allowed := from, to, context
	if from.ID == column.Unknown {
		source, allowed = column.Text.Type(), function.Explicit
	}
	if to.ID.IsText() {
		target = column.Text.Type()
	}
	if !from.ID.IsArray() && !to.ID.IsArray() {
		source.DroppedDigits, target.DroppedDigits = 0, 0
	}
	switch cast := findCast(env, source, target, allowed); {
	case cast == nil, to.ID.IsArray():
		return cast
	case to.ID == column.Name:
		if from.ID == column.Bool { // Only text, varchar and char spell a boolean out.
			cast, _ = findIOCast(env, source, target)
		}
		return function.Compose(cast, target, &function.Function{Eval: function.MapInfallible1(column.TruncateName)})
	case to.ID.IsText() && !source.ID.IsText():
		return text.ApplyLength(cast, source.ID.Type(), to, context)
	case to.ID.IsText():
		return text.ApplyLength(cast, source, to, context)
	case to.DroppedDigits > from.DroppedDigits:
		return function.Compose(cast, target, roundSeconds(to))
	default:
		return cast
	}
}

func arrayCast(env *function.Env, from, to column.Type, context function.CastContext) *function.Function {
	cast, err := Cast(env, from.Element(), to.Element(), context)
	switch {
	case err != nil:
		return nil
	case cast == nil, cast.BinaryCoercible && (cast.Result.Physical() == column.PhysicalString || from.ID == to.ID):
		return &function.Function{BinaryCoercible: true, Monotone: true}
	default:
		return array.Elementwise(cast)
	}
}

func roundSeconds(to column.Type) *function.Function {
	unit, origin := int64(wide.Pow10(int(to.DroppedDigits)).Lo), to.RoundingOrigin()
	f := &function.Function{
		Monotone: true, Eval: function.Map1(to.RoundSeconds),
		Device: fmt.Sprintf("(((i64)$1 + ($1 < %[1]d ? -%[3]d : %[3]d) - %[1]d) / %[2]d * %[2]d + %[1]d)", origin, unit, unit/2),
	}
	if to.ID != column.Time {
		f.CanFail, f.Device = true, "time_valid($ctx, "+f.Device+")"
	}
	return f
}

func findCast(env *function.Env, from, to column.Type, context function.CastContext) *function.Function {
	if from == to {
		return &function.Function{BinaryCoercible: true, Monotone: true}
	}
	for _, family := range families() {
		if family.Cast == nil {
			continue
		}
		if cast, needs := family.Cast(env, from, to); cast != nil && needs <= context {
			return cast
		}
	}
	return nil
}

// findIOCast converts any type to or from text through its text input and output functions.
func findIOCast(env *function.Env, from, to column.Type) (*function.Function, function.CastContext) {
	zone := time.UTC
	if env != nil && env.Zone != nil {
		zone = env.Zone
	}
	context := function.Explicit
	switch {
	case from.ID == column.InternalChar, from.ID == column.NodeTree, to.ID == column.RegClass:
		context = function.Implicit
	case to.ID == column.Text, to.ID == column.InternalChar:
		context = function.Assignment
	}
	switch {
	case to.ID == column.Text && from.ID.IsStoredAsText():
		return &function.Function{BinaryCoercible: true, Monotone: true}, context
	case to.ID == column.Text:
		return &function.Function{Eval: function.MapValues(func(args []column.Value) (column.Value, error) {
			return column.TextValue(string(pgcodec.AppendText(nil, args[0], zone))), nil
		})}, context
	case from.ID.IsText():
		return &function.Function{CanFail: true, Eval: function.MapValues(func(args []column.Value) (column.Value, error) {
			input := args[0].Str
			if from.ID == column.Char {
				input = string(pgcodec.AppendText(nil, args[0], zone))
			}
			v, err := pgcodec.Parse(to, input, zone)
			if err != nil {
				return v, err
			}
			return identifier.ResolveAlias(env, v)
		})}, context
	default:
		return nil, context
	}
}
