package aggregate

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/number"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
)

// regression has the sums that the aggregates of pairs (y, x) are computed from. The planner prunes those that a
// result does not read.
type regression struct {
	call *Call
	b    *build.ExprBuilder
	// x and y are both NULL in a row where either argument is.
	x, y              expr.Expr
	count, sumX, sumY expr.Expr
}

func defineRegression(buildResult func(regression) expr.Expr) Definition {
	return Definition{ArgCount: 2, Expand: func(c *Call) expr.Expr {
		c.checkNumericArgs()
		argY := c.b.ToColumn(c.addOperand(c.b.Cast(c.Args[0], column.Float8)))
		argX := c.b.ToColumn(c.addOperand(c.b.Cast(c.Args[1], column.Float8)))
		y, x := fold.When(fold.Not(fold.IsNull(argX)), argY), fold.When(fold.Not(fold.IsNull(argY)), argX)
		return buildResult(regression{
			call: c, b: c.b, x: x, y: y,
			count: c.accumulate(expr.Count, x, nil), sumX: c.accumulate(expr.Sum, x, nil), sumY: c.accumulate(expr.Sum, y, nil),
		})
	}}
}

func defineCovariance(e estimator) Definition {
	return defineRegression(func(r regression) expr.Expr {
		return fold.Call(number.NewMeanAllowingUnderflow(), r.buildSXY(), r.call.buildDegreesOfFreedom(r.count, e))
	})
}

func (r regression) getCount() expr.Expr { return r.count }
func (r regression) buildAvgX() expr.Expr {
	return fold.Call(number.NewMeanAllowingUnderflow(), r.sumX, r.count)
}
func (r regression) buildAvgY() expr.Expr {
	return fold.Call(number.NewMeanAllowingUnderflow(), r.sumY, r.count)
}
func (r regression) buildSXX() expr.Expr { return r.call.sumSquaredDeviations(r.x) }
func (r regression) buildSYY() expr.Expr { return r.call.sumSquaredDeviations(r.y) }
func (r regression) buildSXY() expr.Expr { return r.call.accumulate(expr.Comoment, r.x, r.y) }

func (r regression) buildSlope() expr.Expr {
	sxx := r.buildSXX()
	return r.nullIfZero(sxx, r.b.Call("/", r.buildSXY(), sxx))
}

func (r regression) buildIntercept() expr.Expr {
	sxx := r.buildSXX()
	total := r.b.Call("-", r.sumY, r.b.Call("/", r.b.Call("*", r.sumX, r.buildSXY()), sxx))
	return r.nullIfZero(sxx, fold.Call(number.NewMeanAllowingUnderflow(), total, r.count))
}

func (r regression) buildR2() expr.Expr {
	sxx, syy, sxy := r.buildSXX(), r.buildSYY(), r.buildSXY()
	ratio := r.b.Call("/", r.b.Call("*", sxy, sxy), r.b.Call("*", sxx, syy))
	return r.nullIfZero(sxx, fold.If(r.b.Call("=", syy, fold.Float8(0)), fold.Float8(1), ratio))
}

func (r regression) buildCorrelation() expr.Expr {
	sxx, syy, sxy := r.buildSXX(), r.buildSYY(), r.buildSXY()
	return r.nullIfZero(sxx, r.nullIfZero(syy, r.b.Call("/", sxy, r.b.Call("sqrt", r.b.Call("*", sxx, syy)))))
}

// nullIfZero returns NULL where divisor is zero, and result elsewhere.
func (r regression) nullIfZero(divisor, result expr.Expr) expr.Expr {
	return fold.When(fold.Not(r.b.Call("=", divisor, fold.Float8(0))), result)
}
