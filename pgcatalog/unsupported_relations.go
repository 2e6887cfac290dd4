package pgcatalog

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// unsupportedRelations has the system relations of PostgreSQL for which an empty result would be wrong.
var unsupportedRelations = map[string][]string{
	SystemSchema: strings.Fields(`pg_aggregate pg_authid pg_config pg_file_settings pg_group pg_hba_file_rules pg_locks pg_rules
		pg_shadow pg_shdepend pg_stat_all_indexes pg_stat_all_tables pg_stat_bgwriter pg_stat_database pg_stat_replication
		pg_stat_ssl pg_stat_user_indexes pg_statio_user_indexes pg_statio_user_tables pg_statistic pg_timezone_abbrevs`),
	InformationSchema: strings.Fields(`applicable_roles collations column_privileges constraint_table_usage domains
		element_types enabled_roles parameters role_column_grants sql_features usage_privileges view_column_usage view_table_usage`),
}

// Lookup resolves a name that is not a table, view or system relation. It returns the sequence of that name,
// 0A000 if PostgreSQL has such a relation, or else nil.
func (c *Catalog) Lookup(schema, name string) (*catalog.VirtualTable, error) {
	if slices.Contains(unsupportedRelations[ifElse(schema == "", SystemSchema, schema)], name) {
		return nil, sqlerr.Unsupported("the system relation %s", name)
	}
	state := c.getState()
	oid, err := state.names.resolveRelation(filter([]string{schema, name}, func(part string) bool { return part != "" }))
	if s := findFirst(state.objects.sequences, func(s *sequence) bool { return s.oid == oid }); err == nil && s != nil {
		return openSequence(state.session.Checker(), s)
	}
	return nil, nil
}
