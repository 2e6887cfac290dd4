package catalog

import "strings"

// ViewSource maps the names in a view's query to a relation that has been altered since the view was created.
type ViewSource struct {
	ID uint64
	// Name is the relation's name in the query, and CurrentName is its current name.
	Schema, Name, CurrentName string
	// Columns are the names of the columns when the view was created. ColumnIndexes has the current index of each, or
	// -1 if it was dropped.
	Columns       []string
	ColumnIndexes []int
}

// Source returns the ViewSource of the relation that the query names so, or nil.
func (v *View) Source(schema, name string) *ViewSource {
	const temporary = "pg_temp" // an alias for a session's own pg_temp_N
	for i, source := range v.Sources {
		if source.Name == name && (source.Schema == schema || schema == temporary && strings.HasPrefix(source.Schema, temporary)) {
			return &v.Sources[i]
		}
	}
	return nil
}
