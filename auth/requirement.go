package auth

import "github.com/gsqld/gsqld/catalog/rbac"

// Requirement is one condition that a role must meet to run a statement. Only Checker.Check evaluates it.
type Requirement struct{ check func(*Checker) error }

// RequireNothing is the explicit requirement of an action that every role may perform.
func RequireNothing() Requirement { return Requirement{func(*Checker) error { return nil }} }

// RequireSchemaUsage requires USAGE on the schema of relation.
func RequireSchemaUsage(relation Object) Requirement {
	return Requirement{func(c *Checker) error { return c.checkSchemaUsage(relation) }}
}

// RequireLookupIn requires the right to look up names in schema.
func RequireLookupIn(schema string) Requirement {
	return Requirement{func(c *Checker) error {
		if c.CanUseSchema(schema) {
			return nil
		}
		return c.newDeniedError(Object{Schema: schema})
	}}
}

// RequirePrivilege requires privilege on object, and USAGE on its schema if it is a relation.
func RequirePrivilege(object Object, privilege rbac.Privileges) Requirement {
	return Requirement{func(c *Checker) error {
		if err := c.checkSchemaUsage(object); err != nil || c.HasPrivilege(object, privilege) {
			return err
		}
		return c.newDeniedError(object)
	}}
}

// RequireViewOwnerPrivilege requires that the owner of view has privilege on a relation that the view references.
func RequireViewOwnerPrivilege(view, relation Object, privilege rbac.Privileges) Requirement {
	return Requirement{func(c *Checker) error {
		if hasPrivilege(c.Catalog, c.Catalog.ACL(view).Owner, relation, privilege) {
			return nil
		}
		return c.newDeniedError(relation)
	}}
}

// RequireCreateIn requires CREATE on schema, or TEMPORARY on the database for the temporary schema.
func RequireCreateIn(schema string) Requirement {
	return Requirement{func(c *Checker) error {
		if schema == c.TemporarySchema {
			return c.Check(RequirePrivilege(Object{}, rbac.Temporary))
		}
		return c.Check(RequirePrivilege(Object{Schema: schema}, rbac.Create))
	}}
}

// RequireOwner requires ownership of object, and USAGE on its schema if it is a relation.
func RequireOwner(object Object) Requirement {
	return Requirement{func(c *Checker) error {
		if err := c.checkSchemaUsage(object); err != nil || c.IsOwner(object) {
			return err
		}
		return newPrivilegeError("must be owner of %s", c.Catalog.Describe(object))
	}}
}

// RequireOwnerOrSchemaOwner requires ownership of relation or of its schema, as DROP does.
func RequireOwnerOrSchemaOwner(relation Object) Requirement {
	return Requirement{func(c *Checker) error {
		if c.IsOwner(relation.Container()) {
			return nil
		}
		return c.Check(RequireOwner(relation))
	}}
}

// RequireSequenceOwner requires the privileges of ownerID, which owns the named sequence.
func RequireSequenceOwner(name string, ownerID uint32) Requirement {
	return Requirement{func(c *Checker) error {
		if c.Catalog.Roles().HasPrivilegesOf(c.RoleID, ownerID) {
			return nil
		}
		return newPrivilegeError("must be owner of sequence %s", name)
	}}
}

// RequireSequenceSelect requires SELECT on table, which owns the named sequence, and USAGE on its schema.
func RequireSequenceSelect(name string, table Object) Requirement {
	return Requirement{func(c *Checker) error {
		if c.CanUseSchema(table.Schema) && c.HasPrivilege(table, rbac.Select) {
			return nil
		}
		return newPrivilegeError("permission denied for sequence %s", name)
	}}
}

// RequireOwnerOrAnyPrivilege requires ownership of object or any privilege on it, as GRANT and REVOKE do.
func RequireOwnerOrAnyPrivilege(object Object) Requirement {
	return Requirement{func(c *Checker) error {
		if c.IsOwner(object) || c.HasPrivilege(object, c.Catalog.ACL(object).Kind.All) {
			return nil
		}
		return c.newDeniedError(object)
	}}
}

// RequireCreateForNewOwner prevents OWNER TO from giving a role an object that it could not have created.
// As in PostgreSQL, for a schema it is the current role that needs CREATE on the database.
func RequireCreateForNewOwner(object Object, ownerID uint32) Requirement {
	return Requirement{func(c *Checker) error {
		creatorID := ownerID
		if object.Relation == "" {
			creatorID = c.RoleID
		}
		if c.IsSuperuser() || object.Schema == c.TemporarySchema || hasPrivilege(c.Catalog, creatorID, object.Container(), rbac.Create) {
			return nil
		}
		return c.newDeniedError(object.Container())
	}}
}

// RequireMembership requires the right to SET ROLE to roleID.
func RequireMembership(roleID uint32) Requirement {
	return Requirement{func(c *Checker) error {
		if roles := c.Catalog.Roles(); !roles.CanSetRole(c.RoleID, roleID) {
			return newPrivilegeError(`must be member of role "%s"`, roles.NameOf(roleID))
		}
		return nil
	}}
}

// RequirePrivilegesOf requires the privileges of roleID, as REASSIGN OWNED and DROP OWNED do.
func RequirePrivilegesOf(roleID uint32) Requirement {
	return Requirement{func(c *Checker) error {
		if roles := c.Catalog.Roles(); !roles.HasPrivilegesOf(c.RoleID, roleID) {
			return newPrivilegeError(`permission denied for the objects of role "%s"`, roles.NameOf(roleID))
		}
		return nil
	}}
}

// RequireRoleAdmin requires CREATEROLE, or SUPERUSER if the target role is a superuser. verb is for the message.
func RequireRoleAdmin(verb string, targetIsSuperuser bool) Requirement {
	return Requirement{func(c *Checker) error {
		switch current := c.Catalog.Roles().ByID(c.RoleID); {
		case c.IsSuperuser():
			return nil
		case targetIsSuperuser:
			return newPrivilegeError("must be superuser to %s superusers", verb)
		case current == nil || !current.CreateRole:
			return newPrivilegeError("permission denied to %s role", verb)
		default:
			return nil
		}
	}}
}

// RequireServerFiles requires the privileges of group: ReadServerFiles or WriteServerFiles. action is for the message.
func RequireServerFiles(group uint32, action string) Requirement {
	return Requirement{func(c *Checker) error {
		if roles := c.Catalog.Roles(); !roles.HasPrivilegesOf(c.RoleID, group) {
			return newPrivilegeError("must be superuser or have privileges of the %s role to %s", roles.NameOf(group), action).
				WithHint(`Anyone can COPY to STDOUT or from STDIN. psql's \copy and gsqld load do that.`)
		}
		return nil
	}}
}

// RequireSignal requires the right to cancel or terminate a session of userID. It reads only Catalog.Roles.
func RequireSignal(userID uint32) Requirement {
	return Requirement{func(c *Checker) error {
		switch roles := c.Catalog.Roles(); {
		case roles.IsSuperuser(userID) && !c.IsSuperuser():
			return newPrivilegeError("must be a superuser to signal a superuser's session")
		case !roles.HasPrivilegesOf(c.RoleID, userID) && !roles.HasPrivilegesOf(c.RoleID, rbac.SignalBackend):
			return newPrivilegeError("must be a member of the role whose session is signaled, or of pg_signal_backend")
		default:
			return nil
		}
	}}
}
