// Package clienttest runs real client programs and drivers against the server. Each scenario also runs
// against PostgreSQL 15, which shows that its expectations are PostgreSQL's.
package clienttest

import (
	"cmp"
	"os"
	"os/exec"
	"testing"

	"github.com/gsqld/gsqld/internal/testenv"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

func TestClients(t *testing.T) {
	reference := startCluster(t)
	scenarios := map[string]func(t *testing.T, url string){
		"psql15":  version15.checkDescribeCommands,
		"psql18":  version18.checkDescribeCommands,
		"libpq18": checkProtocolVersions,
		"fdw":     reference.readsForeignTable,
		"dump15":  func(t *testing.T, url string) { version15.checkDumpAndRestore(t, url, reference) },
		"dump18":  func(t *testing.T, url string) { version18.checkDumpAndRestore(t, url, reference) },
		"pgx":     pgxWorks,
		"python":  pythonDriversWork,
		"node":    nodeWorks,
		"jdbc":    jdbcWorks,
	}
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Run("PostgreSQL", func(t *testing.T) { scenario(t, reference.newDatabase(t)) })
			t.Run("gsqld", func(t *testing.T) { scenario(t, testserver.Start(t, session.Config{})) })
		})
	}
}

// run runs a program that finds its database in DATABASE_URL, and must succeed.
func run(t *testing.T, url, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		testenv.Missing(t, "the program %s", program)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(cmd.Environ(), "DATABASE_URL="+url, "LC_ALL=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func needFile(t *testing.T, path, remedy string) {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "%s: %s", path, remedy)
	}
}

func pythonDriversWork(t *testing.T, url string) {
	const modules = "adbc_driver_postgresql asyncpg pandas psycopg psycopg2 pyarrow pytest sqlalchemy"
	const probe = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1].split())))"
	python := cmp.Or(os.Getenv("GSQL_CLIENTS_PYTHON"), "python3")
	if exec.CommandContext(t.Context(), python, "-c", probe, modules).Run() != nil {
		testenv.Missing(t, "a Python with %s: name it in GSQL_CLIENTS_PYTHON", modules)
	}
	run(t, url, python, "-m", "pytest", "--quiet", "--tb=short", "-p", "no:cacheprovider", "python")
}

func nodeWorks(t *testing.T, url string) {
	needFile(t, "node/node_modules/pg", "run npm ci in test/clients/node")
	run(t, url, "node", "node/pg.test.js")
}

func jdbcWorks(t *testing.T, url string) {
	driver := cmp.Or(os.Getenv("GSQL_JDBC_JAR"), "/usr/share/java/postgresql.jar")
	needFile(t, driver, "install libpostgresql-jdbc-java, or name the driver in GSQL_JDBC_JAR")
	if _, err := exec.LookPath("javac"); err != nil {
		testenv.Missing(t, "a JDK of version 17 or later")
	}
	run(t, url, "java", "-XX:TieredStopAtLevel=1", "--class-path", driver, "java/Jdbc.java")
}
