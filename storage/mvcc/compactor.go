package mvcc

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/storage/segment"
)

// compactor runs background compaction on at most one goroutine, from a commit until it finds no more work.
type compactor struct {
	log    *slog.Logger
	worker sync.WaitGroup
	// skipped has the ID of the first segment of each rewrite that failed or gained nothing. Only the worker uses it.
	skipped map[uint64]bool

	mutex                       sync.Mutex
	running, requested, stopped bool
}

func (s *Store) scheduleCompaction() {
	c := &s.compactor
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.requested = true; c.running || c.stopped {
		return
	}
	c.running = true
	c.worker.Go(func() {
		for found := false; c.shouldContinue(found); {
			var err error
			if found, err = s.CompactOnce(); err != nil {
				c.log.Warn("cannot compact a table", "error", err)
			}
		}
	})
}

func (c *compactor) shouldContinue(foundWork bool) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.running, c.requested = (foundWork || c.requested) && !c.stopped, false
	return c.running
}

// StopCompaction disables background compaction, and waits for the rewrite in progress.
func (s *Store) StopCompaction() {
	c := &s.compactor
	c.mutex.Lock()
	c.stopped = true
	c.mutex.Unlock()
	c.worker.Wait()
}

// CompactOnce rewrites one run of segments, and reports whether it found one. Other packages may call it only
// after StopCompaction.
func (s *Store) CompactOnce() (found bool, err error) {
	defer sqlerr.Recover(&err)
	sqlerr.TrapFaults()
	tx := s.begin()
	defer tx.Rollback()
	writer := tx.newWriter(s.Budget().ForStatement()) // Statements wait for this memory as they do for each other's.
	for table := range tx.base.Tables() {
		for old := range writer.FindCompactionCandidates(table) {
			if s.compactor.skipped[old[0].ID] {
				continue
			}
			// After ErrNoMemory, the next commit starts another attempt.
			if err := s.compactRun(writer, table, old); !errors.Is(err, segment.ErrNoMemory) {
				return true, err
			}
		}
	}
	return false, nil
}

// compactRun rewrites old, a run of the segments of table, and publishes the result.
func (s *Store) compactRun(writer segment.Writer, table *catalog.Table, old []*catalog.Segment) error {
	var merged []*catalog.Segment
	err := writer.Budget.Admission().RunOnce(context.Background(), func() (err error) {
		merged, err = writer.Rewrite(table, old)
		return err
	})
	if errors.Is(err, segment.ErrNoMemory) {
		return err
	}
	if err == nil {
		err = s.Publish(func(latest *catalog.Snapshot) (*catalog.Snapshot, error) {
			return replaceSegments(latest, table, old, merged)
		})
	}
	if err != nil {
		s.compactor.skipped[old[0].ID] = true
	} else if len(merged) > 1 { // Their strings are too long for one segment.
		for _, m := range merged {
			s.compactor.skipped[m.ID] = true
		}
	}
	return err
}

// replaceSegments returns latest with merged in place of the segments old of source, and with the rows that were
// deleted from those meanwhile. It returns latest itself if its version of the table no longer has old.
func replaceSegments(latest *catalog.Snapshot, source *catalog.Table, old, merged []*catalog.Segment) (*catalog.Snapshot, error) {
	table, ok := findCurrentVersion(latest, source)
	if !ok {
		return latest, nil
	}
	start := segment.IndexByID(table.Segments)[old[0].ID]
	end := min(start+len(old), len(table.Segments))
	if !slices.EqualFunc(old, table.Segments[start:end], segment.SameID) {
		return latest, nil
	}
	if merged, ok = segment.ApplyDeletions(table, merged, old, segment.DiffDeletions(old, table.Segments[start:end])); !ok {
		return nil, newConflictError(table.Key())
	}
	return latest.With(table.WithSegments(slices.Concat(table.Segments[:start], merged, table.Segments[end:]))), nil
}
