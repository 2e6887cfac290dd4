package mvcc

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/segment"
)

// keyCheck checks one unique key.
type keyCheck struct {
	ctx    context.Context
	budget *buffer.Budget
	table  *catalog.Table
	catalog.Key
	position int
	// overBudget lets one worker run without a reservation.
	overBudget bool
	// workerCount is set by reserveWorkers.
	workerCount int
}

// checkKeys fails if a row of added has the same unique key as another row of added or existing.
func (s *Store) checkKeys(ctx context.Context, table *catalog.Table, existing, added []*catalog.Segment) error {
	for position, key := range table.Keys {
		k := keyCheck{ctx: ctx, budget: s.getBudget(ctx), table: table, Key: key, position: position}
		overlapping, disjoint := k.partitionByOverlap(added, slices.Concat(added, existing))
		if err := k.checkDisjoint(disjoint); err != nil {
			return err
		}
		if err := k.checkOverlapping(overlapping, existing); err != nil {
			return err
		}
	}
	return nil
}

// recheckKeys is checkKeys for added segments that are known to have no duplicates among them. A commit
// cannot wait for memory and must not lose a finished load, so if the budget is full one check at a time exceeds it.
func (s *Store) recheckKeys(table *catalog.Table, existing, added []*catalog.Segment) error {
	for position, key := range table.Keys {
		k := keyCheck{ctx: context.Background(), budget: s.budget.Load(), table: table, Key: key, position: position}
		overlapping, _ := k.partitionByOverlap(added, existing)
		err := k.checkOverlapping(overlapping, existing)
		if err != nil && sqlerr.From(err).Code == sqlerr.OutOfMemory {
			k.overBudget = true
			s.overBudgetMutex.Lock()
			err = vfs.RunWithRecovery(func() error { return k.checkOverlapping(overlapping, existing) })
			s.overBudgetMutex.Unlock()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// partitionByOverlap separates out the segments whose zone maps prove that they share no key with any of the others.
func (k keyCheck) partitionByOverlap(segments, others []*catalog.Segment) (overlapping, disjoint []*catalog.Segment) {
	for _, s := range segments {
		if slices.ContainsFunc(others, func(other *catalog.Segment) bool { return other != s && k.rangesOverlap(s, other) }) {
			overlapping = append(overlapping, s)
		} else {
			disjoint = append(disjoint, s)
		}
	}
	return overlapping, disjoint
}

func (k keyCheck) rangesOverlap(a, b *catalog.Segment) bool {
	return !slices.ContainsFunc(k.Columns, func(index int) bool {
		first, second := a.Blocks[index].Range, b.Blocks[index].Range
		return first.Max.Less(second.Min) || second.Max.Less(first.Min)
	})
}

// checkDisjoint checks each segment by itself. Keys that arrive in order need no more, and cache no index.
func (k keyCheck) checkDisjoint(segments []*catalog.Segment) error {
	reservation, err := k.reserveWorkers(segments, 0)
	if err != nil {
		return err
	}
	defer reservation.Release()
	return k.runParallel(len(segments), func(i int) error {
		entries, err := buildIndex(segments[i], k.Columns, hashRange{}, nil)
		if err != nil {
			return err
		}
		return k.checkAdjacent(entries, []segmentIndex{{segments[i], entries}})
	})
}

// reserveWorkers reserves extraBytes and the memory in which one worker indexes one of segments, and then
// memory for more workers if it is spare.
func (k *keyCheck) reserveWorkers(segments []*catalog.Segment, extraBytes int64) (*buffer.Reservation, error) {
	// A sort has its input, its output, and up to two bytes a row of bucket offsets.
	workerBytes := min(countRows(segments), segment.MaxRows) * (2*keyEntryBytes + 2)
	reservation := k.budget.NewReservation()
	if err := reservation.Grow(workerBytes + extraBytes); err != nil && !k.overBudget {
		return nil, err
	}
	for k.workerCount = 1; k.workerCount < runtime.GOMAXPROCS(0) && reservation.TryGrowOptional(workerBytes); {
		k.workerCount++
	}
	return reservation, nil
}

func countRows(segments []*catalog.Segment) (rowCount int64) {
	for _, s := range segments {
		rowCount += int64(s.Rows)
	}
	return rowCount
}

// segmentIndex is a segment's index, or a range of it.
type segmentIndex struct {
	segment *catalog.Segment
	entries keyIndex
}

// checkAdjacent compares the rows of added whose hashes occur more than once in hashes, its merged entries.
func (k keyCheck) checkAdjacent(hashes keyIndex, added []segmentIndex) error {
	for i := 1; i < len(hashes); i++ {
		// Each hash is examined once, however many deleted rows have it.
		if hash := hashes[i] &^ rowMask; hash == hashes[i-1]&^rowMask && (i == 1 || hash != hashes[i-2]&^rowMask) {
			if err := k.checkHash(hash, added, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkAgainstExisting compares the rows of existing with those of added, whose merged entries are hashes.
func (k keyCheck) checkAgainstExisting(hashes keyIndex, added []segmentIndex, existing segmentIndex) error {
	return hashes.forEachCommonHash(existing.entries, func(hash uint64) error { return k.checkHash(hash, added, []segmentIndex{existing}) })
}

// storedRow is a row of a segment.
type storedRow struct {
	segment *catalog.Segment
	row     int
}

// checkHash compares the rows that have a hash. After an UPDATE the existing ones are mostly deleted.
func (k keyCheck) checkHash(hash uint64, added, existing []segmentIndex) error {
	rows := findLiveRows(existing, hash)
	if len(existing) > 0 && len(rows) == 0 {
		return nil
	}
	for _, next := range findLiveRows(added, hash) {
		for _, earlier := range rows {
			if err := k.checkDistinct(next, earlier); err != nil {
				return err
			}
		}
		rows = append(rows, next)
	}
	return nil
}

func findLiveRows(indexes []segmentIndex, hash uint64) (rows []storedRow) {
	for _, p := range indexes {
		position, _ := slices.BinarySearch(p.entries, hash)
		for ; position < len(p.entries) && p.entries[position]&^rowMask == hash; position++ {
			if row := int(p.entries[position] & rowMask); !p.segment.IsDeleted(row) {
				rows = append(rows, storedRow{p.segment, row})
			}
		}
	}
	return rows
}

func (k keyCheck) checkDistinct(a, b storedRow) error {
	first, err := segment.Decode(a.segment, k.Columns, a.row, a.row+1)
	if err != nil {
		return err
	}
	second, err := segment.Decode(b.segment, k.Columns, b.row, b.row+1)
	if err != nil {
		return err
	}
	if !(keyRow{first, 0}).equal(keyRow{second, 0}) {
		return nil
	}
	names := sliceutil.Map(k.Columns, func(index int) string { return k.table.Columns[index].Name })
	return sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, k.Name).
		WithDetail("Key (%s)=(%s) already exists.", strings.Join(names, ", "), segment.DescribeRow(first.Columns, 0))
}

// runParallel calls fn with each number below count, until one call fails.
func (k keyCheck) runParallel(count int, fn func(int) error) error {
	switch count {
	case 0:
		return nil
	case 1:
		return vfs.RunWithRecovery(func() error { return fn(0) })
	}
	group, running := errgroup.WithContext(k.ctx)
	group.SetLimit(k.workerCount)
	for i := 0; i < count && running.Err() == nil; i++ {
		group.Go(func() error { return vfs.RunWithRecovery(func() error { return fn(i) }) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return k.ctx.Err()
}
