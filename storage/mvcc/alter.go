package mvcc

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/storage/segment"
)

// This file has the parts of ALTER TABLE that read or write rows. catalog.Editor changes the definition.

func (tx *transaction) AddColumn(name catalog.Name, added catalog.Column, fill column.Value) error {
	return tx.Editor.AddColumn(name, added, func(old *catalog.Table, index int) ([]*catalog.Segment, error) {
		if added.NotNull && fill.Null && old.Rows > old.Deleted {
			return nil, &catalog.DefinitionError{Violation: catalog.ColumnContainsNulls, Name: old.Name, Column: added.Field}
		}
		blocksByRowCount := map[int][]*encoding.Block{} // Segments with the same row count share one block.
		for _, s := range old.Segments {
			if blocksByRowCount[s.Rows] != nil {
				continue
			}
			values := column.VectorOf(added.Type)
			for range s.Rows {
				values.Append(fill)
			}
			blocks, err := tx.pin.StoreBlocks([]*encoding.Block{encoding.Encode(values)})
			if err != nil {
				return nil, err
			}
			blocksByRowCount[s.Rows] = blocks
		}
		return tx.replaceBlocks(old, func(s *catalog.Segment) []*encoding.Block {
			return slices.Concat(s.Blocks[:index], blocksByRowCount[s.Rows], s.Blocks[index:])
		}), nil
	})
}

func (tx *transaction) DropColumn(name catalog.Name, columnName string) error {
	return tx.Editor.DropColumn(name, columnName, func(old *catalog.Table, index int) ([]*catalog.Segment, error) {
		return tx.replaceBlocks(old, func(s *catalog.Segment) []*encoding.Block { return slices.Concat(s.Blocks[:index], s.Blocks[index+1:]) }), nil
	})
}

// replaceBlocks returns a new segment for each of table's, with the blocks that getBlocks returns for it.
func (tx *transaction) replaceBlocks(table *catalog.Table, getBlocks func(*catalog.Segment) []*encoding.Block) []*catalog.Segment {
	return sliceutil.Map(table.Segments, func(old *catalog.Segment) *catalog.Segment {
		s := tx.store.ids.NewSegment(tx.store.ids.Next(), old.Rows, getBlocks(old))
		s.Deleted = old.Deleted
		return s
	})
}

func (tx *transaction) Redefine(ctx context.Context, name catalog.Name, modify func(*catalog.Table) error) error {
	return tx.Editor.Redefine(name, modify, func(old, table *catalog.Table) error {
		for i, c := range table.Columns {
			if c.NotNull && !old.Columns[i].NotNull {
				if err := checkNoNulls(table, i); err != nil {
					return err
				}
			}
		}
		withNewKeys := *table
		withNewKeys.Keys = slices.DeleteFunc(slices.Clone(table.Keys), func(key catalog.Key) bool {
			return slices.ContainsFunc(old.Keys, func(oldKey catalog.Key) bool { return slices.Equal(oldKey.Columns, key.Columns) })
		})
		return tx.store.checkKeys(ctx, &withNewKeys, nil, table.Segments)
	})
}

func checkNoNulls(table *catalog.Table, columnIndex int) error {
	for _, s := range table.Segments {
		if s.Blocks[columnIndex].NullCount == 0 {
			continue
		}
		batch, err := segment.Decode(s, []int{columnIndex}, 0, s.Rows)
		if err != nil {
			return err
		}
		for row, isNull := range batch.Columns[0].Nulls {
			if isNull && !s.IsDeleted(row) {
				return &catalog.DefinitionError{Violation: catalog.ColumnContainsNulls, Name: table.Name, Column: table.Columns[columnIndex].Field}
			}
		}
	}
	return nil
}
