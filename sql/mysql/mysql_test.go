package mysql_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

var client = flag.String("update", "", "rewrite the answers by running this `command`: MySQL's client, on an empty database")

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// connect returns a session in the MySQL dialect, with the tables.
func connect(t *testing.T) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), testserver.Start(t, session.Config{}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	if _, err := conn.Exec(t.Context(), read(t, "testdata/tables.sql")+"SET gsql.dialect = mysql"); err != nil {
		t.Fatal(err)
	}
	return conn
}

// queryText returns the rows of every statement in the text, or the error's code.
func queryText(t *testing.T, conn *pgx.Conn, text string) string {
	results, err := conn.PgConn().Exec(t.Context(), text).ReadAll()
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code + ": " + failure.Message
	} else if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, result := range results {
		for _, row := range result.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				if cells[i] = string(cell); cell == nil {
					cells[i] = "NULL"
				}
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
	}
	return strings.Join(lines, "\n")
}

func queryMySQL(t *testing.T, text string) string {
	command := exec.Command("sh", "-c", *client+" --batch --raw --skip-column-names --default-character-set=utf8mb4")
	command.Stdin = strings.NewReader("SET time_zone = '+00:00', collation_connection = utf8mb4_0900_bin;" + text)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", text, err, output)
	}
	return strings.ReplaceAll(strings.TrimSuffix(string(output), "\n"), "\t", "|")
}

func TestAnswersMatchMySQL(t *testing.T) {
	const file = "testdata/queries.txt"
	conn, records := connect(t), strings.Split(strings.TrimSuffix(read(t, file), "\n"), "\n> ")
	if *client != "" {
		queryMySQL(t, "ALTER DATABASE COLLATE utf8mb4_0900_bin;"+read(t, "testdata/tables.sql"))
	}
	for i := 1; i < len(records); i++ {
		query, expected, _ := strings.Cut(records[i], "\n")
		if *client != "" {
			expected = queryMySQL(t, query)
			records[i] = query + "\n" + expected
		}
		if got := queryText(t, conn, query); got != expected {
			t.Errorf("%s\ngot:\n%s\nexpected:\n%s", query, got, expected)
		}
	}
	if *client != "" {
		if err := os.WriteFile(file, []byte(strings.Join(records, "\n> ")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestUnsupportedStatementsAreRejected(t *testing.T) {
	conn := connect(t)
	for code, texts := range map[string][]string{
		"0A000": {
			"SELECT name + 1 FROM people", "SELECT born + 1 FROM people", "SELECT id FROM people WHERE name", "SELECT id FROM people WHERE name = 0",
			"SELECT id FROM people WHERE id = '1x'", "SELECT id FROM people WHERE born > '01/02/03'", "SELECT CONCAT(score) FROM people",
			"SELECT '1x' + 1", "SELECT 1 << 2", "SELECT x'41'", "SELECT _latin1'a'", `SELECT 'a\0'`, "SELECT @v", "SELECT 'a' COLLATE utf8mb4_general_ci",
			"SELECT BINARY 'a'", "SELECT SOUNDEX('a')", "SELECT DATE_FORMAT(NOW(), '%U')", "SELECT WEEK(NOW(), 2)", "SELECT TRIM('ab' FROM 'abba')",
			"SELECT NOW() + INTERVAL '1:1' HOUR_MINUTE", "SELECT SQRT(RAND())", "SELECT STR_TO_DATE('2024-01', '%Y-%m')",
			"SELECT GROUP_CONCAT(DISTINCT qty ORDER BY id) FROM orders", "SELECT * FROM people FOR UPDATE", "SELECT 1" + strings.Repeat("0", 90),
			"UPDATE orders SET qty = 1, person = qty", "DELETE FROM orders LIMIT 1", "REPLACE INTO orders VALUES ()", "CREATE TABLE t (a int)",
			"EXPLAIN FORMAT = 'dot' SELECT 1", "DESCRIBE people", "SELECT `date_add`(1, 2, 3)", "SELECT `trim`(1, 2, 3)",
			`SELECT 'a' REGEXP '\\x61b'`, "SELECT 'a' REGEXP '(?m)^a'", "SELECT 'É' REGEXP '(?i)[é]'",
		},
		"42601": {"SELECT 1::int", "SELECT 'open", "SELECT 1 /* open", "SET", "SELECT 1; SELEC 2"},
		"42703": {"SELECT nothing FROM people"},
		"54000": {"SELECT " + strings.Repeat("(", 1<<20)},
		"54001": {
			"SELECT " + strings.Repeat("~", 1<<20-8) + "1", "SELECT 1" + strings.Repeat("+1", 100_000), "SELECT 1" + strings.Repeat(" UNION SELECT 1", 5000),
			"SELECT 1 FROM people" + strings.Repeat(", people", 5000), "SELECT " + strings.Repeat("SQRT(", 60) + "1" + strings.Repeat(")", 60),
			strings.Repeat("SELECT 1 FROM (", 2000) + "SELECT 1" + strings.Repeat(") t", 2000),
		},
	} {
		for _, text := range texts {
			if got := queryText(t, conn, text); !strings.HasPrefix(got, code) {
				t.Errorf("%.80s gives %.200s, expected error %s", text, got, code)
			}
		}
	}
}

func TestSession(t *testing.T) {
	conn := connect(t)
	for _, step := range [][2]string{
		{"SHOW gsql.dialect; -- nothing follows", "mysql"},
		{"BEGIN; DELETE FROM `orders`; /* ; */ ROLLBACK; SELECT COUNT(*), ';' FROM orders", "6|;"},
		{"SELECT COUNT(*) FROM orders WHERE id = 1" + strings.Repeat(" OR id = 2", 3000), "2"},
		{"START TRANSACTION; SET LOCAL gsql.dialect = postgresql", ""},
		{"SELECT 7 / 2; COMMIT", "3"},
		{"SELECT 7 / 2; RESET gsql.dialect", "3.5000"},
		{"SELECT 7 / 2", "3"},
	} {
		if got := queryText(t, conn, step[0]); got != step[1] {
			t.Errorf("%.80s gives %q, expected %q", step[0], got, step[1])
		}
	}
}

func TestExplainAsJSON(t *testing.T) {
	if plan := queryText(t, connect(t), "EXPLAIN FORMAT=JSON SELECT id FROM `people`"); !json.Valid([]byte(plan)) || !strings.Contains(plan, "people") {
		t.Errorf("the plan is %s", plan)
	}
}

func TestParametersAndNames(t *testing.T) {
	conn := connect(t)
	rows, err := conn.Query(t.Context(), "SELECT Name, id + ? AS `Next`, ? / 2, 'text' FROM people WHERE born < ? AND name LIKE ? LIMIT ?, ?",
		10, 7, "2010-01-01", "_%", 1, 5)
	if err != nil {
		t.Fatal(err)
	}
	type row struct {
		Name string
		Next int
		Half float64
		Text string
	}
	var names []string
	for _, field := range rows.FieldDescriptions() {
		names = append(names, field.Name)
	}
	got, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[row])
	if heading := strings.Join(names, "|"); err != nil || got != (row{"Björn", 12, 3.5, "text"}) || heading != "Name|Next|? / 2|text" {
		t.Errorf("got %s: %v, %v", heading, got, err)
	}
	var name string
	if err := conn.QueryRow(t.Context(), "SELECT name FROM people WHERE id = $1", 1).Scan(&name); err != nil || name != "Ada" {
		t.Errorf("$1 gives %q, %v", name, err)
	}
}

func TestErrorsPointIntoTheText(t *testing.T) {
	conn := connect(t)
	for text, expected := range map[string]string{"SELECT 1; SELECT nothing": "nothing", "SELECT 1; SELECT 1 + @v": "@v", "BEGIN; SELECT 1 FROM FROM t": "FROM t"} {
		_, err := conn.Exec(t.Context(), text)
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Position < 1 || text[failure.Position-1:] != expected {
			t.Errorf("%s gives %#v, expected an error at %s", text, err, expected)
		}
	}
}
