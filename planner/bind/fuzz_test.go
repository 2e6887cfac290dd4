package bind

import (
	"testing"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// allTypesCatalog adds the table k, which has a column of each kind and of its array, named as pg_type names them.
type allTypesCatalog struct{ *testCatalog }

func (c allTypesCatalog) Relation(schema, name string) catalog.Relation {
	if name != "k" {
		return c.testCatalog.Relation(schema, name)
	}
	table := &catalog.Table{ID: 9, Name: name}
	for _, k := range column.AllTypeIDs()[1:] {
		for _, kind := range []column.TypeID{k, k.Array()} {
			if kind.OID() != 0 {
				table.Columns = append(table.Columns, catalog.Column{Field: catalog.Field(kind.ShortName(), kind)})
			}
		}
	}
	return table
}

// bindStatement returns nil for a statement that is neither a query nor DML.
func bindStatement(env Env, statement sql.Statement, params *Params) (*Result, error) {
	switch statement := statement.(type) {
	case *sql.Query:
		return Query(env, statement, params)
	case sql.DML:
		write, err := Change(env, statement, params)
		if err != nil {
			return nil, err
		}
		return write.Result, nil
	default:
		return nil, nil
	}
}

// FuzzBind checks that a statement is rejected or binds to a valid plan, both when it is described and
// when it has its parameters.
func FuzzBind(f *testing.F) {
	for _, seed := range []string{
		`SELECT i + $1, s || 'x', CASE WHEN b IN (1, 2.5, NULL) THEN n ELSE 1e40::float8 END FROM t WHERE d BETWEEN 'today' AND $2`,
		`SELECT ARRAY[i, $1][1:2], ('[0:1]={1,NULL}'::int2[])[b], ARRAY[]::text[] || s, i <> ALL($2), s !~ ANY(ARRAY['a', s]) FROM t`,
		`SELECT _int4 @> '{1}', array_position(_text, name), int2 = ANY(int2vector), _float8 = _float4, _numeric::text::_int8 FROM k`,
		`SELECT json -> 'a' ->> 0, jsonb['a'] @> '[1e3]', '{"a":[1]}'::jsonb #> '{a,0}' || '2', json_build_object(1, ARRAY[uuid]) FROM k`,
		`SELECT pg_typeof(oid)::oid, regclass = 1, "char" IN ('r', 'v'), time::time(1), nullif(name, 'x'), greatest(uuid, NULL) FROM k`,
		`SELECT s, count(*) FILTER (WHERE i > 0), sum(DISTINCT n) FROM t GROUP BY 1 HAVING min(d) IS NOT NULL ORDER BY 2 DESC LIMIT $1`,
		`WITH w (a) AS (VALUES (1), ('2')) SELECT * FROM w LEFT JOIN v ON (a, 1) < (x, 2), LATERAL (SELECT a) l UNION SELECT 1, 2, NULL`,
		`SELECT (SELECT max(x) FROM v WHERE x = i), EXISTS (SELECT), (i, b) NOT IN (SELECT 1, 2), generate_series(1, i) FROM t`,
		`SELECT rank() OVER (PARTITION BY s ORDER BY i ROWS 1 PRECEDING), array_agg(i ORDER BY i), grouping(s) FROM t GROUP BY ROLLUP (s, i)`,
		`WITH RECURSIVE r (a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM r) SELECT ARRAY(SELECT a FROM r), * FROM unnest(ARRAY[1]) WITH ORDINALITY`,
		`SELECT to_char(date '2020-01-01' + interval '3' day, 'YYYY'), round(-1.5, 1) % 2, substring('abc' FROM 2), 'a' SIMILAR TO 'a%'`,
		`INSERT INTO t (i, s) VALUES ($1, DEFAULT), (1 / 0, 'abcdef') RETURNING t.*`,
		`UPDATE t SET (i, b) = (x, $1) FROM v WHERE x IS DISTINCT FROM i; DELETE FROM k USING t WHERE text = s RETURNING _date`,
	} {
		f.Add(seed, "1")
	}
	f.Fuzz(func(t *testing.T, text, argument string) {
		env := Env{Catalog: allTypesCatalog{new(testCatalog)}, Functions: &function.Env{Zone: time.UTC}}
		statements, _ := sql.Parse(text)
		for _, statement := range statements {
			described := &Params{}
			if _, err := bindStatement(env, statement, described); err != nil {
				continue
			}
			given := &Params{Types: described.Types, Values: []column.Value{}}
			for _, typ := range described.Types {
				value, err := pgcodec.ParseLiteral(typ.ID, argument, time.UTC)
				if err != nil {
					value = column.Null(typ)
				}
				given.Values = append(given.Values, value)
			}
			if bound, _ := bindStatement(env, statement, given); bound != nil {
				if err := logical.Validate(bound.Query); err != nil {
					t.Errorf("%s: %v", text, err)
				}
			}
		}
	})
}
