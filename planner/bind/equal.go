package bind

import (
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// equalSyntax reports whether a and b have the same syntax, except for how they qualify their columns.
// Unlike bound expressions, subqueries and volatile or set-returning calls can compare equal this way.
func (s *nameScope) equalSyntax(a, b sql.Expr) bool { return sql.EqualFunc(a, b, s.compareColumns) }

// equalBeforeFolding reports whether a and b, provided that they bind to equal values, are also equal without
// constant folding and simplification. x + 2 and x + (1 + 1) are not.
func (s *nameScope) equalBeforeFolding(a, b sql.Expr) bool {
	return sql.EqualFunc(a, b, func(a, b sql.Expr) (equal, decided bool) {
		if cast, ok := a.(*sql.Cast); ok {
			return s.equalBeforeFolding(cast.Arg, b), true
		}
		if cast, ok := b.(*sql.Cast); ok {
			return s.equalBeforeFolding(a, cast.Arg), true
		}
		for _, e := range []sql.Expr{a, b} {
			if r, _ := s.tryResolve(e); r != nil && r.merged != nil {
				return true, true // The other operand may be the definition of this USING column.
			}
		}
		return s.compareColumns(a, b)
	})
}

// compareColumns is a sql.Comparer that decides the comparison if a is a column reference.
func (s *nameScope) compareColumns(a, b sql.Expr) (equal, decided bool) {
	leftName, isColumn := getColumnName(a)
	if !isColumn {
		return false, false
	}
	// Names are compared first, because resolving takes time linear in the number of columns.
	if rightName, isColumn := getColumnName(b); !isColumn || leftName != rightName {
		return false, true
	}
	left, _ := s.tryResolve(a)
	right, _ := s.tryResolve(b)
	return left != nil && right != nil && left.column == right.column, left != nil
}

// tryResolve returns the column that e refers to, or nil if e is any other expression.
func (s *nameScope) tryResolve(e sql.Expr) (_ *resolvedColumn, err error) {
	defer sqlerr.Catch(&err)
	if ref, ok := e.(*sql.ColumnRef); ok {
		return s.resolveColumn(ref), nil
	}
	resolved, _ := e.(*resolvedColumn)
	return resolved, nil
}
