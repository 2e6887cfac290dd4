package sql

import (
	"cmp"
	"encoding/json/v2"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// RelationRename describes how a relation has been renamed or altered since a query's text was written.
type RelationRename struct {
	Name string
	// Columns is nil if the columns are unchanged. Otherwise it lists the original columns in order.
	Columns []ColumnRename
}

// ColumnRename has a column's old name and its present one, which is empty if it was dropped.
type ColumnRename struct{ OldName, NewName string }

// RewriteRelations rewrites a stored query after its relations have been renamed or altered. It aliases each
// relation that has a successor to its old relation and column names, so the rest of text is unchanged. Only
// schema-qualified names are rewritten.
func RewriteRelations(text string, successor func(Name) *RelationRename) (string, error) {
	scan, err := pg.Scan(text)
	if err != nil {
		return "", err
	}
	encoded, err := pg.ParseToJSON(text)
	if err != nil {
		return "", err
	}
	var tree any
	if err := json.Unmarshal([]byte(encoded), &tree); err != nil {
		return "", err
	}
	r := relationRewriter{text: text, successor: successor, tokens: slices.DeleteFunc(scan.Tokens, func(token *pg.ScanToken) bool {
		return token.Token == pg.Token_SQL_COMMENT || token.Token == pg.Token_C_COMMENT
	})}
	r.walk(tree)
	slices.SortFunc(r.edits, func(a, b textEdit) int { return cmp.Compare(b.from, a.from) })
	for _, e := range r.edits {
		text = text[:e.from] + e.text + text[e.to:]
	}
	return text, nil
}

type relationRewriter struct {
	text      string
	tokens    []*pg.ScanToken
	successor func(Name) *RelationRename
	edits     []textEdit
}

type textEdit struct {
	from, to int32
	text     string
}

func (r *relationRewriter) walk(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			r.walk(item)
		}
	case map[string]any:
		for kind, child := range node {
			switch kind {
			case "RangeVar":
				r.relation(child)
			case "ColumnRef":
				r.column(child)
			default:
				r.walk(child)
			}
		}
	}
}

// getJSONPath returns what a path of keys leads to in decoded JSON, or the zero value.
func getJSONPath[T any](node any, path ...string) T {
	for _, key := range path {
		object, _ := node.(map[string]any)
		node = object[key]
	}
	value, _ := node.(T)
	return value
}

func (r *relationRewriter) firstToken(node any) int {
	return slices.IndexFunc(r.tokens, func(token *pg.ScanToken) bool { return token.Start == int32(getJSONPath[float64](node, "location")) })
}

func (r *relationRewriter) is(at int, kind pg.Token) bool {
	return at >= 0 && at < len(r.tokens) && r.tokens[at].Token == kind
}

// column takes the schema from schema.relation.column, since an alias has none.
func (r *relationRewriter) column(node any) {
	fields := getJSONPath[[]any](node, "fields")
	if len(fields) < 3 {
		return
	}
	at := len(fields) - 2
	if r.successor(Name{Schema: getJSONPath[string](fields[at-1], "String", "sval"), Name: getJSONPath[string](fields[at], "String", "sval")}) != nil {
		first := r.firstToken(node)
		r.edits = append(r.edits, textEdit{from: r.tokens[first].Start, to: r.tokens[first+2*at].Start})
	}
}

func (r *relationRewriter) relation(node any) {
	old := Name{Schema: getJSONPath[string](node, "schemaname"), Name: getJSONPath[string](node, "relname")}
	now := r.successor(old)
	if now == nil {
		return
	}
	first := r.firstToken(node)
	last := first
	for r.is(last+1, pg.Token_ASCII_46) {
		last += 2
	}
	text := r.text[r.tokens[first].Start:r.tokens[last].Start] + Quote(now.Name)
	if now.Columns != nil {
		text = "(SELECT " + formatOldColumns(now.Columns, getJSONPath[[]any](node, "alias", "colnames") != nil) + " FROM " + text + ")"
	}
	if getJSONPath[string](node, "alias", "aliasname") == "" {
		text += " AS " + Quote(old.Name)
	}
	// ONLY and a star change nothing where no table inherits, and a subquery takes neither.
	switch {
	case r.is(first-2, pg.Token_ONLY) && r.is(first-1, pg.Token_ASCII_40):
		first, last = first-2, last+1
	case r.is(first-1, pg.Token_ONLY):
		first--
	case r.is(last+1, pg.Token_ASCII_42):
		last++
	}
	if r.is(first-1, pg.Token_TABLE) {
		first, text = first-1, "SELECT * FROM "+text
	}
	r.edits = append(r.edits, textEdit{r.tokens[first].Start, r.tokens[last].End, text})
}

// formatOldColumns returns a select list with the old column names. A dropped column keeps its position only
// if counted is set, because a column alias list depends on it.
func formatOldColumns(columns []ColumnRename, counted bool) string {
	var list []string
	for _, c := range columns {
		switch {
		case c.NewName == c.OldName:
			list = append(list, Quote(c.NewName))
		case c.NewName != "":
			list = append(list, Quote(c.NewName)+" AS "+Quote(c.OldName))
		case counted:
			list = append(list, "NULL AS "+Quote(c.OldName))
		}
	}
	return strings.Join(list, ", ")
}
