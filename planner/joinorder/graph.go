package joinorder

import (
	"math/bits"
	"slices"

	"github.com/gsqld/gsqld/planner/estimate"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// relationSet is a bit set of indexes into joinGraph.relations.
type relationSet uint64

const maxRelations = 64

func (s relationSet) size() int                       { return bits.OnesCount64(uint64(s)) }
func (s relationSet) first() int                      { return bits.TrailingZeros64(uint64(s)) }
func (s relationSet) has(relation int) bool           { return s>>relation&1 != 0 }
func (s relationSet) contains(other relationSet) bool { return s&other == other }

// joinGraph is the query graph of a Cluster: its relations and the predicates that connect them.
type joinGraph struct {
	estimator  *estimate.Estimator
	relations  []logical.Node
	widths     []float64
	classes    []*equivalenceClass
	predicates []predicate
	// deferred are the conditions that can fail or read no relation. They are applied after all the
	// joins.
	deferred []expr.Expr
}

// An equivalenceClass is a set of expressions that the conditions make equal, so that any two of them
// can be a join key. Each member reads one relation.
type equivalenceClass struct {
	equality expr.Expr
	members  []member
}

type member struct {
	value      expr.Expr
	relation   int
	statistics estimate.ColumnStatistics
	// domainSize is the number of values over which the member is distributed, given the other members.
	domainSize float64
}

// A predicate is a join condition that belongs to no equivalence class.
type predicate struct {
	condition   expr.Expr
	reads       relationSet
	selectivity float64
}

func newJoinGraph(estimator *estimate.Estimator, relations []logical.Node, conditions []expr.Expr, used expr.Set) *joinGraph {
	g := &joinGraph{estimator: estimator, relations: relations}
	for _, relation := range relations {
		g.widths = append(g.widths, estimateRowWidth(relation, used))
	}
	firstDeferred := g.findLastFallibleKey(conditions) + 1
	for i, condition := range conditions {
		movable, reads := expr.IsMovable(condition), g.findRelations(condition)
		switch eq, isKey := g.asEquiJoinPredicate(condition); {
		case !movable && i >= firstDeferred || reads == 0:
			g.deferred = append(g.deferred, condition)
		case reads.size() == 1:
			g.addFilter(reads.first(), condition)
		case movable && isKey:
			g.addEquality(condition, eq)
		default:
			g.predicates = append(g.predicates, predicate{condition, reads, estimator.Over(relations...).Selectivity(condition)})
		}
	}
	for _, c := range g.classes {
		g.mergeMembersByRelation(c)
		for i := range c.members {
			for _, other := range c.members {
				c.members[i].domainSize = max(c.members[i].domainSize, c.members[i].statistics.DomainSize(other.statistics))
			}
		}
	}
	return g
}

func (g *joinGraph) findRelations(e expr.Expr) (set relationSet) {
	reads := expr.ReferencedColumns(e)
	for i, relation := range g.relations {
		if reads.Overlaps(g.estimator.Output(relation)) {
			set |= 1 << i
		}
	}
	return set
}

// asEquiJoinPredicate matches an equality whose operands each read a single, different relation.
func (g *joinGraph) asEquiJoinPredicate(condition expr.Expr) (expr.Equality, bool) {
	eq, ok := expr.AsEquality(condition)
	if !ok {
		return eq, false
	}
	left, right := g.findRelations(eq.Left), g.findRelations(eq.Right)
	return eq, left.size() == 1 && right.size() == 1 && left != right
}

// findLastFallibleKey returns the index of the last equality that can fail and is the only connection
// between its relations, or -1. Deferring it would leave a cross product, so neither it nor the
// conditions that guard it are deferred.
func (g *joinGraph) findLastFallibleKey(conditions []expr.Expr) int {
	if expr.IsMovable(expr.NewAnd(conditions...)) {
		return -1
	}
	component := make([]relationSet, len(g.relations))
	connects := func(condition expr.Expr) bool {
		reads := g.findRelations(condition)
		if _, ok := g.asEquiJoinPredicate(condition); !ok || component[reads.first()].contains(reads) {
			return false
		}
		merged := reads | component[reads.first()] | component[(reads&(reads-1)).first()]
		for rest := merged; rest != 0; rest &= rest - 1 {
			component[rest.first()] = merged
		}
		return true
	}
	movable, _ := generic.Partition(conditions, expr.IsMovable)
	for _, condition := range movable {
		connects(condition)
	}
	last := -1
	for i, condition := range conditions {
		if connects(condition) {
			last = i
		}
	}
	return last
}

func (g *joinGraph) addFilter(relation int, condition expr.Expr) {
	g.relations[relation] = logical.NewFilter(g.relations[relation], condition)
}

// addEquality merges the equivalence classes of eq's operands.
func (g *joinGraph) addEquality(condition expr.Expr, eq expr.Equality) {
	merged := &equivalenceClass{equality: condition}
	for _, operand := range []expr.Expr{eq.Left, eq.Right} {
		isOperand := func(m member) bool { return expr.Equal(m.value, operand) }
		index := slices.IndexFunc(g.classes, func(c *equivalenceClass) bool {
			return generic.Is[*expr.NotDistinct](c.equality) == eq.NullsEqual && slices.ContainsFunc(c.members, isOperand)
		})
		if index >= 0 {
			merged.members = append(merged.members, g.classes[index].members...)
			g.classes = slices.Delete(g.classes, index, index+1)
		} else if !slices.ContainsFunc(merged.members, isOperand) {
			statistics := g.estimator.Over(g.relations...).Statistics(operand)
			merged.members = append(merged.members, member{value: operand, relation: g.findRelations(operand).first(), statistics: statistics})
		}
	}
	g.classes = append(g.classes, merged)
}

// mergeMembersByRelation keeps one member of c for each relation, and filters the relation by the
// equality with the others.
func (g *joinGraph) mergeMembersByRelation(c *equivalenceClass) {
	all := c.members
	c.members = nil
	for _, m := range all {
		if kept, ok := g.findMember(c, 1<<m.relation); ok {
			g.addFilter(m.relation, expr.WithOperands(c.equality, kept.value, m.value))
		} else {
			c.members = append(c.members, m)
		}
	}
}

// findMember returns the member of c from the largest relation in set. That relation most likely drives
// the pipeline, and supplies all columns of a composite key.
func (g *joinGraph) findMember(c *equivalenceClass, set relationSet) (best member, found bool) {
	for _, m := range c.members {
		if set.has(m.relation) && (!found || g.estimateRelationRows(m.relation) > g.estimateRelationRows(best.relation)) {
			best, found = m, true
		}
	}
	return best, found
}

func (g *joinGraph) estimateRelationRows(relation int) float64 {
	return g.estimator.Rows(g.relations[relation])
}

// buildPlan converts tree to logical joins, with each condition at the lowest join that can evaluate
// it.
func (g *joinGraph) buildPlan(tree *joinTree) logical.Node {
	if tree.probe == nil {
		return g.relations[tree.set.first()]
	}
	left, right := tree.probe.set, tree.build.set
	join := &logical.Join{Left: g.buildPlan(tree.probe), Right: g.buildPlan(tree.build)}
	for _, c := range g.classes {
		a, inLeft := g.findMember(c, left)
		if b, inRight := g.findMember(c, right); inLeft && inRight {
			join.Conditions = append(join.Conditions, expr.WithOperands(c.equality, a.value, b.value))
		}
	}
	for _, p := range g.predicates {
		if tree.set.contains(p.reads) && !left.contains(p.reads) && !right.contains(p.reads) {
			join.Conditions = append(join.Conditions, p.condition)
		}
	}
	return join
}
