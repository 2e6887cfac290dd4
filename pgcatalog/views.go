package pgcatalog

import "github.com/gsqld/gsqld/internal/sliceutil"

// viewRelations are the system views that PostgreSQL defines over its catalogs.
var viewRelations = []*systemRelation{
	{"pg_tables", 0, Declare(`schemaname name, tablename name, tableowner name, tablespace name, hasindexes bool, hasrules bool,
		hastriggers bool, rowsecurity bool`), func(state *catalogState) []Row {
		return sliceutil.Map(filterByKind(state.objects.relations, tableKind), func(r *relation) Row {
			return Row{"schemaname": r.schema.name, "tablename": r.name, "tableowner": state.roles.NameOf(r.acl.Owner), "hasindexes": len(r.indexes) > 0}
		})
	}},
	{"pg_views", 0, Declare(`schemaname name, viewname name, viewowner name, definition text`), func(state *catalogState) []Row {
		return sliceutil.Map(filterByKind(state.objects.relations, viewKind), func(r *relation) Row {
			return Row{"schemaname": r.schema.name, "viewname": r.name, "viewowner": state.roles.NameOf(r.acl.Owner), "definition": getViewDefinition(state.objects, r)}
		})
	}},
	{"pg_indexes", 0, Declare(`schemaname name, tablename name, indexname name, tablespace name, indexdef text`), func(state *catalogState) []Row {
		return sliceutil.Map(state.objects.listIndexes(), func(i *index) Row {
			return Row{"schemaname": i.schema.name, "tablename": i.tableRelation.name, "indexname": i.name, "indexdef": i.formatDefinition(i.tableRelation.qualifiedName())}
		})
	}},
	// Counters that gsqld does not collect are NULL.
	{"pg_stat_user_tables", 0, Declare(`relid oid, schemaname name, relname name, seq_scan int8, seq_tup_read int8, idx_scan int8,
		idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, n_tup_del int8, n_tup_hot_upd int8, n_live_tup int8, n_dead_tup int8,
		n_mod_since_analyze int8, n_ins_since_vacuum int8, last_vacuum timestamptz, last_autovacuum timestamptz,
		last_analyze timestamptz, last_autoanalyze timestamptz, vacuum_count int8, autovacuum_count int8, analyze_count int8,
		autoanalyze_count int8`), func(state *catalogState) []Row {
		return sliceutil.Map(filter(state.objects.relations, func(r *relation) bool { return r.table != nil }), func(r *relation) Row {
			return Row{
				"relid": r.oid, "schemaname": r.schema.name, "relname": r.name,
				"n_live_tup": r.table.Rows - r.table.Deleted, "n_dead_tup": r.table.Deleted,
			}
		})
	}},
}

func filterByKind(relations []*relation, kind string) []*relation {
	return filter(relations, func(r *relation) bool { return r.kind == kind })
}
