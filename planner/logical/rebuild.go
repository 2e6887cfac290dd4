package logical

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
)

// NewFilter returns input under the conditions, if there are any.
func NewFilter(input Node, conditions ...expr.Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return &Filter{Input: input, Conditions: conditions}
}

// NewProject returns input under the assignments, if there are any.
func NewProject(input Node, assignments ...expr.Assignment) Node {
	if len(assignments) == 0 {
		return input
	}
	return &Project{Input: input, Assignments: assignments}
}

// NewCTE returns a CTE with all of root's columns.
func NewCTE(name string, root Node) *CTE {
	return &CTE{Name: name, Branch: Branch{Root: root, Columns: root.Output()}}
}

// Scan returns a scan of the CTE in which columns[i] is its column i.
func (s *CTE) Scan(columns []*expr.Column) *CTEScan {
	indexes := make([]int, len(columns))
	for i := range indexes {
		indexes[i] = i
	}
	return &CTEScan{Source: s, Columns: columns, Indexes: indexes}
}

func copyWith[T any](n *T, change func(*T)) *T {
	edited := *n
	change(&edited)
	return &edited
}

// WithInputs returns a copy of n with the given inputs, or n itself if they are unchanged.
func WithInputs(n Node, inputs ...Node) Node {
	if slices.Equal(inputs, n.Inputs()) {
		return n
	}
	switch n := n.(type) {
	case *Filter:
		return copyWith(n, func(n *Filter) { n.Input = inputs[0] })
	case *Project:
		return copyWith(n, func(n *Project) { n.Input = inputs[0] })
	case *Expand:
		return copyWith(n, func(n *Expand) { n.Input = inputs[0] })
	case *Aggregate:
		return copyWith(n, func(n *Aggregate) { n.Input = inputs[0] })
	case *Sort:
		return copyWith(n, func(n *Sort) { n.Input = inputs[0] })
	case *Limit:
		return copyWith(n, func(n *Limit) { n.Input = inputs[0] })
	case *Window:
		return copyWith(n, func(n *Window) { n.Input = inputs[0] })
	case *PartitionAggregate:
		return copyWith(n, func(n *PartitionAggregate) { n.Input = inputs[0] })
	case *RecursiveCTE:
		return copyWith(n, func(n *RecursiveCTE) { n.UnionAll = *WithInputs(&n.UnionAll, inputs...).(*UnionAll) })
	case *Join:
		return copyWith(n, func(n *Join) { n.Left, n.Right = inputs[0], inputs[1] })
	case *UnionAll:
		branches := slices.Clone(n.Branches)
		for i := range branches {
			branches[i].Root = inputs[i]
		}
		return &UnionAll{Branches: branches, Columns: n.Columns}
	default:
		return n
	}
}

// MapInputs returns n with change applied to each input.
func MapInputs(n Node, change func(Node) Node) Node {
	inputs := n.Inputs()
	for i, input := range inputs {
		inputs[i] = change(input)
	}
	return WithInputs(n, inputs...)
}

// Transform rebuilds a tree bottom-up, applying change to each node. It enters neither subqueries nor
// CTEs.
func Transform(n Node, change func(Node) Node) Node {
	return change(MapInputs(n, func(input Node) Node { return Transform(input, change) }))
}

// MapExpressions returns n with change applied to each of its own expressions. Where n requires a
// column, such as a sort key, change must return a column.
func MapExpressions(n Node, change func(expr.Expr) expr.Expr) Node {
	switch n := n.(type) {
	case *Filter:
		return copyWith(n, func(n *Filter) { n.Conditions = expr.Map(n.Conditions, change) })
	case *Join:
		return copyWith(n, func(n *Join) { n.Conditions = expr.Map(n.Conditions, change) })
	case *Project:
		return copyWith(n, func(n *Project) { n.Assignments = mapValues(n.Assignments, change) })
	case *Expand:
		return copyWith(n, func(n *Expand) { n.Count = change(n.Count) })
	case *Aggregate:
		return copyWith(n, func(n *Aggregate) {
			n.Keys, n.Aggregates = mapValues(n.Keys, change), mapAggregates(n.Aggregates, change)
		})
	case *PartitionAggregate:
		return copyWith(n, func(n *PartitionAggregate) {
			n.Keys, n.Aggregates = expr.MapColumns(n.Keys, change), mapAggregates(n.Aggregates, change)
		})
	case *Window:
		return copyWith(n, func(n *Window) {
			n.Keys = expr.MapKeys(n.Keys, change)
			n.Lookups = updateCopies(n.Lookups, func(l *Lookup) { l.mapExpressions(change) })
		})
	case *Sort:
		return copyWith(n, func(n *Sort) { n.Keys = expr.MapKeys(n.Keys, change) })
	case *UnionAll:
		return copyWith(n, func(n *UnionAll) {
			n.Branches = updateCopies(n.Branches, func(b *Branch) { b.Columns = expr.MapColumns(b.Columns, change) })
		})
	case *RecursiveCTE:
		return copyWith(n, func(n *RecursiveCTE) { n.UnionAll = *MapExpressions(&n.UnionAll, change).(*UnionAll) })
	default:
		return n
	}
}

// Substitute replaces the columns that any node of a tree reads.
func Substitute(n Node, s expr.Substitution) Node {
	return Transform(n, func(n Node) Node { return MapExpressions(n, s.Apply) })
}

// Clone copies root, which must have no subqueries, with new columns. It also returns the substitution
// from the old columns to the new.
func Clone(root Node, columns *expr.ColumnAllocator) (Node, expr.Substitution) {
	renamed := expr.Substitution{}
	replaceColumn := func(c **expr.Column) {
		if old := *c; old != nil {
			*c = columns.New(old.Name, old.T)
			renamed[old.ID] = *c
		}
	}
	clone := Transform(root, func(n Node) Node { return MapExpressions(redefineColumns(n, replaceColumn), renamed.Apply) })
	return clone, renamed
}

// redefineColumns returns a copy of n with replaceColumn applied to each column that it defines.
func redefineColumns(n Node, replaceColumn func(**expr.Column)) Node {
	assignment := func(a *expr.Assignment) { replaceColumn(&a.Column) }
	aggregate := func(a *expr.Aggregate) { replaceColumn(&a.Column) }
	switch n := n.(type) {
	case *Scan:
		return copyWith(n, func(n *Scan) {
			n.Columns = updateCopies(n.Columns, replaceColumn)
			replaceColumn(&n.Position)
		})
	case *VirtualScan:
		return copyWith(n, func(n *VirtualScan) { n.Columns = updateCopies(n.Columns, replaceColumn) })
	case *CTEScan:
		return copyWith(n, func(n *CTEScan) { n.Columns = updateCopies(n.Columns, replaceColumn) })
	case *UnionAll:
		return copyWith(n, func(n *UnionAll) { n.Columns = updateCopies(n.Columns, replaceColumn) })
	case *RecursiveCTE:
		return copyWith(n, func(n *RecursiveCTE) { n.Columns = updateCopies(n.Columns, replaceColumn) })
	case *WorkingTableScan:
		return copyWith(n, func(n *WorkingTableScan) { n.Columns = updateCopies(n.Columns, replaceColumn) })
	case *Series:
		return copyWith(n, func(n *Series) { replaceColumn(&n.Index) })
	case *Expand:
		return copyWith(n, func(n *Expand) { replaceColumn(&n.Index) })
	case *Join:
		return copyWith(n, func(n *Join) { replaceColumn(&n.Mark) })
	case *Project:
		return copyWith(n, func(n *Project) { n.Assignments = updateCopies(n.Assignments, assignment) })
	case *Aggregate:
		return copyWith(n, func(n *Aggregate) {
			n.Keys, n.Aggregates = updateCopies(n.Keys, assignment), updateCopies(n.Aggregates, aggregate)
		})
	case *PartitionAggregate:
		return copyWith(n, func(n *PartitionAggregate) { n.Aggregates = updateCopies(n.Aggregates, aggregate) })
	case *Window:
		return copyWith(n, func(n *Window) {
			n.Positions = updateCopies(n.Positions, func(p *expr.Position) { replaceColumn(&p.Column) })
			n.Lookups = updateCopies(n.Lookups, func(l *Lookup) { replaceColumn(&l.Column) })
		})
	default:
		return n
	}
}

func mapValues(assignments []expr.Assignment, change func(expr.Expr) expr.Expr) []expr.Assignment {
	return updateCopies(assignments, func(a *expr.Assignment) { a.Value = change(a.Value) })
}

func mapAggregates(aggregates []expr.Aggregate, change func(expr.Expr) expr.Expr) []expr.Aggregate {
	return updateCopies(aggregates, func(a *expr.Aggregate) { *a = a.Map(change) })
}

func updateCopies[T any](items []T, change func(*T)) []T {
	changed := slices.Clone(items)
	for i := range changed {
		change(&changed[i])
	}
	return changed
}
