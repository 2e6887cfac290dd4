package sort

import (
	"context"
	"sync"

	"github.com/gsqld/gsqld/exec/cpu/internal/morsel"
)

// digitStatistics summarizes the digits of some entries.
type digitStatistics struct {
	low, high uint64
	// varyingBits has the bits in which any two digits differ.
	varyingBits uint64
	isSorted    bool
}

func computeDigitStatistics(ctx context.Context, scheduler morsel.Scheduler, entries []entry) (digitStatistics, error) {
	first := entries[0].digit
	total := digitStatistics{first, first, 0, true}
	var mutex sync.Mutex
	err := scheduler.ForEachMorsel(ctx, len(entries), func(from, to int) {
		previous := entries[max(from-1, 0)].digit
		s := digitStatistics{previous, previous, 0, true}
		for _, e := range entries[from:to] {
			s = digitStatistics{min(s.low, e.digit), max(s.high, e.digit), s.varyingBits | (e.digit ^ first), s.isSorted && e.digit >= s.high}
		}
		mutex.Lock()
		defer mutex.Unlock()
		total = digitStatistics{min(total.low, s.low), max(total.high, s.high), total.varyingBits | s.varyingBits, total.isSorted && s.isSorted}
	})
	return total, err
}

// radixSort is a parallel LSD radix sort of entries by digit. It makes one pass per byte, and skips
// the bytes that are constant.
func radixSort(ctx context.Context, scheduler morsel.Scheduler, entries, scratch []entry) error {
	statistics, err := computeDigitStatistics(ctx, scheduler, entries)
	if err != nil || statistics.isSorted {
		return err
	}
	base, varyingBits := uint64(0), statistics.varyingBits
	if span := statistics.high - statistics.low; span < 1<<32 { // such as small integers of both signs, which differ in every byte
		base, varyingBits = statistics.low, span|span>>8|span>>16|span>>24
	}
	morselRows := scheduler.MorselRows()
	histograms := make([][256]int32, (len(entries)+morselRows-1)/morselRows)
	in, out := entries, scratch
	for shift := 0; shift < 64; shift += 8 {
		if byte(varyingBits>>shift) == 0 {
			continue
		}
		err := scheduler.ForEachMorsel(ctx, len(in), func(from, to int) {
			histogram := &histograms[from/morselRows]
			clear(histogram[:])
			for _, e := range in[from:to] {
				histogram[byte((e.digit-base)>>shift)]++
			}
		})
		if err != nil {
			return err
		}
		// An exclusive prefix sum turns the counts into output offsets.
		offset := int32(0)
		for bucket := range 256 {
			for i := range histograms {
				histograms[i][bucket], offset = offset, offset+histograms[i][bucket]
			}
		}
		err = scheduler.ForEachMorsel(ctx, len(in), func(from, to int) {
			offsets := &histograms[from/morselRows]
			for _, e := range in[from:to] {
				bucket := byte((e.digit - base) >> shift)
				out[offsets[bucket]] = e
				offsets[bucket]++
			}
		})
		if err != nil {
			return err
		}
		in, out = out, in
	}
	if &in[0] == &entries[0] {
		return nil
	}
	return scheduler.ForEachMorsel(ctx, len(in), func(from, to int) { copy(entries[from:to], in[from:to]) })
}
