// Package sqlfunc declares the SQL functions that depend on a session but belong to no other package:
// the session information functions such as current_user, pg_sleep and setval.
package sqlfunc

import (
	"context"
	"math"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/pgcatalog"
	"github.com/gsqld/gsqld/session/settings"
)

// SessionInfo is what the session information functions return during one statement.
type SessionInfo struct {
	Settings      *settings.Values
	CurrentSchema string
	ServerStart   time.Time
}

// DeclareInfo returns the session information functions.
func DeclareInfo(info SessionInfo) []function.Overload {
	name := func(s string) column.Value { return column.Value{Type: column.Name.Type(), Null: s == "", Str: s} }
	role := name(info.Settings.Identity.Role)
	return []function.Overload{
		declareConstant("version", column.TextValue("PostgreSQL "+settings.ServerVersion+" (gsqld)")),
		declareConstant("current_database", name(pgcatalog.DatabaseName)),
		declareConstant("current_catalog", name(pgcatalog.DatabaseName)),
		declareConstant("current_schema", name(info.CurrentSchema)),
		declareConstant("current_user", role),
		declareConstant("current_role", role),
		declareConstant("user", role),
		declareConstant("session_user", name(info.Settings.Identity.User)),
		declareConstant("pg_client_encoding", name(info.Settings.ClientEncoding)),
		declareConstant("statement_timestamp", toTimestamp(time.Now())),
		declareConstant("pg_postmaster_start_time", toTimestamp(info.ServerStart)),
		// There are no advisory locks, but connection pools call this before they reuse a connection.
		declareConstant("pg_advisory_unlock_all", column.Value{Type: column.Void.Type()}),
	}
}

// declareConstant declares a function that has one value throughout a statement.
func declareConstant(name string, value column.Value) function.Overload {
	return function.Overload{Name: name, Build: func(*function.Env, []function.Arg) (*function.Function, error) {
		eval := function.MapValues(func([]column.Value) (column.Value, error) { return value, nil })
		return &function.Function{Result: value.Type, CanReturnNull: value.Null, Eval: eval}, nil
	}}
}

func toTimestamp(t time.Time) column.Value { return column.IntValue(column.TimestampTZ, t.UnixMicro()) }

// DeclareSleep returns pg_sleep, which the context of env cancels.
func DeclareSleep(env *function.Env) []function.Overload {
	sleep := func(seconds float64) (string, error) {
		if seconds <= 0 || math.IsNaN(seconds) {
			return "", nil
		}
		select {
		case <-time.After(time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))):
			return "", nil
		case <-env.Context().Done():
			return "", context.Canceled
		}
	}
	return []function.Overload{function.Fixed("pg_sleep", []column.TypeID{column.Float8},
		function.Function{Result: column.Void.Type(), CanFail: true, Volatile: true, Eval: function.Map1(sleep)})}
}
