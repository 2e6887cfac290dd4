package pgcatalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// columnPrivileges are those that PostgreSQL can grant on a column. Here they are always its table's.
const columnPrivileges = rbac.Select | rbac.Insert | rbac.Update | rbac.References

// privilegeFunctions are the has_*_privilege functions and pg_has_role.
var privilegeFunctions = slices.Concat(
	declarePrivilegeFunction("has_table_privilege", []string{"text", "oid"}, func(state *catalogState, role uint32, args []column.Value) any {
		return withRelationArgument(func(state *catalogState, r *relation, rest []column.Value) any {
			return hasPrivilege(state.roles, role, r.acl, rbac.Relation.All, rest[0].Str)
		})(state, args)
	}),
	declarePrivilegeFunction("has_any_column_privilege", []string{"text", "oid"}, hasColumnPrivilege),
	declarePrivilegeFunction("has_column_privilege", []string{"text, text", "text, int2", "oid, text", "oid, int2"}, hasColumnPrivilege),
	declarePrivilegeFunction("has_schema_privilege", []string{"text", "oid"}, func(state *catalogState, role uint32, args []column.Value) any {
		s := state.objects.findSchemaByOID(getOID(args[0]))
		if args[0].Type.ID == column.Text {
			if s = state.objects.findSchema(args[0].Str); s == nil {
				return newUndefinedSchemaError(args[0].Str)
			}
		}
		if s == nil {
			return nil
		}
		return hasPrivilege(state.roles, role, s.acl, rbac.Schema.All, args[1].Str)
	}),
	declarePrivilegeFunction("has_database_privilege", []string{"text", "oid"}, func(state *catalogState, role uint32, args []column.Value) any {
		return checkDatabaseArgument(state.session, args[0], hasPrivilege(state.roles, role, state.database, rbac.Database.All, args[1].Str))
	}),
	declarePrivilegeFunction("pg_has_role", []string{"name", "oid"}, hasRole),
)

// declarePrivilegeFunction declares a function whose arguments are a role, which is optional, an object with
// any of argumentTypes, and a list of privileges.
func declarePrivilegeFunction(name string, argumentTypes []string, predicate func(state *catalogState, role uint32, args []column.Value) any) (overloads []function.Overload) {
	ofCurrentRole := func(state *catalogState, args []column.Value) any { return predicate(state, state.role, args) }
	ofGivenRole := func(state *catalogState, args []column.Value) any {
		role, err := resolveRoleArgument(state.names, args[0])
		if err != nil {
			return err
		}
		return predicate(state, role, args[1:])
	}
	for _, types := range argumentTypes {
		overloads = slices.Concat(overloads,
			declareFunction(fmt.Sprintf("%s(%s, text) bool", name, types), ofCurrentRole),
			declareFunction(fmt.Sprintf("%[1]s(name, %[2]s, text) bool; %[1]s(oid, %[2]s, text) bool", name, types), ofGivenRole))
	}
	return overloads
}

// resolveRoleArgument reads a role's OID or name.
func resolveRoleArgument(names *nameResolver, v column.Value) (uint32, error) {
	if v.Type.ID == column.OID || v.Str == "public" {
		return uint32(v.Int), nil
	}
	return names.resolveRole(v.Str)
}

// hasAnyOf reports whether some entry of a list of privileges is held. predicate also reports whether the entry is valid.
func hasAnyOf(list string, predicate func(privilege string, withGrantOption bool) (held, known bool)) any {
	result := false
	for entry := range strings.SplitSeq(list, ",") {
		privilege, option, withGrantOption := strings.Cut(strings.ToUpper(strings.TrimSpace(entry)), " WITH ")
		held, known := predicate(privilege, withGrantOption)
		if !known || withGrantOption && option != "GRANT OPTION" && option != "ADMIN OPTION" {
			return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, strings.TrimSpace(entry))
		}
		result = result || held
	}
	return result
}

func hasPrivilege(roles *rbac.Roles, role uint32, acl rbac.ACL, applicable rbac.Privileges, list string) any {
	return hasAnyOf(list, func(name string, withGrantOption bool) (held, known bool) {
		privilege := rbac.ParsePrivilege(name) & applicable
		return ifElse(withGrantOption, roles.HasPrivilegesOf(role, acl.Owner), acl.EffectivePrivileges(roles, role)&privilege != 0), privilege != 0
	})
}

// hasColumnPrivilege takes an optional column name or number before the privileges.
func hasColumnPrivilege(state *catalogState, role uint32, args []column.Value) any {
	return withRelationArgument(func(state *catalogState, r *relation, rest []column.Value) any {
		named := func(c catalog.Column) bool { return c.Name == rest[0].Str }
		switch {
		case len(rest) == 1, r.columns == nil:
		case rest[0].Type.ID == column.Text && !slices.ContainsFunc(r.columns, named):
			return newUndefinedColumnError(r, rest[0].Str)
		case rest[0].Type.ID == column.Int2 && (rest[0].Int < 1 || rest[0].Int > int64(len(r.columns))):
			return nil
		}
		return hasPrivilege(state.roles, role, r.acl, columnPrivileges, rest[len(rest)-1].Str)
	})(state, args)
}

func hasRole(state *catalogState, role uint32, args []column.Value) any {
	group, err := resolveRoleArgument(state.names, args[0])
	if err != nil {
		return err
	}
	return hasAnyOf(args[1].Str, func(name string, withGrantOption bool) (held, known bool) {
		held = ifElse(name == "MEMBER", state.roles.CanSetRole(role, group), state.roles.HasPrivilegesOf(role, group))
		return ifElse(withGrantOption, state.roles.IsSuperuser(role), held), name == "MEMBER" || name == "USAGE"
	})
}

// getDefaultACL is acldefault: the privileges that apply while the ACL of an object, whose kind is given as a letter, is NULL.
func getDefaultACL(state *catalogState, args []column.Value) any {
	kind, known := map[string]rbac.Kind{
		"r": rbac.Relation, "n": rbac.Schema, "d": rbac.Database, "s": {All: rbac.Select | rbac.Update | rbac.Usage},
		"T": {All: rbac.Usage}, "l": {All: rbac.Usage}, "F": {All: rbac.Usage}, "S": {All: rbac.Usage},
		"L": {All: rbac.Select | rbac.Update}, "t": {All: rbac.Create},
	}[args[0].Str]
	if !known {
		return sqlerr.Unsupported("acldefault for objects of kind %q", args[0].Str)
	}
	acl := rbac.ACL{Kind: kind, Owner: getOID(args[1])}
	if acl.Grants = acl.EffectiveGrants(); args[0].Str == "T" || args[0].Str == "l" {
		acl.Grants[rbac.Public] = rbac.Usage
	}
	return acl.FormatItems(state.roles)
}
