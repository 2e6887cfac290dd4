package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/segment"
)

// Backup creates a data directory at destination with the latest snapshot, without its deleted rows and dropped
// columns. It blocks no transaction. It verifies the blocks that it copies, and removes destination on failure.
func (d *DataDirectory) Backup(ctx context.Context, destination string) error {
	tx := d.Begin()
	defer tx.Rollback()
	if err := os.Mkdir(destination, 0o700); err != nil {
		return fmt.Errorf("a backup requires a new directory: %w", err)
	}
	if err := vfs.RunWithRecovery(func() error { return d.writeBackup(ctx, tx.Snapshot(), destination) }); err != nil {
		return errors.Join(err, os.RemoveAll(destination))
	}
	return nil
}

func (d *DataDirectory) writeBackup(ctx context.Context, source *catalog.Snapshot, destination string) (err error) {
	segmentsDirectory := filepath.Join(destination, segmentsDirectoryName)
	if err := os.Mkdir(segmentsDirectory, 0o700); err != nil {
		return err
	}
	sink := segment.BackupSink{Files: segment.NewFileSet(d.fs, segmentsDirectory, &d.ids)}
	writer := segment.Writer{IDs: &d.ids, Sink: sink, Budget: d.store.Budget().ForStatement()}
	var objects []catalog.Object
	for object := range source.All() {
		if catalog.IsTemporarySchema(object.Key().Schema) {
			continue
		}
		if table, ok := object.(*catalog.Table); ok {
			if object, err = copyTable(ctx, writer, table); err != nil {
				return err
			}
		}
		objects = append(objects, object)
	}
	return initializeDirectory(d.fs, destination, objects, d.ids.Last())
}

// copyTable writes the live rows of table.
func copyTable(ctx context.Context, writer segment.Writer, table *catalog.Table) (*catalog.Table, error) {
	var segments []*catalog.Segment
	for _, s := range table.Segments {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := segment.VerifyUncached(s); err != nil {
			return nil, err
		}
		copied, err := copySegment(ctx, writer, table, s)
		if err != nil {
			// write(2) reports a failed read of the source as its own failure.
			return nil, cmp.Or(segment.VerifyUncached(s), err)
		}
		segments = append(segments, copied...)
	}
	return table.WithoutRows().Append(segments...), nil
}

// copySegment encodes s again if it has deleted rows, since its dictionaries, zone maps and sketches also hold
// their values.
func copySegment(ctx context.Context, writer segment.Writer, table *catalog.Table, s *catalog.Segment) (copied []*catalog.Segment, err error) {
	if s.Deleted == 0 {
		blocks, err := writer.Sink.StoreBlocks(s.Blocks[:len(table.Columns)])
		return []*catalog.Segment{{ID: s.ID, Rows: s.Rows, Blocks: blocks}}, err
	}
	err = buffer.RunLoad(ctx, writer.Budget, func() (err error) {
		copied, err = writer.Write(ctx, table, func(emit column.Emit) error { return segment.EmitLiveRows(table, []*catalog.Segment{s}, emit) })
		return err
	})
	return copied, err
}
