// Package rbac defines roles, privileges and access control lists, as PostgreSQL does. Its values are immutable:
// a change returns a new value, which a transaction stores in its catalog.Snapshot.
package rbac

import (
	"fmt"
	"slices"
)

// The roles that every database has, under PostgreSQL's OIDs for them.
const (
	// Public is the pseudo-role that means every role in a grant.
	Public uint32 = 0
	// BootstrapSuperuser is the initial superuser. It owns every object that has no explicit owner.
	BootstrapSuperuser uint32 = 10
	ReadAllStats       uint32 = 3375
	SignalBackend      uint32 = 4200
	ReadServerFiles    uint32 = 4569
	WriteServerFiles   uint32 = 4570
	ReadAllData        uint32 = 6181
	WriteAllData       uint32 = 6182

	firstUserRoleID uint32 = 16384
)

const (
	// BootstrapSuperuserName is the name of BootstrapSuperuser.
	BootstrapSuperuserName = "gsql"
	// NoLimit is the ConnectionLimit of a role that has none.
	NoLimit = -1
)

// Role is a user or a group. Its ID is never used again.
type Role struct {
	ID                                              uint32
	Name                                            string
	Superuser, Login, CreateRole, CreateDB, Inherit bool
	ConnectionLimit                                 int
	// Verifier is the SCRAM verifier of the password, or empty if the role has none.
	Verifier string
	// MemberOf has the roles that were granted to this one.
	MemberOf []uint32
}

// IsPredefined reports whether the role is one of the predefined pg_* roles.
func (r *Role) IsPredefined() bool { return r.ID != BootstrapSuperuser && r.ID < firstUserRoleID }

// Roles are all of a database's roles.
type Roles struct {
	List   []*Role
	NextID uint32
}

// InitialRoles are the roles of a new database.
var InitialRoles = &Roles{NextID: firstUserRoleID, List: []*Role{
	{ID: BootstrapSuperuser, Name: BootstrapSuperuserName, Superuser: true, Login: true, CreateRole: true, CreateDB: true, Inherit: true, ConnectionLimit: NoLimit},
	newPredefinedRole(ReadAllStats, "pg_read_all_stats"), newPredefinedRole(SignalBackend, "pg_signal_backend"),
	newPredefinedRole(ReadServerFiles, "pg_read_server_files"), newPredefinedRole(WriteServerFiles, "pg_write_server_files"),
	newPredefinedRole(ReadAllData, "pg_read_all_data"), newPredefinedRole(WriteAllData, "pg_write_all_data"),
}}

func newPredefinedRole(id uint32, name string) *Role {
	return &Role{ID: id, Name: name, Inherit: true, ConnectionLimit: NoLimit}
}

// All returns the roles in order of ID.
func (r *Roles) All() []*Role { return r.List }

// ByID returns nil if there is no such role.
func (r *Roles) ByID(id uint32) *Role {
	if i, found := r.findIndex(id); found {
		return r.List[i]
	}
	return nil
}

func (r *Roles) findIndex(id uint32) (int, bool) {
	return slices.BinarySearchFunc(r.List, id, func(role *Role, id uint32) int { return int(role.ID) - int(id) })
}

// ByName returns nil if there is no such role.
func (r *Roles) ByName(name string) *Role {
	if i := slices.IndexFunc(r.List, func(role *Role) bool { return role.Name == name }); i >= 0 {
		return r.List[i]
	}
	return nil
}

// NameOf returns a placeholder for a role that was dropped.
func (r *Roles) NameOf(id uint32) string {
	if role := r.ByID(id); role != nil {
		return role.Name
	}
	return fmt.Sprintf("unknown (OID=%d)", id)
}

// With returns the roles with one replaced, or added if its ID is NextID.
func (r *Roles) With(role Role) *Roles {
	next := &Roles{List: slices.Clone(r.List), NextID: r.NextID}
	if i, found := r.findIndex(role.ID); found {
		next.List[i] = &role
	} else {
		next.List, next.NextID = append(next.List, &role), role.ID+1
	}
	return next
}

// Without returns the roles without the one with id, and without memberships in it.
func (r *Roles) Without(id uint32) *Roles {
	next := &Roles{NextID: r.NextID}
	for _, role := range r.List {
		if role.ID != id {
			next.List = append(next.List, new(role.WithoutMembership(id)))
		}
	}
	return next
}

// WithMembership returns a copy that is a direct member of group.
func (r Role) WithMembership(group uint32) Role {
	r = r.WithoutMembership(group)
	r.MemberOf = append(r.MemberOf, group)
	return r
}

// WithoutMembership returns a copy that is not a direct member of group.
func (r Role) WithoutMembership(group uint32) Role {
	r.MemberOf = slices.DeleteFunc(slices.Clone(r.MemberOf), func(id uint32) bool { return id == group })
	return r
}

// IsSuperuser is false for a role that was dropped.
func (r *Roles) IsSuperuser(id uint32) bool {
	role := r.ByID(id)
	return role != nil && role.Superuser
}

// IsMember reports whether a role is group, or was granted it, directly or through others.
func (r *Roles) IsMember(id, group uint32) bool { return r.isReachable(id, group, false) }

// CanSetRole reports whether role id may run SET ROLE other.
func (r *Roles) CanSetRole(id, other uint32) bool { return r.IsSuperuser(id) || r.IsMember(id, other) }

// HasPrivilegesOf reports whether role id inherits the privileges of other.
func (r *Roles) HasPrivilegesOf(id, other uint32) bool {
	return other == Public || r.IsSuperuser(id) || r.isReachable(id, other, true)
}

func (r *Roles) isReachable(id, target uint32, inheriting bool) bool {
	visited := []uint32{id}
	for i := 0; i < len(visited); i++ {
		switch role := r.ByID(visited[i]); {
		case role == nil:
		case role.ID == target:
			return true
		case role.Inherit || !inheriting:
			for _, group := range role.MemberOf {
				if !slices.Contains(visited, group) {
					visited = append(visited, group)
				}
			}
		}
	}
	return false
}
