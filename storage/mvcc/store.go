package mvcc

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/storage/segment"
)

// Backend keeps a Store's data.
type Backend interface {
	// Pin keeps readable every snapshot that is the latest at some time before Unpin.
	Pin() SnapshotPin
	// Save makes changes durable and then calls publish, which makes their snapshot the latest. Calls do not overlap.
	Save(changes []catalog.Change, publish func()) error
}

// SnapshotPin is one transaction's use of a Backend.
type SnapshotPin interface {
	segment.BlockSink
	// Unpin releases the pin, and discards the stored blocks that no commit references. It is idempotent.
	Unpin()
}

// Store holds the latest snapshot of a database. It is safe for concurrent use.
type Store struct {
	backend   Backend
	ids       *segment.IDAllocator
	latest    atomic.Pointer[catalog.Snapshot]
	queue     commitQueue
	compactor compactor
	budget    atomic.Pointer[buffer.Budget]
	// overBudgetMutex is held by the one recheckKeys that may exceed budget.
	overBudgetMutex sync.Mutex
}

// NewStore returns a store whose latest snapshot is initial. It logs failures of background compaction to log.
func NewStore(backend Backend, ids *segment.IDAllocator, initial *catalog.Snapshot, log *slog.Logger) *Store {
	s := &Store{backend: backend, ids: ids, compactor: compactor{log: log, skipped: map[uint64]bool{}}}
	s.latest.Store(initial)
	s.SetBudget(buffer.NewBudget(0))
	return s
}

// SetBudget sets the memory budget for cached key indexes, commits and compaction. Append, Replace and Redefine
// charge the budget of their context (buffer.NewContext) if it has one. The default has no limit.
func (s *Store) SetBudget(budget *buffer.Budget) { s.budget.Store(budget) }

// Budget returns the budget of the last SetBudget.
func (s *Store) Budget() *buffer.Budget { return s.budget.Load() }

// getBudget returns the budget of ctx, or else the store's, whose reservations never wait.
func (s *Store) getBudget(ctx context.Context) *buffer.Budget {
	return cmp.Or(buffer.FromContext(ctx), s.budget.Load())
}

// Begin starts a transaction on the latest snapshot, in constant time.
func (s *Store) Begin() Tx { return s.begin() }

func (s *Store) begin() *transaction {
	pin := s.backend.Pin() // This comes first, so that the files of the snapshot cannot be removed in between.
	base := s.latest.Load()
	return &transaction{Editor: catalog.NewEditor(base, s.ids.Next), store: s, pin: pin, base: base}
}
