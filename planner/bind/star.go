package bind

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/sql"
)

// isStar reports whether e is *, table.* or (row).*.
func isStar(e sql.Expr) bool {
	ref, isColumn := e.(*sql.ColumnRef)
	field, isField := e.(*sql.FieldOf)
	return isColumn && ref.Star || isField && field.Star
}

// expandStarsInList is expandStars for the fields of a ROW or of a row of VALUES.
func (s *nameScope) expandStarsInList(list []sql.Expr) []sql.Expr {
	if !slices.ContainsFunc(list, isStar) {
		return list
	}
	targets := s.expandStars(sliceutil.Map(list, func(e sql.Expr) sql.Target { return sql.Target{Expr: e} }))
	return sliceutil.Map(targets, func(target sql.Target) sql.Expr { return target.Expr })
}

// expandStars replaces each *, table.* and (row).* by its columns.
func (s *nameScope) expandStars(targets []sql.Target) []sql.Target {
	var expanded []sql.Target
	for _, target := range targets {
		if !isStar(target.Expr) {
			expanded = append(expanded, target)
			continue
		}
		if field, ok := target.Expr.(*sql.FieldOf); ok {
			expanded = append(expanded, s.expandFields(field)...)
			continue
		}
		ref := target.Expr.(*sql.ColumnRef)
		level, rangeVars := s, slices.DeleteFunc(slices.Clone(s.rangeVars), func(t *rangeVar) bool { return t.isJoinInput })
		if ref.Table != "" {
			rangeVars = make([]*rangeVar, 1)
			level, rangeVars[0] = s.resolveQualifier(ref)
		} else if len(rangeVars) == 0 {
			panic(binderr.At(ref.Position(), sqlerr.SyntaxError, "SELECT * with no tables specified is not valid"))
		}
		for _, t := range rangeVars {
			for _, a := range t.columns {
				expanded = append(expanded, sql.Target{Expr: s.newReference(level, t, a, ref.Pos)})
			}
		}
	}
	return expanded
}

// expandFields returns a target for each field of (record).*.
func (s *nameScope) expandFields(e *sql.FieldOf) []sql.Target {
	r := s.resolveRecord(e.Arg)
	if r == nil {
		panic(sqlerr.Unsupported("selecting all fields of this value").At(binderr.StartOf(e.Arg)))
	}
	targets := make([]sql.Target, len(r.fields))
	for i, field := range r.fields {
		targets[i] = sql.Target{Expr: field, Alias: r.names[i]}
	}
	return targets
}
