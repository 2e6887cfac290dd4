package sqlfunc

import (
	"sync"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/pgcatalog"
)

// SetvalCall has the arguments of a call of setval.
type SetvalCall struct {
	Value    int64
	IsCalled bool
}

// PendingSetvals queues the calls of setval. A running plan must not use the transaction, so the session
// authorizes and applies them when the statement ends. It is safe for concurrent use.
type PendingSetvals struct {
	mu sync.Mutex
	// calls has the last call for each column.
	calls map[catalog.ObjectAddress]SetvalCall
}

// Take removes and returns the queued calls.
func (p *PendingSetvals) Take() map[catalog.ObjectAddress]SetvalCall {
	p.mu.Lock()
	defer p.mu.Unlock()
	calls := p.calls
	p.calls = nil
	return calls
}

func (p *PendingSetvals) add(target catalog.ObjectAddress, call SetvalCall) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calls == nil {
		p.calls = map[catalog.ObjectAddress]SetvalCall{}
	}
	p.calls[target] = call
}

// DeclareSetval returns setval, which finds its sequence in systemCatalog and queues its effect in pending.
func DeclareSetval(systemCatalog *pgcatalog.Catalog, pending *PendingSetvals) []function.Overload {
	body := func(args []column.Value) (column.Value, error) {
		oid, name := args[0].Alias()
		target, kind, err := systemCatalog.SequenceColumn(oid)
		if err != nil {
			return column.Value{}, err
		}
		call := SetvalCall{Value: args[1].Int, IsCalled: len(args) < 3 || args[2].Int != 0}
		if call.Value < 1 || kind.Type().Range().Max.Less(wide.From64(call.Value)) {
			return column.Value{}, sqlerr.New(sqlerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s"`, call.Value, name)
		}
		pending.add(target, call)
		return args[1], nil
	}
	setval := function.Function{Result: column.Int8.Type(), CanFail: true, Volatile: true, Eval: function.MapValues(body)}
	return []function.Overload{
		function.Fixed("setval", []column.TypeID{column.RegClass, column.Int8}, setval),
		function.Fixed("setval", []column.TypeID{column.RegClass, column.Int8, column.Bool}, setval),
	}
}
