package storage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/internal/sliceutil"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/manifest"
	"github.com/gsqld/gsqld/storage/mvcc"
	"github.com/gsqld/gsqld/storage/segment"
)

const secretNumber = 0x5ec2e75ec2e75ec2

// fillWithSecrets makes a table whose second column, and whose rows 1 and 2, hold secrets.
func fillWithSecrets(t *testing.T, tx mvcc.Tx, name string, rowCount int) {
	text := func(name string) catalog.Column { return catalog.Column{Field: catalog.Field(name, column.Text)} }
	created, err := tx.CreateTable(catalog.PublicName(name), []catalog.Column{
		{Field: catalog.Field("n", column.Int8)}, text("dropped"), text("plain"), text("dictionary"),
	})
	CheckNoError(t, err)
	batch := &column.Batch{Rows: rowCount, Columns: sliceutil.Map(created.Columns, func(c catalog.Column) *column.Vector { return column.VectorOf(c.Type) })}
	for row := range rowCount {
		number, prefix := int64(row), "public"
		if row == 1 || row == 2 {
			number, prefix = secretNumber, "secret"
		}
		batch.Columns[0].Append(column.IntValue(column.Int8, number))
		for i, value := range []string{fmt.Sprint("secret ", row), fmt.Sprint(prefix, row), prefix} {
			batch.Columns[i+1].Append(column.TextValue(value))
		}
	}
	_, err = tx.Append(t.Context(), created, func(emit column.Emit) error { return emit(batch) })
	CheckNoError(t, err)
}

// findSecrets returns the names of a data directory's files that hold a secret.
func findSecrets(t *testing.T, directory string) (names []string) {
	for _, path := range append(listSegmentFiles(directory), filepath.Join(directory, manifest.FileName)) {
		contents, err := os.ReadFile(path)
		CheckNoError(t, err)
		if bytes.Contains(contents, []byte("secret")) || bytes.Contains(contents, binary.LittleEndian.AppendUint64(nil, secretNumber)) {
			names = append(names, filepath.Base(path))
		}
	}
	return names
}

func TestBackupOmitsDeletedRowsAndDroppedColumns(t *testing.T) {
	directory, backup := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	f := openDirectory(t, vfs.OS{}, directory)
	rowCounts := map[string]int{"inline": 4, "shrunk": 4000, "large": segment.MaxRows + 9000, "gone": 9000}
	for name, rowCount := range rowCounts {
		CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
			fillWithSecrets(t, tx, name, rowCount)
			return nil
		}))
		CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
			return errors.Join(DeleteRowsFrom(tx, tx.Snapshot().Relation(catalog.PublicName(name)).(*catalog.Table), 1, 2), tx.DropColumn(catalog.PublicName(name), "dropped"))
		}))
	}
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
		_, err := tx.Drop(catalog.KindTable, []catalog.Name{catalog.PublicName("gone")}, false)
		return err
	}))
	CheckNoError(t, f.Backup(t.Context(), backup))
	if source, copied := findSecrets(t, directory), findSecrets(t, backup); len(source) < 3 || len(copied) > 0 {
		t.Errorf("secrets are in %v of the source and %v of the backup", source, copied)
	}
	restored := openDirectory(t, vfs.OS{}, backup)
	if got, expected := mustDumpStore(t, restored), mustDumpStore(t, f); got != expected {
		t.Errorf("got\n%s\nexpected\n%s", got, expected)
	}
	tx := restored.Begin()
	defer tx.Rollback()
	for _, relation := range tx.Snapshot().Relations() {
		for _, s := range relation.(*catalog.Table).Segments {
			batch, err := segment.Decode(s, []int{0, 1, 2}, 0, s.Rows)
			CheckNoError(t, err)
			for i, block := range s.Blocks {
				if fresh := encoding.Encode(batch.Columns[i]); block.Range != fresh.Range || !reflect.DeepEqual(block.Distinct, fresh.Distinct) {
					t.Errorf("column %d of segment %d has statistics of rows that it does not hold", i, s.ID)
				}
			}
		}
	}
}
