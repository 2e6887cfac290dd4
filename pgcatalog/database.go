package pgcatalog

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

const (
	defaultTablespaceOID = 1663
	// utf8Encoding is PostgreSQL's number for the only encoding.
	utf8Encoding = 6
	// maskedPassword is shown whether or not a role has one.
	maskedPassword = "********"
)

// databaseRelations list the objects outside any schema: the database and the roles.
var databaseRelations = []*systemRelation{
	{"pg_database", databasesOID, Declare(`oid oid, datname name, datdba oid, encoding int4, datlocprovider char=c, datistemplate bool,
		datallowconn bool=t, datconnlimit int4=-1, datfrozenxid xid, datminmxid xid, dattablespace oid, datcollate text=C,
		datctype text=C, daticulocale text, datcollversion text, datacl _aclitem`), func(state *catalogState) []Row {
		return []Row{{
			"oid": DatabaseOID, "datname": state.session.DatabaseName(), "datdba": state.database.Owner, "encoding": utf8Encoding,
			"dattablespace": defaultTablespaceOID, "datacl": state.database.FormatItems(state.roles),
		}}
	}},
	{"pg_shdescription", 2396, Declare(`objoid oid, classoid oid, description text`), func(state *catalogState) []Row {
		if text := state.snapshot.Comment(catalog.ObjectAddress{}); text != "" {
			return []Row{{"objoid": DatabaseOID, "classoid": databasesOID, "description": text}}
		}
		return nil
	}},
	{"pg_tablespace", 1213, Declare(`oid oid, spcname name, spcowner oid=10, spcacl _aclitem, spcoptions _text`),
		func(*catalogState) []Row { return []Row{{"oid": defaultTablespaceOID, "spcname": "pg_default"}} }},
	{"pg_roles", 0, Declare(`rolname name, rolsuper bool, rolinherit bool, rolcreaterole bool, rolcreatedb bool, rolcanlogin bool,
		rolreplication bool, rolconnlimit int4, rolpassword text, rolvaliduntil timestamptz, rolbypassrls bool, rolconfig _text, oid oid`),
		func(state *catalogState) []Row { return sliceutil.Map(state.roles.All(), roleRow) }},
	{"pg_user", 0, Declare(`usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool, usebypassrls bool,
		passwd text, valuntil timestamptz, useconfig _text`), buildUserRows},
	{"pg_auth_members", 1261, Declare(`roleid oid, member oid, grantor oid=10, admin_option bool`), buildMemberRows},
}

func roleRow(r *rbac.Role) Row {
	return Row{
		"oid": r.ID, "rolname": r.Name, "rolsuper": r.Superuser, "rolinherit": r.Inherit, "rolcreaterole": r.CreateRole,
		"rolcreatedb": r.CreateDB, "rolcanlogin": r.Login, "rolconnlimit": r.ConnectionLimit, "rolpassword": maskedPassword,
	}
}

func buildUserRows(state *catalogState) (rows []Row) {
	for _, r := range state.roles.All() {
		if r.Login {
			rows = append(rows, Row{"usename": r.Name, "usesysid": r.ID, "usecreatedb": r.CreateDB, "usesuper": r.Superuser, "passwd": maskedPassword})
		}
	}
	return rows
}

func buildMemberRows(state *catalogState) (rows []Row) {
	for _, r := range state.roles.All() {
		for _, group := range r.MemberOf {
			rows = append(rows, Row{"roleid": group, "member": r.ID})
		}
	}
	return rows
}
