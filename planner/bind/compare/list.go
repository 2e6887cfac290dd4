package compare

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// Quantify compares left with each of rows, and combines the results as e's ANY or ALL requires.
func Quantify(b *build.ExprBuilder, e *sql.Quantified, left []expr.Expr, rows [][]expr.Expr) expr.Expr {
	symbol, negated := e.Symbol, e.All && e.Symbol == "<>"
	if negated {
		symbol = "="
	}
	comparator := NewComparator(b, symbol, e.Position())
	if symbol == "=" && len(left) == 1 {
		comparator = cacheEqualityByType(b, e.Position(), comparator)
	}
	return fold.NotIf(negated, b.Share(left, func(left []expr.Expr) expr.Expr {
		predicates := sliceutil.Map(rows, func(row []expr.Expr) expr.Expr { return comparator(left, row) })
		if e.All && !negated {
			return fold.And(predicates...)
		}
		return fold.Or(mergeEqualities(predicates)...)
	}))
}

// cacheEqualityByType returns a comparator for one value and the items of a long list, which resolves = once
// for each type of constant. Other items go to fallback.
func cacheEqualityByType(b *build.ExprBuilder, pos int, fallback Comparator) Comparator {
	resolved := map[column.Type]*expr.Call{}
	return func(left, right []expr.Expr) expr.Expr {
		if len(right) != 1 || fold.IsVariable(right[0]) {
			return fallback(left, right)
		}
		t := right[0].Type()
		if resolved[t] == nil {
			resolved[t] = b.Funcs.Resolve("=", pos, left[0], &expr.Column{T: t})
		}
		equality := resolved[t]
		return fold.Call(equality.Func, equality.Args[0], b.Types.ApplyCast(coerce.FindCast(equality.Args[1]), right[0]))
	}
}

// UnifyListTypes converts the constants of an IN list to their common type with left, as PostgreSQL does
// if there are two or more. Otherwise each pair resolves its own operator.
func UnifyListTypes(b *build.ExprBuilder, left []expr.Expr, rows [][]expr.Expr) {
	constants := slices.DeleteFunc(slices.Clone(rows), func(row []expr.Expr) bool {
		return fold.IsVariable(row[0]) && row[0].Type().ID != column.Unknown
	})
	common, ok := coerce.FindCommonType(append(slices.Concat(constants...), left[0]))
	if !ok || len(constants) < 2 {
		return
	}
	left[0] = b.Types.DefaultTo(left[0], common.ID)
	casts := map[column.Type]*function.Function{}
	for _, row := range constants {
		item := b.Types.DefaultTo(row[0], common.ID)
		cast, known := casts[item.Type()]
		if !known {
			cast = coerce.FindCast(b.Cast(&expr.Column{T: item.Type()}, common.ID))
			casts[item.Type()] = cast
		}
		row[0] = b.Types.ApplyCast(cast, item)
	}
}

// mergeEqualities replaces the disjuncts that compare one expression with constants by an expr.In.
func mergeEqualities(disjuncts []expr.Expr) []expr.Expr {
	type set struct {
		first, arg expr.Expr
		values     []column.Value
	}
	var sets []set
	var others []expr.Expr
	for _, disjunct := range disjuncts {
		arg, value, ok := matchConstantEquality(disjunct)
		if !ok {
			others = append(others, disjunct)
			continue
		}
		i := slices.IndexFunc(sets, func(s set) bool { return s.arg == arg || expr.Equal(s.arg, arg) })
		if i < 0 {
			i, sets = len(sets), append(sets, set{first: disjunct, arg: arg})
		}
		sets[i].values = append(sets[i].values, value)
	}
	return append(sliceutil.Map(sets, func(s set) expr.Expr {
		slices.SortFunc(s.values, column.Compare)
		values := slices.CompactFunc(s.values, func(a, b column.Value) bool { return column.Compare(a, b) == 0 })
		if len(values) == 1 {
			return s.first
		}
		return &expr.In{Arg: s.arg, Values: column.VectorOf(s.arg.Type(), values...)}
	}), others...)
}

// matchConstantEquality matches arg = value, for a value that is not NULL and that arg's type can represent.
func matchConstantEquality(predicate expr.Expr) (arg expr.Expr, value column.Value, ok bool) {
	call, ok := predicate.(*expr.Call)
	if !ok || call.Func.Name != "=" || fold.IsVariable(call.Args[1]) {
		return nil, value, false
	}
	arg, value = call.Args[0], call.Args[1].(*expr.Const).Value
	value.Type = arg.Type()
	fits := !arg.Type().ID.IsInteger() || value.Type.Range().Contains(column.IntRange(value.Int, value.Int))
	sameFloat := arg.Type().ID != column.Float4 || call.Args[1].Type().ID == column.Float4
	return arg, value, !value.Null && fits && sameFloat
}
