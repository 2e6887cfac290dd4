package sql

// AccessChange is a statement that changes roles, owners or privileges.
type AccessChange interface {
	Statement
	// Command returns the statement's tag.
	Command() string
}

type access struct {
	statement
	command string
}

func (a access) Command() string { return a.command }

// RoleName is a role as a statement names it. It is PUBLIC if it is zero.
type RoleName struct {
	Name string
	// Current is set for CURRENT_USER and CURRENT_ROLE, and Session for SESSION_USER.
	Current, Session bool
}

// RoleOptions are the attributes that a statement gives a role. The others are nil.
type RoleOptions struct {
	Superuser, Login, CreateRole, CreateDB, Inherit *bool
	ConnectionLimit                                 *int
	// Password points at "" for PASSWORD NULL.
	Password *string
}

// CreateRole is CREATE ROLE, USER or GROUP. The new role joins InRoles, and Members join it.
type CreateRole struct {
	access
	Name             string
	Options          RoleOptions
	InRoles, Members []RoleName
}

// AlterRole is ALTER ROLE or USER. NewName is empty unless it renames.
type AlterRole struct {
	access
	Role    RoleName
	Options RoleOptions
	NewName string
}

// DropRole is DROP ROLE, USER or GROUP.
type DropRole struct {
	access
	Roles    []RoleName
	IfExists bool
}

// GrantRole is GRANT or REVOKE of membership.
type GrantRole struct {
	access
	Revoke          bool
	Groups, Members []RoleName
}

// Objects are the things of one kind that a statement names.
type Objects struct {
	Relations []Name
	Schemas   []string
	// TablesIn are the schemas of ALL TABLES IN SCHEMA.
	TablesIn  []string
	Databases []string
}

// Grant is GRANT or REVOKE of privileges, which are in lower case, and none for ALL.
type Grant struct {
	access
	Revoke     bool
	Privileges []string
	On         Objects
	Grantees   []RoleName
}

// ChangeOwner is ALTER TABLE, VIEW or SCHEMA … OWNER TO.
type ChangeOwner struct {
	access
	Of       Objects
	IfExists bool
	Owner    RoleName
}

// ReassignOwned is REASSIGN OWNED.
type ReassignOwned struct {
	access
	From []RoleName
	To   RoleName
}

// DropOwned is DROP OWNED.
type DropOwned struct {
	access
	Roles   []RoleName
	Cascade bool
}
