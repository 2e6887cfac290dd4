// Package settings implements run-time parameters: SET, RESET, SHOW, set_config and pg_settings.
//
// Values holds every parameter and is copied by value, so a transaction, a savepoint or a statement takes a
// snapshot by assignment. A Store applies PostgreSQL's transactional rules to a session's Values. To add a
// parameter, add a row to the table in parameters.go and, if it has an effect, a field to Values.
package settings

import (
	"cmp"
	"iter"
	"strings"
	"time"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/planner"
	"github.com/gsqld/gsqld/sql"
)

// The version of PostgreSQL whose SQL is served. Drivers choose their queries by it.
const (
	ServerVersion       = "15.0"
	serverVersionNumber = "150000"
)

// The values of gsql.dialect.
const (
	PostgreSQLDialect = "postgresql"
	MySQLDialect      = "mysql"
)

// The isolation levels.
const (
	readUncommitted = "read uncommitted"
	readCommitted   = "read committed"
	RepeatableRead  = "repeatable read"
)

// Values are the values of all parameters.
type Values struct {
	Identity auth.Identity
	Dialect  string
	Zone     *time.Location
	LeaseTTL time.Duration
	// A timeout of 0 is no limit.
	StatementTimeout, TransactionTimeout time.Duration
	// Modes apply to the current transaction, and defaultModes to each new one.
	Modes, defaultModes Modes

	ApplicationName, ClientEncoding  string
	engine, messageLevel, searchPath string
	// noOpValues has the parameters that have no effect, including custom ones. It is copied on write.
	noOpValues map[string]string
}

// Modes are the characteristics of a transaction.
type Modes struct {
	Isolation string
	ReadOnly  bool
}

// With returns m overridden by the modes that a statement specifies.
func (m Modes) With(specified sql.TransactionModes) Modes {
	return Modes{Isolation: cmp.Or(specified.Isolation, m.Isolation), ReadOnly: specified.ReadOnly || m.ReadOnly && !specified.ReadWrite}
}

func newDefaults(identity auth.Identity) Values {
	return Values{
		Identity: identity, engine: "auto", Dialect: PostgreSQLDialect, Zone: time.UTC, LeaseTTL: ipcexport.DefaultLeaseDuration,
		Modes: Modes{Isolation: readCommitted}, defaultModes: Modes{Isolation: readCommitted},
		ClientEncoding: "UTF8", messageLevel: "notice", searchPath: `"$user", public`,
	}
}

// EngineMode returns gsql.engine as a planner option.
func (v *Values) EngineMode() planner.Mode {
	switch v.engine {
	case "gpu":
		return planner.ForceGPU
	case "cpu":
		return planner.ForceCPU
	default:
		return planner.Auto
	}
}

// SearchPath returns the schemas of search_path in a new slice, with $user replaced by the current role.
func (v *Values) SearchPath() []string {
	schemas, _ := sql.SplitNames(v.searchPath, ',')
	for i, schema := range schemas {
		if schema == "$user" {
			schemas[i] = v.Identity.Role
		}
	}
	return schemas
}

// EffectiveStatementTimeout returns statement_timeout, or 0 if transaction_timeout expires no later.
func (v *Values) EffectiveStatementTimeout() time.Duration {
	if v.TransactionTimeout > 0 && v.TransactionTimeout <= v.StatementTimeout {
		return 0
	}
	return v.StatementTimeout
}

// AllowsMessage reports whether client_min_messages admits severity, which is "NOTICE" or "WARNING".
func (v *Values) AllowsMessage(severity string) bool {
	return v.messageLevel != "error" && (v.messageLevel != "warning" || severity == "WARNING")
}

// Setting is a row of SHOW ALL.
type Setting struct{ Name, Value, Description string }

// Get returns the parameter with the case-insensitive name.
func (v *Values) Get(name string) (Setting, error) {
	p, err := findParameter(name)
	if err != nil {
		return Setting{}, err
	}
	if _, isSet := v.noOpValues[p.name]; isCustom(name) && !isSet {
		return Setting{}, newUnknownParameterError(name)
	}
	return Setting{p.name, p.get(v), p.description}, nil
}

// List returns all built-in parameters.
func (v *Values) List() []Setting {
	list := make([]Setting, len(parameters))
	for i, p := range parameters {
		list[i] = Setting{p.name, p.get(v), p.description}
	}
	return list
}

// Reported yields the name and value of each parameter that the protocol reports to the client.
func (v *Values) Reported() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, p := range parameters {
			if p.reported && !yield(p.name, p.get(v)) {
				return
			}
		}
	}
}

// assign is set for a SET statement. DEFAULT means the value in initial.
func (v *Values) assign(tree *sql.Set, initial *Values) error {
	if !tree.Default {
		return v.set(tree.Name, tree.Value)
	}
	p, err := findParameter(tree.Name)
	if err != nil {
		return err
	}
	return v.set(tree.Name, p.get(initial))
}

// set may leave v modified when it fails.
func (v *Values) set(name, value string) error {
	p, err := findParameter(name)
	if err != nil {
		return err
	}
	if p.set == nil {
		return sqlerr.New(sqlerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed`, p.name)
	}
	switch invalid := p.set(v, value); {
	case invalid == nil:
		return nil
	case invalid.unsupported:
		return sqlerr.Unsupported(`%s = "%s"`, p.name, value).WithHint("%s", invalid.hint)
	default:
		return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, p.name, value).WithHint("%s", invalid.hint)
	}
}

func findParameter(name string) (*parameter, error) {
	for i := range parameters {
		if strings.EqualFold(parameters[i].name, name) {
			return &parameters[i], nil
		}
	}
	if isCustom(name) {
		return new(noOpSetting(strings.ToLower(name), "", "", parseAnyText)), nil
	}
	return nil, newUnknownParameterError(name)
}

// isCustom reports whether name is an application-defined parameter, such as app.tenant.
func isCustom(name string) bool {
	prefix, rest, _ := strings.Cut(name, ".")
	return prefix != "" && rest != "" && !strings.EqualFold(prefix, "gsql")
}

func newUnknownParameterError(name string) error {
	return sqlerr.New(sqlerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name).
		WithHint("SHOW ALL lists the parameters.")
}
