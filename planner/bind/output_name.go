package bind

import (
	"strings"

	"github.com/gsqld/gsqld/sql"
)

const anonymousColumn = "?column?"

// outputNamer derives PostgreSQL's names for output columns. It maps each scalar subquery that has been bound to
// the name of its column.
type outputNamer map[*sql.Subquery]string

// nameTarget returns the name of an item of a select list.
func (n outputNamer) nameTarget(target sql.Target) string {
	if target.Alias != "" {
		return target.Alias
	}
	name, _ := n.nameExpr(target.Expr)
	return name
}

// nameExpr returns the name of e, and whether it is strong: it then overrides that of an enclosing cast or CASE.
func (n outputNamer) nameExpr(e sql.Expr) (name string, strong bool) {
	if name, isColumn := getColumnName(e); isColumn {
		return name, true
	}
	switch e := e.(type) {
	case *sql.Call:
		return e.Name, true
	case *sql.Array:
		return "array", true
	case *sql.Row:
		return "row", true
	case *sql.Subscript:
		return n.nameExpr(e.Arg)
	case *sql.FieldOf:
		return e.Name, true
	case *sql.Subquery:
		if e.Exists {
			return "exists", true
		}
		if e.Array {
			return "array", true
		}
		if name, bound := n[e]; bound {
			return name, true
		}
	case *sql.Cast:
		if name, strong := n.nameExpr(e.Arg); strong {
			return name, true
		}
		return strings.TrimPrefix(e.Type.ID.ShortName(), "_"), false
	case *sql.Case:
		if name, strong := n.nameExpr(e.Else); strong {
			return name, true
		}
		return "case", false
	}
	return anonymousColumn, false
}

// getColumnName returns the unqualified name of e, and whether e is a column reference.
func getColumnName(e sql.Expr) (name string, isColumn bool) {
	switch e := e.(type) {
	case *resolvedColumn:
		return e.name, true
	case *sql.ColumnRef:
		return e.Name, true
	default:
		return "", false
	}
}
