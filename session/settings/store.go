package settings

import (
	"maps"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// Store holds a session's parameters, and makes changes to them transactional. It is for one goroutine at a time.
type Store struct {
	// Current is in effect now. Only the store's methods may modify it.
	Current Values
	// initial is what RESET restores. It is immutable, so a running plan may read it.
	initial Values
	// The end of the transaction restores one of these. Neither has the changes of SET LOCAL.
	onCommit, onRollback Values
}

// NewStore returns the parameters of a new session. startup overrides the defaults, also for RESET.
func NewStore(identity auth.Identity, startup map[string]string) (*Store, error) {
	initial := newDefaults(identity)
	for _, name := range slices.Sorted(maps.Keys(startup)) {
		if err := initial.set(name, startup[name]); err != nil {
			return nil, err
		}
	}
	return &Store{Current: initial, initial: initial, onRollback: initial}, nil
}

// Begin starts a transaction with the default modes.
func (s *Store) Begin() {
	s.Current.Modes = s.Current.defaultModes
	s.onCommit, s.onRollback = s.Current, s.Current
}

// Commit keeps the transaction's changes, except those of SET LOCAL.
func (s *Store) Commit() { s.Current, s.onRollback = s.onCommit, s.onCommit }

// Rollback discards the transaction's changes.
func (s *Store) Rollback() { s.Current = s.onRollback }

// Savepoint is the state of a Store within a transaction.
type Savepoint struct{ current, onCommit Values }

// NewSavepoint returns the state that RollbackTo restores.
func (s *Store) NewSavepoint() Savepoint { return Savepoint{s.Current, s.onCommit} }

// RollbackTo discards the changes made since point.
func (s *Store) RollbackTo(point Savepoint) { s.Current, s.onCommit = point.current, point.onCommit }

// Release keeps the changes made since point, except those to the transaction's modes.
func (s *Store) Release(point Savepoint) { s.Current.Modes = point.current.Modes }

// Set runs SET for any parameter but role. hasSnapshot is as for SetModes.
func (s *Store) Set(tree *sql.Set, hasSnapshot bool) error {
	changed := s.Current
	if err := changed.assign(tree, &s.initial); err != nil {
		return err
	}
	if err := s.SetModes(changed.Modes, hasSnapshot); err != nil {
		return err
	}
	if s.Current = changed; tree.Local {
		return nil
	}
	return s.onCommit.assign(tree, &s.initial)
}

// SetIdentity applies an authorized SET ROLE, or SET LOCAL ROLE if isLocal is set.
func (s *Store) SetIdentity(identity auth.Identity, isLocal bool) {
	if s.Current.Identity = identity; !isLocal {
		s.onCommit.Identity = identity
	}
}

// SetModes changes the transaction's modes. If it has taken a snapshot, it can only become read-only.
func (s *Store) SetModes(modes Modes, hasSnapshot bool) error {
	switch old := s.Current.Modes; {
	case hasSnapshot && modes.Isolation != old.Isolation:
		return sqlerr.New(sqlerr.ActiveTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
	case hasSnapshot && old.ReadOnly && !modes.ReadOnly:
		return sqlerr.New(sqlerr.ActiveTransaction, "transaction read-write mode must be set before any query")
	}
	s.Current.Modes = modes
	return nil
}

// SetDefaultModes runs SET SESSION CHARACTERISTICS.
func (s *Store) SetDefaultModes(specified sql.TransactionModes) {
	s.Current.defaultModes = s.Current.defaultModes.With(specified)
	s.onCommit.defaultModes = s.onCommit.defaultModes.With(specified)
}

// ResetAll runs RESET ALL, which keeps the role and the transaction's modes.
func (s *Store) ResetAll() {
	modes, identity, committedIdentity := s.Current.Modes, s.Current.Identity, s.onCommit.Identity
	s.Current, s.onCommit = s.initial, s.initial
	s.Current.Modes, s.Current.Identity, s.onCommit.Identity = modes, identity, committedIdentity
}

// ListChanged returns the committed values that differ from the initial ones, by name.
func (s *Store) ListChanged() map[string]string {
	committed := s.onRollback
	committed.Modes = s.initial.Modes // These belong to a transaction, not to the session.
	changed := map[string]string{}
	for name, value := range committed.noOpValues {
		if isCustom(name) && value != "" {
			changed[name] = value
		}
	}
	for _, p := range parameters {
		if value := p.get(&committed); value != p.get(&s.initial) && (p.set != nil || p.name == "role") {
			changed[p.name] = value
		}
	}
	return changed
}
