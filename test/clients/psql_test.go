package clienttest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/internal/testenv"
)

var update = flag.Bool("update", false, "write PostgreSQL's output into psql/*.out")

// clientVersion is the major version of psql, pg_dump and pg_restore.
type clientVersion int

const (
	version15 clientVersion = 15
	version18 clientVersion = 18
)

// findProgram returns the path of a client program. Those of version 15 are on PATH.
func (v clientVersion) findProgram(t *testing.T, name string) string {
	t.Helper()
	if v == version15 {
		return name
	}
	directory := os.Getenv("GSQL_POSTGRESQL18_BIN")
	if directory == "" {
		testenv.Missing(t, "PostgreSQL 18's client programs: set GSQL_POSTGRESQL18_BIN to their directory")
	}
	return filepath.Join(directory, name)
}

// checkScript runs psql/SCRIPT.sql, whose output must equal psql/OUTPUT.out.
func (v clientVersion) checkScript(t *testing.T, url, script, output string, args ...string) {
	t.Helper()
	args = append(args, "--no-psqlrc", "--echo-all", "--no-align", "--file=psql/"+script+".sql", url)
	got, file := run(t, url, v.findProgram(t, "psql"), args...), "psql/"+output+".out"
	// PostgreSQL gives the public schema to a role that stands for the database's owner.
	got = strings.ReplaceAll(got, "pg_database_owner", "gsql")
	if *update && strings.HasSuffix(t.Name(), "PostgreSQL") {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	expected, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	gotLines, expectedLines := strings.Split(got, "\n"), strings.Split(string(expected), "\n")
	for i := range max(len(gotLines), len(expectedLines)) {
		if i >= len(gotLines) || i >= len(expectedLines) || gotLines[i] != expectedLines[i] {
			t.Fatalf("the output differs from line %d of %s on:\n%s", i+1, file, strings.Join(gotLines[min(i, len(gotLines)):], "\n"))
		}
	}
}

func (v clientVersion) checkDescribeCommands(t *testing.T, url string) {
	v.checkScript(t, url, "describe", fmt.Sprint("describe", v))
	database := connect(t, url).Config().Database
	got := run(t, url, v.findProgram(t, "psql"), "--no-psqlrc", "--no-align", "--tuples-only", `--command=\l `+database, url)
	expected := database + map[clientVersion]string{version15: "|gsql|UTF8|C|C||libc|\n", version18: "|gsql|UTF8|libc|C|C|||\n"}[v]
	if got != expected {
		t.Errorf(`\l gives %q, expected %q`, got, expected)
	}
}

// checkProtocolVersions connects with libpq 18, which asks for protocol 3.2. PostgreSQL 15 has only 3.0.
func checkProtocolVersions(t *testing.T, url string) {
	options, expected := "min_protocol_version=3.2 max_protocol_version=latest", "Protocol Version|3.2"
	if strings.HasSuffix(t.Name(), "PostgreSQL") {
		options, expected = "max_protocol_version=latest", "Protocol Version|3.0"
	}
	server := connect(t, url).Config()
	target := fmt.Sprintf("host=%s port=%d user=%s dbname=%s %s", server.Host, server.Port, server.User, server.Database, options)
	if got := run(t, url, version18.findProgram(t, "psql"), "--no-psqlrc", "--no-align", `--command=\conninfo`, target); !strings.Contains(got, expected) {
		t.Errorf("with %s, expected %q in:\n%s", options, expected, got)
	}
}

func (c *cluster) readsForeignTable(t *testing.T, url string) {
	conn := connect(t, url)
	// PostgreSQL may run as another OS user than the server under test, so it needs a password.
	execute(t, conn, `
		ALTER ROLE gsql PASSWORD 'secret';
		CREATE SCHEMA remote;
		CREATE TABLE remote.sales (id int NOT NULL, region varchar(8), amount numeric(6,2) DEFAULT 0.50, day date);
		INSERT INTO remote.sales
		SELECT n, CASE n % 3 WHEN 1 THEN 'east' WHEN 2 THEN 'west' END, n * 1.25, date '2024-01-01' + n FROM generate_series(1, 200) n`)
	server := conn.Config()
	version15.checkScript(t, c.newDatabase(t), "fdw", "fdw", "--set=host="+server.Host, fmt.Sprint("--set=port=", server.Port), "--set=database="+server.Database)
}
