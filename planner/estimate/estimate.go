// Package estimate is cardinality estimation: it estimates the row count of each node of a logical tree
// from the tables' statistics. It assumes uniform distributions, independent columns and containment of
// join keys. A wrong estimate affects only speed, never a result.
package estimate

import (
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

const (
	// defaultExpandCount is the assumed repeat count of an Expand whose count is not constant.
	defaultExpandCount = 100
	// The assumed number of iterations of a recursive CTE, and size of its working table.
	defaultIterationCount, defaultWorkingTableRows = 10, 100
	// minAntiJoinSelectivity applies even if containment implies that every row has a match.
	minAntiJoinSelectivity = 0.1
	// maxRows keeps the products of long cross joins finite.
	maxRows = 1e30
)

// Estimator memoizes the estimates for the nodes of one statement.
type Estimator struct {
	rows       map[logical.Node]float64
	outputs    map[logical.Node]expr.Set
	statistics map[nodeColumn]ColumnStatistics
}

// New returns an empty Estimator.
func New() *Estimator {
	return &Estimator{
		rows:       map[logical.Node]float64{},
		outputs:    map[logical.Node]expr.Set{},
		statistics: map[nodeColumn]ColumnStatistics{},
	}
}

// Rows returns the estimated cardinality of n, which is at least 1.
func (e *Estimator) Rows(n logical.Node) float64 {
	rows, known := e.rows[n]
	if !known {
		rows = Clamp(e.estimateRows(n))
		e.rows[n] = rows
	}
	return rows
}

// Clamp limits rows to the range of a cardinality estimate, 1 to maxRows.
func Clamp(rows float64) float64 { return min(max(rows, 1), maxRows) }

// Output returns the set of n's output columns. The caller must not modify it.
func (e *Estimator) Output(n logical.Node) expr.Set {
	output, known := e.outputs[n]
	if !known {
		output = logical.OutputSet(n)
		e.outputs[n] = output
	}
	return output
}

func (e *Estimator) estimateRows(n logical.Node) float64 {
	switch n := n.(type) {
	case *logical.Scan:
		return float64(n.Table.Rows - n.Table.Deleted)
	case *logical.VirtualScan:
		return float64(n.Relation.EstimatedRows)
	case *logical.Series:
		return float64(n.Count)
	case *logical.CTEScan:
		return e.Rows(n.Source.Root)
	case *logical.Filter:
		return e.Rows(n.Input) * e.Over(n.Input).Selectivity(n.Conditions...)
	case *logical.Expand:
		if count, ok := n.Count.(*expr.Const); ok {
			return e.Rows(n.Input) * float64(count.Value.Int)
		}
		return e.Rows(n.Input) * defaultExpandCount
	case *logical.Limit:
		if n.Count == logical.NoLimit {
			return e.Rows(n.Input) - float64(n.Offset)
		}
		return min(e.Rows(n.Input)-float64(n.Offset), float64(n.Count))
	case *logical.Aggregate:
		return e.estimateGroupCount(n)
	case *logical.WorkingTableScan:
		return defaultWorkingTableRows
	case *logical.RecursiveCTE:
		return e.Rows(n.Branches[0].Root) + defaultIterationCount*e.Rows(n.Branches[1].Root)
	case *logical.Join:
		return e.estimateJoinRows(n)
	default:
		total := 0.0
		for _, input := range n.Inputs() {
			total += e.Rows(input)
		}
		return total
	}
}

// estimateGroupCount multiplies the distinct counts of n's keys. The product for the keys from one
// table is capped at its row count.
func (e *Estimator) estimateGroupCount(n *logical.Aggregate) float64 {
	groups, byTable := 1.0, map[*logical.Scan]float64{}
	for _, key := range n.Keys {
		stats := e.Over(n.Input).Statistics(key.Value)
		factor := stats.Distinct
		if stats.Origin != nil {
			before := max(byTable[stats.Origin], 1)
			factor = min(factor, stats.tableRows()/before)
			byTable[stats.Origin] = before * factor
		}
		groups *= factor
	}
	return min(groups, e.Rows(n.Input))
}
