package bind

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// nameScope is the set of names that one clause can see: the range variables of its query, then those of the
// enclosing queries. A WITH clause adds a scope that has only CTEs.
type nameScope struct {
	outer     *nameScope
	rangeVars []*rangeVar
	ctes      []*cte

	// clause names the clause in error messages.
	clause string
	// groups is set if the clause is evaluated after grouping, and so may contain aggregates. A reference to
	// rangeVars, also from a subquery, must then resolve to a grouping key.
	groups      *groupBinder
	onReference referenceObserver
}

// referenceObserver is called for each name or star that resolves to a column, with its position.
type referenceObserver func(c *expr.Column, pos int)

// rangeVar is a range variable: a FROM item as name resolution sees it.
type rangeVar struct {
	// name is empty for a join without an alias. schema is set only for a relation without an alias.
	schema, name string
	columns      []attribute
	// systemColumns are those that a star omits.
	systemColumns []attribute
	// isJoinInput hides the columns from unqualified names, which find them in the join's range variable.
	isJoinInput bool
	// isWorkingTable is set for the working table of a recursive query.
	isWorkingTable bool
	// isScalarFunction is set for a function of one column, to which the variable's name also refers.
	isScalarFunction bool
	// presenceColumn is set on the nullable side of an outer join. It returns a column that is NULL exactly in
	// the null-extended rows.
	presenceColumn func() *expr.Column
	// readCount is the number of references bound so far. An increase reveals a correlation.
	readCount int
}

// attribute is a named column of a range variable.
type attribute struct {
	// tableName names the table that the column came from, for messages.
	tableName, name string
	column          *expr.Column
	// primaryKey is that of the stored table that the column is read from, if any. Grouping by it groups
	// by the column too.
	primaryKey []*expr.Column
	// merged is set for a USING column that is computed from the join's inputs, by a cast or by COALESCE.
	merged *mergedColumn
}

// resolvedColumn is a column reference after name resolution. It is a sql.Expr, so that a star can expand to it.
type resolvedColumn struct {
	sql.Pos
	// owner is the outer scope that has rangeVar, or nil if the reference's own query has it.
	owner    *nameScope
	rangeVar *rangeVar
	attribute
}

// newInner returns the scope of a clause of a query that is nested in s.
func (s *nameScope) newInner(clause string, rangeVars ...*rangeVar) *nameScope {
	return &nameScope{outer: s, rangeVars: rangeVars, clause: clause, onReference: s.onReference}
}

func sumReadCounts(rangeVars []*rangeVar) (n int) {
	for _, t := range rangeVars {
		n += t.readCount
	}
	return n
}

// trackReads returns a function that reports the innermost scope, from s outward, whose range variables have been
// read since the call of trackReads, or nil if there is none.
func (s *nameScope) trackReads() func() *nameScope {
	var before []int
	for level := s; level != nil; level = level.outer {
		before = append(before, sumReadCounts(level.rangeVars))
	}
	return func() *nameScope {
		level := s
		for i := 0; level != nil && sumReadCounts(level.rangeVars) == before[i]; i++ {
			level = level.outer
		}
		return level
	}
}

// hasOuterRangeVars reports whether an enclosing query has a range variable that s can see.
func (s *nameScope) hasOuterRangeVars() bool {
	return s.outer != nil && (len(s.outer.rangeVars) > 0 || s.outer.hasOuterRangeVars())
}

// newReference returns a reference to the attribute a of t, which belongs to level. A reference to s's own range
// variables has no owner, so that it can be bound in any clause of the same query.
func (s *nameScope) newReference(level *nameScope, t *rangeVar, a attribute, pos sql.Pos) *resolvedColumn {
	if level == s {
		level = nil
	}
	s.notifyReference(a.column, int(pos))
	return &resolvedColumn{Pos: pos, owner: level, rangeVar: t, attribute: a}
}

func (s *nameScope) notifyReference(c *expr.Column, pos int) {
	if s.onReference != nil {
		s.onReference(c, pos)
	}
}

// resolveColumn returns the column that ref names, searching from s outward.
func (s *nameScope) resolveColumn(ref *sql.ColumnRef) *resolvedColumn {
	if ref.Star {
		panic(newRowAsValueError(ref))
	}
	if s.clause == defaultClause {
		panic(binderr.At(ref.Position(), sqlerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression"))
	}
	if ref.Table != "" {
		level, t := s.resolveQualifier(ref)
		if found := s.findColumn(level, []*rangeVar{t}, ref); found != nil {
			return found
		}
		checkNotSystemColumn(ref, t)
		panic(binderr.At(ref.Position(), sqlerr.UndefinedColumn, "column %s.%s does not exist", ref.Table, ref.Name))
	}
	for level := s; level != nil; level = level.outer {
		if found := s.findColumn(level, level.rangeVars, ref); found != nil {
			return found
		}
	}
	if level, t := s.findRangeVar("", ref.Name); t != nil && t.isScalarFunction {
		return s.newReference(level, t, t.columns[0], ref.Pos)
	} else if t != nil {
		panic(newRowAsValueError(ref))
	}
	checkNotSystemColumn(ref, s.rangeVars...)
	panic(binderr.At(ref.Position(), sqlerr.UndefinedColumn, "column %q does not exist", ref.Name))
}

// checkNotSystemColumn raises 0A000 if ref names one of PostgreSQL's system columns.
func checkNotSystemColumn(ref *sql.ColumnRef, rangeVars ...*rangeVar) {
	if len(rangeVars) > 0 && slices.Contains([]string{"tableoid", "ctid", "xmin", "xmax", "cmin", "cmax"}, ref.Name) {
		panic(sqlerr.Unsupported("the system column %s", ref.Name).At(ref.Position()))
	}
}

// findColumn returns the one column of rangeVars, which belong to level, that ref names, or nil.
func (s *nameScope) findColumn(level *nameScope, rangeVars []*rangeVar, ref *sql.ColumnRef) (found *resolvedColumn) {
	for _, t := range rangeVars {
		if t.isJoinInput && ref.Table == "" {
			continue
		}
		columns := t.columns
		if t.systemColumns != nil && !slices.ContainsFunc(columns, hasName(ref.Name)) {
			columns = t.systemColumns
		}
		for _, a := range columns {
			if a.name != ref.Name {
				continue
			}
			if found != nil {
				panic(binderr.At(ref.Position(), sqlerr.AmbiguousColumn, "column reference %q is ambiguous", ref.Name))
			}
			found = s.newReference(level, t, a, ref.Pos)
		}
	}
	return found
}

// hasColumn reports whether ref names a column of s's own query.
func (s *nameScope) hasColumn(ref *sql.ColumnRef) bool {
	return s.findColumn(s, s.rangeVars, ref) != nil
}

// findRangeVar returns the innermost range variable with the given name, and its scope, or else nil.
func (s *nameScope) findRangeVar(schema, name string) (*nameScope, *rangeVar) {
	for level := s; level != nil; level = level.outer {
		for _, t := range level.rangeVars {
			if t.name == name && (schema == "" || schema == t.schema) {
				return level, t
			}
		}
	}
	return nil, nil
}

// resolveQualifier returns the range variable that qualifies ref, and its scope.
func (s *nameScope) resolveQualifier(ref *sql.ColumnRef) (*nameScope, *rangeVar) {
	level, t := s.findRangeVar(ref.Schema, ref.Table)
	if t == nil {
		panic(binderr.At(ref.Position(), sqlerr.UndefinedTable, "missing FROM-clause entry for table %q", ref.Table))
	}
	return level, t
}

// findCTE returns the innermost CTE with the given name, or nil.
func (s *nameScope) findCTE(name sql.Name) *cte {
	for level := s; level != nil && name.Schema == ""; level = level.outer {
		for _, c := range level.ctes {
			if c.Name == name.Name {
				return c
			}
		}
	}
	return nil
}

func hasName(name string) func(attribute) bool {
	return func(a attribute) bool { return a.name == name }
}
