package sqltest

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/gsqld/gsqld/test/sql/testserver"
)

var update = flag.Bool("update", false, "make TestPostgreSQL write PostgreSQL's answers into the scripts")

// TestPostgreSQL shows that the expected answers are those of PostgreSQL 15.
func TestPostgreSQL(t *testing.T) {
	server := testserver.PostgreSQL(t)
	forEachScript(t, func(t *testing.T, name string, script *Script) Outcome {
		create := fmt.Sprintf("CREATE DATABASE %q", name)
		if err := connect(t, server+" dbname=postgres").Exec(t.Context(), create).Close(); err != nil {
			t.Fatal(err)
		}
		conn := connect(t, server+" dbname="+name)
		if !*update {
			return script.Replay(t.Context(), conn, PostgreSQL)
		}
		outcome := script.Record(t.Context(), conn)
		if err := os.WriteFile(script.Name, []byte(outcome.Updated), 0o644); err != nil {
			t.Fatal(err)
		}
		return outcome
	})
}
