package build

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// UnionAll concatenates branches, flattening nested unions.
func (b *PlanBuilder) UnionAll(branches ...logical.Branch) logical.Branch {
	union := &logical.UnionAll{Columns: b.CopyColumns(branches[0].Columns)}
	for _, branch := range branches {
		if inner, ok := branch.Root.(*logical.UnionAll); ok && slices.Equal(inner.Columns, branch.Columns) {
			union.Branches = append(union.Branches, inner.Branches...)
		} else {
			union.Branches = append(union.Branches, branch)
		}
	}
	return logical.Branch{Root: union, Columns: union.Columns}
}

// IntersectOrExcept builds INTERSECT or EXCEPT. It counts the occurrences of each distinct row in left and
// in right, and derives the row's multiplicity from those counts.
func (b *PlanBuilder) IntersectOrExcept(op *sql.SetOperation, left, right Relation) logical.Branch {
	present, absent := expr.Bool(true), expr.Null(column.Bool.Type())
	tagRows := func(r Relation, inLeft, inRight expr.Expr) logical.Branch {
		r.Outputs = slices.Concat(r.Outputs, []Output{{Name: "in_left", Value: inLeft}, {Name: "in_right", Value: inRight}})
		return b.ProjectOutputs(r)
	}
	width := len(left.Outputs)
	union := b.UnionAll(tagRows(left, present, absent), tagRows(right, absent, present))
	leftCount, rightCount := b.NewBigintColumn("left_count"), b.NewBigintColumn("right_count")
	counted := b.Distinct(logical.Branch{Root: union.Root, Columns: union.Columns[:width]},
		expr.Aggregate{Column: leftCount, Op: expr.Count, Arg: union.Columns[width]},
		expr.Aggregate{Column: rightCount, Op: expr.Count, Arg: union.Columns[width+1]})

	switch intersect := op.Operator == sql.Intersect; {
	case op.All && intersect:
		counted.Root = &logical.Expand{Input: counted.Root, Count: b.Funcs.Apply("least", 0, leftCount, rightCount), Index: b.NewBigintColumn("copy")}
	case op.All:
		counted.Root = &logical.Expand{Input: counted.Root, Count: b.Funcs.Apply("-", 0, leftCount, rightCount), Index: b.NewBigintColumn("copy")}
	case intersect:
		counted.Root = Filter(counted.Root, fold.And(b.Funcs.Apply(">", 0, leftCount, fold.Int8(0)), b.Funcs.Apply(">", 0, rightCount, fold.Int8(0))))
	default:
		counted.Root = Filter(counted.Root, b.Funcs.Apply("=", 0, rightCount, fold.Int8(0)))
	}
	return counted
}
