package client_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/jackc/pgx/v5"

	"github.com/gsqld/gsqld/client"
)

// reload loads a query's result into a table, from wherever the route leaves it.
func (f *fixture) reload(table, query string) (int64, error) {
	f.Helper()
	if f.gpu {
		result := must(f.client.SelectGPU(f.Context(), query, f.delivery))(f.T)
		defer result.Close()
		view := must(result.View())(f.T)
		defer func() { check(f.T, view.Release()) }()
		return f.client.LoadTableGPU(f.Context(), table, view.DeviceRecord)
	}
	result := must(f.client.Select(f.Context(), query))(f.T)
	defer result.Close()
	record := must(result.Record())(f.T)
	defer record.Release()
	return f.client.LoadTable(f.Context(), table, record)
}

func TestLoadTable(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		f.exec(createEveryType)
		for _, load := range []struct {
			query string
			rows  int64
		}{
			{"SELECT * FROM every WHERE s > 100", 0},
			{"SELECT * FROM every WHERE s IS DISTINCT FROM 5", 2},
			{"SELECT t, s::bigint AS s, b FROM every WHERE s = 5", 1},
		} {
			if rows, err := f.reload(`A "copy"`, load.query); err != nil || rows != load.rows {
				f.Fatalf("loaded %d rows of %s: %v", rows, load.query, err)
			}
		}
		if _, err := f.reload(`A "copy"`, "SELECT n AS stranger FROM numbers"); err == nil || !strings.Contains(err.Error(), "42703") {
			f.Errorf("an unknown column gives %v", err)
		}
		f.want(everyType, `SELECT * FROM "A ""copy""" ORDER BY s`)
		f.wantLeases(0)
	})
}

func TestLoadTableRefusesLossyCasts(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		f.exec("CREATE TABLE prices (amount numeric(3,1), day date)")
		must(f.reload("prices", "SELECT 0.50 AS amount, timestamp '2024-01-31' AS day"))(f.T)
		for _, query := range []string{"SELECT 0.04 AS amount", "SELECT timestamp '2024-01-31 12:30' AS day"} {
			if _, err := f.reload("prices", query); !strings.Contains(fmt.Sprint(err), "would lose") {
				f.Errorf("%s: got %v, expected a loss error", query, err)
			}
		}
		if actual := value[string](f, "SELECT string_agg(amount || ' ' || day, ';') FROM prices"); actual != "0.5 2024-01-31" {
			f.Errorf("the table has %s", actual)
		}
	})
}

func TestLoadTableOfNarrowDecimals(t *testing.T) {
	f := start(t, host())
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "a", Type: &arrow.Decimal32Type{Precision: 9, Scale: 2}}, {Name: "b", Type: &arrow.Decimal64Type{Precision: 18, Scale: 3}},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"a": "1", "b": "2"}, {"a": "-1.25", "b": "0.005"}]`))
	check(t, err)
	must(f.client.LoadTable(t.Context(), "prices", record.NewSlice(1, 2)))(t)
	var actual string
	check(t, f.client.QueryRow(t.Context(), "SELECT a || ' ' || b FROM prices").Scan(&actual))
	if actual != "-1.25 0.005" {
		t.Errorf("got %s", actual)
	}
}

func TestALargeRecordLoadsInPieces(t *testing.T) {
	f := start(t, host())
	const query = "SELECT n, nullif(n % 3, 0) || repeat('x', 400) AS t FROM generate_series(1, 100001) AS g(n)"
	if rows := must(f.reload("large", query))(t); rows != 100001 {
		t.Errorf("loaded %d rows", rows)
	}
	if missing := value[int](f, "SELECT count(*) FROM ("+query+" EXCEPT ALL SELECT * FROM large) AS m"); missing != 0 {
		t.Errorf("%d rows are missing", missing)
	}
}

func TestAFailedLoadLeavesNothing(t *testing.T) {
	f := start(t, host())
	record := func(name string) arrow.RecordBatch {
		schema := arrow.NewSchema([]arrow.Field{{Name: name, Type: arrow.PrimitiveTypes.Int64}}, nil)
		record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(fmt.Sprintf(`[{%q: 1}]`, name)))
		return must(record, err)(t)
	}
	for _, table := range []string{"numbers", "fresh"} {
		if rows, err := f.client.LoadTable(t.Context(), table, record("n"), record("stranger")); !strings.Contains(fmt.Sprint(err), "42703") || rows != 0 {
			t.Errorf("loaded %d rows into %s: %v", rows, table, err)
		}
	}
	if tables := must(f.client.Tables(t.Context()))(t); len(tables) != 1 || *tables[0].Rows != 1000 {
		t.Errorf("the tables are %+v", tables)
	}
}

func TestCatalog(t *testing.T) {
	f := start(t, host())
	f.exec("CREATE TABLE prices (item varchar(8) NOT NULL, amount numeric(12,2)); CREATE VIEW cheap AS SELECT item FROM prices")
	thousand, none := int64(1000), int64(0)
	want := []client.Table{{Name: "cheap", Kind: "view"}, {Name: "numbers", Kind: "table", Rows: &thousand}, {Name: "prices", Kind: "table", Rows: &none}}
	if got := must(f.client.Tables(t.Context()))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("the tables are %+v", got)
	}
	columns := []client.Column{{Name: "item", Type: "character varying(8)"}, {Name: "amount", Type: "numeric(12,2)", Nullable: true}}
	if got := must(f.client.TableDetails(t.Context(), "prices"))(t); !slices.Equal(got, columns) {
		t.Errorf("the columns are %+v", got)
	}
	if _, err := f.client.TableDetails(t.Context(), "nothing"); !errors.Is(err, pgx.ErrNoRows) {
		t.Errorf("an unknown table gives %v", err)
	}
}
