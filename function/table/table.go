// Package table defines the set-returning functions, which may be called in FROM and in a select list. A
// definition expands a call into a Series: an expression for the number of rows, and one for the value at each
// index. Expand evaluates series with logical.Expand, so that the engines need no code for any of them.
//
// To add a set-returning function, add an entry to definitions. Functions that read files or the server's state
// are not here: the catalog provides those, as catalog.TableFunction.
package table

import (
	"maps"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// Definition checks the bound arguments args of call, and returns its series. It builds expressions with b.
type Definition func(b *build.ExprBuilder, call *sql.Call, args []expr.Expr) Series

var definitions = map[string]Definition{
	"generate_series":        generateSeries,
	"generate_subscripts":    generateSubscripts,
	"unnest":                 unnest,
	"_pg_expandarray":        expandArray,
	"pg_options_to_table":    splitOptions,
	"pg_partition_ancestors": listPartitionAncestors,

	"string_to_table":       defineUnnestOf("string_to_array"),
	"regexp_split_to_table": defineUnnestOf("regexp_split_to_array"),
	"regexp_matches":        defineElements(column.Text.Array(), ""),

	"json_object_keys":          defineElements(column.Text, ""),
	"jsonb_object_keys":         defineElements(column.Text, ""),
	"json_array_elements":       defineElements(column.JSON, "value"),
	"jsonb_array_elements":      defineElements(column.JSONB, "value"),
	"json_array_elements_text":  defineElements(column.Text, "value"),
	"jsonb_array_elements_text": defineElements(column.Text, "value"),
	"json_each":                 defineKeyValuePairs(column.JSON),
	"jsonb_each":                defineKeyValuePairs(column.JSONB),
	"json_each_text":            defineKeyValuePairs(column.Text),
	"jsonb_each_text":           defineKeyValuePairs(column.Text),
}

// Find returns the definition of the set-returning function name, or nil.
func Find(name string) Definition { return definitions[name] }

// ListNames returns the names of all set-returning functions, sorted.
func ListNames() []string { return slices.Sorted(maps.Keys(definitions)) }

// Series is the expansion of a call of a set-returning function.
type Series struct {
	// Count is the number of values. If it is nil, there is a value for every row that the other calls produce.
	Count expr.Expr
	// ValueAt returns the value at a zero-based index below Count.
	ValueAt func(index expr.Expr) expr.Expr
	// Fields is set for a function that returns records.
	Fields []Field
	// ColumnName, if set, names the single column in FROM, instead of the alias.
	ColumnName string

	// The binder sets the remaining fields.

	Syntax *sql.Call
	// Hoisted has the arguments that are computed once for each input row.
	Hoisted []expr.Assignment
	// Column holds the values.
	Column *expr.Column
}

// Field is one field of the records that a function returns.
type Field struct {
	Name    string
	ValueAt func(index expr.Expr) expr.Expr
}

// Expand joins each row of input to the values of calls, which advance in lockstep until the longest ends.
func Expand(b *build.PlanBuilder, input logical.Node, calls []Series) logical.Node {
	if len(calls) == 0 {
		return input
	}
	index := b.NewBigintColumn("index")
	var arguments, values []expr.Assignment
	var counts []expr.Expr
	for _, call := range calls {
		if call.Count != nil && !slices.Contains(counts, call.Count) {
			counts = append(counts, call.Count)
		}
	}
	for _, call := range calls {
		value := call.ValueAt(index)
		if len(counts) > 1 && call.Count != nil {
			value = fold.If(b.Funcs.Apply("<", 0, index, call.Count), value, expr.Null(value.Type()))
		}
		arguments = append(arguments, call.Hoisted...)
		values = append(values, expr.Assignment{Column: call.Column, Value: value})
	}
	count := b.Funcs.Reduce("greatest", 0, counts)
	if one, ok := input.(*logical.Series); ok && one.Count == 1 && len(arguments) == 0 && !fold.IsVariable(count) {
		return build.Project(&logical.Series{Count: max(0, count.(*expr.Const).Value.Int), Index: index}, values)
	}
	return build.Project(&logical.Expand{Input: build.Project(input, arguments), Count: count, Index: index}, values)
}
