package bind

import (
	"slices"
	"strconv"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/window"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// selectList binds ORDER BY and DISTINCT against a query's outputs.
type selectList struct {
	exprs *exprBinder
	// outputs has the visibleCount result columns, followed by those that are only sort keys.
	outputs      []build.Output
	visibleCount int
}

// ordering is ORDER BY with DISTINCT [ON].
type ordering struct {
	keys     []sortKey
	distinct bool
	// distinctOnCount is the number of leading keys that belong to DISTINCT ON.
	distinctOnCount int
}

type sortKey struct {
	sql.OrderItem
	outputIndex int
}

func (o *ordering) hasKey(outputIndex int) bool {
	return slices.ContainsFunc(o.keys, func(k sortKey) bool { return k.outputIndex == outputIndex })
}

func (o *ordering) addKey(key sortKey) {
	if !o.hasKey(key.outputIndex) {
		o.keys = append(o.keys, key)
	}
}

// resolveOrdinal returns the index of the output, out of count, that a constant in ORDER BY or GROUP BY refers to.
func resolveOrdinal(constant *sql.Literal, count int, clause string) int {
	n, err := strconv.ParseInt(constant.Text, 10, 32)
	if constant.Kind != column.Numeric || err != nil {
		panic(binderr.At(constant.Position(), sqlerr.SyntaxError, "non-integer constant in %s", clause))
	}
	if n < 1 || int(n) > count {
		panic(binderr.At(constant.Position(), sqlerr.InvalidColumnReference, "%s position %d is not in select list", clause, n))
	}
	return int(n) - 1
}

// getUnqualifiedName returns the name of e if it is an unqualified column reference, and otherwise "".
func getUnqualifiedName(e sql.Expr) string {
	if ref, ok := e.(*sql.ColumnRef); ok && ref.Table == "" {
		return ref.Name
	}
	return ""
}

// equalOutputs compares by syntax too, because subqueries and volatile calls never compare equal once bound.
func (l *selectList) equalOutputs(a, b build.Output) bool {
	return a.Syntax != nil && l.exprs.scope.equalSyntax(a.Syntax, b.Syntax) || expr.Equal(a.Value, b.Value)
}

// resolveSortKey returns the index of the output that the sort key e refers to, adding one if there is none.
func (l *selectList) resolveSortKey(e sql.Expr, clause string) int {
	found := -1
	if constant, ok := e.(*sql.Literal); ok {
		found = resolveOrdinal(constant, l.visibleCount, clause)
	}
	for i, o := range l.outputs[:l.visibleCount] {
		switch {
		case o.Name != getUnqualifiedName(e):
		case found < 0:
			found = i
		case !l.equalOutputs(o, l.outputs[found]):
			panic(binderr.At(e.Position(), sqlerr.AmbiguousColumn, "%s %q is ambiguous", clause, o.Name))
		}
	}
	if found < 0 {
		l.outputs = append(l.outputs, build.Output{Name: "key", Value: l.exprs.bind(e), Syntax: e})
		last := len(l.outputs) - 1
		if found = slices.IndexFunc(l.outputs[:last], func(o build.Output) bool { return l.equalOutputs(l.outputs[last], o) }); found < 0 {
			return last
		}
		l.outputs = l.outputs[:last]
	}
	return found
}

// bindOrdering binds orderBy and the DISTINCT [ON] of sel.
func (l *selectList) bindOrdering(orderBy []sql.OrderItem, sel *sql.Select) ordering {
	order := ordering{distinct: sel.Distinct}
	for _, item := range orderBy {
		order.addKey(sortKey{item, l.resolveSortKey(item.Expr, "ORDER BY")})
	}
	if sel.Distinct && len(l.outputs) > l.visibleCount {
		panic(binderr.At(binderr.StartOf(l.outputs[l.visibleCount].Syntax), sqlerr.InvalidColumnReference,
			"for SELECT DISTINCT, ORDER BY expressions must appear in select list"))
	}
	var on ordering
	for _, e := range sel.DistinctOn {
		on.addKey(sortKey{sql.OrderItem{Expr: e}, l.resolveSortKey(e, "DISTINCT ON")})
	}
	order.distinctOnCount = len(on.keys)
	for _, key := range on.keys {
		order.addKey(key)
		if slices.IndexFunc(order.keys, func(k sortKey) bool { return k.outputIndex == key.outputIndex }) >= order.distinctOnCount {
			panic(binderr.At(binderr.StartOf(key.Expr), sqlerr.InvalidColumnReference,
				"SELECT DISTINCT ON expressions must match initial ORDER BY expressions"))
		}
	}
	return order
}

// buildPlan computes the outputs over root, removes duplicates and sorts.
func (l *selectList) buildPlan(root logical.Node, order ordering) build.Relation {
	r := build.Relation{Root: root, Outputs: l.outputs}
	if !order.distinct && len(order.keys) == 0 {
		return r
	}
	branch := l.exprs.builder.Plan.ProjectOutputs(r)
	if order.distinct {
		branch = l.exprs.builder.Plan.Distinct(branch)
	}
	if len(order.keys) > 0 {
		branch.Root = buildSort(l.exprs.builder, branch, order)
	}
	r = r.WithColumns(branch)
	for i, o := range l.outputs {
		// An untyped constant that is not a key can still take its type from the enclosing statement.
		if u, ok := o.Value.(*fold.Untyped); ok && u.Param == 0 && !order.distinct && !order.hasKey(i) {
			r.Outputs[i].Value = u
		}
	}
	r.Outputs = r.Outputs[:l.visibleCount]
	return r
}

// buildSort sorts input and, for DISTINCT ON, keeps the first row of each partition.
func buildSort(b *build.ExprBuilder, input logical.Branch, order ordering) logical.Node {
	node := &logical.Sort{Input: input.Root}
	for _, key := range order.keys {
		binderr.Check(input.Columns[key.outputIndex].Type().ID.CheckKey(), binderr.StartOf(key.Expr))
		node.Keys = append(node.Keys, expr.SortKey{Column: input.Columns[key.outputIndex], Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	if order.distinctOnCount == 0 {
		return node
	}
	w := window.New(b, logical.Window{Input: node.Input, Keys: node.Keys, PartitionKeys: order.distinctOnCount, OrdersOutput: true})
	return build.Filter(&w.Node, b.Call("=", w.Row(), w.Partition().Start))
}
