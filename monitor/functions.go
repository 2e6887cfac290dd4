package monitor

import (
	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// DeclareFunctions returns pg_backend_pid, pg_cancel_backend and pg_terminate_backend for a statement of b.
func DeclareFunctions(b *Backend, checker *auth.Checker) []function.Overload {
	getPID := func([]column.Value) (column.Value, error) { return column.IntValue(column.Int4, int64(b.pid)), nil }
	backends := &b.monitor.backends
	return []function.Overload{
		function.Fixed("pg_backend_pid", nil, function.Function{Result: column.Int4.Type(), Eval: function.MapValues(getPID)}),
		declareSignal("pg_cancel_backend", backends, checker, func(target *Backend) { target.cancel(nil) }),
		declareSignal("pg_terminate_backend", backends, checker, func(target *Backend) { target.Terminate(NewAdminShutdownError()) }),
	}
}

// declareSignal declares a function that calls signal for the backend with a given PID, or returns false if there is none.
func declareSignal(name string, backends *backendRegistry, checker *auth.Checker, signal func(*Backend)) function.Overload {
	build := func(*function.Env, []function.Arg) (*function.Function, error) {
		body := func(args []column.Value) (column.Value, error) {
			target := backends.find(int32(args[0].Int))
			if target == nil {
				return column.BoolValue(false), nil
			}
			if err := checker.Check(auth.RequireSignal(target.userID)); err != nil {
				return column.Value{}, err
			}
			signal(target)
			return column.BoolValue(true), nil
		}
		return &function.Function{Result: column.Bool.Type(), CanFail: true, Volatile: true, Eval: function.MapValues(body)}, nil
	}
	return function.Overload{Name: name, Params: []column.TypeID{column.Int4}, Build: build}
}
