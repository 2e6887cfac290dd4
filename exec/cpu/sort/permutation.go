package sort

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
	"github.com/gsqld/gsqld/exec/cpu/operator"
)

// computePermutation returns rows 0 to rowCount-1, stably sorted by keys.
func computePermutation(ctx context.Context, stage *operator.StageContext, keys []sortKey, rowCount int) ([]int32, error) {
	const bytesPerRow = 2*16 + 4 // two entries and a row index
	scheduler, account := stage.Scheduler, stage.Memory.NewAccount()
	if err := account.Resize(bytesPerRow * int64(rowCount)); err != nil {
		return nil, err
	}
	entries := make([]entry, rowCount)
	err := scheduler.ForEachMorsel(ctx, rowCount, func(from, to int) {
		for i := from; i < to; i++ {
			entries[i].row = int32(i)
		}
	})
	if err == nil {
		err = (&entrySorter{scheduler}).sortEntries(ctx, entries, make([]entry, rowCount), newDigitCursor(keys))
	}
	if err != nil {
		return nil, err
	}
	permutation := make([]int32, rowCount)
	err = scheduler.ForEachMorsel(ctx, rowCount, func(from, to int) {
		for i := from; i < to; i++ {
			permutation[i] = entries[i].row
		}
	})
	return permutation, cmp.Or(err, account.Resize(0))
}

// entrySorter sorts entries in parallel, most significant digit first. In its methods, scratch has the
// length of entries.
type entrySorter struct{ scheduler morsel.Scheduler }

// sortEntries sorts entries that tie in all digits before cursor.
func (s *entrySorter) sortEntries(ctx context.Context, entries, scratch []entry, cursor digitCursor) error {
	for ; len(cursor.keys) > 0 && len(entries) > 1; cursor = cursor.advance(entries[0]) {
		if err := s.sortByDigit(ctx, entries, scratch, cursor); err != nil {
			return err
		}
		if entries[0].digit != entries[len(entries)-1].digit {
			return s.sortTiesInParallel(ctx, entries, scratch, cursor)
		}
	}
	return nil
}

// sortTiesInParallel is sortTies on ranges of whole runs. A long run is parallelized again when it is sorted.
func (s *entrySorter) sortTiesInParallel(ctx context.Context, entries, scratch []entry, cursor digitCursor) error {
	morselRows := s.scheduler.MorselRows()
	if len(entries) <= morselRows {
		return s.sortTies(ctx, entries, scratch, cursor)
	}
	bounds := []int{0}
	for end := 0; end < len(entries); bounds = append(bounds, end) {
		end = findRunEnd(entries, min(end+morselRows, len(entries))-1)
	}
	return s.scheduler.ForEach(ctx, len(bounds)-1, len(entries), func(ctx context.Context, i int) error {
		return s.sortTies(ctx, entries[bounds[i]:bounds[i+1]], scratch[bounds[i]:bounds[i+1]], cursor)
	})
}

// sortTies sorts each run of equal digits by the digits after cursor.
func (s *entrySorter) sortTies(ctx context.Context, entries, scratch []entry, cursor digitCursor) (err error) {
	for from, to := 0, 0; from < len(entries) && err == nil; from = to {
		if to = findRunEnd(entries, from); to-from > 1 {
			err = s.sortEntries(ctx, entries[from:to], scratch[from:to], cursor.advance(entries[from]))
		}
	}
	return err
}

// findRunEnd returns the end of the run of sorted entries that contains index from, by exponential search.
func findRunEnd(entries []entry, from int) int {
	inRun := func(i int) bool { return i < len(entries) && entries[i].digit == entries[from].digit }
	last, step := from, 1
	for ; inRun(last + step); step *= 2 {
		last += step
	}
	for step /= 2; step > 0; step /= 2 {
		if inRun(last + step) {
			last += step
		}
	}
	return last + 1
}

// sortByDigit loads the digit at cursor, and stably sorts entries by it.
func (s *entrySorter) sortByDigit(ctx context.Context, entries, scratch []entry, cursor digitCursor) error {
	const maxComparisonSort = 200 // fewer entries do not amortize the histograms of a radix sort
	if len(entries) <= min(maxComparisonSort, s.scheduler.MorselRows()) {
		cursor.keys[0].loadDigits(entries, cursor.depth)
		// Entries that tie so far are in row order, so comparing rows keeps the sort stable.
		slices.SortFunc(entries, func(a, b entry) int {
			if a.digit != b.digit {
				return cmp.Compare(a.digit, b.digit)
			}
			return int(a.row - b.row)
		})
		return ctx.Err()
	}
	err := s.scheduler.ForEachMorsel(ctx, len(entries), func(from, to int) { cursor.keys[0].loadDigits(entries[from:to], cursor.depth) })
	if err != nil {
		return err
	}
	return radixSort(ctx, s.scheduler, entries, scratch)
}
