package auth

import (
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Identity is a session's user, which logged in, and its current role, which SET ROLE selects.
// The names and flags are for display only: privileges are always looked up by ID.
type Identity struct {
	UserID, RoleID                   uint32
	User, Role                       string
	UserIsSuperuser, RoleIsSuperuser bool
}

// NewIdentity returns the identity of user acting as role.
func NewIdentity(user, role *rbac.Role) Identity {
	return Identity{
		UserID: user.ID, RoleID: role.ID, User: user.Name, Role: role.Name,
		UserIsSuperuser: user.Superuser, RoleIsSuperuser: role.Superuser,
	}
}

// WithRole returns the identity after SET ROLE name. The name "none" selects the session user.
func (i Identity) WithRole(roles *rbac.Roles, name string) (Identity, error) {
	user := roles.ByID(i.UserID)
	role := user
	if name != "none" {
		role = roles.ByName(name)
	}
	switch {
	case user == nil:
		return i, NewUndefinedRoleError(sqlerr.UndefinedObject, i.User)
	case role == nil:
		return i, NewUndefinedRoleError(sqlerr.InvalidParameterValue, name)
	case !roles.CanSetRole(user.ID, role.ID):
		return i, newPrivilegeError(`permission denied to set role "%s"`, role.Name)
	default:
		return NewIdentity(user, role), nil
	}
}

// Validate fails if another session has dropped either role, or revoked the membership that SET ROLE needed.
func (i Identity) Validate(roles *rbac.Roles) error {
	switch {
	case roles.ByID(i.UserID) == nil || roles.ByID(i.RoleID) == nil:
		return sqlerr.New(sqlerr.InvalidAuthorization, "the session's role has been dropped")
	case !roles.CanSetRole(i.UserID, i.RoleID):
		return newPrivilegeError(`role "%s" is no longer a member of role "%s"`, i.User, i.Role).WithHint("Use RESET ROLE.")
	default:
		return nil
	}
}

// NewUndefinedRoleError reports a missing role. PostgreSQL's SQLSTATE for that depends on the operation.
func NewUndefinedRoleError(code sqlerr.Code, name string) error {
	return sqlerr.New(code, `role "%s" does not exist`, name)
}
