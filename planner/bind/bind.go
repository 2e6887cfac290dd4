// Package bind performs semantic analysis: it resolves a statement's names, types and functions, and builds its
// logical plan. Subqueries remain in their expressions, for the planner to decorrelate.
//
// This package has the parts that recurse over syntax:
//
//	queryBinder       SELECT, VALUES, set operations and WITH
//	fromBinder        FROM items, joins and views; tableFunctionBinder binds functions in FROM
//	dmlBinder         INSERT, UPDATE and DELETE
//	exprBinder        the scalar expressions of one clause, with callBinder, comparisonBinder and recordBinder
//	groupBinder       GROUP BY, grouping sets and the aggregates of one SELECT
//	windowBinder      the window specifications of one SELECT
//	nameScope         the range variables and CTEs that a clause can see, and column resolution
//	relationResolver  catalog lookups, with the dependencies and accesses that they record
//
// What needs only bound operands is in subpackages, which do not import this one: fold (constant folding), coerce
// (literals, parameters and casts), overload (function resolution), build (operators and hoisted operands),
// compare (rows and IN lists), special (COALESCE and its like) and mysql. Aggregate, window and set-returning
// functions are defined in function/aggregate, function/window and function/table.
//
// Errors are raised as panics (see package binderr), which the exported functions return.
package bind

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/aggregate"
	"github.com/gsqld/gsqld/function/table"
	"github.com/gsqld/gsqld/function/window"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// Env is the environment that names are resolved in.
type Env struct {
	Catalog   catalog.Resolver
	Functions *function.Env
	// Context, if set, can cancel the binding.
	Context context.Context
	// Stored is set if the text will be stored and bound again, as that of a view or a default is.
	Stored bool
	// Widening is set while a write widens its target's numeric columns.
	Widening ScaleWidening
}

// Params are a statement's parameters. A nil *Params is for a statement that can have none.
type Params = coerce.Params

// Result is a bound query.
type Result struct {
	Query  logical.Query
	Fields []column.Field
	// Uses has the IDs of the tables and views that the statement itself names.
	Uses []uint64
	// Volatile is set if the statement calls a volatile function.
	Volatile bool
	// Unqualified has the names that the statement itself gives without a schema, other than those of CTEs.
	Unqualified []sql.Name
	// Accesses has every read and write of a table or view, including those within views.
	Accesses []Access
	// Bytes estimates the memory of the query's plan, with its views expanded and its constants folded.
	Bytes int64
}

// Access is one use of a table or view, for the caller to check against privileges.
type Access struct {
	Relation catalog.Relation
	// Via is the view whose text names the relation, or nil if the statement itself does.
	Via *catalog.View
	// Command is SELECT, INSERT, UPDATE or DELETE.
	Command string
}

// Query binds a query.
func Query(env Env, query *sql.Query, params *Params) (_ *Result, err error) {
	defer sqlerr.Catch(&err)
	stmt := newStatement(env, params)
	return stmt.buildResult(stmt.newQueryBinder().bindQuery(query)), nil
}

// Routines returns the sorted names of the aggregate, window and set-returning functions.
func Routines() (aggregates, windows, setReturning []string) {
	return aggregate.ListNames(), window.ListNames(), table.ListNames()
}
