package pgcatalog

import (
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/text"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// OID implements function.Names.
func (c *Catalog) OID(kind column.TypeID, written string) (uint32, error) {
	if kind == column.RegType {
		return resolveType(written) // without building the object index
	}
	return c.getState().names.resolveOID(kind, written)
}

// Name implements function.Names.
func (c *Catalog) Name(kind column.TypeID, oid uint32) (string, bool) {
	return c.getState().names.formatName(kind, oid)
}

// nameResolver converts between names and OIDs for regclass and the other OID alias types.
type nameResolver struct {
	session Session
	objects *objectIndex
	roles   *rbac.Roles
	// path has the schemas that names are looked up in, the implicit ones included.
	path []*schema
}

func newNameResolver(session Session, objects *objectIndex, roles *rbac.Roles) *nameResolver {
	n := &nameResolver{session: session, objects: objects, roles: roles}
	n.path = n.findUsableSchemas(session.Path())
	for _, implicit := range n.findUsableSchemas([]string{SystemSchema, session.TemporarySchema()}) {
		if !slices.Contains(n.path, implicit) {
			n.path = slices.Insert(n.path, 0, implicit)
		}
	}
	return n
}

// findUsableSchemas omits duplicates, and schemas that do not exist or that the role may not use.
func (n *nameResolver) findUsableSchemas(names []string) (found []*schema) {
	for _, name := range names {
		if s := n.objects.findSchema(name); s != nil && !slices.Contains(found, s) && (s.isSystem() || n.session.Checker().CanUseSchema(s.name)) {
			found = append(found, s)
		}
	}
	return found
}

func resolveType(written string) (uint32, error) {
	t, err := sql.ParseType(written)
	return t.ID.OID(), err
}

// resolveOID returns the OID of the object that written names as a value of the OID alias type kind.
func (n *nameResolver) resolveOID(kind column.TypeID, written string) (uint32, error) {
	if kind == column.RegType {
		return resolveType(written)
	}
	parts, ok := sql.SplitNames(written, '.')
	if !ok || len(parts) == 0 || len(parts) > 1 && (kind == column.RegNamespace || kind == column.RegRole) {
		return 0, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	switch name := parts[len(parts)-1]; kind {
	case column.RegClass:
		return n.resolveRelation(parts)
	case column.RegProc:
		return n.resolveRoutine(name)
	case column.RegNamespace:
		if s := n.objects.findSchema(name); s != nil {
			return s.oid, nil
		}
		return 0, newUndefinedSchemaError(name)
	default:
		return n.resolveRole(name)
	}
}

func (n *nameResolver) resolveRole(name string) (uint32, error) {
	if role := n.roles.ByName(name); role != nil {
		return role.ID, nil
	}
	return 0, sqlerr.New(sqlerr.UndefinedObject, `role "%s" does not exist`, name)
}

func newUndefinedSchemaError(name string) error {
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

func (n *nameResolver) resolveRelation(parts []string) (uint32, error) {
	switch {
	case len(parts) > 3:
		return 0, sqlerr.New(sqlerr.SyntaxError, "improper relation name (too many dotted names)")
	case len(parts) == 3 && parts[0] != n.session.DatabaseName():
		return 0, sqlerr.Unsupported("a cross-database reference")
	}
	name, path := sql.Name{Name: parts[len(parts)-1]}, n.path
	if len(parts) > 1 {
		name.Schema = parts[len(parts)-2]
		s := n.objects.findSchema(ifElse(name.Schema == sql.TemporarySchema, n.session.TemporarySchema(), name.Schema))
		if s == nil {
			return 0, newUndefinedSchemaError(name.Schema)
		}
		if !s.isSystem() {
			if err := n.session.Checker().Check(auth.RequireLookupIn(s.name)); err != nil {
				return 0, err
			}
		}
		path = []*schema{s}
	}
	if r := findInSearchPath(path, name.Name); r != nil {
		return r.oid, nil
	}
	return 0, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, name)
}

func findInSearchPath(path []*schema, name string) *relation {
	if i := slices.IndexFunc(path, func(s *schema) bool { return s.relations[name] != nil }); i >= 0 {
		return path[i].relations[name]
	}
	return nil
}

// formatName returns the name of the object with oid, quoted as an SQL identifier.
func (n *nameResolver) formatName(kind column.TypeID, oid uint32) (string, bool) {
	var name string
	switch kind {
	case column.RegClass:
		if r := n.objects.relationByOID[oid]; r != nil {
			return n.formatVisibleName(r), true
		}
	case column.RegType:
		k, known := kindByOID(oid)
		return formatType(k, -1), known
	case column.RegProc:
		name = n.getRoutineNames()[oid]
	case column.RegNamespace:
		if s := n.objects.findSchemaByOID(oid); s != nil {
			name = s.name
		}
	default:
		if role := n.roles.ByID(oid); role != nil {
			name = role.Name
		}
	}
	return text.QuoteIdentifier(name), name != ""
}

// isVisible reports whether the search path resolves the unqualified name of r to r.
func (n *nameResolver) isVisible(r *relation) bool { return findInSearchPath(n.path, r.name) == r }

func (n *nameResolver) formatVisibleName(r *relation) string {
	return ifElse(n.isVisible(r), text.QuoteIdentifier(r.name), r.qualifiedName())
}

func (r *relation) qualifiedName() string {
	return text.QuoteIdentifier(ifElse(r.schema.isTemporary(), sql.TemporarySchema, r.schema.name)) + "." + text.QuoteIdentifier(r.name)
}

// getRoutineNames returns the names that regproc knows, by OID.
func (n *nameResolver) getRoutineNames() map[uint32]string {
	names := map[uint32]string{}
	for _, r := range n.objects.routines() {
		names[r.oid] = r.Name
	}
	for _, k := range allKinds() {
		for suffixIndex := range ioFunctionSuffixes {
			oid, name := getIOFunction(k, suffixIndex)
			names[oid] = name
		}
	}
	delete(names, 0)
	return names
}

func (n *nameResolver) resolveRoutine(name string) (found uint32, _ error) {
	for oid, other := range n.getRoutineNames() {
		if other == name && found != 0 {
			return 0, sqlerr.New(sqlerr.AmbiguousFunction, `more than one function named "%s"`, name)
		} else if other == name {
			found = oid
		}
	}
	if found == 0 {
		return 0, sqlerr.New(sqlerr.UndefinedFunction, `function "%s" does not exist`, name)
	}
	return found, nil
}
