package estimate

import (
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// minUniqueFraction is the ratio of distinct values to rows from which a column is assumed to be
// unique. It allows for the error of the distinct-count sketch.
const minUniqueFraction = 0.9

// ColumnStatistics is the estimated distribution of an expression's values.
type ColumnStatistics struct {
	Distinct float64
	// Origin is the scan that the values come from, if there is exactly one.
	Origin *logical.Scan
	// Unique is set if the values are estimated to have no duplicates.
	Unique bool

	// isComputed is set if Distinct is that of an operand, and so may be far too high.
	isComputed   bool
	nullFraction float64
	// tableDistinct is the distinct count in the base table.
	tableDistinct float64
	// The values lie in [low, high), if that is not empty, at multiples of step.
	low, high, step float64
}

func (s ColumnStatistics) tableRows() float64 {
	if s.Origin == nil {
		return math.Inf(1)
	}
	return Clamp(float64(s.Origin.Table.Rows))
}

// Scope is the input relations over which expressions are estimated.
type Scope struct {
	estimator *Estimator
	inputs    []logical.Node
}

// Over returns the scope of an operator with the given inputs.
func (e *Estimator) Over(inputs ...logical.Node) Scope { return Scope{e, inputs} }

// Statistics estimates the distribution of value.
func (s Scope) Statistics(value expr.Expr) ColumnStatistics {
	switch value := expr.StripCasts(value).(type) {
	case *expr.Column:
		for _, input := range s.inputs {
			if s.estimator.Output(input).Has(value) {
				return s.estimator.getStatistics(input, value)
			}
		}
		return ColumnStatistics{Distinct: 1}
	default:
		combined := ColumnStatistics{Distinct: 1, isComputed: true}
		for _, operand := range value.Children() {
			combined.Distinct = max(combined.Distinct, s.Statistics(operand).Distinct)
		}
		if value.Type().ID == column.Bool {
			combined.Distinct = 2
		}
		return combined
	}
}

type nodeColumn struct {
	node   logical.Node
	column expr.ID
}

func (e *Estimator) getStatistics(n logical.Node, c *expr.Column) ColumnStatistics {
	stats, known := e.statistics[nodeColumn{n, c.ID}]
	if !known {
		stats = e.deriveStatistics(n, c)
		stats.Distinct = max(min(stats.Distinct, e.Rows(n)), 1)
		e.statistics[nodeColumn{n, c.ID}] = stats
	}
	return stats
}

// deriveStatistics traces c from n down to the node that defines it.
func (e *Estimator) deriveStatistics(n logical.Node, c *expr.Column) ColumnStatistics {
	switch n := n.(type) {
	case *logical.Scan:
		if n.Position != nil && c.ID == n.Position.ID {
			return ColumnStatistics{Distinct: float64(n.Table.Rows), Unique: true}
		}
		return readTableStatistics(n, n.Indexes[expr.IndexOfColumn(n.Columns, c)])
	case *logical.Series:
		return ColumnStatistics{Distinct: float64(n.Count), Unique: true, high: float64(n.Count), step: 1}
	case *logical.CTEScan:
		return e.getStatistics(n.Source.Root, n.Source.Columns[n.Indexes[expr.IndexOfColumn(n.Columns, c)]])
	case *logical.Filter:
		return e.deriveFilteredStatistics(n, c)
	case *logical.Project:
		if value := findAssignedValue(n.Assignments, c); value != nil {
			return e.Over(n).Statistics(value)
		}
	case *logical.Aggregate:
		if value := findAssignedValue(n.Keys, c); value != nil {
			stats := e.Over(n.Input).Statistics(value)
			stats.Unique = len(n.Keys) == 1
			return stats
		}
	case *logical.UnionAll:
		var total ColumnStatistics
		for _, branch := range n.Branches {
			total.Distinct += e.getStatistics(branch.Root, branch.Columns[expr.IndexOfColumn(n.Columns, c)]).Distinct
		}
		return total
	}
	for _, input := range n.Inputs() {
		if e.Output(input).Has(c) {
			stats := e.getStatistics(input, c)
			stats.Unique = stats.Unique && e.Rows(n) <= e.Rows(input)
			return stats
		}
	}
	return ColumnStatistics{Distinct: maxRows}
}

// deriveFilteredStatistics scales c's distinct count by the selectivity of the conditions that read
// only c.
func (e *Estimator) deriveFilteredStatistics(n *logical.Filter, c *expr.Column) ColumnStatistics {
	stats, onlyColumn := e.getStatistics(n.Input, c), expr.SetOf(c)
	columnConditions := slices.DeleteFunc(slices.Clone(n.Conditions), func(condition expr.Expr) bool {
		return !expr.ReferencedColumns(condition).IsSubsetOf(onlyColumn)
	})
	stats.Distinct *= e.Over(n.Input).Selectivity(columnConditions...)
	return stats
}

func readTableStatistics(scan *logical.Scan, index int) ColumnStatistics {
	tableStats, t := scan.Table.Stats[index], scan.Table.Columns[index].Type
	stats := ColumnStatistics{Distinct: float64(tableStats.Distinct), Origin: scan}
	stats.Unique = stats.Distinct >= minUniqueFraction*stats.tableRows()
	stats.nullFraction = float64(tableStats.NullCount) / stats.tableRows()
	if t.ID.IsExact() {
		stats.step = getStepSize(t)
		stats.low, stats.high = toFloat(tableStats.Range.Min)*stats.step, (toFloat(tableStats.Range.Max)+1)*stats.step
		stats.Distinct = min(stats.Distinct, toFloat(tableStats.Range.Max)-toFloat(tableStats.Range.Min)+1)
	}
	stats.tableDistinct = stats.Distinct
	return stats
}

// DomainSize returns the number of values over which s is distributed in a join with other. A sparse
// key, such as one day in each week, still ranges over all of other's values between its minimum and
// maximum.
func (s ColumnStatistics) DomainSize(other ColumnStatistics) float64 {
	if s.step == 0 || s.Distinct < s.tableDistinct {
		return s.Distinct
	}
	return max(s.Distinct, min((s.high-s.low)/s.step, other.tableDistinct))
}

// getStepSize returns the smallest difference between values of the exact type t, on a scale that casts
// preserve: numbers as themselves, dates and timestamps in days.
func getStepSize(t column.Type) float64 {
	if t.ID == column.Timestamp || t.ID == column.TimestampTZ {
		return 1.0 / column.MicrosPerDay
	}
	return math.Pow10(-int(t.Scale))
}

// toScalar returns v on the scale of getStepSize, or false if v is NaN or not numeric.
func toScalar(v column.Value) (float64, bool) {
	switch {
	case v.Type.ID == column.Numeric:
		return toFloat(v.Int128) * getStepSize(v.Type), true
	case v.Type.Physical() == column.PhysicalInt64:
		return float64(v.Int) * getStepSize(v.Type), true
	default:
		return v.Float, v.Type.Physical() == column.PhysicalFloat64 && !math.IsNaN(v.Float)
	}
}

func toFloat(v wide.Int128) float64 {
	if small, ok := v.Int64(); ok {
		return float64(small)
	}
	return math.Ldexp(float64(v.Hi), 64) + float64(v.Lo)
}

func findAssignedValue(assignments []expr.Assignment, c *expr.Column) expr.Expr {
	for _, a := range assignments {
		if a.Column.ID == c.ID {
			return a.Value
		}
	}
	return nil
}
