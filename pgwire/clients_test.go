package pgwire_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func TestPgxRoundTripsEveryType(t *testing.T) {
	ctx, conn := t.Context(), startServer(t).connect()
	day := time.Date(1969, 7, 20, 0, 0, 0, 0, time.UTC)
	timestamp := day.Add(72_000_000_001 * time.Microsecond)
	values := []any{
		true, int16(-2), int32(4), int64(1) << 62, float32(0.1), 1e-300, "-12345678901234567890.12",
		"é", "", "ab ", day, timestamp, timestamp.Local(), 90 * time.Minute,
	}
	if _, err := conn.Exec(ctx, `CREATE TABLE t (a bool, b int2, c int4, d int8, e float4, f float8, g numeric(30,2),
		h text, i varchar(3), j char(3), k date, l timestamp, m timestamptz, n interval)`); err != nil {
		t.Fatal(err)
	}
	const insert = "INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)"
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		if _, err := conn.Exec(ctx, insert, append([]any{mode}, values...)...); err != nil {
			t.Fatal(mode, err)
		}
	}
	names := strings.Split("abcdefghijklmn", "")
	if _, err := conn.CopyFrom(ctx, pgx.Identifier{"t"}, names, pgx.CopyFromRows([][]any{values, make([]any, len(values))})); err != nil {
		t.Fatal(err)
	}

	for _, format := range []int16{pgx.TextFormatCode, pgx.BinaryFormatCode} {
		targets := make([]any, len(values))
		for i, value := range values {
			targets[i] = reflect.New(reflect.TypeOf(value)).Interface()
		}
		rows, _ := conn.Query(ctx, "SELECT * FROM t WHERE c = $1", pgx.QueryResultFormats{format}, 4)
		tag, err := pgx.ForEachRow(rows, targets, func() error {
			for i, expected := range values {
				got := reflect.ValueOf(targets[i]).Elem().Interface()
				if when, isTime := got.(time.Time); got != expected && (!isTime || !when.Equal(expected.(time.Time))) {
					t.Errorf("format %d, column %s: got %v, expected %v", format, names[i], got, expected)
				}
			}
			return nil
		})
		if err != nil || tag.RowsAffected() != 4 {
			t.Errorf("format %d: %v, %v", format, tag, err)
		}
	}
	var null *string
	if err := conn.QueryRow(ctx, "SELECT i FROM t WHERE a IS NULL").Scan(&null); err != nil || null != nil {
		t.Errorf("got %v, %v, expected NULL", null, err)
	}
}

func TestNumericParameterKeepsItsScale(t *testing.T) {
	conn := startServer(t).connect()
	for _, expected := range []string{"1.50", "0.000000000000000000001", "1000000000000000000000000000000"} {
		var got string
		if err := conn.QueryRow(t.Context(), "SELECT $1::numeric::text", expected).Scan(&got); err != nil || got != expected {
			t.Errorf("got %s, %v, expected %s", got, err, expected)
		}
	}
}

func TestErrorPositionCountsCharacters(t *testing.T) {
	conn := startServer(t).connect()
	for text, expected := range map[string]int32{"SELECT 'ééé', nothing": 15, "SELECT 'é'; SELECT nothing": 20, "SELECT 'ééé' 1": 14} {
		_, err := conn.Exec(t.Context(), text)
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Position != expected {
			t.Errorf("%s: got %#v, expected position %d", text, err, expected)
		}
	}
}
