package bind

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// testCatalog has a table t, views on it, and a table function that records its arguments.
type testCatalog struct{ args []catalog.Argument }

func (*testCatalog) Relation(_, name string) catalog.Relation {
	field := func(name string, t column.Type) catalog.Column {
		return catalog.Column{Field: column.Field{Name: name, Type: t}}
	}
	x := []column.Field{{Name: "x", Type: column.Int4.Type()}}
	return map[string]catalog.Relation{
		"t": &catalog.Table{ID: 1, Name: "t", Columns: []catalog.Column{
			field("i", column.Int4.Type()), field("b", column.Int8.Type()), field("n", column.NumericType(7, 2)),
			field("s", column.Type{ID: column.Varchar, Length: 5}), field("d", column.Date.Type()),
		}},
		"v":    &catalog.View{ID: 2, Name: "v", Query: "SELECT i FROM t", Fields: x},
		"loop": &catalog.View{ID: 3, Name: "loop", Query: "SELECT x FROM loop", Fields: x},
	}[name]
}

func (c *testCatalog) TableFunction(name string) catalog.TableFunction {
	if name != "f" {
		return nil
	}
	return func(args []catalog.Argument) (*catalog.VirtualTable, error) {
		c.args = args
		return &catalog.VirtualTable{Name: name}, nil
	}
}

func (c *testCatalog) bind(text string, params *Params) (*Result, error) {
	statements, err := sql.Parse(text)
	if err != nil {
		return nil, err
	}
	return bindStatement(Env{Catalog: c, Functions: &function.Env{Zone: time.UTC}}, statements[0], params)
}

func mustBind(t *testing.T, text string, params *Params) *Result {
	t.Helper()
	result, err := new(testCatalog).bind(text, params)
	if err != nil {
		t.Fatalf("%.100s: %v", text, err)
	}
	return result
}

func TestResultFields(t *testing.T) {
	for text, expected := range map[string]string{
		"SELECT 1, 3000000000, 1.5, 'a', NULL AS z":                       "?column? int4, ?column? int8, ?column? numeric, ?column? text, z text",
		"SELECT sum(i), sum(b), avg(i), min(s), count(*) FROM t":          "sum int8, sum numeric, avg numeric, min text, count int8",
		"SELECT i::text, 1::bigint, CASE WHEN true THEN 1 END FROM t":     "i text, int8 int8, case int4",
		"SELECT (SELECT max(d) FROM t), EXISTS (TABLE t), nullif(1, 1.5)": "max date, exists bool, nullif numeric",
		"SELECT NULL AS a, '1' AS b UNION SELECT i, d - d FROM t":         "a int4, b int4",
		"SELECT * FROM v JOIN (VALUES (1::int8, 'a')) w (x) USING (x)":    "x int8, column2 text",
		"SELECT * FROM generate_series(1, 2::int8) g":                     "g int8",
		"INSERT INTO t (d) SELECT '2020-01-01'":                           "i int4, b int8, n numeric, s varchar, d date",
	} {
		actual := sliceutil.Map(mustBind(t, text, nil).Fields, func(f column.Field) string { return f.Name + " " + f.Type.ID.ShortName() })
		if strings.Join(actual, ", ") != expected {
			t.Errorf("%s: got %v, expected %s", text, actual, expected)
		}
	}
}

// A caret marks where the error points.
func TestErrorCodesAndPositions(t *testing.T) {
	for marked, code := range map[string]sqlerr.Code{
		"SELECT ^nope FROM t":                                     sqlerr.UndefinedColumn,
		"SELECT ^i FROM t, t u":                                   sqlerr.AmbiguousColumn,
		"SELECT * FROM t, (SELECT ^t.i) u":                        sqlerr.UndefinedTable,
		"SELECT * FROM t, t":                                      sqlerr.DuplicateAlias,
		"SELECT * FROM t RIGHT JOIN LATERAL (SELECT i) u ON true": sqlerr.InvalidColumnReference,
		"SELECT ^i + 2 FROM t GROUP BY i + 1":                     sqlerr.GroupingError,
		"SELECT (SELECT ^i) FROM t GROUP BY b":                    sqlerr.GroupingError,
		"SELECT ^i, (SELECT max(b)) FROM t":                       sqlerr.GroupingError,
		"SELECT sum(^count(*)) FROM t":                            sqlerr.GroupingError,
		"SELECT 1 FROM t WHERE ^count(*) > 0":                     sqlerr.GroupingError,
		"SELECT 1 FROM t WHERE ^i + 1":                            sqlerr.DatatypeMismatch,
		"SELECT i FROM t UNION SELECT ^d FROM t":                  sqlerr.DatatypeMismatch,
		"SELECT i ^+ s FROM t":                                    sqlerr.UndefinedFunction,
		"SELECT i = ^'x' FROM t":                                  sqlerr.InvalidTextRepresentation,
		"SELECT DISTINCT i FROM t ORDER BY ^b":                    sqlerr.InvalidColumnReference,
		"SELECT DISTINCT ON (^i) b FROM t ORDER BY b, i":          sqlerr.InvalidColumnReference,
		"SELECT 1 LIMIT -1":                                       sqlerr.InvalidRowCountInLimit,
		"SELECT 1 LIMIT 1 / 0":                                    sqlerr.DivisionByZero,
		"SELECT 1e308::float8, n + ^1e308 FROM t":                 sqlerr.NumericValueOutOfRange,
		"SELECT ^$1":                                            sqlerr.UndefinedParameter,
		"SELECT * FROM ^loop":                                   sqlerr.InvalidObjectDefinition,
		"INSERT INTO t (i) VALUES (1, ^2)":                      sqlerr.SyntaxError,
		"INSERT INTO t (d) VALUES (^1)":                         sqlerr.DatatypeMismatch,
		"SELECT CASE WHEN true THEN ^generate_series(1, 2) END": sqlerr.FeatureNotSupported,
	} {
		_, err := new(testCatalog).bind(strings.Replace(marked, "^", "", 1), nil)
		if err == nil {
			t.Errorf("%s: no error", marked)
		} else if actual := sqlerr.From(err); actual.Code != code || actual.Position != strings.Index(marked, "^")+1 {
			t.Errorf("%s: got %s at %d (%s), expected %s", marked, actual.Code, actual.Position, actual.Message, code)
		}
	}
}

func TestParametersAreInferred(t *testing.T) {
	for text, expected := range map[string]string{
		"SELECT $1, $2::int + $3":                                        "text int4 int4",
		"SELECT 1 FROM t WHERE s = $1 AND n > $2 AND d IN ($3, $4)":      "text numeric date date",
		"SELECT 1 FROM t WHERE $1 AND i BETWEEN $2 AND $3 LIMIT $4":      "bool int4 int4 int8",
		"SELECT coalesce($1, b), round(n, $2), date_trunc($3, d) FROM t": "int8 int4 text",
		"SELECT $1 BETWEEN i AND b FROM t":                               "int4",
		"SELECT $1 UNION SELECT d FROM t":                                "date",
		"SELECT * FROM generate_series(1, $1), f($2)":                    "int4 text",
		"INSERT INTO t (s, n) VALUES ($1, $2)":                           "varchar numeric",
		"INSERT INTO t (d) SELECT $1":                                    "date",
	} {
		params := &Params{}
		mustBind(t, text, params)
		if actual := strings.Join(sliceutil.Map(params.Types, func(t column.Type) string { return t.ID.ShortName() }), " "); actual != expected {
			t.Errorf("%s: got %s, expected %s", text, actual, expected)
		}
	}
	if _, err := new(testCatalog).bind("SELECT $2", &Params{}); err == nil || sqlerr.From(err).Code != sqlerr.IndeterminateDatatype {
		t.Errorf("unused parameter $1: got error %v, expected 42P18", err)
	}
}

func TestTableFunctionsGetUntypedArguments(t *testing.T) {
	c := new(testCatalog)
	if _, err := c.bind("SELECT * FROM f('a', $1, n => 1 + 1)", &Params{Values: []column.Value{column.TextValue("b")}}); err != nil {
		t.Fatal(err)
	}
	expected := []catalog.Argument{{Value: column.Value{Str: "a"}}, {Value: column.Value{Str: "b"}}, {Name: "n", Value: column.IntValue(column.Int4, 2)}}
	if !reflect.DeepEqual(c.args, expected) {
		t.Errorf("got %+v", c.args)
	}
}

func formatPlanShape(node logical.Node) string {
	name := strings.TrimPrefix(fmt.Sprintf("%T", node), "*logical.")
	if aggregate, ok := node.(*logical.Aggregate); ok {
		name += fmt.Sprint(len(aggregate.Aggregates))
	}
	if len(node.Inputs()) == 0 {
		return name
	}
	return name + "(" + strings.Join(sliceutil.Map(node.Inputs(), formatPlanShape), " ") + ")"
}

func TestPlanShapes(t *testing.T) {
	for text, expected := range map[string]string{
		"WITH c AS (TABLE t) SELECT * FROM c":                                                    "Scan",
		"WITH c AS (TABLE t) SELECT * FROM c, c d":                                               "Join(CTEScan CTEScan)",
		"SELECT sum(i), avg(i), count(i), count(1) FROM t":                                       "Project(Aggregate3(Scan))",
		"TABLE t UNION ALL TABLE t UNION ALL TABLE t":                                            "UnionAll(Scan Scan Scan)",
		"SELECT * FROM generate_series(1, 10)":                                                   "Project(Series)",
		"SELECT g FROM t, generate_series(1, i) g":                                               "Project(Expand(Scan))",
		"VALUES (1)" + strings.Repeat(", (-2.5 * 2)", 20_000):                                    "VirtualScan",
		"VALUES (1), (2), ((SELECT 3))":                                                          "UnionAll(VirtualScan Project(Series))",
		"SELECT " + strings.Repeat("nullif(", 60) + "i" + strings.Repeat(", 0)", 60) + " FROM t": "Project(Scan)",
	} {
		if actual := formatPlanShape(mustBind(t, text, nil).Query.Root); actual != expected {
			t.Errorf("%.100s: got %s, expected %s", text, actual, expected)
		}
	}
}

func TestUsesOmitRelationsWithinViews(t *testing.T) {
	if actual := mustBind(t, "SELECT * FROM v, v w", nil).Uses; !reflect.DeepEqual(actual, []uint64{2}) {
		t.Errorf("got %v", actual)
	}
}

func TestAccessesAreComplete(t *testing.T) {
	for text, expected := range map[string]string{
		"SELECT 1":                              "",
		"SELECT * FROM v":                       "SELECT v, SELECT t via v",
		"WITH unused AS (TABLE t) SELECT 1":     "SELECT t",
		"SELECT 1 LIMIT (SELECT max(i) FROM t)": "SELECT t",
		"SELECT * FROM generate_series(1, (SELECT max(i) FROM t))": "SELECT t",
		"SELECT sum((SELECT max(i) FROM t)) OVER ()":               "SELECT t",
		"INSERT INTO t (i) VALUES (1)":                             "INSERT t",
		"INSERT INTO t (i) VALUES (1) RETURNING i":                 "INSERT t, SELECT t",
		"INSERT INTO t (i) TABLE v":                                "INSERT t, SELECT v, SELECT t via v",
		"UPDATE t SET i = 1":                                       "UPDATE t",
		"UPDATE t SET i = i + 1":                                   "UPDATE t, SELECT t",
		"DELETE FROM t":                                            "DELETE t",
		"DELETE FROM t WHERE EXISTS (SELECT WHERE i = 1)":          "DELETE t, SELECT t",
	} {
		actual := sliceutil.Map(mustBind(t, text, nil).Accesses, formatAccess)
		if strings.Join(actual, ", ") != expected {
			t.Errorf("%s: got %q, expected %q", text, actual, expected)
		}
	}
}

func formatAccess(access Access) string {
	text := access.Command
	switch relation := access.Relation.(type) {
	case *catalog.Table:
		text += " " + relation.Name
	case *catalog.View:
		text += " " + relation.Name
	}
	if access.Via != nil {
		text += " via " + access.Via.Name
	}
	return text
}
