package rewrite

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// pushDownIntoCTEs filters a materialized CTE by the disjunction of its consumers' single-column
// predicates. A CTE that is scanned for two different years is then computed for only those years.
func pushDownIntoCTEs(root logical.Node) logical.Node {
	g := cteGraph{consumers: map[*logical.CTE][]cteConsumer{}, roots: map[*logical.CTE]logical.Node{}}
	g.sortTopologically(root)
	if len(g.order) == 0 {
		return root
	}
	g.recordConsumers(root)
	for _, cte := range slices.Backward(g.order) {
		if g.roots[cte] = cte.Root; !logical.AnyNode(cte.Root, logical.IsVolatile) {
			if predicates := g.derivePredicates(cte); len(predicates) > 0 {
				g.roots[cte] = pushDown(cte.Root, predicates)
			}
		}
		g.recordConsumers(g.roots[cte])
	}
	return g.rebuild(root, map[*logical.CTE]*logical.CTE{})
}

// cteGraph is the CTEs of a statement, with their consumers and their rewritten trees.
type cteGraph struct {
	// order lists each CTE after those that it reads.
	order     []*logical.CTE
	consumers map[*logical.CTE][]cteConsumer
	roots     map[*logical.CTE]logical.Node
}

// cteConsumer is a scan of a CTE with the conditions directly above it.
type cteConsumer struct {
	scan       *logical.CTEScan
	conditions []expr.Expr
}

func (g *cteGraph) sortTopologically(root logical.Node) {
	logical.Walk(root, func(n logical.Node) {
		if scan, ok := n.(*logical.CTEScan); ok && g.roots[scan.Source] == nil {
			g.roots[scan.Source] = scan.Source.Root
			g.sortTopologically(scan.Source.Root)
			g.order = append(g.order, scan.Source)
		}
	})
}

func (g *cteGraph) recordConsumers(n logical.Node) {
	var conditions []expr.Expr
	if filter, ok := n.(*logical.Filter); ok {
		n, conditions = filter.Input, filter.Conditions
	}
	if scan, ok := n.(*logical.CTEScan); ok {
		g.consumers[scan.Source] = append(g.consumers[scan.Source], cteConsumer{scan, conditions})
	}
	for _, input := range n.Inputs() {
		g.recordConsumers(input)
	}
}

// derivePredicates returns a predicate for each column of cte that every consumer filters on.
func (g *cteGraph) derivePredicates(cte *logical.CTE) (conditions []expr.Expr) {
	consumers := g.consumers[cte]
	for i, c := range cte.Columns {
		var disjuncts []expr.Expr
		for _, consumer := range consumers {
			test := consumer.findPredicateOn(i, c)
			if test == nil || len(consumers) > maxInferredPredicates {
				disjuncts = nil
				break
			}
			if !containsExpr(disjuncts, test) {
				disjuncts = append(disjuncts, test)
			}
		}
		if disjuncts != nil {
			conditions = append(conditions, expr.Conjuncts(factorDisjunction(disjuncts))...)
		}
	}
	return conditions
}

// findPredicateOn returns the consumer's predicate on c, the CTE's column at index, or nil.
func (consumer cteConsumer) findPredicateOn(index int, c *expr.Column) expr.Expr {
	scanColumn := consumer.scan.Columns[slices.Index(consumer.scan.Indexes, index)]
	tests, _ := generic.Partition(consumer.conditions, isMovableWithin(expr.SetOf(scanColumn)))
	if len(tests) == 0 {
		return nil
	}
	return expr.Substitution{scanColumn.ID: c}.Apply(expr.NewAnd(tests...))
}

func (g *cteGraph) rebuild(root logical.Node, rebuilt map[*logical.CTE]*logical.CTE) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		scan, ok := n.(*logical.CTEScan)
		if !ok {
			return n
		}
		if old := scan.Source; rebuilt[old] == nil {
			rebuilt[old] = &logical.CTE{Name: old.Name, Branch: logical.Branch{Root: g.rebuild(g.roots[old], rebuilt), Columns: old.Columns}}
		}
		return rebuilt[scan.Source].Scan(scan.Columns)
	})
}
