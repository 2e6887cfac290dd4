package logical

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/planner/expr"
)

// IsUnique reports whether a key or a grouping proves that no two of n's rows are equal in the given
// columns. NULL counts as equal to NULL.
func IsUnique(n Node, columns expr.Set) bool {
	switch n := n.(type) {
	case *Scan:
		return slices.ContainsFunc(n.Table.Keys, func(key catalog.Key) bool {
			return !slices.ContainsFunc(key.Columns, func(tableIndex int) bool {
				index := slices.Index(n.Indexes, tableIndex)
				return index < 0 || !columns.Has(n.Columns[index]) || !key.Primary && n.Table.Stats[tableIndex].NullCount > 0
			})
		})
	case *Aggregate:
		return expr.SetOf(listAssignedColumns(n.Keys)...).IsSubsetOf(columns)
	case *Filter, *Project, *Sort, *Limit, *Window, *PartitionAggregate:
		return IsUnique(n.Inputs()[0], columns)
	case *Join:
		return n.Kind != Full && IsUnique(n.Left, columns) && (!n.Kind.KeepsRight() || n.Kind == Single || HasAtMostOneMatch(n))
	default:
		return false
	}
}

// HasAtMostOneMatch reports whether no left row of a join can match two right rows.
func HasAtMostOneMatch(n *Join) bool {
	var keys expr.Set
	right := OutputSet(n.Right)
	for _, condition := range n.Conditions {
		if eq, ok := expr.AsEquiJoinPredicate(condition, right); ok && !expr.IsVolatile(condition) {
			if c, isColumn := eq.Right.(*expr.Column); isColumn {
				keys.Add(c)
			}
		}
	}
	return IsUnique(n.Right, keys)
}
