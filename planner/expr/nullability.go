package expr

import "slices"

// StrictColumns returns columns in which e is strict: e is NULL if any of them is.
func StrictColumns(e Expr) Set {
	switch e := e.(type) {
	case *Column:
		return SetOf(e)
	case *Not:
		return StrictColumns(e.Arg)
	case *In:
		return StrictColumns(e.Arg)
	case *Call:
		var strict Set
		if !e.Func.SkipsNull && !e.Func.NonStrict {
			for _, arg := range e.Args {
				strict = strict.Union(StrictColumns(arg))
			}
		}
		return strict
	default:
		return nil
	}
}

// NullRejectedColumns returns columns that are not NULL in any row for which every condition is true.
func NullRejectedColumns(conditions ...Expr) Set {
	var rejected Set
	for _, condition := range conditions {
		rejected = rejected.Union(nullRejected(condition))
	}
	return rejected
}

func nullRejected(condition Expr) Set {
	switch e := condition.(type) {
	case *And:
		return NullRejectedColumns(e.Args...)
	case *Or:
		rejected := nullRejected(e.Args[0])
		for _, arg := range e.Args[1:] {
			rejected = rejected.Intersect(nullRejected(arg))
		}
		return rejected
	case *Not:
		if test, ok := e.Arg.(*IsNull); ok {
			return StrictColumns(test.Arg)
		}
	}
	return StrictColumns(condition)
}

// IsNeverNull reports whether e is never NULL, given that the columns in notNull are not.
func IsNeverNull(e Expr, notNull Set) bool {
	switch e := e.(type) {
	case *Column:
		return notNull.Has(e)
	case *Const:
		return !e.Value.Null
	case *IsNull, *NotDistinct:
		return true
	case *Coalesce:
		return slices.ContainsFunc(e.Args, func(arg Expr) bool { return IsNeverNull(arg, notNull) })
	case *Call:
		return !e.Func.CanReturnNull && areNeverNull(e.Args, notNull)
	case *And, *Or, *Not, *In, *Case:
		return areNeverNull(e.Children(), notNull)
	default:
		return false
	}
}

func areNeverNull(exprs []Expr, notNull Set) bool {
	return !slices.ContainsFunc(exprs, func(e Expr) bool { return !IsNeverNull(e, notNull) })
}
