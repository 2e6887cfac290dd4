package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// loadFixture runs gsqld load against a server in the test's working directory.
type loadFixture struct {
	*testing.T
	address string
	conn    *pgx.Conn
}

func newLoadFixture(t *testing.T) loadFixture {
	address, connect := serveFiles(t)
	return loadFixture{t, address, connect()}
}

func (f loadFixture) execute(statements string) {
	f.Helper()
	if _, err := f.conn.Exec(f.Context(), statements); err != nil {
		f.Fatalf("%s: %v", statements, err)
	}
}

func (f loadFixture) writeFile(path, content string) {
	f.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		f.Fatal(err)
	}
}

func (f loadFixture) runLoad(args ...string) error {
	return runLoad(f.Context(), f.address, args, io.Discard)
}

// checkAppend appends a file to a new table with the column v. expected is the stored values or, after
// "error: ", a part of the error message.
func (f loadFixture) checkAppend(columnType, expected string, args ...string) {
	f.Helper()
	f.execute("DROP TABLE IF EXISTS t; CREATE TABLE t (v " + columnType + ")")
	err := f.runLoad(append(args, "--append", "--table", "t", "--columns", "v")...)
	stored := queryText(f.T, f.conn, "SELECT coalesce(string_agg(v::text, '|'), '') FROM t")
	message, expectsError := strings.CutPrefix(expected, "error: ")
	if expectsError && (stored != "" || !strings.Contains(fmt.Sprint(err), message)) || !expectsError && (err != nil || stored != expected) {
		f.Errorf("%v into %s: stored %q with error %v, expected %s", args, columnType, stored, err, expected)
	}
}

func TestAppendParsesByTargetType(t *testing.T) {
	f := newLoadFixture(t)
	for _, c := range []struct{ columnType, csvValues, expected string }{
		{"text", "12E3|1.50|1e2", "12E3|1.50|1e2"},
		{"text", "01/02/2024", "01/02/2024"},
		{"varchar(4)", "TRUE", "TRUE"},
		{"varchar(4)", "12345", "error: too long"},
		{"integer", "007|3.0|1e3|+5", "7|3|1000|5"},
		{"smallint", "4e4", "error: out of range"},
		{"numeric(8,2)", "1.200|1.234,5", "1200.00|1234.50"},
		{"numeric(8,2)", "1.200", "error: --option decimal_separator="},
		{"numeric(2,1)", "12.5", "error: overflow"},
		{"real", "0.1|0.10000000149011612|NaN", "0.1|0.1|NaN"},
		{"boolean", "yes|0", "true|false"},
		{"date", "31.01.2024|1.2.2024 00:00", "2024-01-31|2024-02-01"},
		{"date", "01/02/24", "error: --option date_order="},
		{"timestamp", "2024-01-31|2024-01-31T12:00:00Z", "2024-01-31 00:00:00|2024-01-31 12:00:00"},
		{"numeric(3,1)[]", "{1.5,NULL}", "{1.5,NULL}"},
		{"numeric(3,1)[]", "{1.5,0.04}", "error: would lose digits"},
	} {
		f.writeFile("a.csv", "v;other\n"+strings.ReplaceAll(c.csvValues, "|", ";x\n")+";x\n")
		f.checkAppend(c.columnType, c.expected, "a.csv")
	}
	f.writeFile("a.csv", "v\n01/02/24\n")
	f.checkAppend("date", "2024-02-01", "a.csv", "--option", "date_order=dmy")
	f.writeFile("a.jsonl", `{"v": 12E3}`+"\n"+`{"v": "007"}`)
	f.checkAppend("text", "12E3|007", "a.jsonl")
	f.checkAppend("bigint", "12000|7", "a.jsonl")
	f.checkAppend("json", `12E3|"007"`, "a.jsonl")
	f.execute("COPY (SELECT 2::float8 ^ 60 AS v) TO 'a.parquet' (FORMAT parquet); COPY (SELECT 7 AS v) TO 'b.parquet' (FORMAT parquet)")
	f.checkAppend("bigint", "1152921504606846976|7", "a.parquet", "b.parquet")
}

func TestAppendRefusesLossInEveryFormat(t *testing.T) {
	f := newLoadFixture(t)
	for _, c := range []struct{ sourceType, value, columnType, lostPart string }{
		{"numeric(3,2)", "0.04", "numeric(5,1)", "digits"},
		{"float8", "2.5", "bigint", "digits"},
		{"float8", "0.30000000000000004", "numeric", "digits"},
		{"float8", "0.123456789", "real", "digits"},
		{"bigint", "9007199254740993", "float8", "digits"},
		{"bigint", "1152921504606846976", "float8", "digits"},
		{"integer", "16777217", "real", "digits"},
		{"timestamp", "2024-01-31 12:30:00", "date", "the time of day"},
		{"timestamp", "2024-01-31 12:30:00", "time", "the date"},
		{"timestamp", "2024-01-31 12:30:00.25", "timestamptz(1)", "fractional seconds"},
		{"time", "12:30:00.5", "time(0)", "fractional seconds"},
		{"text", "2024-01-31 12:30:00+02", "timestamp", "the time zone"},
		{"text", "12:30:00+02", "time", "the time zone"},
		{"text", strings.Repeat("n", 64), "name", "characters"},
	} {
		f.writeFile("a.csv", "v\n\n"+c.value+"\n")
		f.writeFile("a.jsonl", "{}\n"+`{"v": "`+c.value+`"}`)
		f.execute(fmt.Sprintf(`COPY (%[1]s) TO 'a.parquet' (FORMAT parquet); COPY (%[1]s) TO 'a.arrow' (FORMAT arrow)`,
			fmt.Sprintf("SELECT * FROM (VALUES (NULL), ('%s'::%s)) AS source (v)", c.value, c.sourceType)))
		for path, position := range map[string]string{"a.csv": "line 3", "a.jsonl": "line 2", "a.parquet": "row 2", "a.arrow": "row 2"} {
			expected := fmt.Sprintf("error: would lose %s of the value\n  file \"%s\", %s, column v: \"%s\"", c.lostPart, path, position, c.value)
			f.checkAppend(c.columnType, expected, path)
		}
	}
}

func TestInferredColumnDoesNotRoundLaterValues(t *testing.T) {
	f := newLoadFixture(t)
	f.writeFile("first.csv", "v\n1.5\n")
	f.writeFile("next.csv", "v\n0.04\n")
	f.writeFile("finer.csv", "v\n25e-4\n0.000000\n")
	if err := f.runLoad("first.csv", "--table", "loaded"); err != nil {
		t.Fatal(err)
	}
	f.execute("CREATE TABLE selected AS SELECT * FROM read_csv('first.csv')")
	for _, table := range []string{"loaded", "selected"} {
		if err := f.runLoad("next.csv", "--table", table, "--append"); err != nil {
			t.Fatal(err)
		}
		f.execute(fmt.Sprintf("COPY %[1]s FROM 'next.csv' (FORMAT csv, HEADER); INSERT INTO %[1]s VALUES (0.04)", table))
		f.checkQuery("SELECT sum(v)::text FROM "+table, "1.62")

		_, err := f.conn.Exec(t.Context(), "COPY "+table+" FROM 'finer.csv' (FORMAT csv, HEADER)")
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != "22003" || !strings.Contains(failure.Hint, "gsqld load --append") {
			t.Errorf("%s: COPY of more decimals gave %v, expected 22003 with a hint", table, err)
		}
		f.execute(fmt.Sprintf("CREATE VIEW %[1]s_view AS TABLE %[1]s", table))
		if err := f.runLoad("finer.csv", "--table", table, "--append"); err != nil {
			t.Fatal(err)
		}
		f.checkQuery("SELECT sum(v)::text FROM "+table+"_view", "1.6225")
	}
}

func (f loadFixture) checkQuery(query, expected string) {
	f.Helper()
	var actual string
	if err := f.conn.QueryRow(f.Context(), query).Scan(&actual); err != nil || actual != expected {
		f.Errorf("%s: got %s with error %v, expected %s", query, actual, err, expected)
	}
}

func TestInferredDecimalsKeepTheirScale(t *testing.T) {
	f := newLoadFixture(t)
	f.writeFile("loaded.csv", "lat,price\n52.520008,100.10\n")
	if err := f.runLoad("loaded.csv"); err != nil {
		t.Fatal(err)
	}
	f.execute("CREATE TABLE selected AS SELECT * FROM read_csv('loaded.csv')")
	for _, table := range []string{"loaded", "selected"} {
		f.checkQuery("SELECT concat_ws(' ', price, lat * lat * lat, lat * 0.017453292519943295) FROM "+table,
			"100.10 144868.629208419683840512 0.916647062773762012946360")
		for _, format := range []string{"parquet", "arrow"} {
			f.execute(fmt.Sprintf("COPY %[1]s TO 'output' (FORMAT %[2]s); CREATE TABLE copied AS SELECT * FROM read_%[2]s('output')", table, format))
			f.checkQuery("SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'copied'::regclass AND attname = 'price'", "numeric(38,2)")
			f.execute("DROP TABLE copied")
		}
	}
}

func TestAppendRefusesAmbiguousThousands(t *testing.T) {
	f := newLoadFixture(t)
	const ambiguous = "error: --option decimal_separator="
	for _, delimiter := range []string{",", "\t"} {
		f.writeFile("a.csv", strings.ReplaceAll("item,v\nrent,12.000\npower,950\ncar,3.000\n", ",", delimiter))
		f.checkAppend("integer", ambiguous, "a.csv")
		f.checkAppend("integer", ambiguous, "a.csv", "--option", "all_varchar=true")
		f.checkAppend("numeric(8,2)", ambiguous, "a.csv")
		f.checkAppend("numeric(8,3)", "12.000|950.000|3.000", "a.csv")
		f.checkAppend("integer", "12000|950|3000", "a.csv", "--option", "decimal_separator=,")
		f.checkAppend("integer", "12|950|3", "a.csv", "--option", "decimal_separator=.")
	}
	f.writeFile("a.csv", "v,rate\n12.000,0.5\n")
	f.checkAppend("integer", "12", "a.csv")
}

func TestAppendNeedsOnlyInsertPrivilege(t *testing.T) {
	f := newLoadFixture(t)
	f.execute(`CREATE SCHEMA s; CREATE TABLE s."T" (v text); CREATE ROLE writer LOGIN; GRANT USAGE ON SCHEMA s TO writer; GRANT INSERT ON s."T" TO writer`)
	f.writeFile("a.csv", "v\n007\n")
	if err := f.runLoad("a.csv", "--append", "--table", "s.T", "--url", "postgres://writer@"+f.address+"/gsql"); err != nil {
		t.Fatal(err)
	}
	if stored := queryText(t, f.conn, `TABLE s."T"`); stored != "007" {
		t.Errorf("stored %s, expected 007", stored)
	}
}
