package bind

import (
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/array"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

func (b *exprBinder) bindArrayConstructor(e *sql.Array) expr.Expr {
	if len(e.Elements) == 0 {
		panic(binderr.At(e.Position(), sqlerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[]."))
	}
	return b.builder.Funcs.BuildArray(b.builder.Types.Unify("ARRAY", sliceutil.Map(e.Elements, b.bindArrayElement), e.Elements))
}

// bindCastArrayConstructor binds ARRAY[…]::type[] by casting each element, so they need no common type.
func (b *exprBinder) bindCastArrayConstructor(e *sql.Array, cast *sql.Cast) expr.Expr {
	if len(e.Elements) == 0 {
		return fold.Const(column.ArrayValue(cast.Type, nil))
	}
	elementCast := &sql.Cast{Pos: cast.Pos, Type: cast.Type.Element()}
	return b.builder.Funcs.BuildArray(b.builder.Types.Unify("ARRAY", sliceutil.Map(e.Elements, func(element sql.Expr) expr.Expr {
		return b.builder.Types.BindCast(b.bindArrayElement(element), elementCast)
	}), e.Elements))
}

func (b *exprBinder) bindArrayElement(e sql.Expr) expr.Expr {
	element := b.bind(e)
	if element.Type().ID.IsArray() {
		panic(column.NewMultidimensionalError().At(binderr.StartOf(e)))
	}
	return element
}

func (b *exprBinder) bindSubscript(e *sql.Subscript) expr.Expr {
	arg, pos := b.bind(e.Arg), e.Position()
	bindIndex := func(index sql.Expr, defaultIndex int32) expr.Expr {
		if index == nil {
			return fold.Int4(defaultIndex)
		}
		return b.bindAs(index, "a subscript", column.Int4, function.Assignment)
	}
	switch {
	case arg.Type().ID == column.JSONB && !e.Slice:
		return b.builder.Funcs.Apply("jsonb_extract_path", pos, arg, b.bindJSONKey(e.Low))
	case e.Chained && arg.Type().ID != column.JSONB:
		panic(column.NewMultidimensionalError().At(pos))
	case arg.Type().ID == column.Name && !e.Slice:
		return fold.Call(newNameSubscriptFunction(), arg, bindIndex(e.Low, 0))
	case !arg.Type().ID.IsArray():
		panic(binderr.At(pos, sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", arg.Type().ID))
	case e.Slice:
		return b.builder.Funcs.Apply(array.Slice, pos, arg, bindIndex(e.Low, math.MinInt32), bindIndex(e.High, math.MaxInt32))
	default:
		return b.builder.Funcs.Apply(array.Subscript, pos, arg, bindIndex(e.Low, 0))
	}
}

// newNameSubscriptFunction returns the subscript function of the type name, which PostgreSQL stores as a
// zero-based, zero-padded array of "char".
func newNameSubscriptFunction() *function.Function {
	return &function.Function{
		Name: array.Subscript, Args: []column.Type{column.Name.Type(), column.Int4.Type()}, Result: column.InternalChar.Type(), CanReturnNull: true,
		Eval: function.MapValues(func(args []column.Value) (column.Value, error) {
			name, index := args[0].Str, int(args[1].Int)
			if index < 0 || index >= len(name) {
				return column.Value{Null: index < 0 || index >= int(column.Name.Size())}, nil
			}
			return column.Value{Str: name[index : index+1]}, nil
		}),
	}
}

func (b *exprBinder) bindJSONKey(e sql.Expr) expr.Expr {
	key := b.builder.Types.DefaultToText(b.bind(e))
	if k := key.Type().ID; !k.IsText() && k != column.Int2 && k != column.Int4 {
		panic(binderr.At(binderr.StartOf(e), sqlerr.DatatypeMismatch, "subscript type %s is not supported", k))
	}
	return b.builder.Cast(key, column.Text)
}
