package sql

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func parseOne(t *testing.T, text string) Statement {
	t.Helper()
	statements, err := Parse(text)
	if err != nil || len(statements) != 1 {
		t.Fatalf("%.80s: %d statements, error %v", text, len(statements), err)
	}
	return statements[0]
}

func expectError(t *testing.T, text string, code sqlerr.Code) (position int) {
	t.Helper()
	_, err := Parse(text)
	if err == nil {
		t.Fatalf("%.80s: no error, expected %s", text, code)
	}
	if got := sqlerr.From(err); got.Code != code {
		t.Errorf("%.80s: got %s %.80s, expected %s", text, got.Code, got.Message, code)
	}
	return sqlerr.From(err).Position
}

func TestStatements(t *testing.T) {
	for text, expected := range map[string]Statement{
		"SET gsql.Engine = gpu":                &Set{Name: "gsql.engine", Value: "gpu"},
		"SET LOCAL TIME ZONE 'UTC'":            &Set{Name: "timezone", Value: "UTC", Local: true},
		"SET datestyle TO iso, mdy":            &Set{Name: "datestyle", Value: "iso, mdy"},
		"SET extra_float_digits TO DEFAULT":    &Set{Name: "extra_float_digits", Default: true},
		"SHOW ALL":                             &Show{Name: "all"},
		"RESET ALL":                            &Reset{Name: "all"},
		"BEGIN ISOLATION LEVEL READ COMMITTED": &Begin{Modes: TransactionModes{Isolation: "read committed"}},
		"SET TRANSACTION READ WRITE":           &SetTransaction{Modes: TransactionModes{ReadWrite: true}},
		"ROLLBACK TO s":                        &RollbackTo{Name: "s"},
		"DEALLOCATE ALL":                       &Deallocate{},
		"DISCARD ALL":                          &Discard{Target: "ALL"},
		"DROP VIEW IF EXISTS a, public.b CASCADE": &Drop{
			View: true, IfExists: true, Cascade: true, Names: []Name{{Name: "a"}, {Schema: "public", Name: "b"}},
		},
		"CREATE TABLE t (a char NOT NULL, b decimal(7,2))": &CreateTable{Name: Name{Name: "t", Pos: 14}, Columns: []ColumnDef{
			{Field: column.Field{Name: "a", Type: column.Type{ID: column.Char, Length: 1}}, NotNull: true, Pos: 17},
			{Field: column.Field{Name: "b", Type: column.NumericType(7, 2)}, Pos: 34},
		}},
	} {
		if got := parseOne(t, text); !reflect.DeepEqual(got, expected) {
			t.Errorf("%s: got %+v, expected %+v", text, got, expected)
		}
	}
}

func TestBothCopySyntaxesGiveTheSameOptions(t *testing.T) {
	expected := []Option{{Name: "format", Value: "csv"}, {Name: "header", Value: "true"}, {Name: "force_not_null", List: []string{"a"}}}
	for _, options := range []string{"WITH CSV HEADER FORCE NOT NULL a", "(FORMAT csv, HEADER, FORCE_NOT_NULL (a))"} {
		got := parseOne(t, "COPY t FROM STDIN "+options).(*Copy)
		for i := range got.Options {
			got.Options[i].Pos = 0
		}
		if !got.From || !got.Client || !reflect.DeepEqual(got.Options, expected) {
			t.Errorf("%s: got %+v", options, got)
		}
	}
}

func TestViewTextExcludesOtherStatements(t *testing.T) {
	statements, err := Parse(`SELECT 'é'; CREATE VIEW "as" (x) /* AS */ AS (SELECT 1 AS y) UNION SELECT 2; SELECT 3`)
	if err != nil {
		t.Fatal(err)
	}
	if got, expected := statements[1].(*CreateView).Text, "(SELECT 1 AS y) UNION SELECT 2"; got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

func TestUnsupportedClausesAreRejected(t *testing.T) {
	for _, text := range []string{
		"UPDATE t SET (a, b) = EXISTS (SELECT 1, 2)", "CREATE INDEX ON t (a) WHERE a > 0", "VACUUM", "COMMIT AND CHAIN", "ALTER SEQUENCE s RESTART",
		"ALTER TABLE t ADD CHECK (a > 0) NOT VALID", "CREATE TABLE t (a int REFERENCES u)", "CREATE TABLE t (a int, UNIQUE (a) DEFERRABLE)",
		"CREATE TEMP TABLE t (a int) ON COMMIT DROP", "CREATE TABLE t (a inet[])", "CREATE TABLE t (a numeric(39))",
		"CREATE TABLE t (a timetz)", "CREATE TABLE t (a int) WITH (fillfactor = 10)", "CREATE MATERIALIZED VIEW v AS SELECT 1",
		"ALTER TABLE t ALTER a SET STORAGE plain", "INSERT INTO t VALUES (1) ON CONFLICT (lower(a)) DO NOTHING",
		"COPY t FROM PROGRAM 'true'", "COPY t FROM STDIN WHERE a > 1", "EXPLAIN (FORMAT yaml) SELECT 1",
		"LOCK t", "SELECT a FROM t FOR UPDATE",
		"SELECT a FROM t TABLESAMPLE system (1) REPEATABLE (1)", `SELECT a COLLATE "en_US" FROM t`,
		"WITH d AS (DELETE FROM t) SELECT 1", "SELECT interval '1.5' day",
		"SELECT * FROM other.public.t",
	} {
		expectError(t, text, sqlerr.FeatureNotSupported)
	}
}

func TestErrorPositionsCountBytes(t *testing.T) {
	const text = "SELECT 'éé' FROM FROM"
	if got, expected := expectError(t, text, sqlerr.SyntaxError), strings.LastIndex(text, "FROM")+1; got != expected {
		t.Errorf("position %d, expected %d", got, expected)
	}
	expectError(t, "SELECT 1\x00; SELECT 2", sqlerr.CharacterNotInRepertoire)
}

func TestDeepStatementsAreRefusedBeforeParsing(t *testing.T) {
	expectError(t, "SELECT 1"+strings.Repeat("+1", 100_000), sqlerr.StatementTooComplex)

	const n = maxDepth + 1
	deep := []string{
		"SELECT * FROM t" + strings.Repeat(" JOIN t ON a AND b", n),
		"SELECT " + strings.Repeat("f(", n) + strings.Repeat(")", n),
		"SELECT " + strings.Repeat("(", 100) + "1" + strings.Repeat(strings.Repeat("+1", 100)+")", 100),
	}
	for _, link := range []string{
		"::int", " IS NULL", "+ t.or", "+ /* , */ f(1, 2)", " BETWEEN 1 AND 2 IS TRUE", "+ CASE WHEN a THEN 1 END",
		" UNION SELECT 1, 2", " case UNION SELECT 1 end, 1",
	} {
		deep = append(deep, "SELECT 1"+strings.Repeat(link, n))
	}
	for _, text := range deep {
		if checkDepth(text) == nil {
			t.Errorf("%.80s: accepted", text)
		}
	}
}

func TestLongFlatStatementsParse(t *testing.T) {
	const n = maxDepth + 1
	parseOne(t, "SELECT 1 IN (0"+strings.Repeat(", -1", n)+")")
	parseOne(t, "VALUES (0, NULL)"+strings.Repeat(", (1 + 1, 'a'::text)", n))
	parseOne(t, "SELECT a"+strings.Repeat(" OR a BETWEEN 1 AND 2 AND NOT b", n))
	parseOne(t, "SELECT CASE"+strings.Repeat(" WHEN a = 1 THEN a + 1", n)+" END")
	if statements, err := Parse(strings.Repeat("SELECT 1 UNION SELECT 2;", n)); len(statements) != n {
		t.Errorf("%d statements, error %v", len(statements), err)
	}
}

func TestUnsupportedErrorNamesStatement(t *testing.T) {
	for text, expected := range map[string]string{
		"CREATE EXTENSION e": "CREATE EXTENSION", "REFRESH MATERIALIZED VIEW v": "REFRESH MATERIALIZED VIEW", "DROP DATABASE d": "DROP DATABASE",
	} {
		if _, err := Parse(text); err == nil || err.Error() != expected+" is not supported" {
			t.Errorf("%s: %v", text, err)
		}
	}
}
