package aggregate

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/number"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
)

// estimator says whether the input rows are a sample or the whole population.
type estimator int

const (
	sample estimator = iota
	population
)

func (c *Call) checkNumericArgs() {
	for _, arg := range c.Args {
		if !coerce.IsNumeric(arg.Type().ID) && arg.Type().ID != column.Unknown {
			panic(binderr.UndefinedFunction(c.syntax, c.Args...))
		}
	}
}

func defineVariance(e estimator) Definition {
	return Definition{ArgCount: 1, Expand: func(c *Call) expr.Expr { return expandVariance(c, e, false) }}
}

func defineStddev(e estimator) Definition {
	return Definition{ArgCount: 1, Expand: func(c *Call) expr.Expr { return expandVariance(c, e, true) }}
}

// expandVariance returns the variance or, if isStddev is set, its square root.
func expandVariance(c *Call, e estimator, isStddev bool) expr.Expr {
	c.checkNumericArgs()
	x := c.b.ToColumn(c.addOperand(c.b.Types.DefaultTo(c.Args[0], column.Float8)))
	n := c.accumulate(expr.Count, x, nil)
	divisor := c.buildDegreesOfFreedom(n, e)
	if x.Type().ID.Physical() != column.PhysicalFloat64 {
		return c.buildExactVariance(x, n, divisor, isStddev)
	}
	variance := fold.Call(number.NewMeanAllowingUnderflow(), c.sumSquaredDeviations(c.b.Cast(x, column.Float8)), divisor)
	if isStddev {
		return c.b.Call("sqrt", variance)
	}
	return variance
}

// buildDegreesOfFreedom returns the degrees of freedom of n values, or NULL if there are none.
func (c *Call) buildDegreesOfFreedom(n expr.Expr, e estimator) expr.Expr {
	if e == sample {
		n = c.b.Call("-", n, fold.Int8(1))
	}
	return fold.When(c.b.Call(">", n, fold.Int8(0)), n)
}

// sumSquaredDeviations returns the sum of the squared deviations of x, clamped at zero against rounding errors.
func (c *Call) sumSquaredDeviations(x expr.Expr) expr.Expr {
	sum := c.accumulate(expr.Comoment, x, x)
	return fold.If(c.b.Call("<", sum, fold.Float8(0)), fold.Float8(0), sum)
}

// buildExactVariance sums exact squares. The square of a wide value would overflow, so x is split into two limbs.
func (c *Call) buildExactVariance(x *expr.Column, n, divisor expr.Expr, isStddev bool) expr.Expr {
	digits := c.b.Cast(x, column.Numeric)
	if x.T.ID == column.Numeric {
		digits = fold.Call(number.Unscaled(x.T), x)
	}
	sum := func(value expr.Expr) expr.Expr { return c.accumulate(expr.Sum, value, nil) }
	zero := fold.Const(column.Value{Type: column.NumericType(0, 0)})
	highs, mixed, low := zero, zero, digits
	if x.T.ID == column.Int8 || x.T.ID == column.Numeric && x.T.Digits() > number.LimbDigits {
		limb := fold.Const(column.Value{Type: column.NumericType(0, 0), Int128: wide.Pow10(number.LimbDigits)})
		high := c.b.Call("div", digits, limb)
		low = c.b.Call("%", digits, limb)
		highs, mixed = sum(c.b.Call("*", high, high)), sum(c.b.Call("*", high, low))
	}
	return fold.Call(number.Variance(x.T.Scale, isStddev), divisor, n, sum(digits), highs, mixed, sum(c.b.Call("*", low, low)))
}
