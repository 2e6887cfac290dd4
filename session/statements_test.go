package session_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/session"
)

func TestDDLStatements(t *testing.T) {
	newUser(t).expect(`
		CREATE TABLE public.t (a) AS SELECT 1, 'x' AS b      => SELECT 1
		CREATE TABLE t (x int)                               => ERROR 42P07
		CREATE TABLE IF NOT EXISTS t AS SELECT 2             => NOTICE 42P07; CREATE TABLE AS
		CREATE TABLE u (a, b) AS SELECT 1                    => ERROR 42601
		CREATE TABLE u AS SELECT 1 / (a - 1) FROM t          => ERROR 22012
		CREATE TABLE u AS TABLE t WITH NO DATA; TABLE u      => CREATE TABLE AS
		CREATE TABLE elsewhere.t (x int)                     => ERROR 3F000
		CREATE VIEW v (c) AS TABLE t; SELECT c, b FROM v     => CREATE VIEW; 1|x
		ANALYZE t; ANALYZE nothing                           => ANALYZE; ERROR 42P01
		DROP TABLE t                                         => ERROR 2BP01
		DROP TABLE IF EXISTS v                               => ERROR 42809
		DROP TABLE IF EXISTS nothing, t CASCADE              => NOTICE 00000; NOTICE 00000; DROP TABLE
		TABLE v                                              => ERROR 42P01
		SELECT $1                                            => ERROR 42P02`)
}

// PostgreSQL gives such a column no scale, so rounding to the expression's would be another answer.
func TestColumnMadeFromAnExpressionLosesNoDigits(t *testing.T) {
	u := newUser(t)
	u.stdin = "1.25\n"
	u.expect(`
		CREATE TABLE t AS SELECT 1.5 AS x => SELECT 1
		INSERT INTO t VALUES (2.50)       => INSERT 0 1
		COPY t FROM STDIN                 => ERROR 22003
		INSERT INTO t VALUES (1.25)       => INSERT 0 1
		INSERT INTO t VALUES ('1.125')    => INSERT 0 1
		INSERT INTO t VALUES (1 / 4.0)    => INSERT 0 1
		SELECT sum(x) = 6.625 FROM t      => t`)
}

func TestOnlyExplainAnalyzeHasEffects(t *testing.T) {
	u := newUser(t)
	for _, text := range []string{
		"EXPLAIN CREATE TABLE t AS SELECT 1 AS x", "EXPLAIN ANALYZE CREATE TABLE t AS SELECT 2 AS x",
		"EXPLAIN INSERT INTO t VALUES (10)", "EXPLAIN ANALYZE INSERT INTO t VALUES (20)", "EXPLAIN ANALYZE TABLE t",
	} {
		if plan := u.run(text); !strings.Contains(plan, "CPU") {
			t.Errorf("%s does not say where it runs: %s", text, plan)
		}
	}
	u.expect(`
		SELECT sum(x) FROM t                        => 22
		SET gsql.engine = gpu; SELECT sum(x) FROM t => SET; ERROR 0A000`)
}

func TestCopy(t *testing.T) {
	u := newUser(t)
	u.stdin = "one,1\n,2\n"
	u.expect(`
		CREATE TABLE t (a int, b text)                  => CREATE TABLE
		COPY t (b, a) FROM STDIN CSV                    => COPY 2
		COPY t FROM STDIN CSV                           => ERROR 22P02
		COPY t TO STDOUT (FORMAT csv, HEADER)           => a,b; 1,one; 2,; COPY 2
		COPY t (b) TO STDOUT                            => one; \N; COPY 2
		COPY t (b, b) TO STDOUT                         => ERROR 42701
		COPY (SELECT sum(a) FROM t) TO STDOUT           => 3; COPY 1
		COPY t TO 'file'                                => ERROR 42501
		COPY t FROM 'file'                              => ERROR 42501
		CREATE VIEW v AS TABLE t; COPY v FROM STDIN     => CREATE VIEW; ERROR 42809`)
}

func TestFilesComeFromTheImportDirectory(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "import")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{outer, dir} {
		if err := os.WriteFile(filepath.Join(folder, "rows.csv"), []byte("a,b\n1,x\n2,y\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	connect(t, newDatabase(t, session.Config{ImportDir: dir})).expect(`
		CREATE TABLE t AS SELECT * FROM read_csv('rows.csv') => SELECT 2
		COPY t FROM 'rows.csv' CSV HEADER                    => COPY 2
		COPY t FROM '../rows.csv' CSV HEADER                 => ERROR 42501
		SELECT * FROM read_csv('../rows.csv')                => ERROR 42501
		SELECT sum(a) FROM t                                 => 6`)
}
