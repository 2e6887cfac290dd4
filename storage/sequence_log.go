package storage

import (
	"iter"
	"slices"
	"sync"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// The manifest records more values as allocated than a sequence has returned, so that most need no sync.
// A commit to the table reserves minLookahead in its own write. A statement that needs more forces a commit that
// changes nothing else, and reserves as many again as were allocated since the last ordinary one.
const minLookahead, maxLookahead = 32, 1 << 22

// saveReason says why a sequence's table is about to be saved.
type saveReason int

const (
	tableChanged saveReason = iota
	reservationExhausted
	storeClosing
)

// sequenceLog is the catalog.SequenceLog of a sequence in a permanent table.
type sequenceLog struct {
	store    *mvcc.Store
	sequence *catalog.Sequence

	mutex sync.Mutex
	// durableCount is never more than the count that a restart would find.
	durableCount int64
	// committedCount is the sequence's AllocatedCount at the last save for tableChanged.
	committedCount int64
	reason         saveReason
}

// getSequenceLog returns the sequence's log, which it creates if there is none. Calls do not overlap.
func getSequenceLog(store *mvcc.Store, sequence *catalog.Sequence) *sequenceLog {
	log, ok := sequence.Log.Load().(*sequenceLog)
	if !ok {
		log = &sequenceLog{store: store, sequence: sequence, committedCount: sequence.AllocatedCount.Load()}
		sequence.Log.Store(log)
	}
	return log
}

func (l *sequenceLog) getDurableCount() int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.durableCount
}

func (l *sequenceLog) Reserve(allocatedCount int64) error {
	needsSave := func(log *sequenceLog) bool { return log == l && l.getDurableCount() < allocatedCount }
	if !needsSave(l) {
		return nil
	}
	return saveSequences(l.store, reservationExhausted, needsSave)
}

// releaseReservations saves each sequence's exact count, so that a clean restart leaves no gap.
func releaseReservations(store *mvcc.Store) {
	// After a failure the reserved values are skipped, as after a crash.
	_ = saveSequences(store, storeClosing, func(log *sequenceLog) bool { return log.getDurableCount() > log.sequence.AllocatedCount.Load() })
}

// saveSequences saves the tables of the latest snapshot that have a sequence for which needsSave is true. Like
// compaction it keeps their versions, so it conflicts with no transaction. A sequence that the snapshot lacks
// was dropped or restarted, and needs no save.
func saveSequences(store *mvcc.Store, reason saveReason, needsSave func(*sequenceLog) bool) error {
	return store.Publish(func(latest *catalog.Snapshot) (*catalog.Snapshot, error) {
		next := latest
		for sequence, table := range allSequences(latest) {
			if log, ok := sequence.Log.Load().(*sequenceLog); ok && needsSave(log) {
				log.mutex.Lock()
				log.reason = reason
				log.mutex.Unlock()
				next = next.With(new(*table))
			}
		}
		return next, nil
	})
}

// allSequences yields each column sequence of snapshot with its table.
func allSequences(snapshot *catalog.Snapshot) iter.Seq2[*catalog.Sequence, *catalog.Table] {
	return func(yield func(*catalog.Sequence, *catalog.Table) bool) {
		for table := range snapshot.Tables() {
			for _, c := range table.Columns {
				if c.Sequence != nil && !yield(c.Sequence, table) {
					return
				}
			}
		}
	}
}

// prepareSave returns the count to save. That may be less than the last one, so from now on larger counts are
// not durable.
func (l *sequenceLog) prepareSave() (savedCount int64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	allocatedCount := l.sequence.AllocatedCount.Load()
	switch {
	case l.reason == storeClosing:
		savedCount = allocatedCount
	case l.reason == reservationExhausted:
		savedCount = allocatedCount + min(max(allocatedCount-l.committedCount, minLookahead), maxLookahead)
	case allocatedCount == l.committedCount: // An idle sequence reserves nothing new.
		savedCount = min(max(l.durableCount, allocatedCount), allocatedCount+minLookahead)
	default:
		savedCount, l.committedCount = allocatedCount+minLookahead, allocatedCount
	}
	l.durableCount, l.reason = min(l.durableCount, savedCount), tableChanged
	return savedCount
}

// prepareSequences replaces the sequences of the tables in changes with copies that have the counts to save.
// Call confirm once those are durable.
func prepareSequences(store *mvcc.Store, changes []catalog.Change) (confirm func()) {
	savedCounts := map[*sequenceLog]int64{}
	for i, change := range changes {
		table, ok := change.After.(*catalog.Table)
		if !ok || !slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Sequence != nil }) {
			continue
		}
		table = table.CloneDefinition()
		changes[i].After = table
		for j := range table.Columns {
			if c := &table.Columns[j]; c.Sequence != nil {
				log := getSequenceLog(store, c.Sequence)
				savedCounts[log] = log.prepareSave()
				c.Sequence = c.Sequence.CloneRestarted(c.Sequence.First)
				c.Sequence.AllocatedCount.Store(savedCounts[log])
			}
		}
	}
	return func() {
		for log, savedCount := range savedCounts {
			log.mutex.Lock()
			log.durableCount = savedCount
			log.mutex.Unlock()
		}
	}
}
