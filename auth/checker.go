package auth

import (
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Object identifies what a privilege applies to: the database if it is zero, a schema, or a relation in a schema.
type Object struct{ Schema, Relation string }

// Container returns the schema of a relation, or the database for a schema.
func (o Object) Container() Object {
	if o.Relation == "" {
		return Object{}
	}
	return Object{Schema: o.Schema}
}

// Catalog provides the roles and ACLs of one snapshot.
type Catalog interface {
	Roles() *rbac.Roles
	ACL(Object) rbac.ACL
	// Describe returns the object's type and name for messages, such as "table orders".
	Describe(Object) string
}

// Checker evaluates the privileges of one role in one snapshot.
type Checker struct {
	Catalog Catalog
	RoleID  uint32
	// TemporarySchema is the session's own temporary schema, which needs no USAGE privilege.
	TemporarySchema string
}

// Check returns an InsufficientPrivilege error for the first requirement that the role does not meet.
func (c *Checker) Check(requirements ...Requirement) error {
	for _, requirement := range requirements {
		if err := requirement.check(c); err != nil {
			return err
		}
	}
	return nil
}

// IsSuperuser reports whether the role is a superuser.
func (c *Checker) IsSuperuser() bool { return c.Catalog.Roles().IsSuperuser(c.RoleID) }

// HasPrivilege reports whether the role has any of privileges on object. It ignores USAGE on the schema.
func (c *Checker) HasPrivilege(object Object, privileges rbac.Privileges) bool {
	return hasPrivilege(c.Catalog, c.RoleID, object, privileges)
}

// CanUseSchema reports whether the role may look up relations in schema.
func (c *Checker) CanUseSchema(schema string) bool {
	return schema == c.TemporarySchema || c.HasPrivilege(Object{Schema: schema}, rbac.Usage)
}

// IsOwner reports whether the role has the privileges of the owner of object. It ignores USAGE on the schema.
func (c *Checker) IsOwner(object Object) bool {
	return c.IsSuperuser() || c.Catalog.Roles().HasPrivilegesOf(c.RoleID, c.Catalog.ACL(object).Owner)
}

func hasPrivilege(catalog Catalog, roleID uint32, object Object, privileges rbac.Privileges) bool {
	roles := catalog.Roles()
	return roles.IsSuperuser(roleID) || catalog.ACL(object).EffectivePrivileges(roles, roleID)&privileges != 0
}

func (c *Checker) checkSchemaUsage(object Object) error {
	if object.Relation != "" && !c.CanUseSchema(object.Schema) {
		return c.newDeniedError(object.Container())
	}
	return nil
}

func (c *Checker) newDeniedError(object Object) error {
	return newPrivilegeError("permission denied for %s", c.Catalog.Describe(object))
}

func newPrivilegeError(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, format, args...)
}
