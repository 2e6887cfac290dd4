// Package json declares the functions, operators and casts on json and jsonb. Both are held as text,
// and any subvalue of a jsonb's text is a jsonb's text too, so the two share their bodies. None has a
// device body.
package json

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/pgjson"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Short names, for signatures.
const (
	json  = column.JSON
	jsonb = column.JSONB
	text  = column.Text
)

// Family returns the package's functions.
func Family() function.Family {
	return function.Family{
		Overloads: slices.Concat(declareAccessors(json), declareAccessors(jsonb), declareBuilders(json), declareBuilders(jsonb),
			declareSetReturning(json), declareSetReturning(jsonb), declareSetOperators(), declareEditors()),
		Cast: findCast,
	}
}

func listParams(params ...column.TypeID) []column.TypeID { return params }

// rowFunc is a function of one row.
type rowFunc func(args []column.Value) (column.Value, error)

// declare returns an overload that may fail or give NULL.
func declare(name string, params []column.TypeID, result column.TypeID, eval rowFunc) function.Overload {
	return function.Fixed(name, params, function.Function{
		Result: result.Type(), CanFail: true, CanReturnNull: true, Eval: function.MapValues(eval),
	})
}

func findCast(_ *function.Env, from, to column.Type) (*function.Function, function.CastContext) {
	switch k := to.ID; {
	case from.ID == json && k == jsonb:
		return &function.Function{CanFail: true, Eval: function.Map1(pgjson.Normalize)}, function.Assignment
	case from.ID == jsonb && k == json:
		return &function.Function{BinaryCoercible: true}, function.Assignment
	case from.ID == jsonb && (k == column.Bool || k == column.Numeric || k.IsInteger() || k.Physical() == column.PhysicalFloat64):
		eval := function.MapValues(func(args []column.Value) (column.Value, error) { return toScalar(args[0].Str, to) })
		return &function.Function{CanFail: true, Eval: eval}, function.Explicit
	default:
		return nil, function.Explicit
	}
}

func toScalar(document string, to column.Type) (column.Value, error) {
	if found := pgjson.GetTypeName(document); to.ID == column.Bool && found != "boolean" || to.ID != column.Bool && found != "number" {
		return column.Value{}, sqlerr.New(sqlerr.InvalidParameterValue, "cannot cast jsonb %s to type %s", found, to.ID)
	}
	if to.ID.IsInteger() {
		rounded, err := pgcodec.Parse(column.NumericType(column.MaxDigits, 0), document, nil)
		if err != nil {
			return rounded, err
		}
		document = rounded.Int128.String()
	}
	return pgcodec.Parse(to, document, nil)
}
