package sql

import (
	"testing"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func TestParseType(t *testing.T) {
	for text, expected := range map[string]string{
		"INT": "integer", "pg_catalog.varchar(3)[]": "character varying(3)[]", "_int8": "bigint[]", `"char"`: `"char"`,
		"timestamp(2) with time zone": "timestamp(2) with time zone", "hstore": "42704", "void[]": "42704",
		"": "42601", "int x": "42601", "int::text": "42601", "int, 1": "42601", "int UNION SELECT 1": "42601", "int; SELECT": "42601",
	} {
		parsed, err := ParseType(text)
		got := parsed.String()
		if err != nil {
			got = string(sqlerr.From(err).Code)
		}
		if got != expected {
			t.Errorf("%q: got %s, expected %s", text, got, expected)
		}
	}
}
