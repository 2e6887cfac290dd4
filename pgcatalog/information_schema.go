package pgcatalog

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// informationRelations are the views of information_schema. As the SQL standard requires, they show a role only the objects on
// which it has some privilege.
var informationRelations = []*systemRelation{
	{"information_schema_catalog_name", 0, Declare(`catalog_name name`),
		func(state *catalogState) []Row { return []Row{{"catalog_name": state.session.DatabaseName()}} }},
	{"schemata", 0, Declare(`catalog_name name, schema_name name, schema_owner name, default_character_set_catalog name,
		default_character_set_schema name, default_character_set_name name, sql_path varchar`), buildSchemataRows},
	{"tables", 0, Declare(`table_catalog name, table_schema name, table_name name, table_type varchar,
		self_referencing_column_name name, reference_generation varchar, user_defined_type_catalog name,
		user_defined_type_schema name, user_defined_type_name name, is_insertable_into varchar, is_typed varchar=NO,
		commit_action varchar`), func(state *catalogState) []Row {
		return sliceutil.Map(listAccessibleRelations(state), func(r *relation) Row { return buildTableRow(state.session, r) })
	}},
	{"views", 0, Declare(`table_catalog name, table_schema name, table_name name, view_definition varchar, check_option varchar=NONE,
		is_updatable varchar=NO, is_insertable_into varchar=NO, is_trigger_updatable varchar=NO, is_trigger_deletable varchar=NO,
		is_trigger_insertable_into varchar=NO`), func(state *catalogState) []Row {
		return sliceutil.Map(filterByKind(listAccessibleRelations(state), viewKind), func(r *relation) Row {
			isOwner := state.roles.HasPrivilegesOf(state.role, r.acl.Owner)
			return withTableName(state.session, r, Row{"view_definition": valueOrNull(isOwner, getViewDefinition(state.objects, r))})
		})
	}},
	{"columns", 0, Declare(`table_catalog name, table_schema name, table_name name, column_name name, ordinal_position int4,
		column_default varchar, is_nullable varchar, data_type varchar, character_maximum_length int4, character_octet_length int4,
		numeric_precision int4, numeric_precision_radix int4, numeric_scale int4, datetime_precision int4, interval_type varchar,
		interval_precision int4, character_set_catalog name, character_set_schema name, character_set_name name,
		collation_catalog name, collation_schema name, collation_name name, domain_catalog name, domain_schema name,
		domain_name name, udt_catalog name, udt_schema name=pg_catalog, udt_name name, scope_catalog name, scope_schema name,
		scope_name name, maximum_cardinality int4, dtd_identifier name, is_self_referencing varchar=NO, is_identity varchar=NO,
		identity_generation varchar, identity_start varchar, identity_increment varchar, identity_maximum varchar,
		identity_minimum varchar, identity_cycle varchar=NO, is_generated varchar=NEVER, generation_expression varchar,
		is_updatable varchar`), func(state *catalogState) []Row {
		return sliceutil.Map(listAttributes(state.session, listAccessibleRelations(state)), func(a attribute) Row { return buildColumnRow(state, a) })
	}},
	{"table_constraints", 0, Declare(constraintColumns + `, table_catalog name, table_schema name, table_name name,
		constraint_type varchar, is_deferrable varchar=NO, initially_deferred varchar=NO, enforced varchar=YES, nulls_distinct varchar`),
		func(state *catalogState) []Row {
			return sliceutil.Map(listConstraints(listAccessibleRelations(state)), func(c *constraint) Row {
				return withConstraintName(state.session, c, Row{"constraint_type": c.sqlKind(), "nulls_distinct": valueOrNull(c.kind == uniqueConstraint, "YES")})
			})
		}},
	{"check_constraints", 0, Declare(constraintColumns + `, check_clause varchar`), func(state *catalogState) []Row {
		checks := filter(listConstraints(listAccessibleRelations(state)), func(c *constraint) bool { return c.kind == checkConstraint })
		return sliceutil.Map(checks, func(c *constraint) Row {
			return withConstraintName(state.session, c, Row{"check_clause": "((" + c.condition + "))"})
		})
	}},
	{"key_column_usage", 0, Declare(constraintColumns + `, table_catalog name, table_schema name, table_name name, column_name name,
		ordinal_position int4, position_in_unique_constraint int4`), func(state *catalogState) []Row {
		keys := filter(listConstraints(listAccessibleRelations(state)), func(c *constraint) bool { return c.kind != checkConstraint })
		return buildConstraintColumnRows(state.session, keys)
	}},
	{"constraint_column_usage", 0, Declare(`table_catalog name, table_schema name, table_name name, column_name name, ` +
		constraintColumns), func(state *catalogState) []Row {
		return buildConstraintColumnRows(state.session, listConstraints(listAccessibleRelations(state)))
	}},
	{"referential_constraints", 0, Declare(constraintColumns + `, unique_constraint_catalog name, unique_constraint_schema name,
		unique_constraint_name name, match_option varchar, update_rule varchar, delete_rule varchar`), nil},
	{"triggers", 0, Declare(`trigger_catalog name, trigger_schema name, trigger_name name, event_manipulation varchar,
		event_object_catalog name, event_object_schema name, event_object_table name, action_order int4, action_condition varchar,
		action_statement varchar, action_orientation varchar, action_timing varchar, action_reference_old_table name,
		action_reference_new_table name, action_reference_old_row name, action_reference_new_row name, created timestamptz`), nil},
	{"character_sets", 0, Declare(`character_set_catalog name, character_set_schema name, character_set_name name=UTF8,
		character_repertoire name=UCS, form_of_use name=UTF8, default_collate_catalog name, default_collate_schema name,
		default_collate_name name`), func(*catalogState) []Row { return []Row{{}} }},
	{"sequences", 0, Declare(`sequence_catalog name, sequence_schema name, sequence_name name, data_type varchar,
		numeric_precision int4, numeric_precision_radix int4=2, numeric_scale int4=0, start_value varchar, minimum_value varchar,
		maximum_value varchar, increment varchar, cycle_option varchar=NO`), buildInformationSequenceRows},
	{"table_privileges", 0, privilegeColumns, buildPrivilegeRows},
	{"role_table_grants", 0, privilegeColumns, func(state *catalogState) []Row {
		return filter(buildPrivilegeRows(state), func(row Row) bool { return row["grantee"] != publicGrantee })
	}},
}

const (
	constraintColumns = `constraint_catalog name, constraint_schema name, constraint_name name`
	publicGrantee     = "PUBLIC"
)

var privilegeColumns = Declare(`grantor name, grantee name, table_catalog name, table_schema name, table_name name,
	privilege_type varchar, is_grantable varchar, with_hierarchy varchar`)

func yesOrNo(b bool) string { return ifElse(b, "YES", "NO") }

func hasAnyPrivilege(state *catalogState, acl rbac.ACL) bool {
	return state.roles.HasPrivilegesOf(state.role, acl.Owner) || acl.EffectivePrivileges(state.roles, state.role) != 0
}

// listAccessibleRelations returns the tables and views on which the role has any privilege.
func listAccessibleRelations(state *catalogState) []*relation {
	return filter(state.objects.relations, func(r *relation) bool {
		return (r.kind == tableKind || r.kind == viewKind) && hasAnyPrivilege(state, r.acl)
	})
}

// withTableName adds a relation's name to a row.
func withTableName(session Session, r *relation, row Row) Row {
	row["table_catalog"], row["table_schema"], row["table_name"] = session.DatabaseName(), r.schema.name, r.name
	return row
}

func withConstraintName(session Session, c *constraint, row Row) Row {
	row["constraint_catalog"], row["constraint_schema"], row["constraint_name"] = session.DatabaseName(), c.tableRelation.schema.name, c.name
	return withTableName(session, c.tableRelation, row)
}

func buildSchemataRows(state *catalogState) []Row {
	return sliceutil.Map(filter(state.objects.schemas, func(s *schema) bool { return hasAnyPrivilege(state, s.acl) }), func(s *schema) Row {
		return Row{"catalog_name": state.session.DatabaseName(), "schema_name": s.name, "schema_owner": state.roles.NameOf(s.acl.Owner)}
	})
}

func buildTableRow(session Session, r *relation) Row {
	kind := ifElse(r.kind == viewKind, "VIEW", "BASE TABLE")
	return withTableName(session, r, Row{"table_type": ifElse(r.schema.isTemporary(), "LOCAL TEMPORARY", kind), "is_insertable_into": yesOrNo(r.table != nil)})
}

func buildColumnRow(state *catalogState, a attribute) Row {
	t := a.Type
	row := withTableName(state.session, a.relation, Row{
		"column_name": a.Name, "ordinal_position": a.number, "column_default": nullIfEmpty(getDefaultText(state.names, a)), "is_nullable": yesOrNo(!a.NotNull),
		"data_type": ifElse(t.ID.IsArray(), "ARRAY", t.ID.String()), "udt_catalog": state.session.DatabaseName(),
		"udt_name": t.ID.ShortName(), "dtd_identifier": strconv.Itoa(a.number), "is_updatable": yesOrNo(a.relation.table != nil),
	})
	if s := a.sequence(); a.identity() != "" {
		minValue, maxValue := s.getBounds()
		row["is_identity"], row["identity_generation"] = "YES", ifElse(s.Always, "ALWAYS", "BY DEFAULT")
		row["identity_start"], row["identity_increment"] = fmt.Sprint(s.Start), fmt.Sprint(s.Step)
		row["identity_minimum"], row["identity_maximum"] = fmt.Sprint(minValue), fmt.Sprint(maxValue)
	}
	number := func(precision, radix, scale any) {
		row["numeric_precision"], row["numeric_precision_radix"], row["numeric_scale"] = precision, radix, scale
	}
	switch t.ID {
	case column.Int2, column.Int4, column.Int8:
		number(8*t.ID.Size(), 2, 0)
	case column.Float4, column.Float8:
		number(ifElse(t.ID == column.Float4, 24, 53), 2, nil)
	case column.Numeric:
		number(valueOrNull(t.Precision > 0, t.Precision), 10, valueOrNull(t.Precision > 0, t.Scale))
	case column.Text, column.Varchar, column.Char:
		row["character_maximum_length"] = valueOrNull(t.Length > 0, t.Length)
		row["character_octet_length"] = ifElse(t.Length > 0, utf8.UTFMax*t.Length, 1<<30)
	case column.Date:
		row["datetime_precision"] = 0
	case column.Time, column.Timestamp, column.TimestampTZ, column.Interval:
		row["datetime_precision"] = column.SecondDigits - t.DroppedDigits
	}
	return row
}

func buildConstraintColumnRows(session Session, constraints []*constraint) (rows []Row) {
	for _, c := range constraints {
		for i, number := range c.attributeNumbers {
			rows = append(rows, withConstraintName(session, c, Row{"column_name": c.tableRelation.columns[number-1].Name, "ordinal_position": i + 1}))
		}
	}
	return rows
}

// buildPrivilegeRows lists the grants that the role has made or may use.
func buildPrivilegeRows(state *catalogState) (rows []Row) {
	for _, r := range listAccessibleRelations(state) {
		grants := r.acl.EffectiveGrants()
		for _, grantee := range slices.Sorted(maps.Keys(grants)) {
			if !state.roles.HasPrivilegesOf(state.role, grantee) && !state.roles.HasPrivilegesOf(state.role, r.acl.Owner) {
				continue
			}
			for _, name := range grants[grantee].Names() {
				rows = append(rows, withTableName(state.session, r, Row{
					"grantor": state.roles.NameOf(r.acl.Owner), "grantee": ifElse(grantee == rbac.Public, publicGrantee, state.roles.NameOf(grantee)),
					"privilege_type": name, "is_grantable": yesOrNo(grantee == r.acl.Owner), "with_hierarchy": yesOrNo(name == "SELECT"),
				}))
			}
		}
	}
	return rows
}
