package pgwire_test

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

func TestEveryTypeRoundTripsInBinaryFormat(t *testing.T) {
	ctx, conn := t.Context(), startServer(t).connect()
	for _, c := range []struct{ name, text, binary string }{
		{"time", "00:00:01", "\x00\x00\x00\x00\x00\x0f\x42\x40"},
		{"uuid", "00010203-0405-0607-0809-0a0b0c0d0eff", "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\xff"},
		{"json", `{"a":1}`, `{"a":1}`},
		{"jsonb", `{"a": 1}`, "\x01" + `{"a": 1}`},
		{"oid", "4294967294", "\xff\xff\xff\xfe"},
		{"name", "é", "é"},
		{`"char"`, `\303`, "\xc3"},
		{"int2[]", "[0:1]={-1,NULL}", "\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x15\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x02\xff\xff\xff\xff\xff\xff"},
		{"text[]", "{}", "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x19"},
		{"regtype", "integer", "\x00\x00\x00\x17"},
	} {
		forms := map[int16]string{pgx.TextFormatCode: c.text, pgx.BinaryFormatCode: c.binary}
		for in, sent := range forms {
			for out, expected := range forms {
				result := conn.PgConn().ExecParams(ctx, "SELECT $1::"+c.name, [][]byte{[]byte(sent)}, nil, []int16{in}, []int16{out}).Read()
				if result.Err != nil || string(result.Rows[0][0]) != expected {
					t.Errorf("%s from %q: got %q, %v; expected %q", c.name, sent, result.Rows, result.Err, expected)
				}
			}
		}
	}
}

func TestParameterTypesAreInferredFromArraysAndJSON(t *testing.T) {
	ctx, conn := t.Context(), startServer(t).connect()
	if _, err := conn.Exec(ctx, "CREATE TABLE t (a int8[], s varchar, u uuid, j jsonb, o oid)"); err != nil {
		t.Fatal(err)
	}
	for query, expected := range map[string][]uint32{
		"SELECT a || $1, array_append(a, $2), a[$3], $4 = ANY(a) FROM t": {pgtype.Int8ArrayOID, pgtype.Int8OID, pgtype.Int4OID, pgtype.Int8OID},
		"SELECT s = ANY($1), u = ANY($2), o = ANY($3) FROM t":            {pgtype.TextArrayOID, pgtype.UUIDArrayOID, pgtype.OIDArrayOID},
		"SELECT ARRAY[$1, 1], ARRAY[$2]::date[], $3 = ANY($4)":           {pgtype.Int4OID, pgtype.DateOID, pgtype.TextOID, pgtype.TextArrayOID},
		"SELECT j -> $1, j @> $2, j #> $3 FROM t":                        {pgtype.TextOID, pgtype.JSONBOID, pgtype.TextArrayOID},
		"INSERT INTO t (a, u, j) VALUES ($1, $2, $3)":                    {pgtype.Int8ArrayOID, pgtype.UUIDOID, pgtype.JSONBOID},
	} {
		if described, err := conn.PgConn().Prepare(ctx, "", query, nil); err != nil || !slices.Equal(described.ParamOIDs, expected) {
			t.Errorf("%s: got %+v, %v; expected %v", query, described, err, expected)
		}
	}
}
