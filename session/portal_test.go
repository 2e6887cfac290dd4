package session_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

// The strings lie in a mapped file, which is unmapped when its last reader has gone.
func TestAPortalOutlivesItsTablesFile(t *testing.T) {
	dataDirectory, err := storage.Open(t.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dataDirectory.Close() })
	db := session.NewDatabase(session.Config{Store: dataDirectory})
	t.Cleanup(db.Close)
	reader, writer := connect(t, db), connect(t, db)
	reader.expect(`BEGIN => BEGIN`)
	writer.expect(`CREATE TABLE t AS SELECT 'row ' || n AS s FROM generate_series(1, 20000) n => SELECT 20000`)

	statement, err := reader.Prepare("", `TABLE t`, nil)
	if err != nil {
		t.Fatal(err)
	}
	portal, err := reader.Bind("rows", statement, nil)
	if err != nil {
		t.Fatal(err)
	}
	if suspended, err := reader.Execute(t.Context(), portal, 1, reader); !suspended || err != nil {
		t.Fatalf("got %v, %v", suspended, err)
	}
	writer.expect(`DROP TABLE t => DROP TABLE`)
	reader.expect(`SELECT count(*) FROM gsql_tables => 0`)

	reader.output = nil
	if _, err := reader.Execute(t.Context(), portal, 0, reader); err != nil {
		t.Fatal(err)
	}
	if rows := strings.Count(strings.Join(reader.output, ""), "row "); rows != 19999 {
		t.Errorf("got %d more rows", rows)
	}
}
