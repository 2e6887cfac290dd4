package pgcatalog

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// functionBody computes a function's result, which is any value that a Row may hold, or an error.
type functionBody func(state *catalogState, args []column.Value) any

// Functions describe the objects of the Catalog that is their Env's Names.
var Functions = slices.Concat(
	privilegeFunctions,
	declareFunction("pg_table_is_visible(oid) bool",
		withRelationArgument(func(state *catalogState, r *relation, _ []column.Value) any { return state.names.isVisible(r) })),
	declareFunction("pg_type_is_visible(oid) bool", func(_ *catalogState, args []column.Value) any {
		_, known := kindByOID(getOID(args[0]))
		return valueOrNull(known, true)
	}),
	declareFunction("pg_collation_is_visible(oid) bool", func(_ *catalogState, args []column.Value) any {
		return valueOrNull(slices.Contains([]uint32{defaultCollationOID, cCollationOID, posixCollationOID}, getOID(args[0])), true)
	}),
	declareFunction("pg_operator_is_visible(oid) bool", func(_ *catalogState, args []column.Value) any {
		return valueOrNull(args[0].Int >= firstOperatorOID && args[0].Int < firstOperatorOID+int64(len(operators())), true)
	}),
	declareFunction("pg_opclass_is_visible(oid) bool; pg_opfamily_is_visible(oid) bool", func(_ *catalogState, args []column.Value) any {
		return valueOrNull(slices.ContainsFunc(allKinds(), func(k column.TypeID) bool { return int64(getOperatorClassOID(k)) == args[0].Int }), true)
	}),
	declareFunction("pg_function_is_visible(oid) bool", withRoutineArgument(func(*routine) any { return true })),
	declareFunction("pg_get_function_arguments(oid) text; pg_get_function_identity_arguments(oid) text",
		withRoutineArgument(func(r *routine) any { return r.formatArguments() })),
	declareFunction("pg_get_function_result(oid) text",
		withRoutineArgument(func(r *routine) any { return ifElse(r.ReturnsSet, "SETOF ", "") + formatType(r.getResultKind(), -1) })),
	declareFunction("pg_get_userbyid(oid) name", func(state *catalogState, args []column.Value) any { return state.roles.NameOf(getOID(args[0])) }),

	makeNonStrict(declareFunction("format_type(oid, int4) text", describeType)),
	declareFunction("pg_get_expr(pg_node_tree, oid) text; pg_get_expr(pg_node_tree, oid, bool) text",
		func(_ *catalogState, args []column.Value) any { return args[0].Str }),
	declareFunction("pg_get_constraintdef(oid) text; pg_get_constraintdef(oid, bool) text", describeConstraint),
	declareFunction("pg_get_indexdef(oid) text; pg_get_indexdef(oid, int4, bool) text", withRelationArgument(describeIndex)),
	declareFunction(`pg_get_viewdef(oid) text; pg_get_viewdef(oid, bool) text; pg_get_viewdef(oid, int4) text;
		pg_get_viewdef(text) text; pg_get_viewdef(text, bool) text`,
		withRelationArgument(func(state *catalogState, r *relation, _ []column.Value) any {
			return getViewDefinition(state.objects, r)
		})),
	declareFunction("pg_get_serial_sequence(text, text) text", withRelationArgument(getSerialSequence)),
	declareFunction("pg_get_ruledef(oid) text; pg_get_ruledef(oid, bool) text", describeRule),
	declareFunction("acldefault(char, oid) _aclitem", getDefaultACL),
	// Objects of these kinds do not exist, so the result is always NULL.
	declareFunction(`pg_get_partkeydef(oid) text; pg_get_statisticsobjdef_columns(oid) text; pg_get_triggerdef(oid) text;
		pg_get_triggerdef(oid, bool) text; pg_get_function_sqlbody(oid) text;
		pg_statistics_obj_is_visible(oid) bool; pg_conversion_is_visible(oid) bool`, returnConstant(nil)),
	declareFunction("pg_relation_is_publishable(regclass) bool",
		withRelationArgument(func(_ *catalogState, r *relation, _ []column.Value) any {
			return r.table != nil && !r.schema.isTemporary()
		})),

	declareFunction("obj_description(oid) text; obj_description(oid, name) text; shobj_description(oid, name) text", getObjectComment),
	declareFunction("col_description(oid, int4) text", withRelationArgument(getColumnComment)),

	declareFunction("pg_table_size(regclass) int8; pg_relation_size(regclass) int8; pg_total_relation_size(regclass) int8",
		withRelationArgument(func(_ *catalogState, r *relation, _ []column.Value) any { return r.getStoredBytes() })),
	// No index is ever built.
	declareFunction("pg_indexes_size(regclass) int8", withRelationArgument(func(*catalogState, *relation, []column.Value) any { return 0 })),
	declareFunction("pg_stat_get_numscans(oid) int8",
		withRelationArgument(func(_ *catalogState, r *relation, _ []column.Value) any { return valueOrNull(r.index != nil, 0) })),
	declareFunction("pg_database_size(oid) int8; pg_database_size(name) int8", getDatabaseSize),
	declareFunction("pg_size_pretty(int8) text; pg_size_pretty(numeric) text", formatSize),

	declareFunction(`to_regclass(text) regclass`, castOrNull(column.RegClass)),
	declareFunction(`to_regtype(text) regtype`, castOrNull(column.RegType)),
	declareFunction(`to_regproc(text) regproc`, castOrNull(column.RegProc)),
	declareFunction(`to_regnamespace(text) regnamespace`, castOrNull(column.RegNamespace)),
	declareFunction(`to_regrole(text) regrole`, castOrNull(column.RegRole)),

	declareFunction("current_schemas(bool) _name", func(state *catalogState, args []column.Value) any {
		return sliceutil.Map(ifElse(args[0].Int != 0, state.names.path, state.names.findUsableSchemas(state.session.Path())), func(s *schema) string { return s.name })
	}),
	declareFunction("pg_my_temp_schema() oid", func(state *catalogState, _ []column.Value) any {
		if s := state.objects.findSchema(state.session.TemporarySchema()); s != nil {
			return s.oid
		}
		return 0
	}),
	declareFunction("pg_is_other_temp_schema(oid) bool; pg_is_in_recovery() bool", returnConstant(false)),
	declareFunction("pg_tablespace_location(oid) text", returnConstant("")),
	declareFunction("getdatabaseencoding() name", returnConstant("UTF8")),
	declareFunction("pg_encoding_to_char(int4) name", func(_ *catalogState, args []column.Value) any {
		return requireUTF8(args[0].Int == utf8Encoding, "UTF8")
	}),
	declareFunction("pg_char_to_encoding(name) int4", func(_ *catalogState, args []column.Value) any {
		return requireUTF8(strings.EqualFold(strings.ReplaceAll(args[0].Str, "-", ""), "UTF8"), utf8Encoding)
	}),
)

func requireUTF8(isUTF8 bool, result any) any {
	return ifElse[any](isUTF8, result, sqlerr.Unsupported("an encoding other than UTF8"))
}

// declareFunction returns an overload of compute for each of signatures, such as "f(oid, int4) text; g() bool".
func declareFunction(signatures string, compute functionBody) (overloads []function.Overload) {
	for signature := range strings.SplitSeq(signatures, ";") {
		words := strings.FieldsFunc(signature, func(r rune) bool { return strings.ContainsRune("(), \t\n", r) })
		kinds := sliceutil.Map(words[1:], mustFindKind)
		result := kinds[len(kinds)-1].Type()
		build := func(env *function.Env, _ []function.Arg) (*function.Function, error) {
			state := env.Names.(*Catalog).getState()
			eval := function.MapValues(func(args []column.Value) (column.Value, error) {
				computed := compute(state, args)
				if err, failed := computed.(error); failed {
					return column.Value{}, err
				}
				return convertValue(result, computed), nil
			})
			return &function.Function{Result: result, CanFail: true, CanReturnNull: true, Eval: eval}, nil
		}
		overloads = append(overloads, function.Overload{Name: words[0], Params: slices.Clip(kinds[:len(kinds)-1]), Build: build})
	}
	return overloads
}

func makeNonStrict(overloads []function.Overload) []function.Overload {
	return sliceutil.Map(overloads, func(overload function.Overload) function.Overload {
		build := overload.Build
		overload.Build = func(env *function.Env, args []function.Arg) (*function.Function, error) {
			f, err := build(env, args)
			f.NonStrict = true
			return f, err
		}
		return overload
	})
}

func returnConstant(result any) functionBody {
	return func(*catalogState, []column.Value) any { return result }
}

// getOID reads an oid or one of its aliases.
func getOID(v column.Value) uint32 {
	if v.Type.ID.IsOIDAlias() {
		oid, _ := v.Alias()
		return oid
	}
	return uint32(v.Int)
}

// withRelationArgument takes the first argument as a relation's OID or name. An unknown OID gives NULL.
func withRelationArgument(compute func(state *catalogState, r *relation, rest []column.Value) any) functionBody {
	return func(state *catalogState, args []column.Value) any {
		oid := getOID(args[0])
		if args[0].Type.ID == column.Text {
			var err error
			if oid, err = state.names.resolveOID(column.RegClass, args[0].Str); err != nil {
				return err
			}
		}
		if r := state.objects.relationByOID[oid]; r != nil {
			return compute(state, r, args[1:])
		}
		return nil
	}
}

func withRoutineArgument(compute func(*routine) any) functionBody {
	return func(state *catalogState, args []column.Value) any {
		if r := state.objects.findRoutineByOID(getOID(args[0])); r != nil {
			return compute(r)
		}
		return nil
	}
}
