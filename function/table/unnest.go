package table

import (
	"sync"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// requireArrayArg checks the number of args and that the first is an array, which it returns.
func requireArrayArg(b *build.ExprBuilder, call *sql.Call, args []expr.Expr, minArgs, maxArgs int) expr.Expr {
	switch {
	case len(args) > 0 && args[0].Type().ID == column.Unknown:
		panic(binderr.AmbiguousFunction(call, args...))
	case len(args) < minArgs || len(args) > maxArgs || !args[0].Type().ID.IsArray():
		panic(binderr.UndefinedFunction(call, args...))
	}
	return b.HoistUnlessConstant(args[0])
}

func unnest(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) Series {
	arrayArg := requireArrayArg(b, call, args, 1, 1)
	element := newElementFunction(arrayArg.Type())
	return Series{
		Count:   b.Cast(b.Call("cardinality", arrayArg), column.Int8),
		ValueAt: func(index expr.Expr) expr.Expr { return fold.Call(element, arrayArg, index) },
	}
}

// newElementFunction returns the function that reads an array's element by its zero-based index. The copies of a
// row are consecutive, so each worker caches the array that it decoded last, also across batches.
func newElementFunction(arrayType column.Type) *function.Function {
	type unpacked struct {
		array    string
		elements column.Vector
	}
	cache := sync.Pool{New: func() any { return &unpacked{elements: column.Vector{Type: arrayType.Element()}} }}
	return &function.Function{
		Name: "element", Args: []column.Type{arrayType, column.Int8.Type()}, Result: arrayType.Element(), CanReturnNull: true,
		Eval: func(args []*column.Vector, out *column.Vector) error {
			last := cache.Get().(*unpacked)
			defer cache.Put(last)
			out.Reset(0)
			for row, index := range args[1].Ints {
				if last.array != args[0].Strings[row] {
					last.elements.Reset(0)
					for element := range args[0].Value(row).All() {
						last.elements.Append(element)
					}
				}
				last.array = args[0].Strings[row] // also if equal, since identical pointers compare in constant time
				if index < int64(last.elements.Len()) {
					out.Append(last.elements.Value(int(index)))
				} else {
					out.Append(column.Null(out.Type))
				}
			}
			return nil
		},
	}
}

func generateSubscripts(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) Series {
	array, reverse := requireArrayArg(b, call, args, 2, 3), expr.Bool(false)
	dimension, err := b.Types.Convert(args[1], column.Int4.Type(), function.Implicit)
	if err == nil && len(args) == 3 {
		reverse, err = b.Types.Convert(args[2], column.Bool.Type(), function.Implicit)
	}
	if err != nil {
		panic(binderr.UndefinedFunction(call, args...))
	}
	reverse = b.HoistUnlessConstant(reverse)
	first := b.HoistUnlessConstant(b.Call("array_lower", array, dimension))
	count := b.HoistUnlessConstant(b.Cast(b.Call("cardinality", array), column.Int8))
	return Series{
		Count: fold.When(fold.Not(fold.Or(fold.IsNull(first), fold.IsNull(reverse))), count),
		ValueAt: func(index expr.Expr) expr.Expr {
			return b.Cast(b.Call("+", first, fold.If(reverse, b.Call("-", b.Call("-", count, fold.Int8(1)), index), index)), column.Int4)
		},
	}
}

// expandArray defines information_schema._pg_expandarray, whose rows are each element x with its ordinal n.
func expandArray(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) Series {
	elements := unnest(b, call, args)
	x, n := elements.ValueAt, func(index expr.Expr) expr.Expr { return b.Cast(b.Call("+", index, fold.Int8(1)), column.Int4) }
	return newRecordSeries(b, elements.Count, Field{Name: "x", ValueAt: x}, Field{Name: "n", ValueAt: n})
}

// splitOptions defines pg_options_to_table, which splits each name=value of an array.
func splitOptions(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) Series {
	if len(args) != 1 || args[0].Type().ID != column.Text.Array() && args[0].Type().ID != column.Unknown {
		panic(binderr.UndefinedFunction(call, args...))
	}
	elements := unnest(b, call, []expr.Expr{b.Cast(args[0], column.Text.Array())})
	matching := func(pattern string) func(expr.Expr) expr.Expr {
		return func(index expr.Expr) expr.Expr {
			return b.Call("substring", elements.ValueAt(index), fold.Text(pattern))
		}
	}
	return newRecordSeries(b, elements.Count,
		Field{Name: "option_name", ValueAt: matching("^[^=]*")}, Field{Name: "option_value", ValueAt: matching("=(.*)")})
}

// listPartitionAncestors defines pg_partition_ancestors. It returns no rows for a relation that is neither
// partitioned nor a partition, which is true of every relation here.
func listPartitionAncestors(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) Series {
	if len(args) == 1 {
		if _, err := b.Types.Convert(args[0], column.RegClass.Type(), function.Implicit); err == nil {
			return Series{Count: fold.Int8(0), ColumnName: "relid", ValueAt: func(expr.Expr) expr.Expr { return fold.NullOf(column.RegClass) }}
		}
	}
	panic(binderr.UndefinedFunction(call, args...))
}

// newRecordSeries returns a series whose value is each record's text. There is no composite type, so the binder
// tracks the fields separately.
func newRecordSeries(b *build.ExprBuilder, count expr.Expr, fields ...Field) Series {
	return Series{Count: count, Fields: fields, ValueAt: func(index expr.Expr) expr.Expr {
		return b.Funcs.FormatRecord(sliceutil.Map(fields, func(field Field) expr.Expr { return field.ValueAt(index) }))
	}}
}

// defineElements defines a function whose scalar overload returns all its values as a text array.
func defineElements(result column.TypeID, columnName string) Definition {
	return func(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) Series {
		texts := defineUnnestOf(call.Name)(b, call, args)
		return Series{Count: texts.Count, ColumnName: columnName, ValueAt: func(index expr.Expr) expr.Expr {
			return b.Cast(texts.ValueAt(index), result)
		}}
	}
}

// defineKeyValuePairs is defineElements for an array of alternating keys and values.
func defineKeyValuePairs(result column.TypeID) Definition {
	return func(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) Series {
		texts := defineUnnestOf(call.Name)(b, call, args)
		key := func(index expr.Expr) expr.Expr { return texts.ValueAt(b.Call("*", index, fold.Int8(2))) }
		value := func(index expr.Expr) expr.Expr {
			return b.Cast(texts.ValueAt(b.Call("+", b.Call("*", index, fold.Int8(2)), fold.Int8(1))), result)
		}
		return newRecordSeries(b, b.Call("/", texts.Count, fold.Int8(2)), Field{Name: "key", ValueAt: key}, Field{Name: "value", ValueAt: value})
	}
}

// defineUnnestOf defines a function as unnest of the result of the scalar function arrayFunction.
func defineUnnestOf(arrayFunction string) Definition {
	return func(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) Series {
		return unnest(b, call, []expr.Expr{b.Funcs.Apply(arrayFunction, call.Position(), args...)})
	}
}
