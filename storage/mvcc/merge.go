package mvcc

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/storage/segment"
)

// merge returns latest with the changes that lead from base to ours.
func (s *Store) merge(latest, base, ours *catalog.Snapshot) (*catalog.Snapshot, error) {
	if ours == base {
		return latest, nil
	}
	var stored []catalog.Object
	var removed []catalog.ObjectKey
	hasDDL := false
	for _, change := range catalog.Diff(base, ours) {
		theirs := latest.Get(change.Key)
		before, _ := change.Before.(*catalog.Table)
		after, _ := change.After.(*catalog.Table)
		onlyRows := before != nil && after != nil && isRowChange(before, after)
		hasDDL = hasDDL || !onlyRows
		switch {
		case onlyRows && theirs != change.Before && catalog.IdentityOf(theirs) == catalog.IdentityOf(before):
			table, err := s.mergeRows(theirs.(*catalog.Table), before, after)
			if err != nil {
				return nil, err
			}
			table.Version = s.ids.Next()
			stored = append(stored, table)
		case !isSameVersion(theirs, change.Before):
			return nil, newConflictError(change.Key)
		case change.After == nil:
			removed = append(removed, change.Key)
		default:
			stored = append(stored, change.After)
		}
	}
	merged := latest.Without(removed...).With(stored...)
	// If nothing was committed since base, merged equals ours, which catalog.Editor has kept valid.
	if hasDDL && latest != base {
		if key, found := catalog.FindMergeConflict(merged, latest, ours); found {
			return nil, newConflictError(key)
		}
	}
	return merged, nil
}

// isSameVersion reports whether a and b are the same object, or versions of a table that differ only by compaction.
func isSameVersion(a, b catalog.Object) bool {
	first, _ := a.(*catalog.Table)
	second, _ := b.(*catalog.Table)
	return a == b || first != nil && second != nil && first.ID == second.ID && first.Version == second.Version
}

// isRowChange reports whether after differs from before only by deleted rows and appended segments.
func isRowChange(before, after *catalog.Table) bool {
	count := len(before.Segments)
	return catalog.IdentityOf(before) == catalog.IdentityOf(after) && count <= len(after.Segments) &&
		slices.EqualFunc(before.Segments, after.Segments[:count], segment.SameID)
}

// mergeRows returns latest with the row changes from before to after.
func (s *Store) mergeRows(latest, before, after *catalog.Table) (*catalog.Table, error) {
	segments, ok := segment.ApplyDeletions(latest, latest.Segments, before.Segments, segment.DiffDeletions(before.Segments, after.Segments))
	if !ok {
		return nil, newConflictError(latest.Key())
	}
	added := after.Segments[len(before.Segments):]
	if len(latest.Keys) > 0 {
		checked := segment.IndexByID(before.Segments)
		unchecked := slices.DeleteFunc(slices.Clone(segments), func(s *catalog.Segment) bool { _, ok := checked[s.ID]; return ok })
		if err := s.recheckKeys(latest, unchecked, added); err != nil {
			return nil, err
		}
	}
	return latest.WithSegments(segments).Append(added...), nil
}

// newConflictError returns the serialization failure for a write conflict on the object with key.
func newConflictError(key catalog.ObjectKey) error {
	err := sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
		WithHint("The transaction might succeed if retried.")
	if key.Kind != catalog.KindRelation {
		return err
	}
	return err.WithDetail(`Another transaction's change conflicts with this one on relation "%s".`, key.Name)
}
