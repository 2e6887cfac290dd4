package sql

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// constraint adds n to the list to, and rejects a constraint that would not be enforced. For a column
// constraint, ofColumn is the column's name.
func (t *translator) constraint(to *Constraints, n *pg.Constraint, ofColumn ...string) {
	pos := position(n.Location)
	rejectIf(n.Deferrable, "DEFERRABLE", pos)
	switch n.Contype {
	case pg.ConstrType_CONSTR_CHECK:
		rejectIf(n.SkipValidation, "NOT VALID", pos)
		t.expr(n.RawExpr) // Only to reject unsupported syntax.
		to.Checks = append(to.Checks, Check{Name: n.Conname, Text: t.exprText(n.RawExpr)})
	case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
		rejectIf(n.NullsNotDistinct, "NULLS NOT DISTINCT", pos)
		rejectIf(len(n.Including)+len(n.Options) > 0 || n.Indexname != "" || n.Indexspace != "", "an index's option", pos)
		columns := slices.Concat(ofColumn, getNames(n.Keys))
		to.Keys = append(to.Keys, Key{Name: n.Conname, Primary: n.Contype == pg.ConstrType_CONSTR_PRIMARY, Columns: columns, Pos: pos})
	default:
		name := strings.NewReplacer("CONSTR_", "", "ATTR_", "", "FOREIGN", "FOREIGN KEY", "_", " ").Replace(n.Contype.String())
		panic(sqlerr.Unsupported("%s", name).WithHint("The constraints are NOT NULL, CHECK, PRIMARY KEY and UNIQUE.").At(pos))
	}
}

// serialKind returns the integer that a serial type stands for, or Unknown for any other type.
func serialKind(n *pg.TypeName) column.TypeID {
	if len(n.Names) != 1 || len(n.ArrayBounds)+len(n.Typmods) > 0 {
		return column.Unknown
	}
	return map[string]column.TypeID{
		"smallserial": column.Int2, "serial2": column.Int2, "serial": column.Int4, "serial4": column.Int4,
		"bigserial": column.Int8, "serial8": column.Int8,
	}[getNames(n.Names)[0]]
}

func parseIntegerOption(o Option) int64 {
	number, err := strconv.ParseInt(o.Value, 10, 64)
	if err != nil {
		panic(sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type bigint: "%s"`, o.Value).At(o.Pos))
	}
	return number
}

// createIndex drops what only says how an index would be built or searched.
func createIndex(n *pg.IndexStmt) *CreateIndex {
	rejectIf(n.WhereClause != nil, "a partial index", 0)
	rejectIf(n.NullsNotDistinct, "NULLS NOT DISTINCT", 0)
	rejectIf(n.AccessMethod != "btree" && (n.Unique || n.AccessMethod != "hash" && n.AccessMethod != "brin"), "index method "+n.AccessMethod, 0)
	rejectIf(len(n.IndexIncludingParams)+len(n.Options) > 0 || n.TableSpace != "", "an index's option", 0)
	columns := mapNodes(n.IndexParams, func(node *pg.Node) string {
		rejectIf(node.GetIndexElem().Expr != nil, "an index on an expression", 0)
		rejectIf(len(node.GetIndexElem().Collation) > 0, "a collation in an index", 0)
		return node.GetIndexElem().Name
	})
	return &CreateIndex{Key: Key{Name: n.Idxname, Columns: columns}, Table: relationName(n.Relation), Unique: n.Unique, IfNotExists: n.IfNotExists}
}

// RenameColumns renames column references in text, an expression for ParseExpr. newNames is keyed by the
// positions that ParseExpr reports.
func RenameColumns(text string, newNames map[int]string) (_ string, err error) {
	defer sqlerr.Catch(&err)
	text = selectPrefix + text
	scan, err := pg.Scan(text)
	if err != nil {
		return "", err
	}
	for _, pos := range slices.Backward(slices.Sorted(maps.Keys(newNames))) {
		last := slices.IndexFunc(scan.Tokens, func(token *pg.ScanToken) bool { return position(token.Start) == pos })
		for last+2 < len(scan.Tokens) && scan.Tokens[last+1].Token == pg.Token_ASCII_46 {
			last += 2
		}
		text = text[:pos-1] + Quote(newNames[pos]) + text[scan.Tokens[last].End:]
	}
	tree, err := pg.Parse(text)
	if err == nil {
		text, err = pg.Deparse(tree) // which drops the needless quotes
	}
	return strings.TrimPrefix(text, selectPrefix), err
}
