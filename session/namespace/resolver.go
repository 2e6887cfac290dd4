// Package namespace resolves the names of stored relations and schemas, by search_path and in one transaction.
//
// pg_temp is an alias for the session's own temporary schema, which is searched first unless search_path lists
// it. Other sessions' temporary schemas are invisible, and schemas without USAGE are left out of the path.
package namespace

import (
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/pgcatalog"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/sql"
)

// Resolver resolves names for one statement. A running plan must not use it.
type Resolver struct {
	// Snapshot returns the transaction's current state.
	Snapshot func() *catalog.Snapshot
	Settings *settings.Values
	// Checker also provides the stored name of the temporary schema.
	Checker *auth.Checker
}

// ResolveSchema returns the stored name of a schema, or "" for another session's temporary schema.
func (r *Resolver) ResolveSchema(name string) string {
	switch temporary := r.Checker.TemporarySchema; {
	case name == sql.TemporarySchema || name == temporary:
		return temporary
	case catalog.IsTemporarySchema(name):
		return ""
	default:
		return name
	}
}

// IsVisibleSchema returns false for another session's temporary schema.
func (r *Resolver) IsVisibleSchema(name string) bool { return r.ResolveSchema(name) != "" }

// HasSchema reports whether a schema exists. pg_temp and the system schemas always do.
func (r *Resolver) HasSchema(name string) bool {
	return name == sql.TemporarySchema || pgcatalog.IsSystemSchema(name) || slices.Contains(r.Snapshot().Schemas(), r.ResolveSchema(name))
}

// SearchPath returns search_path without the existing schemas on which the role lacks USAGE.
func (r *Resolver) SearchPath() []string {
	schemas := r.Settings.SearchPath()
	if r.Checker.IsSuperuser() {
		return schemas
	}
	existing := r.Snapshot().Schemas()
	return slices.DeleteFunc(schemas, func(schema string) bool { return slices.Contains(existing, schema) && !r.Checker.CanUseSchema(schema) })
}

// CurrentSchema returns the first existing schema of the search path, or "".
func (r *Resolver) CurrentSchema() string {
	schemas := r.SearchPath()
	if i := slices.IndexFunc(schemas, r.HasSchema); i >= 0 {
		return r.ResolveSchema(schemas[i])
	}
	return ""
}

// ListCandidates returns the qualified names that name can refer to, in search order.
func (r *Resolver) ListCandidates(name sql.Name) (candidates []catalog.Name) {
	schemas := []string{name.Schema}
	if name.Schema == "" {
		if schemas = r.SearchPath(); !slices.Contains(schemas, sql.TemporarySchema) {
			schemas = slices.Insert(schemas, 0, sql.TemporarySchema)
		}
	}
	for _, schema := range schemas {
		candidates = append(candidates, catalog.Name{Schema: r.ResolveSchema(schema), Name: name.Name})
	}
	return candidates
}

// ListRelations returns every table and view, including those of other sessions' temporary schemas.
func (r *Resolver) ListRelations() []catalog.Relation { return r.Snapshot().Relations() }

// FindRelation returns the table or view that name refers to and its qualified name, or nil.
func (r *Resolver) FindRelation(name sql.Name) (catalog.Relation, catalog.Name) {
	for _, qualified := range r.ListCandidates(name) {
		if relation := r.Snapshot().Relation(qualified); relation != nil {
			return relation, qualified
		}
	}
	return nil, catalog.Name{Name: name.Name}
}

// FindUnqualified is FindRelation for a name without a schema.
func (r *Resolver) FindUnqualified(name string) catalog.Relation {
	relation, _ := r.FindRelation(sql.Name{Name: name})
	return relation
}

// ResolveExisting returns the qualified name of a table or view, or an error if there is none.
func (r *Resolver) ResolveExisting(name sql.Name) (catalog.Name, error) {
	relation, qualified := r.FindRelation(name)
	switch {
	case relation != nil:
		return qualified, nil
	case name.Schema != "" && !r.HasSchema(name.Schema):
		return qualified, NewUndefinedSchemaError(name.Schema).At(name.Pos)
	default:
		return qualified, NewUndefinedRelationError(name)
	}
}

// ResolveNew returns the qualified name for a new relation. If that is in the temporary schema, the schema
// may not exist yet.
func (r *Resolver) ResolveNew(name sql.Name) (catalog.Name, error) {
	qualified := catalog.Name{Schema: r.ResolveSchema(name.Schema), Name: name.Name}
	switch {
	case name.Schema == "":
		if qualified.Schema = r.CurrentSchema(); qualified.Schema == "" {
			return qualified, sqlerr.New(sqlerr.InvalidSchemaName, "no schema has been selected to create in").At(name.Pos)
		}
	case !r.HasSchema(name.Schema):
		return qualified, NewUndefinedSchemaError(name.Schema).At(name.Pos)
	}
	if pgcatalog.IsSystemSchema(qualified.Schema) {
		return qualified, sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", qualified.Schema)
	}
	return qualified, nil
}

// CheckDatabase fails unless name is that of the only database.
func CheckDatabase(name string) error {
	if name != pgcatalog.DatabaseName {
		return sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, name).WithHint(`The only database is "%s".`, pgcatalog.DatabaseName)
	}
	return nil
}

// NewUndefinedSchemaError reports that a schema does not exist.
func NewUndefinedSchemaError(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// NewUndefinedRelationError reports that a relation does not exist.
func NewUndefinedRelationError(name sql.Name) error {
	return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, name)
}
