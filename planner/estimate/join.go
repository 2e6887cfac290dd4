package estimate

import (
	"math"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// Matches is the estimated matches between the inputs of a join, independent of its kind.
type Matches struct {
	// Candidates counts the pairs of rows with equal keys, and Pairs those that pass every condition.
	Candidates, Pairs float64
	// Left and Right are the fractions of each input's rows that have a match.
	Left, Right float64
}

// Key is the statistics of both operands of an equi-join predicate.
type Key struct{ Left, Right ColumnStatistics }

// Matches estimates the matches of n. It assumes containment: every key of the input with fewer
// distinct keys occurs in the other.
func (e *Estimator) Matches(n *logical.Join) Matches {
	var keys []Key
	var others []expr.Expr
	m := Matches{Left: 1, Right: 1}
	for _, condition := range n.Conditions {
		eq, ok := expr.AsEquiJoinPredicate(condition, e.Output(n.Right))
		if !ok {
			others = append(others, condition)
			continue
		}
		key := Key{e.Over(n.Left).Statistics(eq.Left), e.Over(n.Right).Statistics(eq.Right)}
		keys = append(keys, key)
		m.Left = min(m.Left, key.Right.Distinct/key.Left.Distinct)
		m.Right = min(m.Right, key.Left.Distinct/key.Right.Distinct)
	}
	left, right := e.Rows(n.Left), e.Rows(n.Right)
	m.Candidates = left * right / CountDistinctKeys(keys, max(left, right))
	m.Pairs = m.Candidates * e.Over(n.Left, n.Right).Selectivity(others...)
	m.Left, m.Right = min(m.Left, m.Pairs/left), min(m.Right, m.Pairs/right)
	return m
}

// CountDistinctKeys estimates the distinct values of the composite key keys, up to rows. A key between
// exactly two tables is assumed to be a foreign key that references the smaller one.
func CountDistinctKeys(keys []Key, rows float64) float64 {
	product, largest, ceiling := 1.0, 1.0, math.Inf(1)
	oneTablePair := true
	for _, key := range keys {
		distinct := max(key.Left.DomainSize(key.Right), key.Right.DomainSize(key.Left))
		product, largest = product*distinct, max(largest, distinct)
		oneTablePair = oneTablePair && key.Left.Origin == keys[0].Left.Origin && key.Right.Origin == keys[0].Right.Origin
		ceiling = min(key.Left.tableRows(), key.Right.tableRows())
	}
	if oneTablePair {
		product = min(product, max(ceiling, largest))
	}
	return Clamp(min(product, rows))
}

func (e *Estimator) estimateJoinRows(n *logical.Join) float64 {
	left, right := e.Rows(n.Left), e.Rows(n.Right)
	if n.Kind == logical.Single || n.Kind == logical.Mark {
		return left
	}
	switch m := e.Matches(n); n.Kind {
	case logical.Left:
		return m.Pairs + left*(1-m.Left)
	case logical.Full:
		return m.Pairs + left*(1-m.Left) + right*(1-m.Right)
	case logical.Semi:
		return left * m.Left
	case logical.Anti:
		return left * max(1-m.Left, minAntiJoinSelectivity)
	default:
		return m.Pairs
	}
}
