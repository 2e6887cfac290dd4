// Package shard is the distributed planner: it splits a query over hash-partitioned tables into steps.
// A step runs on every shard or on one server, and may read the complete results of earlier steps.
// There is no repartitioning, so a join of partitioned tables must be co-located.
//
// Each server computes the split independently and runs its own step. The split therefore depends only
// on the query, the tables' definitions and the Layout, and never on a table's rows.
package shard

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/rewrite"
)

// Layout has the index of each table's shard key, by the table's ID. Rows whose keys are equal, or
// both NULL, must lie on the same shard, whichever tables they are of.
type Layout map[uint64]int

// Replicated is the Layout entry of a table whose rows are all on every server.
const Replicated = -1

// CanBeKey reports whether a column of this kind can be a shard key.
func CanBeKey(k column.TypeID) bool { return keyDomain(k) != column.Unknown }

// keyDomain returns the same type for all types whose equal values are on the same shard.
func keyDomain(k column.TypeID) column.TypeID {
	switch k {
	case column.Int2, column.Int4, column.Int8:
		return column.Int8
	case column.Text, column.Varchar:
		return column.Text
	case column.Date:
		return k
	default:
		return column.Unknown
	}
}

// Plan is a split query. The last step gives its result, and every other is read by a later one.
type Plan struct {
	Steps []*Step

	columns *expr.ColumnAllocator
	env     *function.Env
}

// Step is a part of a query.
type Step struct {
	// Number counts from 1.
	Number int
	// OnShards is set if the result is the union of all shards' rows. Otherwise any one server produces
	// it.
	OnShards bool
	// Inputs has the numbers of the steps whose results this one reads, and Tables the IDs of its tables.
	Inputs []int
	Tables []uint64

	root logical.Node
	// output has the columns of the result. Until the plan is pruned, that is all of root's.
	output []*expr.Column
}

// Split returns the steps that give q's result, or 0A000 with the reason why there are none.
func Split(ctx context.Context, q logical.Query, layout Layout, env *function.Env) (_ *Plan, err error) {
	if q, err = rewrite.Normalize(ctx, q, env); err != nil {
		return nil, err
	}
	defer sqlerr.Catch(&err)
	s := &splitter{
		Plan: &Plan{columns: q.Columns, env: env}, layout: layout,
		ctes: map[*logical.CTE]splitCTE{}, distributions: map[logical.Node]distribution{},
	}
	result := s.splitColocated(q.Root)
	if logical.IsOrdered(result.node) {
		result = s.gather(result)
	}
	s.addStep(result).output = q.Output
	s.prune()
	s.recordStepInputs()
	return s.Plan, nil
}

func newUnsupportedError(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "cannot split the query across shards: "+format, args...)
}
