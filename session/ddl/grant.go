package ddl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/pgcatalog"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/session/privileges"
	"github.com/gsqld/gsqld/sql"
)

// resolveObjects returns the objects that a statement names. It requires USAGE on the schema of each named relation.
func resolveObjects(p *plan, names sql.Objects) (objects []auth.Object, _ error) {
	for _, name := range names.Relations {
		qualified, err := p.names.ResolveExisting(name)
		if err != nil {
			return nil, err
		}
		p.require(auth.RequireSchemaUsage(toObject(qualified)))
		objects = append(objects, toObject(qualified))
	}
	for _, name := range slices.Concat(names.Schemas, names.TablesIn) {
		if pgcatalog.IsSystemSchema(name) || catalog.IsTemporarySchema(name) {
			return nil, sqlerr.Unsupported("changing the owner or the privileges of schema %s", name)
		} else if !p.names.HasSchema(name) {
			return nil, namespace.NewUndefinedSchemaError(name)
		}
	}
	for _, name := range names.Schemas {
		objects = append(objects, auth.Object{Schema: name})
	}
	for _, relation := range p.names.ListRelations() {
		if object := privileges.ObjectOf(relation); slices.Contains(names.TablesIn, object.Schema) {
			objects = append(objects, object)
		}
	}
	for _, name := range names.Databases {
		if err := namespace.CheckDatabase(name); err != nil {
			return nil, err
		}
		objects = append(objects, auth.Object{})
	}
	return objects, nil
}

// resolveRoleIDs accepts PUBLIC only if allowPublic is set.
func resolveRoleIDs(p *plan, names []sql.RoleName, allowPublic bool) ([]uint32, error) {
	ids := make([]uint32, len(names))
	for i, name := range names {
		if name != (sql.RoleName{}) || !allowPublic {
			role, err := resolveRole(p.access.Roles(), p.identity, name)
			if err != nil {
				return nil, err
			}
			ids[i] = role.ID
		}
	}
	return ids, nil
}

// parsePrivileges returns the named privileges, which must be among applicable. No names means ALL.
func parsePrivileges(names []string, applicable rbac.Privileges) (parsed rbac.Privileges, _ error) {
	for _, name := range names {
		switch privilege := rbac.ParsePrivilege(name); {
		case privilege == 0:
			return 0, sqlerr.New(sqlerr.SyntaxError, `unrecognized privilege type "%s"`, name)
		case privilege&applicable == 0:
			return 0, sqlerr.New(sqlerr.InvalidGrantOperation, "invalid privilege type %s for this kind of object", strings.ToUpper(name))
		default:
			parsed |= privilege
		}
	}
	return cmp.Or(parsed, applicable), nil
}

func planGrant(p *plan, tree *sql.Grant) error {
	objects, err := resolveObjects(p, tree.On)
	grantees, granteeErr := resolveRoleIDs(p, tree.Grantees, true)
	if err = cmp.Or(err, granteeErr); err != nil {
		return err
	}
	for _, object := range objects {
		changed, err := parsePrivileges(tree.Privileges, p.access.ACL(object).Kind.All)
		if err != nil {
			return err
		}
		p.addStep(auth.RequireOwnerOrAnyPrivilege(object), planACLChange(p, object, grantees, changed, tree.Revoke))
	}
	return nil
}

// planACLChange returns the step that grants or revokes privileges. As in PostgreSQL, the step only warns if
// the role does not own the object.
func planACLChange(p *plan, object auth.Object, grantees []uint32, changed rbac.Privileges, revoke bool) step {
	code, warning, granted := sqlerr.PrivilegeNotGranted, "no privileges were granted for %s", changed
	if revoke {
		code, warning, granted = sqlerr.PrivilegeNotRevoked, "no privileges could be revoked for %s", 0
	}
	if !p.planner.Checker.IsOwner(object) {
		description := p.access.Describe(object)
		return func(_ context.Context, e *executor) error {
			e.warn(code, warning, description)
			return nil
		}
	}
	acl := p.access.ACL(object)
	for _, grantee := range grantees {
		acl = acl.WithGrant(grantee, granted, changed)
	}
	return newSetACLStep(object, acl)
}
