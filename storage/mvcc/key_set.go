package mvcc

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// KeySet finds the rows of a stream that duplicate a unique key of an earlier row. It retains their key columns.
type KeySet struct {
	keys []catalog.Key
	// seen has the rows of each key by their hashes.
	seen []map[uint64][]keyRow
}

type keyRow struct {
	batch *column.Batch
	row   int
}

// NewKeySet returns an empty set.
func NewKeySet(keys []catalog.Key) *KeySet {
	return &KeySet{keys, sliceutil.Map(keys, func(catalog.Key) map[uint64][]keyRow { return map[uint64][]keyRow{} })}
}

// PrepareBatch takes a batch with all of the table's columns. It returns an estimate of the memory that adding its rows
// would retain, and a function that adds one row, or reports false if the row duplicates a key.
func (s *KeySet) PrepareBatch(rows *column.Batch) (bytes int64, add func(row int) bool) {
	const entryBytes = 64
	batches, hashes := make([]*column.Batch, len(s.keys)), make([]uint64, len(s.keys))
	for i, key := range s.keys {
		batches[i] = &column.Batch{Rows: rows.Rows, Columns: sliceutil.Map(key.Columns, func(index int) *column.Vector { return rows.Columns[index] })}
		bytes += batches[i].Bytes() + entryBytes*int64(rows.Rows)
	}
	hasNoNull := make([]bool, len(s.keys))
	return bytes, func(row int) bool {
		for i, batch := range batches {
			if hashes[i], hasNoNull[i] = hashRow(batch, row); hasNoNull[i] && slices.ContainsFunc(s.seen[i][hashes[i]], keyRow{batch, row}.equal) {
				return false
			}
		}
		for i, batch := range batches {
			if hasNoNull[i] {
				s.seen[i][hashes[i]] = append(s.seen[i][hashes[i]], keyRow{batch, row})
			}
		}
		return true
	}
}

func (a keyRow) equal(b keyRow) bool {
	return slices.EqualFunc(a.batch.Columns, b.batch.Columns, func(first, second *column.Vector) bool {
		return column.Compare(first.Value(a.row), second.Value(b.row)) == 0
	})
}
