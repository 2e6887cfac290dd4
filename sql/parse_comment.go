package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func comment(n *pg.CommentStmt) *Comment {
	result := &Comment{Kind: objectKind(n.Objtype), Text: n.Comment}
	switch written := getNames(n.Object.GetList().GetItems()); result.Kind {
	case "DATABASE", "SCHEMA":
		result.Name.Name = n.Object.GetString_().GetSval()
	case "TABLE", "VIEW":
		parts := padQualifiedName(written, 2, 0)
		result.Name = Name{Schema: parts[0], Name: parts[1]}
	case "COLUMN":
		if len(written) < 2 {
			panic(sqlerr.New(sqlerr.SyntaxError, "column name must be qualified"))
		}
		parts := padQualifiedName(written, 3, 0)
		result.Name, result.Column = Name{Schema: parts[0], Name: parts[1]}, parts[2]
	default:
		panic(sqlerr.Unsupported("COMMENT ON %s", strings.Replace(result.Kind, "TABCONSTRAINT", "CONSTRAINT", 1)))
	}
	return result
}
