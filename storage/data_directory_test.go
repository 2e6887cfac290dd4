package storage

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/manifest"
	"github.com/gsqld/gsqld/storage/mvcc"
	"github.com/gsqld/gsqld/storage/segment"
)

// openDirectory opens a data directory without background compaction.
func openDirectory(t *testing.T, fsys vfs.FS, path string) *DataDirectory {
	t.Helper()
	f, err := open(fsys, path, slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	f.store.StopCompaction()
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func listSegmentFiles(path string) []string {
	files, _ := filepath.Glob(filepath.Join(path, segmentsDirectoryName, "*"))
	return files
}

// dumpStore describes the contents of a store, with a checksum in place of all but a table's first rows.
func dumpStore(s Beginner) (string, error) {
	tx := s.Begin()
	defer tx.Rollback()
	text := fmt.Appendln(nil, tx.Snapshot().Schemas())
	for _, relation := range tx.Snapshot().Relations() {
		table, ok := relation.(*catalog.Table)
		if !ok {
			view := relation.(*catalog.View)
			text = fmt.Appendln(text, view.Schema, view.Name, view.Query, view.Uses, len(view.Fields))
			continue
		}
		text = fmt.Appendln(text, table.Schema, table.Name)
		for _, c := range table.Columns {
			text = fmt.Appendln(text, " ", c.Name, c.Type, c.NotNull, c.Default)
		}
		for _, key := range table.Keys {
			text = fmt.Appendln(text, " ", key.Name, key.Columns, key.Primary)
		}
		rows, sum := 0, uint32(0)
		for _, s := range table.Segments {
			batch, err := segment.Decode(s, sliceutil.Indexes(len(table.Columns)), 0, s.Rows)
			if err != nil {
				return "", err
			}
			for row := range s.Rows {
				if s.IsDeleted(row) {
					continue
				}
				line := segment.DescribeRow(batch.Columns, row)
				if rows, sum = rows+1, vfs.Checksum(sum, []byte(line)); rows <= 3 {
					text = fmt.Appendln(text, " ", line)
				}
			}
		}
		text = fmt.Appendln(text, " ", rows, "rows", sum)
	}
	return string(text), nil
}

func mustDumpStore(t *testing.T, s Beginner) string {
	t.Helper()
	text, err := dumpStore(s)
	CheckNoError(t, err)
	return text
}

// createAllObjects creates each kind of relation and column that a directory can hold.
func createAllObjects(tx mvcc.Tx) error {
	var columns []catalog.Column
	batch := &column.Batch{Rows: 3}
	var last column.Value
	for _, sample := range []struct {
		t    column.Type
		text string
	}{
		{column.Bool.Type(), "t"}, {column.Int2.Type(), "-300"}, {column.Int4.Type(), "70000"}, {column.Int8.Type(), "-5000000000"},
		{column.NumericType(38, 2), "-123456789012345678901234.56"}, {column.Numeric.Type(), "1.5"},
		{column.Float4.Type(), "0.1"}, {column.Float8.Type(), "NaN"}, {column.Text.Type(), "żółw"},
		{column.Type{ID: column.Varchar, Length: 5}, "abc"}, {column.Type{ID: column.Char, Length: 3}, "a"}, {column.Bytea.Type(), `\x00ff`},
		{column.Date.Type(), "1969-07-20"}, {column.Timestamp.Type(), "2001-02-03 04:05:06.7"},
		{column.TimestampTZ.Type(), "2001-02-03 04:05:06+01"}, {column.Interval.Type(), "1 mon -2 days 00:00:03"},
	} {
		var err error
		if last, err = pgcodec.Parse(sample.t, sample.text, time.UTC); err != nil {
			return err
		}
		columns = append(columns, catalog.Column{Field: column.Field{Name: fmt.Sprint("c", len(columns)), Type: sample.t}})
		batch.Columns = append(batch.Columns, column.VectorOf(sample.t, last, last, column.Null(sample.t)))
	}
	words := column.VectorOf(column.Text.Type())
	for i := range 5000 {
		words.Append(column.TextValue(fmt.Sprint("word number ", i)))
	}
	load := func(name catalog.Name, columns []catalog.Column, batch *column.Batch, keys ...catalog.Key) error {
		table, err := tx.CreateTable(name, columns, keys...)
		if err == nil {
			_, err = tx.Append(context.Background(), table, func(emit column.Emit) error { return emit(batch) })
		}
		return err
	}
	types := catalog.Name{Schema: "other", Name: "types"}
	return errors.Join(
		tx.CreateSchema("other"), load(types, columns, batch), DeleteRowsFrom(tx, tx.Snapshot().Relation(types).(*catalog.Table), 0),
		load(catalog.PublicName("old"), []catalog.Column{{Field: catalog.Field("gone", column.Text)}, {Field: catalog.Field("w", column.Text)}},
			&column.Batch{Rows: 5000, Columns: []*column.Vector{column.NewVector(words.Type, 5000), words}}, catalog.Key{Name: "key", Columns: []int{1}, Primary: true}),
		tx.Rename(catalog.PublicName("old"), "t"), DeleteRows(tx, 1, 4999), tx.DropColumn(catalog.PublicName("t"), "gone"), tx.RenameColumn(catalog.PublicName("t"), "w", "word"),
		tx.AddColumn(catalog.PublicName("t"), catalog.Column{Field: catalog.Field("n", column.Int4), Default: "7"}, column.IntValue(column.Int4, 7)),
		tx.CreateView(catalog.View{Schema: "other", Name: "v", Query: "SELECT * FROM public.t", Fields: GetTable(tx).Fields(), Uses: []uint64{GetTable(tx).ID}}, false),
	)
}

var fixture = flag.String("fixture", "", "write a data directory of the current format to this new `directory`")

func TestRestartKeepsAllButTemporaryTables(t *testing.T) {
	path := t.TempDir()
	f := openDirectory(t, vfs.OS{}, path)
	CheckNoError(t, RunAndCommit(f, createAllObjects))
	expected := mustDumpStore(t, f)
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
		CheckNoError(t, tx.CreateSchema(catalog.TemporaryPrefix))
		temporary, err := tx.CreateTable(catalog.Name{Schema: catalog.TemporaryPrefix, Name: "x"}, []catalog.Column{{Field: catalog.Field("n", column.Int8)}})
		CheckNoError(t, err)
		_, err = tx.Append(t.Context(), temporary, func(emit column.Emit) error { return emit(NewBatch(MakeSeries(0, 9000)...)) })
		return err
	}))
	if _, err := Open(path, slog.Default()); !errors.Is(err, ErrLocked) {
		t.Errorf("a second Open gives %v", err)
	}
	backup := cmp.Or(*fixture, filepath.Join(t.TempDir(), "backup"))
	CheckNoError(t, errors.Join(f.Backup(t.Context(), backup), f.Close()))
	for _, path := range []string{path, backup} {
		if got := mustDumpStore(t, openDirectory(t, vfs.OS{}, path)); got != expected || len(listSegmentFiles(path)) != 1 {
			t.Errorf("got %v and\n%s\nwant\n%s", listSegmentFiles(path), got, expected)
		}
	}
	if *fixture != "" {
		CheckNoError(t, os.WriteFile(*fixture+".txt", []byte(expected), 0o600))
	}
}

func copyFormat1Fixture(t *testing.T) (path, contents string) {
	path = filepath.Join(t.TempDir(), "data")
	text, err := os.ReadFile("testdata/format1.txt")
	CheckNoError(t, errors.Join(err, os.CopyFS(path, os.DirFS("testdata/format1"))))
	return path, string(text)
}

// The fixture must never be regenerated: every release must open it.
func TestFormat1(t *testing.T) {
	path, expected := copyFormat1Fixture(t)
	f := openDirectory(t, vfs.OS{}, path)
	if got := mustDumpStore(t, f); got != expected {
		t.Errorf("got\n%s\nwant\n%s", got, expected)
	}
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error { return DeleteRows(tx, 0) }))
}

func TestCorruptionErrorNamesTheFile(t *testing.T) {
	edit := func(change func([]byte) []byte) func(string) error {
		return func(path string) error {
			contents, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, change(contents), 0o600))
		}
	}
	replace := func(from, to string) func(string) error {
		return edit(func(b []byte) []byte { return []byte(strings.ReplaceAll(string(b), from, to)) })
	}
	truncateTo := func(size int) func(string) error { return edit(func(b []byte) []byte { return b[:size] }) }
	for file, corruptions := range map[string][]func(string) error{
		formatFileName:               {os.Remove, truncateTo(0), replace("1", "2")},
		manifest.FileName:            {os.Remove, truncateTo(0), truncateTo(100), truncateTo(16384), replace("żółw", "żółW"), replace("word", "ward")},
		segmentsDirectoryName + "/*": {os.Remove, truncateTo(0), truncateTo(50_000), replace("number 4000", "number 4001")},
	} {
		for i, corrupt := range corruptions {
			path, _ := copyFormat1Fixture(t)
			names, _ := filepath.Glob(filepath.Join(path, file))
			CheckNoError(t, corrupt(names[0]))
			segments := len(listSegmentFiles(path))
			f, err := Open(path, slog.Default())
			if err == nil {
				_, err = dumpStore(f)
				if f.Backup(t.Context(), path+".backup") == nil || IsDataDirectory(path+".backup") {
					t.Errorf("corruption %d to %s was backed up", i, file)
				}
				CheckNoError(t, f.Close())
			}
			if err == nil || !strings.Contains(err.Error(), names[0]) || len(listSegmentFiles(path)) != segments {
				t.Errorf("corruption %d to %s gives %v, and leaves %v", i, file, err, listSegmentFiles(path))
			}
		}
	}
}

func TestFilesAreKeptWhilePinned(t *testing.T) {
	path, values := t.TempDir(), MakeSeries(0, 9000)
	f := openDirectory(t, vfs.OS{}, path)
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error { return errors.Join(CreateTable(tx, "t"), InsertRows(tx, values...)) }))
	reader, second := f.Begin(), f.Begin()
	CheckNoError(t, errors.Join(InsertRows(second, values...), RunAndCommit(f, DropTable)))
	CheckCode(t, second.Commit(), sqlerr.SerializationFailure)
	later := f.Begin()
	defer later.Rollback()
	CheckContents(t, reader, values...)
	held := len(listSegmentFiles(path))
	if reader.Rollback(); held != 1 || len(listSegmentFiles(path)) != 0 {
		t.Errorf("%d files under the reader, and then %v", held, listSegmentFiles(path))
	}
}
