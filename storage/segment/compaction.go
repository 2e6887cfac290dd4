package segment

import (
	"iter"
	"slices"

	"github.com/gsqld/gsqld/catalog"
)

const (
	// A segment is rewritten once it has minDeadRows deleted rows, and they are one in deadRowRatio of its rows.
	minDeadRows  = 1 << 10
	deadRowRatio = 4
	// The rewrite shifts every later row, which must then be uploaded to the GPU again. So the deleted rows from
	// that segment on must also be one in shiftRatio.
	shiftRatio = 32
)

// findMergeStart returns the index from which segments should be merged into one of at most rowLimit rows and
// getByteLimit. Each segment ends up at least twice the size of the next, so small appends leave a logarithmic
// number of segments and rewrite a row a logarithmic number of times.
func (w Writer) findMergeStart(segments []*catalog.Segment, rowLimit int) int {
	start, rowCount, bytes, byteLimit := len(segments), 0, 0, w.getByteLimit()
	for start > 0 {
		previousRows := segments[start-1].Rows
		if rowCount > 0 && (previousRows >= 2*rowCount || previousRows+rowCount > rowLimit) {
			break
		}
		if bytes += estimateDecodedBytes(segments[start-1]); rowCount > 0 && bytes > byteLimit {
			break
		}
		start, rowCount = start-1, rowCount+previousRows
	}
	return start
}

// CompactTail returns table without its fully deleted segments, and with its last segments merged up to rowLimit
// rows. The first keepCount segments are left unchanged.
func (w Writer) CompactTail(table *catalog.Table, keepCount, rowLimit int) *catalog.Table {
	tail := slices.DeleteFunc(slices.Clone(table.Segments[keepCount:]), func(s *catalog.Segment) bool { return s.Deleted == s.Rows })
	if start := w.findMergeStart(tail, rowLimit); len(tail)-start > 1 {
		// The merge is optional. Background compaction logs a persistent failure.
		if merged, err := w.Rewrite(table, tail[start:]); err == nil {
			tail = append(tail[:start], merged...)
		}
	}
	if slices.Equal(tail, table.Segments[keepCount:]) {
		return table
	}
	return table.WithSegments(slices.Concat(table.Segments[:keepCount], tail))
}

// FindCompactionCandidates yields the runs of consecutive segments of table that are worth a Rewrite, last first.
func (w Writer) FindCompactionCandidates(table *catalog.Table) iter.Seq[[]*catalog.Segment] {
	return func(yield func([]*catalog.Segment) bool) {
		suffixRows, suffixDeadRows := 0, 0
		for end := len(table.Segments); end > 0; end-- {
			suffixRows, suffixDeadRows = suffixRows+table.Segments[end-1].Rows, suffixDeadRows+table.Segments[end-1].Deleted
			run := table.Segments[w.findMergeStart(table.Segments[:end], MaxRows):end]
			isSparse := run[0].Deleted >= max(minDeadRows, run[0].Rows/deadRowRatio) && suffixDeadRows >= suffixRows/shiftRatio
			if (len(run) > 1 || isSparse) && !yield(run) {
				return
			}
		}
	}
}
