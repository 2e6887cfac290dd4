package settings

import "time"

// parameter defines one run-time parameter.
type parameter struct {
	name, description string
	// reported parameters are sent to the client at the start, and whenever they change.
	reported bool
	accessor
}

const noEffect = "Has no effect."

var normalizeBool = normalize(parseBool, formatBool)

// parameters is in the order of SHOW ALL. It is never modified.
var parameters = []parameter{
	{"application_name", "The client's name for itself.", true,
		stringField(func(v *Values) *string { return &v.ApplicationName }, parseApplicationName)},
	{"block_size", "The bytes of a page, in which pg_class counts.", false, constant("8192")},
	{"bytea_output", "The text form of bytea.", false, fixed("hex")},
	noOpSetting("check_function_bodies", noEffect, "on", normalizeBool),
	{"client_encoding", "The client's character set.", true,
		stringField(func(v *Values) *string { return &v.ClientEncoding }, parseEncoding)},
	{"client_min_messages", "The least severe messages that the client is sent.", false,
		stringField(func(v *Values) *string { return &v.messageLevel },
			parseEnum("debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"))},
	{"DateStyle", "The text form of dates and times.", true, fixed("ISO, MDY", "US", "NonEuropean")},
	{"default_table_access_method", "There is one way to store a table.", false, fixed("heap")},
	{"default_tablespace", "There are no tablespaces.", false, fixed("")},
	{"default_transaction_deferrable", "No transaction is deferred.", false, fixed("off", "false", "no", "0")},
	{"default_transaction_isolation", "The isolation level of each new transaction.", false,
		isolationField(func(v *Values) *string { return &v.defaultModes.Isolation })},
	{"default_transaction_read_only", "Whether each new transaction is read-only.", true,
		boolField(func(v *Values) *bool { return &v.defaultModes.ReadOnly })},
	noOpSetting("enable_hashjoin", noEffect, "on", normalizeBool),
	noOpSetting("enable_mergejoin", noEffect, "on", normalizeBool),
	noOpSetting("enable_nestloop", noEffect, "on", normalizeBool),
	noOpSetting("enable_seqscan", noEffect, "on", normalizeBool),
	noOpSetting("escape_string_warning", noEffect, "on", normalizeBool),
	noOpSetting("extra_float_digits", "Floats are shown with the fewest digits that are exact.", "1", parseFloatDigits),
	{"gsql.dialect", "Whose SQL statements are written in: postgresql or mysql.", false,
		stringField(func(v *Values) *string { return &v.Dialect }, parseEnum(PostgreSQLDialect, MySQLDialect))},
	{"gsql.engine", "Where queries run: auto, gpu or cpu.", false,
		stringField(func(v *Values) *string { return &v.engine }, parseEnum("auto", "gpu", "cpu"))},
	{"gsql.lease_ttl", "How long each new lease lasts from its grant or its last renewal.", false,
		typedField(func(v *Values) *time.Duration { return &v.LeaseTTL }, parsePositiveDuration, formatDuration)},
	{"idle_in_transaction_session_timeout", "An idle transaction is never ended.", false, fixed("0")},
	{"in_hot_standby", "The server is not a standby.", true, constant("off")},
	{"integer_datetimes", "Times are held as integers.", true, constant("on")},
	{"IntervalStyle", "The text form of intervals.", true, fixed("postgres")},
	{"is_superuser", "Whether the role may do everything.", true, accessor{get: formatIsSuperuser}},
	noOpSetting("jit", noEffect, "off", normalizeBool),
	{"lc_collate", "The order of text.", false, constant("C")},
	{"lc_ctype", "The classes of characters.", false, constant("C")},
	{"lc_messages", "The language of messages.", false, fixed("C", "POSIX", "C.UTF-8", "en_US.UTF-8")},
	{"lc_monetary", "The locale of amounts of money.", false, fixed("C", "POSIX")},
	{"lc_numeric", "The locale of numbers.", false, fixed("C", "POSIX")},
	{"lc_time", "The locale of dates and times.", false, fixed("C", "POSIX")},
	noOpSetting("lock_timeout", "Has no effect, as no statement waits for a lock.", "0", normalize(parseDuration, formatDuration)),
	{"max_identifier_length", "The bytes that a name may have.", false, constant("63")},
	{"max_index_keys", "The columns that a key may portably have.", false, constant("32")},
	noOpSetting("max_parallel_workers_per_gather", noEffect, "2", parseMatching(`^\d{1,4}$`, "Give a number.")),
	noOpSetting("plan_cache_mode", "Has no effect, as each execution is planned.", "auto", parseEnum("auto", "force_generic_plan", "force_custom_plan")),
	noOpSetting("row_security", "Has no effect, as there are no policies.", "on", normalizeBool),
	{"password_encryption", "How passwords are hashed.", false, fixed("scram-sha-256")},
	{"role", "The role that SET ROLE chose, or none.", false, accessor{get: formatRole}},
	{"search_path", "The schemas in which names are looked up.", false,
		stringField(func(v *Values) *string { return &v.searchPath }, parseSearchPath)},
	{"server_encoding", "The server's character set.", true, constant("UTF8")},
	{"server_version", "The version of PostgreSQL whose SQL is served.", true, constant(ServerVersion)},
	{"server_version_num", "The same version as a number.", false, constant(serverVersionNumber)},
	{"session_authorization", "The session's role.", true, sessionAuthorization()},
	{"standard_conforming_strings", "A backslash in '...' is an ordinary character.", true, fixed("on", "true", "yes", "1")},
	{"statement_timeout", "How long a statement may run, or 0 for no limit.", false,
		durationField(func(v *Values) *time.Duration { return &v.StatementTimeout })},
	noOpSetting("synchronize_seqscans", noEffect, "on", normalizeBool),
	noOpSetting("synchronous_commit", "Has no effect: every commit waits for the disk.", "on",
		parseEnum("on", "off", "local", "remote_write", "remote_apply")),
	{"TimeZone", "The time zone in which timestamps are shown and read.", true,
		typedField(func(v *Values) **time.Location { return &v.Zone }, parseZone, (*time.Location).String)},
	{"transaction_deferrable", "No transaction is deferred.", false, fixed("off", "false", "no", "0")},
	{"transaction_isolation", "The isolation level of this transaction.", false,
		isolationField(func(v *Values) *string { return &v.Modes.Isolation })},
	{"transaction_read_only", "Whether this transaction is read-only.", false,
		boolField(func(v *Values) *bool { return &v.Modes.ReadOnly })},
	{"transaction_timeout", "How long a transaction may last before its session is terminated, or 0 for no limit.", false,
		durationField(func(v *Values) *time.Duration { return &v.TransactionTimeout })},
	noOpSetting("work_mem", "Has no effect: queries share the server's --memory.", "4MB", parseMatching(`^\d+ ?([kMGT]?B)?$`, "Give a size such as 64MB.")),
	noOpSetting("xmloption", noEffect, "content", parseEnum("content", "document")),
}
