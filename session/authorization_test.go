package session_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/sql"
)

const authorizationSetup = `
	CREATE ROLE bob; CREATE SCHEMA s; CREATE SEQUENCE q; CREATE TABLE t (n int); CREATE INDEX i ON t (n); INSERT INTO t VALUES (1)`

// privilegedStatements fail with 42501 for a role without privileges, and succeed for a superuser.
var privilegedStatements = []string{
	"TABLE t", "INSERT INTO t VALUES (2)", "UPDATE t SET n = 2", "DELETE FROM t", "COPY t TO STDOUT", "COPY t FROM STDIN",
	"EXPLAIN TABLE t", "DECLARE c CURSOR WITH HOLD FOR TABLE t", "PREPARE p AS TABLE t; EXECUTE p",
	"CREATE TABLE u (n int)", "CREATE TABLE u AS SELECT 1", "EXPLAIN ANALYZE CREATE TABLE u AS SELECT 1", "CREATE VIEW v AS SELECT 1",
	"ALTER TABLE t ADD m int", "ALTER TABLE t ALTER n TYPE bigint", "DROP TABLE t", "TRUNCATE t", "COMMENT ON TABLE t IS 'x'",
	"CREATE INDEX j ON t (n)", "DROP INDEX i", "CREATE SCHEMA r", "DROP SCHEMA s",
	"CREATE SEQUENCE r", "ALTER SEQUENCE q OWNED BY t.n", "ALTER SEQUENCE q OWNER TO ada", "DROP SEQUENCE q",
	"CREATE ROLE eve", "ALTER ROLE bob LOGIN", "DROP ROLE bob", "GRANT bob TO ada", "GRANT SELECT ON t TO ada",
	"ALTER TABLE t OWNER TO ada", "REASSIGN OWNED BY bob TO ada", "DROP OWNED BY bob",
}

// unprivilegedStatements affect only their own session, and succeed for every role.
var unprivilegedStatements = []string{
	"BEGIN", "COMMIT", "ROLLBACK", "BEGIN; SAVEPOINT a", "BEGIN; SAVEPOINT a; RELEASE a", "BEGIN; SAVEPOINT a; ROLLBACK TO a",
	"BEGIN; SET TRANSACTION READ ONLY", "SET jit = on", "RESET jit", "SHOW jit", "UNLISTEN *", "DISCARD ALL", "DEALLOCATE ALL",
	"PREPARE p AS TABLE t", "BEGIN; DECLARE c CURSOR FOR SELECT 1; FETCH c", "CLOSE ALL",
	"ANALYZE t", "BEGIN ISOLATION LEVEL REPEATABLE READ; LOCK t IN ACCESS SHARE MODE",
}

func TestStatementsRequireTheirPrivileges(t *testing.T) {
	for _, text := range privilegedStatements {
		admin, ada := withAda(t, authorizationSetup)
		if actual := ada.run(text); !strings.HasSuffix(actual, "ERROR 42501") {
			t.Errorf("%s without privileges: got %s, expected ERROR 42501", text, actual)
		}
		if actual := admin.run(text); strings.Contains(actual, "ERROR") {
			t.Errorf("%s as a superuser: got %s", text, actual)
		}
	}
	for _, text := range unprivilegedStatements {
		_, ada := withAda(t, authorizationSetup)
		if actual := ada.run(text); strings.Contains(actual, "ERROR") {
			t.Errorf("%s without privileges: got %s", text, actual)
		}
	}
}

// A new statement type fails this test until one of the two lists says which privilege it needs.
func TestEveryStatementTypeHasAnAuthorizationCase(t *testing.T) {
	var covered []string
	for _, text := range slices.Concat(privilegedStatements, unprivilegedStatements) {
		trees, err := sql.Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		covered = append(covered, reflect.TypeOf(trees[len(trees)-1]).Elem().Name())
	}
	declared := listStatementTypes(t)
	for _, name := range declared {
		if !slices.Contains(covered, name) {
			t.Errorf("sql.%s is in neither privilegedStatements nor unprivilegedStatements", name)
		}
	}
	for _, name := range covered {
		if !slices.Contains(declared, name) {
			t.Errorf("listStatementTypes does not find sql.%s", name)
		}
	}
}

// listStatementTypes returns the exported structs of package sql that embed its statement marker at any depth.
func listStatementTypes(t *testing.T) []string {
	paths, err := filepath.Glob("../sql/*.go")
	if err != nil {
		t.Fatal(err)
	}
	embeddedBy := map[string][]string{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, isType := node.(*ast.TypeSpec)
			if !isType {
				continue
			}
			if structType, isStruct := spec.Type.(*ast.StructType); isStruct {
				for _, field := range structType.Fields.List {
					if embedded, isName := field.Type.(*ast.Ident); isName && len(field.Names) == 0 {
						embeddedBy[embedded.Name] = append(embeddedBy[embedded.Name], spec.Name.Name)
					}
				}
			}
		}
	}
	names := []string{"statement"}
	for i := 0; i < len(names); i++ {
		names = append(names, embeddedBy[names[i]]...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !ast.IsExported(name) })
}

// The first object of each statement would fail with another SQLSTATE if anything ran before the check.
func TestAllPrivilegesAreCheckedBeforeAnyStepRuns(t *testing.T) {
	_, ada := withAda(t, authorizationSetup+`; CREATE SCHEMA own; CREATE TABLE own.t (n int PRIMARY KEY); CREATE TABLE mine (n int PRIMARY KEY);
		INSERT INTO mine VALUES (1); ALTER SCHEMA own OWNER TO ada; ALTER TABLE mine OWNER TO ada`)
	ada.expect(`
		DROP SCHEMA own, s                                       => ERROR 42501
		DROP INDEX mine_pkey, i                                  => ERROR 42501
		ALTER TABLE mine ADD CHECK (n < 0), ALTER n SET DEFAULT nextval('q') => ERROR 42501`)
}

func TestReassignOwnedMovesASchemaWithItsTables(t *testing.T) {
	admin, ada := withAda(t, `CREATE ROLE old; CREATE ROLE new; GRANT old, new TO ada; GRANT CREATE ON DATABASE gsql TO ada;
		CREATE SCHEMA s; CREATE TABLE s.t (n int); CREATE TABLE t (n int);
		ALTER SCHEMA s OWNER TO old; ALTER TABLE s.t OWNER TO old; ALTER TABLE t OWNER TO old`)
	ada.expect("REASSIGN OWNED BY old TO new => ERROR 42501") // The new owner lacks CREATE on schema public.
	admin.expect("DROP TABLE t => DROP TABLE")
	ada.expect(`
		REASSIGN OWNED BY old TO new                           => REASSIGN OWNED
		SELECT tableowner FROM pg_tables WHERE tablename = 't' => new`)
}
