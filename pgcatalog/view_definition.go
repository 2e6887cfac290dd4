package pgcatalog

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/sql"
)

// getViewDefinition returns a query that would recreate a stored view, and NULL for any other relation.
func getViewDefinition(objects *objectIndex, r *relation) any {
	if r.view == nil {
		return nil
	}
	text := r.view.Query
	if len(r.view.Sources) > 0 {
		var err error
		if text, err = sql.RewriteRelations(text, func(name sql.Name) *sql.RelationRename {
			return mapRenamedRelation(objects, r.view.Source(name.Schema, name.Name))
		}); err != nil {
			panic(err)
		}
	}
	// The text may end in a comment, which would include the semicolon.
	lastLine := text[strings.LastIndex(text, "\n")+1:]
	return " " + text + ifElse(strings.Contains(lastLine, "--"), "\n;", ";")
}

// mapRenamedRelation returns nil for a source that is nil, or that has its old names again.
func mapRenamedRelation(objects *objectIndex, source *catalog.ViewSource) *sql.RelationRename {
	if source == nil {
		return nil
	}
	currentColumns := objects.relationByOID[catalog.OID(source.ID)].columns
	columns := make([]sql.ColumnRename, len(source.Columns))
	for i, columnIndex := range source.ColumnIndexes {
		if columns[i].OldName = source.Columns[i]; columnIndex >= 0 {
			columns[i].NewName = currentColumns[columnIndex].Name
		}
	}
	switch {
	case len(currentColumns) != len(columns) || slices.ContainsFunc(columns, func(c sql.ColumnRename) bool { return c.NewName != c.OldName }):
		return &sql.RelationRename{Name: source.CurrentName, Columns: columns}
	case source.CurrentName != source.Name:
		return &sql.RelationRename{Name: source.CurrentName}
	default:
		return nil
	}
}
