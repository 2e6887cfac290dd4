package ddl

import (
	"cmp"
	"context"
	"strings"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// resolveRole finds a role by name, or as CURRENT_USER or SESSION_USER of identity.
func resolveRole(roles *rbac.Roles, identity auth.Identity, name sql.RoleName) (*rbac.Role, error) {
	role := roles.ByName(name.Name)
	switch {
	case name.Current:
		role = roles.ByID(identity.RoleID)
	case name.Session:
		role = roles.ByID(identity.UserID)
	}
	if role == nil {
		return nil, auth.NewUndefinedRoleError(sqlerr.UndefinedObject, cmp.Or(name.Name, "public"))
	}
	return role, nil
}

func checkNewRoleName(roles *rbac.Roles, name string) error {
	switch {
	case strings.HasPrefix(name, "pg_"):
		return newReservedRoleError(name)
	case roles.ByName(name) != nil:
		return sqlerr.New(sqlerr.DuplicateObject, `role "%s" already exists`, name)
	default:
		return nil
	}
}

func newReservedRoleError(name string) error {
	return sqlerr.New(sqlerr.ReservedName, `role name "%s" is reserved`, name).WithDetail(`Role names starting with "pg_" are reserved.`)
}

func isSessionRole(identity auth.Identity, role *rbac.Role) bool {
	return role.ID == identity.RoleID || role.ID == identity.UserID
}

func planCreateRole(p *plan, tree *sql.CreateRole) error {
	roles := p.access.Roles()
	role, err := applyRoleOptions(rbac.Role{ID: roles.NextID, Name: tree.Name, Inherit: true, ConnectionLimit: rbac.NoLimit}, tree.Options)
	err = cmp.Or(checkNewRoleName(roles, tree.Name), err)
	roles = roles.With(role)
	p.addStep(auth.RequireRoleAdmin("create", role.Superuser), newSetRolesStep(roles))
	if err != nil {
		return err
	}
	created := []sql.RoleName{{Name: tree.Name}}
	if roles, err = planMemberships(p, roles, tree.InRoles, created, false); err != nil {
		return err
	}
	_, err = planMemberships(p, roles, created, tree.Members, false)
	return err
}

// applyRoleOptions returns role with the attributes that options specifies. The flags are set even if it fails.
func applyRoleOptions(role rbac.Role, options sql.RoleOptions) (_ rbac.Role, err error) {
	for attribute, specified := range map[*bool]*bool{
		&role.Superuser: options.Superuser, &role.Login: options.Login, &role.CreateRole: options.CreateRole,
		&role.CreateDB: options.CreateDB, &role.Inherit: options.Inherit,
	} {
		*attribute = *cmp.Or(specified, attribute)
	}
	if role.ConnectionLimit = *cmp.Or(options.ConnectionLimit, &role.ConnectionLimit); role.ConnectionLimit < rbac.NoLimit {
		return role, sqlerr.New(sqlerr.InvalidParameterValue, "invalid connection limit: %d", role.ConnectionLimit)
	}
	switch {
	case options.Password == nil:
	case *options.Password == "":
		role.Verifier = ""
	default:
		var verifier auth.Verifier
		verifier, err = auth.NewVerifier(*options.Password)
		role.Verifier = string(verifier)
	}
	return role, err
}

func planAlterRole(p *plan, tree *sql.AlterRole) error {
	roles := p.access.Roles()
	old, err := resolveRole(roles, p.identity, tree.Role)
	if err != nil {
		return err
	}
	role, err := applyRoleOptions(*old, tree.Options)
	role.Name = cmp.Or(tree.NewName, role.Name)
	requirement := auth.RequireRoleAdmin("alter", old.Superuser || role.Superuser)
	if old.ID == p.identity.RoleID && tree.NewName == "" && tree.Options == (sql.RoleOptions{Password: tree.Options.Password}) {
		requirement = auth.RequireNothing() // A role may change its own password.
	}
	p.addStep(requirement, newSetRolesStep(roles.With(role)))
	switch {
	case err != nil:
		return err
	case old.IsPredefined():
		return newReservedRoleError(old.Name)
	case old.ID == rbac.BootstrapSuperuser && (tree.NewName != "" || !role.Superuser || !role.Login):
		return sqlerr.Unsupported(`renaming role "%s", or taking SUPERUSER or LOGIN from it,`, old.Name)
	case tree.NewName == "":
		return nil
	case isSessionRole(p.identity, old):
		return sqlerr.New(sqlerr.FeatureNotSupported, "current user cannot be renamed")
	default:
		return checkNewRoleName(roles, tree.NewName)
	}
}

func planDropRole(p *plan, tree *sql.DropRole) error {
	roles := p.access.Roles()
	for _, name := range tree.Roles {
		if name.Name == "" {
			return sqlerr.New(sqlerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
		}
		role, missing := resolveRole(roles, p.identity, name)
		if missing != nil {
			p.addStep(auth.RequireRoleAdmin("drop", false), func(_ context.Context, e *executor) error {
				e.notify(sqlerr.Success, "%v, skipping", missing)
				return nil
			})
			if tree.IfExists {
				continue
			}
			return missing
		}
		roles = roles.Without(role.ID)
		p.addStep(auth.RequireRoleAdmin("drop", role.Superuser), newSetRolesStep(roles))
		if err := checkDroppable(p, role); err != nil {
			return err
		}
	}
	return nil
}

// checkDroppable fails if role is in use or built in, owns an object, or has a privilege on one.
func checkDroppable(p *plan, role *rbac.Role) error {
	switch {
	case isSessionRole(p.identity, role):
		return sqlerr.New(sqlerr.ObjectInUse, "current user cannot be dropped")
	case role.ID == rbac.BootstrapSuperuser || role.IsPredefined():
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", role.Name)
	}
	var dependencies []string
	owned, granted := listRoleDependencies(p, role.ID)
	for _, object := range owned {
		dependencies = append(dependencies, "owner of "+p.access.Describe(object))
	}
	for _, object := range granted {
		dependencies = append(dependencies, "privileges for "+p.access.Describe(object))
	}
	if len(dependencies) > 0 {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
			WithDetail("%s", strings.Join(dependencies, "\n")).WithHint("Use REASSIGN OWNED and DROP OWNED first.")
	}
	return nil
}

func planGrantRole(p *plan, tree *sql.GrantRole) error {
	_, err := planMemberships(p, p.access.Roles(), tree.Groups, tree.Members, tree.Revoke)
	return err
}

// planMemberships grants or revokes each of groups for each of members. It returns roles with those changes.
func planMemberships(p *plan, roles *rbac.Roles, groups, members []sql.RoleName, revoke bool) (*rbac.Roles, error) {
	for _, groupName := range groups {
		for _, memberName := range members {
			group, groupErr := resolveRole(roles, p.identity, groupName)
			member, memberErr := resolveRole(roles, p.identity, memberName)
			if err := cmp.Or(groupErr, memberErr); err != nil {
				return nil, err
			}
			requirement := auth.RequireRoleAdmin("grant or revoke", group.Superuser)
			switch {
			case revoke:
				roles = roles.With(member.WithoutMembership(group.ID))
			case roles.IsMember(group.ID, member.ID):
				p.require(requirement)
				return nil, sqlerr.New(sqlerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, group.Name, member.Name)
			default:
				roles = roles.With(member.WithMembership(group.ID))
			}
			p.addStep(requirement, newSetRolesStep(roles))
		}
	}
	return roles, nil
}
