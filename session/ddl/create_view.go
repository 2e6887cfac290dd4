package ddl

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/session/privileges"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

func planCreateView(p *plan, tree *sql.CreateView) error {
	name, err := p.resolveNew(tree.Name)
	if err != nil {
		return err
	}
	var bound *bind.Result
	p.planner.Env.Stored = true
	err = p.planner.Describe(func(env bind.Env) (err error) {
		bound, err = bind.Query(env, tree.Query, query.NewParams(nil))
		return err
	})
	if err != nil {
		return err
	}
	if len(tree.Columns) > len(bound.Fields) {
		return sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	view := catalog.View{
		Schema: name.Schema, Name: name.Name, Query: addColumnAliases(qualifyNames(p.names, tree, bound.Unqualified), tree),
		Fields: renameFields(bound.Fields, tree.Columns), Zone: p.planner.Env.Functions.Zone.String(), Uses: bound.Uses,
	}
	replaces := tree.Replace && p.names.Snapshot().Relation(name) != nil
	p.addStep(auth.RequireCreateIn(name.Schema), func(_ context.Context, e *executor) error {
		if err := e.ensureSchema(name.Schema); err != nil {
			return err
		}
		if err := e.store.CreateView(view, tree.Replace); err != nil || replaces {
			return err
		}
		return e.setInitialOwner(toObject(name))
	})
	// SELECT on the referenced relations is checked when the view is read, but USAGE on their schemas only here.
	for _, relation := range p.names.ListRelations() {
		if slices.Contains(view.Uses, getRelationID(relation)) {
			p.require(auth.RequireSchemaUsage(privileges.ObjectOf(relation)))
		}
	}
	if replaces {
		p.require(auth.RequireOwner(toObject(name)))
	}
	return nil
}

func getRelationID(relation catalog.Relation) uint64 {
	if table, isTable := relation.(*catalog.Table); isTable {
		return table.ID
	}
	return relation.(*catalog.View).ID
}

// addColumnAliases makes a view's text produce the view's column names, because a dump contains only that text.
func addColumnAliases(text string, tree *sql.CreateView) string {
	if len(tree.Columns) == 0 {
		return text
	}
	// The newline ends a trailing comment.
	return "SELECT * FROM (" + text + "\n) AS " + sql.QuoteWithColumns(tree.Name.Name, tree.Columns)
}

// qualifyNames adds the schema to each of names in a view's text, so that its meaning is independent of search_path.
func qualifyNames(resolver *namespace.Resolver, tree *sql.CreateView, names []sql.Name) string {
	text := tree.Text
	for _, name := range slices.SortedFunc(slices.Values(names), func(a, b sql.Name) int { return b.Pos - a.Pos }) {
		if relation, qualified := resolver.FindRelation(name); relation != nil {
			offset := name.Pos - tree.TextPos
			text = text[:offset] + " " + sql.Quote(qualified.Schema) + "." + text[offset:]
		}
	}
	return text
}
