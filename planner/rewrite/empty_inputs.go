package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// eliminateEmptyInputs replaces a subtree under WHERE false or LIMIT 0 with an empty relation. Clients
// send such queries to get a result's column types.
func eliminateEmptyInputs(root logical.Node, columns *expr.ColumnAllocator) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		if !isAlwaysEmpty(n) {
			return n
		}
		return logical.NewProject(&logical.Series{Index: columns.NewBigint("row")}, expr.AssignNulls(n.Output())...)
	})
}

func isAlwaysEmpty(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Limit:
		return n.Count == 0
	case *logical.Filter:
		return slices.ContainsFunc(n.Conditions, func(e expr.Expr) bool { return generic.Is[*expr.Const](e) && !expr.IsBool(e, true) })
	default:
		return false
	}
}
