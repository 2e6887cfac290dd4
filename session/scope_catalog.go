package session

import (
	"maps"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/pgcatalog"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/exchange"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/sql"
)

// Relation resolves a system relation, a stored one or a sequence, in that order. Like the binder, it panics
// with 0A000 for a relation that only PostgreSQL has.
func (sc *scope) Relation(schema, name string) catalog.Relation {
	if system := sc.findSystemRelation(schema, name); system != nil {
		return system
	}
	if relation, _ := sc.names.FindRelation(sql.Name{Schema: schema, Name: name}); relation != nil {
		return relation
	}
	switch sequence, err := sc.systemCatalog.Lookup(schema, name); {
	case err != nil:
		panic(err)
	case sequence == nil:
		return nil
	case sc.planner.Env.Stored:
		panic(sqlerr.Unsupported("a view of a sequence"))
	default:
		return sequence
	}
}

// findSystemRelation returns the relation of pg_catalog or information_schema that a name refers to, or nil.
func (sc *scope) findSystemRelation(schema, name string) *catalog.VirtualTable {
	switch {
	case schema != "":
	case isSystemRelation(name):
		schema = pgcatalog.SystemSchema
	case pgcatalog.Has(pgcatalog.InformationSchema, name) && searchesInformationSchemaFirst(&sc.names, name):
		schema = pgcatalog.InformationSchema
	}
	if newView := systemViews[name]; newView != nil && schema == pgcatalog.SystemSchema {
		return newView(sc, name)
	}
	if pgcatalog.Has(schema, name) {
		return sc.systemCatalog.Relation(schema, name)
	}
	return nil
}

// searchesInformationSchemaFirst reports whether search_path has information_schema before any stored relation
// of that name.
func searchesInformationSchemaFirst(names *namespace.Resolver, name string) bool {
	path := names.SearchPath()
	index := slices.Index(path, pgcatalog.InformationSchema)
	relation, qualified := names.FindRelation(sql.Name{Name: name})
	return index >= 0 && (relation == nil || slices.Index(path, qualified.Schema) > index)
}

func (sc *scope) TableFunction(name string) catalog.TableFunction {
	if f := pgcatalog.FindTableFunction(name); f != nil {
		return f
	}
	if sc.tableFunctions == nil {
		sc.tableFunctions = &exchange.Functions{StatementContext: exchange.StatementContext{
			Planner: &sc.planner, Names: &sc.names, LeaseTTL: sc.settings.LeaseTTL,
			ImportDir: sc.importDir, Parse: sc.parser.parseNested,
		}}
	}
	return sc.tableFunctions.Find(name)
}

// hasUnknownColumns reports whether a described statement imports from a parameter.
func (sc *scope) hasUnknownColumns() bool {
	return sc.tableFunctions != nil && sc.tableFunctions.HasUnknownColumns()
}

// catalogSession adapts a scope to pgcatalog.Session.
type catalogSession struct{ *scope }

func (catalogSession) DatabaseName() string       { return DatabaseName }
func (catalogSession) ServerRelations() []string  { return slices.Sorted(maps.Keys(systemViews)) }
func (c catalogSession) Checker() *auth.Checker   { return &c.checker }
func (c catalogSession) TemporarySchema() string  { return c.checker.TemporarySchema }
func (c catalogSession) Functions() *function.Env { return c.planner.Env.Functions }

func (c catalogSession) Path() []string {
	path := c.settings.SearchPath()
	for i, schema := range path {
		path[i] = c.names.ResolveSchema(schema)
	}
	return path
}

func (catalogSession) Routines() (routines []pgcatalog.Routine) {
	add := func(template pgcatalog.Routine, names []string) {
		for _, template.Name = range names {
			routines = append(routines, template)
		}
	}
	aggregates, windows, setReturning := bind.Routines()
	add(pgcatalog.Routine{Kind: pgcatalog.Aggregate}, aggregates)
	add(pgcatalog.Routine{Kind: pgcatalog.Window}, windows)
	add(pgcatalog.Routine{Kind: pgcatalog.Plain, ReturnsSet: true}, slices.Concat(setReturning, exchange.ListNames(), pgcatalog.TableFunctionNames()))
	return routines
}
