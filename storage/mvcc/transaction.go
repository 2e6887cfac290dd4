package mvcc

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/storage/segment"
)

// maxCommitMergeRows is the most rows that a commit rewrites itself. Larger merges are left to the compactor.
const maxCommitMergeRows = 1 << 12

type transaction struct {
	// Editor holds the current snapshot, which derives from base.
	catalog.Editor
	store *Store
	pin   SnapshotPin
	base  *catalog.Snapshot
}

func (tx *transaction) Savepoint() Savepoint { return Savepoint{tx.base, tx.Snapshot()} }

func (tx *transaction) RollbackTo(savepoint Savepoint) {
	tx.setState(savepoint.base, savepoint.current)
}

func (tx *transaction) setState(base, current *catalog.Snapshot) {
	tx.base = base
	tx.Reset(current)
}

func (tx *transaction) newWriter(budget *buffer.Budget) segment.Writer {
	return segment.Writer{IDs: tx.store.ids, Sink: tx.pin, Budget: budget}
}

func (tx *transaction) Refresh() error {
	latest := tx.store.latest.Load()
	merged, err := tx.store.merge(latest, tx.base, tx.Snapshot())
	if err == nil {
		tx.setState(latest, merged)
	}
	return err
}

func (tx *transaction) Commit() error {
	defer tx.Rollback()
	if tx.Snapshot() == tx.base {
		return nil
	}
	defer tx.store.scheduleCompaction()
	return tx.store.Publish(func(latest *catalog.Snapshot) (*catalog.Snapshot, error) {
		merged, err := tx.store.merge(latest, tx.base, tx.Snapshot())
		if err != nil {
			return nil, err
		}
		for _, change := range catalog.Diff(tx.base, tx.Snapshot()) {
			if table, ok := merged.Get(change.Key).(*catalog.Table); ok {
				if compacted := tx.newWriter(tx.store.Budget()).CompactTail(table, 0, maxCommitMergeRows); compacted != table {
					merged = merged.With(compacted)
				}
			}
		}
		return merged, nil
	})
}

func (tx *transaction) Rollback() {
	tx.Reset(tx.base)
	tx.pin.Unpin()
}

func (tx *transaction) Truncate(name catalog.Name) error {
	table, err := tx.Snapshot().Table(name)
	if err == nil {
		tx.PutTable(table.WithoutRows())
	}
	return err
}

func (tx *transaction) Append(ctx context.Context, table *catalog.Table, produce func(column.Emit) error) (int64, error) {
	return tx.Replace(ctx, segment.NewDeletionVector(table), produce)
}

func (tx *transaction) Replace(ctx context.Context, deleted *segment.DeletionVector, produce func(column.Emit) error) (int64, error) {
	writer := tx.newWriter(tx.store.getBudget(ctx))
	added, err := writer.Write(ctx, deleted.Table, produce)
	deletions := deleted.Deletions()
	if err != nil || len(added)+len(deletions) == 0 {
		return 0, err
	}
	table, ok := findCurrentVersion(tx.Snapshot(), deleted.Table)
	if !ok {
		return 0, newConflictError(deleted.Table.Key())
	}
	kept, ok := segment.ApplyDeletions(table, table.Segments, deleted.Table.Segments, deletions)
	if !ok {
		return 0, newConflictError(table.Key())
	}
	if err := tx.store.checkKeys(ctx, table, kept, added); err != nil {
		return 0, err
	}
	// The base's segments are not merged with new ones, so that Commit can identify the rows that were added.
	baseSegmentCount := 0
	if base, ok := tx.base.Get(table.Key()).(*catalog.Table); ok && isRowChange(base, table) {
		baseSegmentCount = len(base.Segments)
	}
	next := table
	if len(deletions) > 0 {
		next = next.WithSegments(kept)
	}
	next = next.Append(added...)
	tx.PutTable(writer.CompactTail(next, baseSegmentCount, segment.MaxRows))
	return next.Rows - table.Rows, nil
}

// findCurrentVersion returns the version of table in snapshot. It reports false if the table was dropped or altered.
func findCurrentVersion(snapshot *catalog.Snapshot, table *catalog.Table) (*catalog.Table, bool) {
	current, ok := snapshot.Get(table.Key()).(*catalog.Table)
	return current, ok && catalog.IdentityOf(current) == catalog.IdentityOf(table)
}
