package monitor

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
)

// relationSummary is what gsql_tables and gsql_columns show of a table or a view.
type relationSummary struct {
	schema, name, kind string
	rowCount           column.Value
	columns            []catalog.Column
}

func summarizeRelation(relation catalog.Relation) relationSummary {
	if table, isTable := relation.(*catalog.Table); isTable {
		return relationSummary{table.Schema, table.Name, "table", column.IntValue(column.Int8, table.Rows-table.Deleted), table.Columns}
	}
	view := relation.(*catalog.View)
	summary := relationSummary{schema: view.Schema, name: view.Name, kind: "view", rowCount: column.Null(column.Int8.Type())}
	for _, field := range view.Fields {
		summary.columns = append(summary.columns, catalog.Column{Field: field})
	}
	return summary
}

func listTables(v Viewer, name string) *catalog.VirtualTable {
	field := catalog.Field
	fields := []column.Field{field("name", column.Text), field("kind", column.Text), field("row_count", column.Int8)}
	return newRelationView(v.Namespace, name, fields, func(s relationSummary) [][]column.Value {
		return [][]column.Value{{column.TextValue(s.name), column.TextValue(s.kind), s.rowCount}}
	})
}

func listColumns(v Viewer, name string) *catalog.VirtualTable {
	field := catalog.Field
	fields := []column.Field{
		field("table_name", column.Text), field("name", column.Text), field("position", column.Int4),
		field("type", column.Text), field("nullable", column.Bool),
	}
	return newRelationView(v.Namespace, name, fields, func(s relationSummary) (rows [][]column.Value) {
		for i, c := range s.columns {
			rows = append(rows, []column.Value{
				column.TextValue(s.name), column.TextValue(c.Name), column.IntValue(column.Int4, int64(i+1)),
				column.TextValue(c.Type.String()), column.BoolValue(!c.NotNull),
			})
		}
		return rows
	})
}

// newRelationView returns the rows that listRows gives for each visible table and view. A relation that
// search_path does not find gets a schema-qualified name.
func newRelationView(names Namespace, name string, fields []column.Field, listRows func(relationSummary) [][]column.Value) *catalog.VirtualTable {
	var summaries []relationSummary
	for _, relation := range names.ListRelations() {
		summary := summarizeRelation(relation)
		if !names.IsVisibleSchema(summary.schema) {
			continue
		}
		if names.FindUnqualified(summary.name) != relation {
			summary.name = summary.schema + "." + summary.name
		}
		summaries = append(summaries, summary)
	}
	return catalog.NewRowTable(name, fields, func(context.Context) (rows [][]column.Value, _ error) {
		for _, summary := range summaries {
			rows = append(rows, listRows(summary)...)
		}
		return rows, nil
	})
}
