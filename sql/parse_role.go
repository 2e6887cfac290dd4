package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// accessChange returns nil if the statement is of another kind.
func accessChange(node *pg.Node) AccessChange {
	switch n := node.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		return createRole(n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		options, groups := roleOptions(n.AlterRoleStmt.Options)
		rejectIf(len(groups) > 0, "changing a role's members other than by GRANT and REVOKE", 0)
		return &AlterRole{access: access{command: "ALTER ROLE"}, Role: roleName(n.AlterRoleStmt.Role), Options: options}
	case *pg.Node_RenameStmt:
		if rename := n.RenameStmt; rename.RenameType == pg.ObjectType_OBJECT_ROLE {
			return &AlterRole{access: access{command: "ALTER ROLE"}, Role: RoleName{Name: rename.Subname}, NewName: rename.Newname}
		}
	case *pg.Node_DropRoleStmt:
		return &DropRole{access{command: "DROP ROLE"}, roleNames(n.DropRoleStmt.Roles), n.DropRoleStmt.MissingOk}
	case *pg.Node_GrantRoleStmt:
		return grantRole(n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return grant(n.GrantStmt)
	case *pg.Node_AlterOwnerStmt:
		if alter := n.AlterOwnerStmt; alter.ObjectType == pg.ObjectType_OBJECT_SCHEMA {
			schemas := Objects{Schemas: getNames([]*pg.Node{alter.Object})}
			return &ChangeOwner{access: access{command: "ALTER SCHEMA"}, Of: schemas, Owner: roleName(alter.Newowner)}
		}
	case *pg.Node_AlterTableStmt:
		return relationOwner(n.AlterTableStmt)
	case *pg.Node_ReassignOwnedStmt:
		return &ReassignOwned{access{command: "REASSIGN OWNED"}, roleNames(n.ReassignOwnedStmt.Roles), roleName(n.ReassignOwnedStmt.Newrole)}
	case *pg.Node_DropOwnedStmt:
		return &DropOwned{access{command: "DROP OWNED"}, roleNames(n.DropOwnedStmt.Roles), n.DropOwnedStmt.Behavior == pg.DropBehavior_DROP_CASCADE}
	}
	return nil
}

func roleName(n *pg.RoleSpec) RoleName {
	return RoleName{
		Name: n.Rolename, Session: n.Roletype == pg.RoleSpecType_ROLESPEC_SESSION_USER,
		Current: n.Roletype == pg.RoleSpecType_ROLESPEC_CURRENT_USER || n.Roletype == pg.RoleSpecType_ROLESPEC_CURRENT_ROLE,
	}
}

func roleNames(nodes []*pg.Node) []RoleName {
	return mapNodes(nodes, func(node *pg.Node) RoleName { return roleName(node.GetRoleSpec()) })
}

func createRole(n *pg.CreateRoleStmt) *CreateRole {
	options, groups := roleOptions(n.Options)
	if options.Login == nil {
		options.Login = new(n.StmtType == pg.RoleStmtType_ROLESTMT_USER)
	}
	return &CreateRole{access{command: "CREATE ROLE"}, n.Role, options, groups["addroleto"], groups["rolemembers"]}
}

// roleOptions returns the attributes, and separately the lists of roles, keyed by the parser's option names.
func roleOptions(nodes []*pg.Node) (options RoleOptions, lists map[string][]RoleName) {
	flags := map[string]**bool{
		"superuser": &options.Superuser, "canlogin": &options.Login, "createrole": &options.CreateRole,
		"createdb": &options.CreateDB, "inherit": &options.Inherit,
	}
	lists, seen := map[string][]RoleName{}, map[string]bool{}
	for _, node := range nodes {
		def := node.GetDefElem()
		name, pos := def.Defname, position(def.Location)
		if seen[name] {
			panic(sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(pos))
		}
		switch seen[name] = true; name {
		case "password":
			options.Password = new(def.Arg.GetString_().GetSval())
		case "connectionlimit":
			options.ConnectionLimit = new(int(def.Arg.GetInteger().GetIval()))
		case "addroleto", "rolemembers":
			lists[name] = roleNames(def.Arg.GetList().Items)
		case "isreplication", "bypassrls":
			rejectIf(def.Arg.GetBoolean().GetBoolval(), "the role option "+strings.ToUpper(strings.TrimPrefix(name, "is")), pos)
		case "validUntil":
			rejectIf(def.Arg.GetString_().GetSval() != "infinity", "a password that expires", pos)
		default:
			rejectIf(flags[name] == nil, "this role option", pos)
			*flags[name] = new(def.Arg.GetBoolean().GetBoolval())
		}
	}
	return options, lists
}

func grantCommand(isGrant bool) string {
	if isGrant {
		return "GRANT"
	}
	return "REVOKE"
}

func privilegeName(node *pg.Node) string {
	rejectIf(len(node.GetAccessPriv().Cols) > 0, "a privilege on columns", 0)
	return node.GetAccessPriv().PrivName
}

func grantRole(n *pg.GrantRoleStmt) *GrantRole {
	rejectIf(len(n.Opt) > 0, "an option of a role's membership", 0)
	rejectIf(n.Grantor != nil, "GRANTED BY", 0)
	groups := mapNodes(n.GrantedRoles, func(node *pg.Node) RoleName { return RoleName{Name: privilegeName(node)} })
	return &GrantRole{access{command: grantCommand(n.IsGrant) + " ROLE"}, !n.IsGrant, groups, roleNames(n.GranteeRoles)}
}

func grant(n *pg.GrantStmt) *Grant {
	rejectIf(n.GrantOption, "the grant option", 0)
	rejectIf(n.Grantor != nil, "GRANTED BY", 0)
	var on Objects
	switch kind := objectKind(n.Objtype); {
	case kind == "TABLE" && n.Targtype == pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA:
		on.TablesIn = getNames(n.Objects)
	case kind == "TABLE":
		on.Relations = mapNodes(n.Objects, func(node *pg.Node) Name { return relationName(node.GetRangeVar()) })
	case kind == "SCHEMA":
		on.Schemas = getNames(n.Objects)
	case kind == "DATABASE":
		on.Databases = getNames(n.Objects)
	default:
		panic(sqlerr.Unsupported("a privilege on a %s", strings.ToLower(kind)))
	}
	return &Grant{access{command: grantCommand(n.IsGrant)}, !n.IsGrant, mapNodes(n.Privileges, privilegeName), on, roleNames(n.Grantees)}
}

// relationOwner returns nil unless all that the statement does is OWNER TO.
func relationOwner(n *pg.AlterTableStmt) AccessChange {
	kind, first := objectKind(n.Objtype), n.Cmds[0].GetAlterTableCmd()
	if len(n.Cmds) > 1 || first.GetSubtype() != pg.AlterTableType_AT_ChangeOwner || kind != "TABLE" && kind != "VIEW" && kind != "SEQUENCE" {
		return nil
	}
	relations := Objects{Relations: []Name{relationName(n.Relation)}}
	return &ChangeOwner{access{command: "ALTER " + kind}, relations, n.MissingOk, roleName(first.Newowner)}
}
