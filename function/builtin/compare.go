package builtin

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/array"
	"github.com/gsqld/gsqld/function/number"
	"github.com/gsqld/gsqld/internal/pgjson"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// comparisonOverloads declares the comparisons of the types that are ordered by their physical representation.
func comparisonOverloads() []function.Overload {
	overloads := slices.Concat(number.DeclareComparisons(column.Name, column.Text), number.DeclareComparisons(column.Text, column.Name))
	for _, k := range []column.TypeID{
		column.Time, column.UUID, column.JSONB, column.OID, column.Name, column.InternalChar, column.Int2Vector, column.OIDVector, anyArray,
	} {
		overloads = slices.Concat(overloads, number.DeclareComparisons(k, k), number.DeclareGreatestLeast(k))
	}
	for _, k := range column.AllTypeIDs() {
		if k.IsOIDAlias() { // They compare as OIDs, but greatest keeps their kind.
			overloads = append(overloads, number.DeclareGreatestLeast(k)...)
		}
	}
	overloads = append(overloads, slices.DeleteFunc(number.DeclareComparisons(column.XID, column.XID), func(o function.Overload) bool {
		return !isEquality(o.Name)
	})...)
	for i, o := range overloads {
		overloads[i].Build = func(env *function.Env, args []function.Arg) (*function.Function, error) {
			if err := checkComparable(o.Name, args[0].Type.ID); err != nil {
				return nil, err
			}
			return o.Build(env, args)
		}
	}
	return overloads
}

func isEquality(name string) bool { return name == "=" || name == "<>" }

func checkComparable(name string, k column.TypeID) error {
	switch {
	case k.Element() == column.JSONB && !isEquality(name):
		return sqlerr.Unsupported("ordering values of type %s", k)
	case k.Element() == column.JSON, !number.IsComparison(name):
		return k.CheckKey()
	default:
		return nil
	}
}

// adaptComparisonOperand adapts cast, which may be nil, that converts an operand to t. Integers and strings
// are compared without a cast, so that the planner sees a plain column and can use its statistics.
func adaptComparisonOperand(cast *function.Function, t column.Type) (column.Type, *function.Function) {
	if key := comparisonKey(t); key != nil {
		if cast != nil {
			both := function.Compose(cast, t, key)
			both.Name, both.Args, both.Result = key.Name, cast.Args, key.Result
			key = both
		}
		return key.Result, key
	}
	if cast == nil {
		return t, nil
	}
	if from := cast.Args[0]; cast.BinaryCoercible && (from.ID.IsInteger() || from.ID.IsText()) {
		return from, nil
	}
	return cast.Result, number.NewSaturatingCast(cast)
}

// comparisonKey returns the function that normalizes values of type t so that equal values have equal bytes,
// or nil if none is needed.
func comparisonKey(t column.Type) *function.Function {
	key := &function.Function{Result: t.Element()}
	switch element := t.ID.Element(); {
	case element == column.JSONB:
		key.Eval = function.Map1(pgjson.NormalizeForComparison)
	case t.ID == column.Interval.Array():
		key.Result = column.NumericType(0, 0)
		key.Eval = function.MapValues(func(args []column.Value) (column.Value, error) {
			return column.Value{Int128: column.UnpackInterval(args[0].Int128).Length()}, nil
		})
	case t.ID.IsArray() && element.Physical() == column.PhysicalFloat64:
		key.Eval = function.MapInfallible1(func(v float64) float64 { return v + 0 }) // -0 + 0 is 0.
	default:
		return nil
	}
	if key.Args = []column.Type{t.Element()}; t.ID.IsArray() {
		key = array.Elementwise(key)
	}
	key.Name, key.Args = "comparison_key", []column.Type{t}
	return key
}
