package resident

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/pool"
)

// A column with more distinct strings, or more bytes in them, is stored as offsets and bytes.
const (
	maxDictionaryEntries = math.MaxInt16
	maxDictionaryBytes   = 4 << 20
)

// Dictionary lists a string column's values; a code is an index into it. A later version of the
// column only appends to it, so chunks that are already on the device stay valid.
type Dictionary struct {
	// Entries is never empty, because a NULL is stored as code 0.
	Entries []string
	// Strings is an array with a Str for each entry, and Ranks one with its i16 index in sorted order.
	Strings, Ranks device.Ptr

	codes map[string]int16
	bytes int
}

// Range returns the range of the codes.
func (d *Dictionary) Range() column.Range { return column.IntRange(0, int64(len(d.Entries)-1)) }

// extendDictionary returns previous plus the strings of the column, or nil if that is too large.
func extendDictionary(ctx context.Context, previous *Dictionary, table *catalog.Table, index int) *Dictionary {
	d := &Dictionary{codes: map[string]int16{}}
	if previous != nil {
		d = &Dictionary{Entries: slices.Clip(previous.Entries), codes: maps.Clone(previous.codes), bytes: previous.bytes}
	}
	for _, segment := range table.Segments {
		if ctx.Err() != nil {
			break
		}
		block := segment.Blocks[index]
		for i := range block.StoredStringCount() {
			if !d.add(block.StoredString(i)) {
				return nil
			}
		}
	}
	if len(d.Entries) == 0 {
		d.add("")
	}
	return d
}

func (d *Dictionary) add(s string) bool {
	if _, ok := d.codes[s]; ok {
		return true
	}
	if d.bytes += len(s); len(d.Entries) == maxDictionaryEntries || d.bytes > maxDictionaryBytes {
		return false
	}
	s = strings.Clone(s) // so that the dictionary does not keep the block alive
	d.codes[s] = int16(len(d.Entries))
	d.Entries = append(d.Entries, s)
	return true
}

func (d *Dictionary) upload(stream device.Stream, memory *pool.Arena) (err error) {
	ranks := make([]int16, len(d.Entries))
	for rank, s := range slices.Sorted(slices.Values(d.Entries)) {
		ranks[d.codes[s]] = int16(rank)
	}
	if d.Ranks, err = memory.Upload(stream, device.Bytes(ranks)); err != nil {
		return err
	}
	d.Strings, err = memory.UploadStrings(stream, d.Entries)
	return err
}
