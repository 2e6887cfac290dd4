package pgcatalog

import (
	"fmt"

	"github.com/gsqld/gsqld/internal/sliceutil"
)

// informationRoutineRelations are the information_schema's view of pg_proc.
var informationRoutineRelations = []*systemRelation{
	{"routines", 0, Declare(`specific_catalog name, specific_schema name=pg_catalog, specific_name name, routine_catalog name,
		routine_schema name=pg_catalog, routine_name name, routine_type varchar, module_catalog name, module_schema name,
		module_name name, udt_catalog name, udt_schema name, udt_name name, data_type varchar, character_maximum_length int4,
		character_octet_length int4, character_set_catalog name, character_set_schema name, character_set_name name,
		collation_catalog name, collation_schema name, collation_name name, numeric_precision int4, numeric_precision_radix int4,
		numeric_scale int4, datetime_precision int4, interval_type varchar, interval_precision int4, type_udt_catalog name,
		type_udt_schema name=pg_catalog, type_udt_name name, scope_catalog name, scope_schema name, scope_name name,
		maximum_cardinality int4, dtd_identifier name=0, routine_body varchar=EXTERNAL, routine_definition varchar,
		external_name varchar, external_language varchar=INTERNAL, parameter_style varchar=GENERAL, is_deterministic varchar=NO,
		sql_data_access varchar=MODIFIES, is_null_call varchar, sql_path varchar, schema_level_routine varchar=YES,
		max_dynamic_result_sets int4=0, is_user_defined_cast varchar, is_implicitly_invocable varchar, security_type varchar=INVOKER,
		to_sql_specific_catalog name, to_sql_specific_schema name, to_sql_specific_name name, as_locator varchar=NO,
		created timestamptz, last_altered timestamptz, new_savepoint_level varchar, is_udt_dependent varchar=NO,
		result_cast_from_data_type varchar, result_cast_as_locator varchar, result_cast_char_max_length int4,
		result_cast_char_octet_length int4, result_cast_char_set_catalog name, result_cast_char_set_schema name,
		result_cast_char_set_name name, result_cast_collation_catalog name, result_cast_collation_schema name,
		result_cast_collation_name name, result_cast_numeric_precision int4, result_cast_numeric_precision_radix int4,
		result_cast_numeric_scale int4, result_cast_datetime_precision int4, result_cast_interval_type varchar,
		result_cast_interval_precision int4, result_cast_type_udt_catalog name, result_cast_type_udt_schema name,
		result_cast_type_udt_name name, result_cast_scope_catalog name, result_cast_scope_schema name, result_cast_scope_name name,
		result_cast_maximum_cardinality int4, result_cast_dtd_identifier name`),
		func(state *catalogState) []Row {
			return sliceutil.Map(state.objects.routines(), func(r *routine) Row { return buildInformationRoutineRow(state.session, r) })
		}},
}

func buildInformationRoutineRow(session Session, r *routine) Row {
	database, result := session.DatabaseName(), r.getResultKind()
	return Row{
		"specific_catalog": database, "specific_name": fmt.Sprint(r.Name, "_", r.oid), "routine_catalog": database, "routine_name": r.Name,
		"routine_type": valueOrNull(r.Kind == Plain, "FUNCTION"), "data_type": ifElse(result.IsArray(), "ARRAY", result.String()),
		"type_udt_catalog": database, "type_udt_name": result.ShortName(), "routine_definition": r.Name, "is_null_call": yesOrNo(r.isStrict()),
	}
}
