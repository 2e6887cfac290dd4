package logical

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
)

// Expressions returns the expressions of n itself, excluding those of its inputs.
func Expressions(n Node) []expr.Expr {
	switch n := n.(type) {
	case *Filter:
		return n.Conditions
	case *Join:
		return n.Conditions
	case *Scan, *VirtualScan, *CTEScan, *Series:
		return nil
	}
	var exprs []expr.Expr
	MapExpressions(n, func(e expr.Expr) expr.Expr {
		exprs = append(exprs, e)
		return e
	})
	return exprs
}

// IsVolatile reports whether n, apart from its inputs, evaluates a volatile function.
func IsVolatile(n Node) bool { return slices.ContainsFunc(Expressions(n), expr.IsVolatile) }

// OutputSet returns n's columns as a set.
func OutputSet(n Node) expr.Set {
	var s expr.Set
	addOutput(&s, n)
	return s
}

func addOutput(s *expr.Set, n Node) {
	addDefined(s, n)
	switch n := n.(type) {
	case *Filter:
		addOutput(s, n.Input)
	case *Project:
		addOutput(s, n.Input)
	case *Join:
		if addOutput(s, n.Left); n.Kind.KeepsRight() {
			addOutput(s, n.Right)
		}
	}
}

// addDefined adds the columns that n defines to s. It may also add columns that n passes through.
func addDefined(s *expr.Set, n Node) {
	switch n := n.(type) {
	case *Filter:
	case *Project:
		for _, a := range n.Assignments {
			s.Add(a.Column)
		}
	case *Join:
		if n.Kind == Mark {
			s.Add(n.Mark)
		}
	default:
		for _, c := range n.Output() {
			s.Add(c)
		}
	}
}

// KeepsRight reports whether the join's rows have the right side's columns.
func (k JoinKind) KeepsRight() bool { return k != Semi && k != Anti && k != Mark }

// Walk visits every node of a tree in preorder.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range n.Inputs() {
		Walk(input, visit)
	}
}

// AnyNode reports whether test holds for a node of the tree.
func AnyNode(n Node, test func(Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Inputs(), func(input Node) bool { return AnyNode(input, test) })
}

// ReadsAny reports whether a tree without subqueries reads one of the columns.
func ReadsAny(root Node, columns expr.Set) bool {
	return AnyNode(root, func(n Node) bool { return expr.ReferencedColumns(Expressions(n)...).Overlaps(columns) })
}

// OuterColumns returns the correlated columns of root: those that it reads and does not define. root
// must have no subqueries.
func OuterColumns(root Node) expr.Set {
	var reads, defined expr.Set
	Walk(root, func(n Node) {
		reads.AddReferences(Expressions(n)...)
		addDefined(&defined, n)
	})
	return reads.Without(defined)
}

// HasOneRow reports whether n is proven to produce exactly one row.
func HasOneRow(n Node) bool {
	switch n := n.(type) {
	case *Series:
		return n.Count == 1
	case *Aggregate:
		return len(n.Keys) == 0
	case *Project:
		return HasOneRow(n.Input)
	case *Sort:
		return HasOneRow(n.Input)
	case *Join:
		preservesRowCount := n.Kind == Single || n.Kind == Mark || n.Kind == Inner && len(n.Conditions) == 0 && HasOneRow(n.Right)
		return preservesRowCount && HasOneRow(n.Left)
	default:
		return false
	}
}

// HasAtMostOneRow reports whether n is proven to produce at most one row.
func HasAtMostOneRow(n Node) bool {
	switch n := n.(type) {
	case *Limit:
		return n.Count == 0 || n.Count == 1 || HasAtMostOneRow(n.Input)
	case *Filter, *Project, *Sort:
		return HasAtMostOneRow(n.Inputs()[0])
	default:
		return HasOneRow(n)
	}
}

// Ordering returns the sort keys by which n's rows are ordered, if any. A join that replaces a subquery
// preserves the order of its left input, as the subquery expression did.
func Ordering(n Node) []expr.SortKey {
	switch n := n.(type) {
	case *Sort:
		return n.Keys
	case *Window:
		if n.OrdersOutput {
			return n.Keys
		}
	case *Filter, *Project, *Limit, *Expand, *PartitionAggregate:
		return Ordering(n.Inputs()[0])
	case *Join:
		if n.Kind != Inner && n.Kind != Full && !n.BuildLeft {
			return Ordering(n.Left)
		}
	}
	return nil
}

// IsOrdered reports whether n's rows have the order of a Sort, which may be inside a CTE.
func IsOrdered(n Node) bool {
	switch n := n.(type) {
	case *Sort:
		return true
	case *Window:
		return n.OrdersOutput
	case *CTEScan:
		return IsOrdered(n.Source.Root)
	case *Filter, *Project, *Limit, *Expand, *PartitionAggregate:
		return IsOrdered(n.Inputs()[0])
	case *Join:
		return n.Kind != Inner && n.Kind != Full && !n.BuildLeft && IsOrdered(n.Left)
	default:
		return false
	}
}

// NotNullColumns returns columns of n that the snapshot's data proves to hold no NULL.
func NotNullColumns(n Node) expr.Set {
	switch n := n.(type) {
	case *Scan:
		return selectColumns(n.Columns, func(i int) bool { return n.Table.Stats[n.Indexes[i]].NullCount == 0 })
	case *CTEScan:
		if n.Source.notNull == nil {
			n.Source.notNull = new(NotNullColumns(n.Source.Root))
		}
		return selectColumns(n.Columns, func(i int) bool { return n.Source.notNull.Has(n.Source.Columns[n.Indexes[i]]) })
	case *Series:
		return expr.SetOf(n.Index)
	case *Filter:
		return NotNullColumns(n.Input).Union(expr.NullRejectedColumns(n.Conditions...))
	case *Project:
		notNull := NotNullColumns(n.Input)
		for _, a := range n.Assignments {
			if expr.IsNeverNull(a.Value, notNull) {
				notNull.Add(a.Column)
			}
		}
		return notNull
	case *Expand, *Sort, *Limit, *Window, *PartitionAggregate:
		return NotNullColumns(n.Inputs()[0])
	case *Aggregate:
		return notNullInAggregate(n)
	case *Join:
		return notNullInJoin(n)
	default:
		return nil
	}
}

func notNullInAggregate(n *Aggregate) expr.Set {
	input := NotNullColumns(n.Input)
	return selectColumns(n.Output(), func(i int) bool {
		if i < len(n.Keys) {
			return expr.IsNeverNull(n.Keys[i].Value, input)
		}
		a := n.Aggregates[i-len(n.Keys)]
		return a.Op == expr.Count || len(n.Keys) > 0 && a.Op != expr.List && expr.IsNeverNull(a.Arg, input)
	})
}

func notNullInJoin(n *Join) expr.Set {
	switch n.Kind {
	case Full:
		return nil
	case Inner:
		return NotNullColumns(n.Left).Union(NotNullColumns(n.Right)).Union(expr.NullRejectedColumns(n.Conditions...))
	default:
		return NotNullColumns(n.Left)
	}
}

func selectColumns(columns []*expr.Column, test func(i int) bool) expr.Set {
	var s expr.Set
	for i, c := range columns {
		if test(i) {
			s.Add(c)
		}
	}
	return s
}
