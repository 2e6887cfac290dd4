package settings

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// Pending queues the calls of set_config. A running plan must not modify its session, so the session applies
// them when the statement ends. It is safe for concurrent use.
type Pending struct {
	mu          sync.Mutex
	assignments []sql.Set
}

// Take removes and returns the queued assignments.
func (p *Pending) Take() []sql.Set {
	p.mu.Lock()
	defer p.mu.Unlock()
	assignments := p.assignments
	p.assignments = nil
	return assignments
}

// DeclareFunctions returns current_setting and set_config for a statement whose snapshot of s is values.
// They share a private copy of it, so that the statement reads what it has set.
func DeclareFunctions(s *Store, values *Values, pending *Pending) []function.Overload {
	var (
		text         = column.Text.Type()
		hasSetConfig atomic.Bool
	)
	buildCurrentSetting := func(*function.Env, []function.Arg) (*function.Function, error) {
		body := func(args []column.Value) (column.Value, error) {
			pending.mu.Lock()
			defer pending.mu.Unlock()
			setting, err := values.Get(args[0].Str)
			if missingOK := len(args) > 1 && args[1].Int != 0; err != nil && missingOK {
				return column.Null(text), nil
			}
			return column.TextValue(setting.Value), err
		}
		return &function.Function{Result: text, CanFail: true, CanReturnNull: true, Volatile: hasSetConfig.Load(), Eval: function.MapValues(body)}, nil
	}
	setConfig := func(args []column.Value) (column.Value, error) {
		if args[0].Null {
			return column.Value{}, sqlerr.New(sqlerr.NullValueNotAllowed, "SET requires parameter name")
		}
		pending.mu.Lock()
		defer pending.mu.Unlock()
		// The strings may point into a table, and the settings outlive its snapshot.
		assignment := sql.Set{Name: strings.Clone(strings.ToLower(args[0].Str)), Value: strings.Clone(args[1].Str)}
		assignment.Default, assignment.Local = args[1].Null, args[2].Int != 0
		changed := *values
		if err := changed.assign(&assignment, &s.initial); err != nil {
			return column.Value{}, err
		}
		values, pending.assignments = &changed, append(pending.assignments, assignment)
		setting, err := values.Get(assignment.Name)
		return column.TextValue(setting.Value), err
	}
	buildSetConfig := func(*function.Env, []function.Arg) (*function.Function, error) {
		hasSetConfig.Store(true)
		return &function.Function{Result: text, CanFail: true, Volatile: true, NonStrict: true, Eval: function.MapValues(setConfig)}, nil
	}
	return []function.Overload{
		{Name: "current_setting", Params: []column.TypeID{column.Text}, Build: buildCurrentSetting},
		{Name: "current_setting", Params: []column.TypeID{column.Text, column.Bool}, Build: buildCurrentSetting},
		{Name: "set_config", Params: []column.TypeID{column.Text, column.Text, column.Bool}, Build: buildSetConfig},
	}
}
