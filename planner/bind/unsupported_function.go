package bind

import (
	"slices"
	"strings"
	"sync"

	"github.com/gsqld/gsqld/function/builtin"
)

// unsupportedFunctions are well-known functions of PostgreSQL that gsqld lacks. Calling one is 0A000,
// whereas a name that PostgreSQL does not know either is 42883.
const unsupportedFunctions = `aclexplode convert currval has_function_privilege has_sequence_privilege hashtext inet_client_addr
	inet_client_port inet_server_addr inet_server_port is_normalized json_object json_populate_record json_populate_recordset
	json_to_record json_to_recordset jsonb_insert jsonb_path_exists jsonb_path_query jsonb_path_query_array jsonb_path_query_first
	lastval nextval normalize parse_ident pg_advisory_lock pg_advisory_unlock pg_advisory_xact_lock pg_collation_for pg_column_size
	pg_current_xact_id pg_export_snapshot pg_get_functiondef pg_notify pg_relation_filepath pg_size_bytes pg_tablespace_size
	pg_try_advisory_lock pg_try_advisory_xact_lock setseed timeofday to_ascii txid_current unistr
	daterange int4range int8range numrange tsrange tstzrange plainto_tsquery to_tsquery to_tsvector ts_rank websearch_to_tsquery`

var listUnsupportedFunctions = sync.OnceValue(func() []string { return strings.Fields(unsupportedFunctions) })

// isUnsupportedFunction reports whether name, or the json form of a jsonb function, is in unsupportedFunctions.
func isUnsupportedFunction(name string) bool {
	names := listUnsupportedFunctions()
	listed := slices.Contains(names, name) || slices.Contains(names, strings.Replace(name, "jsonb_", "json_", 1))
	return listed && !builtin.HasFunction(name)
}
