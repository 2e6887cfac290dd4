package cpu

import (
	"slices"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// interpret is the reference implementation: it evaluates e on one row, and fails the test if e raises an error.
func (f *fixture) interpret(e expr.Expr, columns []*expr.Column, r row) column.Value {
	value := func(e expr.Expr) column.Value { return f.interpret(e, columns, r) }
	connective := func(args []expr.Expr, decisive int64) column.Value {
		result := column.IntValue(column.Bool, decisive^1)
		for _, arg := range args {
			if v := value(arg); v.Null {
				result = v
			} else if v.Int == decisive {
				return v
			}
		}
		return result
	}
	switch e := e.(type) {
	case *expr.Column:
		return r[operator.ColumnIndex(columns, e)]
	case *expr.Const:
		return e.Value
	case *expr.Call:
		v, err := e.Func.Call(mapSlice(e.Args, value)...)
		if err != nil {
			f.Fatal(err)
		}
		return v
	case *expr.And:
		return connective(e.Args, 0)
	case *expr.Or:
		return connective(e.Args, 1)
	case *expr.Not:
		v := value(e.Arg)
		v.Int ^= 1
		return v
	case *expr.IsNull:
		return column.BoolValue(value(e.Arg).Null)
	case *expr.NotDistinct:
		return column.BoolValue(notDistinct(value(e.Left), value(e.Right)))
	case *expr.In:
		v, found := value(e.Arg), false
		for i := range e.Values.Len() {
			found = found || notDistinct(v, e.Values.Value(i))
		}
		return column.Value{Type: e.Type(), Null: v.Null, Int: column.BoolInt(found)}
	case *expr.Case:
		for _, branch := range e.Branches {
			if isTrue(value(branch.When)) {
				return value(branch.Then)
			}
		}
		return value(e.Else)
	default:
		for _, arg := range e.(*expr.Coalesce).Args {
			if v := value(arg); !v.Null {
				return v
			}
		}
		return column.Null(e.Type())
	}
}

func isTrue(v column.Value) bool { return !v.Null && v.Int == 1 }

// checkExpression computes e on all rows and on a few, and filters by it if it is a condition.
func (f *fixture) checkExpression(r relation, e expr.Expr) {
	f.Helper()
	out := f.ids.New("out", e.Type())
	compute := &physical.Project{Assignment: expr.Assignment{Column: out, Value: e}}
	some := &physical.Filter{Condition: f.call(">", f.call("%", r.columns[0], constant(bigint(3))), constant(bigint(0)))}
	var all, few, passed, fewPassed []row
	for i, in := range r.rows {
		v := f.interpret(e, r.columns, in)
		all = append(all, row{v})
		if i%3 > 0 {
			few = append(few, row{v})
		}
		if isTrue(v) {
			passed = append(passed, in)
		}
		if isTrue(v) && i%3 > 0 {
			fewPassed = append(fewPassed, in)
		}
	}
	f.expect(collect([]*expr.Column{out}, r.stageScan(), compute), all, nil)
	f.expect(collect([]*expr.Column{out}, r.scan(), some, compute), few, nil)
	if e.Type().ID == column.Bool {
		f.expect(collect(r.columns, r.scan(), &physical.Filter{Condition: e}), passed, nil)
		f.expect(collect(r.columns, r.scan(), some, &physical.Filter{Condition: e}), fewPassed, nil)
	}
}

func TestExpressionsOnEveryPhysicalType(t *testing.T) {
	for _, d := range domains() {
		t.Run(d.name, func(t *testing.T) {
			f := newFixture(t)
			r := f.relation(300, d, d)
			a, b, first, last := r.columns[1], r.columns[2], d.values[0], d.values[len(d.values)-1]
			members := slices.SortedFunc(slices.Values(d.values[len(d.values)/2:]), column.Compare)
			less := f.call("<", a, b)
			for _, e := range []expr.Expr{
				less, &expr.Not{Arg: less}, &expr.IsNull{Arg: a}, &expr.NotDistinct{Left: a, Right: b},
				f.call("<", a, constant(first)), f.call("<=", constant(last), a), f.call("=", a, constant(last)),
				f.call("=", a, constant(column.Null(a.T))), f.call("greatest", a, b),
				&expr.And{Args: []expr.Expr{f.call(">", a, constant(first)), f.call(">", constant(last), a), less}},
				&expr.Or{Args: []expr.Expr{less, f.call("=", b, constant(first)), &expr.IsNull{Arg: a}}},
				&expr.Or{Args: []expr.Expr{f.call("=", a, constant(first)), &expr.IsNull{Arg: a}}},
				&expr.Or{Args: []expr.Expr{
					&expr.And{Args: []expr.Expr{f.call(">=", a, constant(first)), f.call("<", b, constant(last))}},
					&expr.And{Args: []expr.Expr{f.call(">=", b, constant(last)), &expr.Not{Arg: less}}},
				}},
				&expr.In{Arg: a, Values: column.VectorOf(a.T, slices.CompactFunc(members, notDistinct)...)},
				&expr.Coalesce{Args: []expr.Expr{a, b}},
				&expr.Case{Branches: []expr.Branch{{When: less, Then: a}, {When: &expr.IsNull{Arg: b}, Then: constant(last)}}, Else: b},
			} {
				f.checkExpression(r, e)
			}
		})
	}
}

func TestShortCircuitSuppressesErrorsOfDecidedRows(t *testing.T) {
	f := newFixture(t)
	r := f.relation(300, domain{"divisor", mapSlice([]int64{0, 1, 2, 50}, bigint)})
	divisor, zero := r.columns[1], constant(bigint(0))
	quotient, isZero := f.call("/", r.columns[0], divisor), f.call("=", divisor, zero)
	large := f.call(">", quotient, constant(bigint(40)))
	zeroOrNull := &expr.Case{Branches: []expr.Branch{{When: isZero, Then: zero}}, Else: constant(column.Null(divisor.T))}
	for _, e := range []expr.Expr{
		&expr.And{Args: []expr.Expr{f.call("<>", divisor, zero), large}},
		&expr.Or{Args: []expr.Expr{isZero, large}},
		&expr.Case{Branches: []expr.Branch{{When: isZero, Then: zero}, {When: large, Then: quotient}}, Else: quotient},
		&expr.Coalesce{Args: []expr.Expr{zeroOrNull, quotient}},
	} {
		f.checkExpression(r, e)
	}
	f.expectError(collect(nil, r.scan(), &physical.Filter{Condition: large}), sqlerr.DivisionByZero)
}

func TestDictionaryEntryFailsOnlyForSelectedRow(t *testing.T) {
	f := newFixture(t)
	r := f.relation(300, domain{"word", mapSlice([]string{"good", "bad"}, column.TextValue)})
	word := r.columns[1]
	failsOnBad := &expr.Call{Args: []expr.Expr{word}, Func: &function.Function{
		Result: column.Bool.Type(), CanFail: true,
		Eval: function.Map1(func(s string) (int64, error) {
			if s == "bad" {
				return 0, sqlerr.New(sqlerr.DataException, "bad word")
			}
			return 1, nil
		}),
	}}
	f.checkExpression(r, &expr.And{Args: []expr.Expr{f.call("=", word, constant(column.TextValue("good"))), failsOnBad}})
	f.expectError(collect(nil, r.scan(), &physical.Filter{Condition: failsOnBad}), sqlerr.DataException)
}
