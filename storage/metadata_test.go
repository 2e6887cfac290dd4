package storage

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
	. "github.com/gsqld/gsqld/storage/internal/storagetest"
	"github.com/gsqld/gsqld/storage/internal/vfs"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// checkMetadata compares a summary of the comments, grants and standalone sequences of s with expected.
func checkMetadata(t *testing.T, s Store, expected string) {
	t.Helper()
	tx := s.Begin()
	defer tx.Rollback()
	var items []string
	for object := range tx.Snapshot().All() {
		switch object := object.(type) {
		case *catalog.Comment:
			items = append(items, object.Text)
		case *catalog.StandaloneSequence:
			items = append(items, fmt.Sprint(tx.Snapshot().Sequence(object.Name).Name))
		}
	}
	for _, address := range tx.Snapshot().ListGrantTargets() {
		items = append(items, fmt.Sprint(address, tx.Snapshot().ACL(address).Owner))
	}
	if got := strings.Join(items, " "); got != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
}

func getColumnAddress(relation, name string) catalog.ObjectAddress {
	return catalog.ObjectAddress{Schema: catalog.PublicSchema, Relation: relation, Column: name}
}

func TestMetadataFollowsRenamesAndDrops(t *testing.T) {
	path, backup := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	f := openDirectory(t, vfs.OS{}, path)
	database, schema := catalog.ObjectAddress{}, catalog.ObjectAddress{Schema: "s"}
	oldName, newName := catalog.PublicName("t"), catalog.PublicName("u")
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
		return errors.Join(CreateTable(tx, "t"), tx.CreateSchema("s"), tx.CreateSchema(catalog.TemporaryPrefix),
			tx.SetComment(database, "1"), tx.SetComment(catalog.ObjectAddress{Schema: catalog.PublicSchema}, "2"),
			tx.SetComment(oldName.Address(), "3"), tx.SetComment(getColumnAddress("t", "n"), "4"),
			tx.SetComment(schema, "5"), tx.SetComment(catalog.ObjectAddress{Schema: catalog.TemporaryPrefix}, "6"),
			tx.SetACL(oldName.Address(), rbac.ACL{Owner: 7}), tx.SetACL(schema, rbac.ACL{Owner: 8}),
			tx.PutSequence(catalog.StandaloneSequence{Name: catalog.Name{Schema: "s", Name: "q"}}))
	}))
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
		return errors.Join(tx.RenameColumn(oldName, "n", "m"), tx.Rename(oldName, "u"))
	}))
	CheckNoError(t, errors.Join(f.Backup(t.Context(), backup), f.Close()))
	for _, path := range []string{path, backup} {
		f = openDirectory(t, vfs.OS{}, path)
		checkMetadata(t, f, "1 2 3 4 5 {s q} {public u } 7 {s  } 8")
	}

	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
		for address, expected := range map[catalog.ObjectAddress]string{
			database: "1", newName.Address(): "3", getColumnAddress("u", "m"): "4", schema: "5", oldName.Address(): "", getColumnAddress("u", "n"): "",
		} {
			if got := tx.Snapshot().Comment(address); got != expected {
				t.Errorf("the comment on %v is %q, expected %q", address, got, expected)
			}
		}
		_, err := tx.DropSchema("s", false)
		return errors.Join(err, tx.DropColumn(newName, "m"), tx.SetComment(database, ""))
	}))
	checkMetadata(t, f, "2 3 {public u } 7")
	CheckNoError(t, RunAndCommit(f, func(tx mvcc.Tx) error {
		_, err := tx.Drop(catalog.KindTable, []catalog.Name{newName}, false)
		return errors.Join(err, CreateTable(tx, "u"))
	}))
	CheckNoError(t, f.Close())
	checkMetadata(t, openDirectory(t, vfs.OS{}, backup), "2")
}

func TestCommentConflicts(t *testing.T) {
	comment := func(tx mvcc.Tx) error { return tx.SetComment(getColumnAddress("t", "n"), "v") }
	for name, c := range map[string]struct {
		other     func(mvcc.Tx) error
		conflicts bool
	}{
		"same comment":  {comment, true},
		"grant":         {func(tx mvcc.Tx) error { return tx.SetACL(getColumnAddress("t", ""), rbac.ACL{}) }, false},
		"insert":        {func(tx mvcc.Tx) error { return InsertRows(tx, 2) }, false},
		"replace table": {func(tx mvcc.Tx) error { return errors.Join(DropTable(tx), CreateTable(tx, "t")) }, true},
		"rename column": {func(tx mvcc.Tx) error { return tx.RenameColumn(catalog.PublicName("t"), "n", "m") }, true},
	} {
		t.Run(name, func(t *testing.T) {
			for _, order := range [][2]func(mvcc.Tx) error{{comment, c.other}, {c.other, comment}} {
				store := NewStoreWithOneRow(t)
				first, second := store.Begin(), store.Begin()
				CheckNoError(t, errors.Join(order[0](first), order[1](second), first.Commit()))
				if err := second.Commit(); c.conflicts {
					CheckCode(t, err, sqlerr.SerializationFailure)
				} else {
					CheckNoError(t, err)
				}
			}
		})
	}
}
