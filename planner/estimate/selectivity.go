package estimate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/planner/expr"
)

// Default selectivities, for predicates that the statistics do not cover.
const (
	defaultSelectivity = 0.5
	// columnInequalitySelectivity is for an inequality of two columns. constantInequalitySelectivity is
	// for one with a constant, which is usually written to select few rows.
	columnInequalitySelectivity   = 1.0 / 3
	constantInequalitySelectivity = 0.15
	// rareSelectivity is the minimum for IS NULL, a LIKE pattern or an equality on a computed value.
	rareSelectivity = 0.01
	// patternCharacterSelectivity is the factor for each literal character of a LIKE pattern.
	patternCharacterSelectivity = 0.6
	// minSelectivity keeps a seemingly unsatisfiable predicate from zeroing the costs above it.
	minSelectivity = 1e-9
	// maxIntervals keeps the time linear in the number of conditions.
	maxIntervals = 64
)

// Selectivity returns the estimated fraction of rows for which every condition is true.
func (s Scope) Selectivity(conditions ...expr.Expr) float64 {
	total := 1.0
	for _, selectivity := range s.Selectivities(conditions) {
		total *= selectivity
	}
	return total
}

// Selectivities returns the selectivity of each condition given those before it. Two bounds on one
// column are combined into an interval.
func (s Scope) Selectivities(conditions []expr.Expr) []float64 {
	selectivities := make([]float64, len(conditions))
	var intervals []interval
	enumerated := map[expr.ID]float64{}
	for i, condition := range conditions {
		selectivity, ok := s.intersectInterval(&intervals, condition)
		if !ok {
			selectivity = s.estimatePredicate(condition)
		}
		if c := findEnumeratedColumn(condition); c != nil {
			// Two value lists for one column are assumed to overlap fully, not to be independent.
			earlier := cmp.Or(enumerated[c.ID], 1)
			enumerated[c.ID], selectivity = min(max(selectivity, minSelectivity), earlier), selectivity/earlier
		}
		selectivities[i] = min(max(selectivity, minSelectivity), 1)
	}
	return selectivities
}

// findEnumeratedColumn returns the column that condition restricts to a list of constants, or nil.
func findEnumeratedColumn(condition expr.Expr) (c *expr.Column) {
	switch e := condition.(type) {
	case *expr.In:
		c, _ = e.Arg.(*expr.Column)
	case *expr.Or:
		if c = findEnumeratedColumn(e.Args[0]); slices.ContainsFunc(e.Args[1:], func(arg expr.Expr) bool { return findEnumeratedColumn(arg) != c }) {
			return nil
		}
	default:
		if comparison, ok := expr.AsComparison(e); ok && comparison.Operator == "=" {
			c, _ = comparison.Operand.(*expr.Column)
		}
	}
	return c
}

// interval is the part of an operand's range that satisfies the preceding conditions.
type interval struct {
	operand expr.Expr
	ColumnStatistics
}

// intersectInterval returns the selectivity of condition and narrows its operand's interval. It returns
// false unless condition is an inequality with a constant.
func (s Scope) intersectInterval(intervals *[]interval, condition expr.Expr) (float64, bool) {
	c, ok := expr.AsComparison(condition)
	if !ok || c.Operator == "=" || c.Operator == "<>" {
		return 0, false
	}
	index := slices.IndexFunc(*intervals, func(in interval) bool { return expr.Equal(in.operand, c.Operand) })
	if index < 0 {
		*intervals = (*intervals)[max(0, len(*intervals)-maxIntervals):]
		index, *intervals = len(*intervals), append(*intervals, interval{c.Operand, s.Statistics(c.Operand)})
	}
	in := &(*intervals)[index]
	bound, ok := toScalar(c.Value)
	if !ok || in.high <= in.low {
		return constantInequalitySelectivity, true
	}
	if c.Operator == "<=" || c.Operator == ">" {
		bound += in.step
	}
	width, notNull := in.high-in.low, 1-in.nullFraction
	if c.Operator[0] == '<' {
		in.high = min(in.high, bound)
	} else {
		in.low = max(in.low, bound)
	}
	in.nullFraction = 0
	return notNull * max(in.high-in.low, in.step) / width, true
}

func (s Scope) estimatePredicate(condition expr.Expr) float64 {
	if eq, ok := expr.AsEquality(condition); ok {
		return s.estimateEquality(eq.Left, eq.Right)
	}
	switch e := condition.(type) {
	case *expr.Const:
		return float64(e.Value.Int)
	case *expr.And:
		return s.Selectivity(e.Args...)
	case *expr.Or:
		failing := 1.0
		for _, arg := range e.Args {
			failing *= 1 - s.Selectivity(arg)
		}
		return 1 - failing
	case *expr.Not:
		return 1 - s.Selectivity(e.Arg)
	case *expr.IsNull:
		return max(s.Statistics(e.Arg).nullFraction, rareSelectivity)
	case *expr.In:
		return float64(e.Values.Len()) * s.Statistics(e.Arg).valueFrequency()
	case *expr.Call:
		return s.estimateCall(e)
	default:
		return defaultSelectivity
	}
}

func (s Scope) estimateCall(call *expr.Call) float64 {
	switch call.Func.Name {
	case "<>":
		return max(1-s.estimateEquality(call.Args[0], call.Args[1]), defaultSelectivity)
	case "<", "<=", ">", ">=":
		return columnInequalitySelectivity
	case "~~", "~~*":
		return estimatePattern(call.Args[1])
	case "!~~", "!~~*":
		return 1 - estimatePattern(call.Args[1])
	default:
		return defaultSelectivity
	}
}

func (s Scope) estimateEquality(a, b expr.Expr) float64 {
	left, right := s.Statistics(a), s.Statistics(b)
	return (1 - max(left.nullFraction, right.nullFraction)) * min(left.valueFrequency(), right.valueFrequency())
}

// valueFrequency returns the fraction of rows that have any one value.
func (s ColumnStatistics) valueFrequency() float64 {
	if s.isComputed {
		return max(1/s.Distinct, rareSelectivity)
	}
	return 1 / s.Distinct
}

func estimatePattern(pattern expr.Expr) float64 {
	c, ok := pattern.(*expr.Const)
	if !ok {
		return constantInequalitySelectivity
	}
	literalCount := len(c.Value.Str) - strings.Count(c.Value.Str, "%") - strings.Count(c.Value.Str, "_")
	return max(math.Pow(patternCharacterSelectivity, float64(literalCount)), rareSelectivity)
}
