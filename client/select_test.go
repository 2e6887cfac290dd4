package client_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/client"
)

const (
	createEveryType = `
		CREATE TABLE every (b boolean, s smallint, i int, l bigint, r real, d float8, n numeric(30,2), t text,
			y bytea, day date, at timestamp, tz timestamptz, span interval);
		INSERT INTO every VALUES (true, -1, 2, 3000000000, 0.5, -0.25, 1234.56, 'é', '\x00ff', '2024-02-29',
			'2024-02-29 01:02:03.000004', '2024-02-29 01:00+01', '1 month 2 days 3 seconds');
		INSERT INTO every (s) VALUES (NULL);
		INSERT INTO every (b, s, t) VALUES (false, 5, '')`
	everyType = `b bool ["true" "false" "(null)"]
s int16 ["-1" "5" "(null)"]
i int32 ["2" "(null)" "(null)"]
l int64 ["3000000000" "(null)" "(null)"]
r float32 ["0.5" "(null)" "(null)"]
d float64 ["-0.25" "(null)" "(null)"]
n decimal(30, 2) ["1234.56" "(null)" "(null)"]
t utf8 ["é" "" "(null)"]
y binary ["AP8=" "(null)" "(null)"]
day date32 ["2024-02-29" "(null)" "(null)"]
at timestamp[us] ["2024-02-29T01:02:03.000004" "(null)" "(null)"]
tz timestamp[us, tz=UTC] ["2024-02-29T00:00:00Z" "(null)" "(null)"]
span month_day_nano_interval ["{\"months\":1,\"days\":2,\"nanoseconds\":3000000000}" "(null)" "(null)"]`
)

func TestValues(t *testing.T) {
	test := func(f *fixture) {
		f.exec(createEveryType)
		f.want(everyType, "SELECT * FROM every ORDER BY s")
		f.want("s int16 []\nt utf8 []", "SELECT s, t FROM every WHERE s > 100")
		f.want(`i int32 ["(null)"]`+"\n"+`t utf8 ["(null)"]`, "SELECT i, t FROM every WHERE s IS NULL")
		f.want(`t utf8 [""]`, "SELECT t FROM every WHERE s = 5")
		f.want(`n int64 ["5" "6"]`, "SELECT n FROM numbers WHERE n >= $1 ORDER BY n", client.MaxRows(2), 5)
		f.want(`t utf8 ["'\\$1é'; --"]`, `SELECT '''\$1' || t || @tail AS t FROM every WHERE i = @i`, pgx.NamedArgs{"tail": "'; --", "i": 2})
		f.wantLeases(0)
	}
	t.Run("wire", func(t *testing.T) { test(start(t, route{delivery: client.ByWire})) })
	onEachRoute(t, test)
}

func TestLists(t *testing.T) {
	test := func(f *fixture) {
		f.exec(`CREATE TABLE lists (id int, n int[], b bool[], t text[]);
			INSERT INTO lists VALUES (1, '{1,NULL}', '{}', NULL), (2, NULL, '{t,NULL,f}', '{}'), (3, '{}', NULL, '{a,NULL,bc}')`)
		const n, b, text = "n list<item: int32, nullable> ", "\nb list<item: bool, nullable> ", "\nt list<item: utf8, nullable> "
		f.want(n+`["[1,null]" "(null)" "[]"]`+b+`["[]" "[true,null,false]" "(null)"]`+text+`["(null)" "[]" "[\"a\",null,\"bc\"]"]`,
			"SELECT n, b, t FROM lists ORDER BY id")
		f.want(n+`["[1,null]"]`+b+`["[]"]`+text+`["(null)"]`, "SELECT n, b, t FROM lists WHERE id = 1")
		f.want(n+"[]"+b+"[]"+text+"[]", "SELECT n, b, t FROM lists WHERE id = 4")
		f.wantLeases(0)
	}
	t.Run("wire", func(t *testing.T) { test(start(t, route{delivery: client.ByWire})) })
	onEachRoute(t, test)
}

func TestViewOfAList(t *testing.T) {
	onGPU(t, func(f *fixture) {
		result := must(f.client.SelectGPU(f.Context(), "SELECT ARRAY['a', NULL, 'bc']", f.delivery))(f.T)
		view := must(result.View())(f.T)
		list := view.Columns[0]
		offsets, text := must(view.Download(list.Offsets))(f.T), must(view.Download(list.Elements.Values))(f.T)
		if string(offsets) != "\x00\x00\x00\x00\x03\x00\x00\x00" || string(text) != "abc" || list.ElementCount != 3 || list.Elements.NullCount != 1 {
			f.Errorf("got the offsets %x and the text %q in %+v of %+v", offsets, text, list, list.Elements)
		}
		_, err := f.client.LoadTableGPU(f.Context(), "copied", view.DeviceRecord)
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != "0A000" {
			f.Errorf("loading a list gives %v", err)
		}
		check(f.T, view.Release(), result.Close())
	})
}

func TestAFailedQueryLeavesNoLease(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		for query, code := range map[string]string{"SELECT 1 / n FROM numbers": "22012", "SELECT * FROM nothing": "42P01"} {
			_, err := f.open(f.Context(), f.client, query)
			if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != code {
				f.Errorf("%s gives %v, want %s", query, err, code)
			}
		}
		canceled, cancel := context.WithCancel(f.Context())
		cancel()
		if _, err := f.keep(canceled, f.client, 0); !errors.Is(err, context.Canceled) {
			f.Errorf("a canceled query gives %v", err)
		}
		f.wantLeases(0)
	})
}

func TestSelectFallsBackToTheWire(t *testing.T) {
	f := start(t, route{delivery: client.Auto})
	const manyBatches = "SELECT n, nullif(n % 3, 0)::text AS t FROM generate_series(1, 200000) AS g(n) ORDER BY n"
	shared := f.describe(manyBatches)
	wantDelivery := func(want client.Delivery) {
		result := must(f.client.Select(t.Context(), countFrom, 0))(t)
		if check(t, result.Close()); result.Delivery != want || result.Rows != 1000 {
			t.Errorf("got %d rows by delivery %d, want delivery %d", result.Rows, result.Delivery, want)
		}
		f.wantLeases(0)
	}
	wantDelivery(client.ByDescriptor)
	f.hideSocket()
	wantDelivery(client.ByWire) // This connection still expects the socket.
	f.reconnect("")
	wantDelivery(client.ByWire)
	f.want(shared, manyBatches)
	if _, err := f.client.Select(t.Context(), "SELECT 1", client.ByDescriptor); err == nil || !strings.Contains(err.Error(), "Unix socket") {
		t.Errorf("a descriptor without the socket gives %v", err)
	}
}

func TestSelectGPUSaysWhyItCannotWork(t *testing.T) {
	_, err := start(t, host()).client.SelectGPU(t.Context(), "SELECT 1")
	if !errors.Is(err, client.ErrNoGPU) || !strings.Contains(err.Error(), "server runs without") {
		t.Errorf("got %v", err)
	}
}

func TestViews(t *testing.T) {
	onGPU(t, func(f *fixture) {
		if f.delivery == client.ByHandle {
			f.hideSocket()
		}
		result := must(f.client.SelectGPU(f.Context(), "SELECT nullif(n, 1)::int AS n, n::text AS t FROM numbers WHERE n < 3 ORDER BY 2"))(f.T)
		if result.Delivery != f.delivery {
			f.Errorf("the delivery is %d, want %d", result.Delivery, f.delivery)
		}
		first := must(result.View())(f.T)
		view := must(first.Retain())(f.T)
		check(f.T, result.Close(), first.Release(), first.Release())
		if _, err := first.Download(first.Mapping); !errors.Is(err, client.ErrClosed) {
			f.Errorf("a released view gives %v", err)
		}
		if _, err := view.Download(client.DeviceBuffer{Ptr: view.Mapping.Ptr + 1, Size: view.Mapping.Size}); err == nil {
			f.Error("a download goes beyond the mapping")
		}

		n, text := view.Columns[0], view.Columns[1]
		if got := string(must(view.Download(text.Values))(f.T)); got != "012" || n.NullCount != 1 || text.Offsets.Size != 16 {
			f.Errorf("got the text %q in columns %+v", got, view.Columns)
		}
		rest := must(view.Download(view.Mapping))(f.T)
		for _, buffer := range []client.DeviceBuffer{n.Validity, n.Values, text.Offsets, text.Values} {
			clear(rest[buffer.Ptr-view.Mapping.Ptr:][:buffer.Size])
		}
		// The text may have a validity bitmap of one byte, which a view leaves out.
		if stray := slices.DeleteFunc(rest, func(b byte) bool { return b == 0 }); len(stray) > 0 && string(stray) != "\x07" {
			f.Errorf("outside the buffers, the mapping holds %.64x", stray)
		}
		f.wantLeases(1)
		check(f.T, view.Release())
		f.wantLeases(0)
	})
}
