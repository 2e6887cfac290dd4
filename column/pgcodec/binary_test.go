package pgcodec_test

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func TestBinaryForms(t *testing.T) {
	for _, c := range []struct {
		kind       column.TypeID
		text, wire string
	}{
		{column.Bool, "t", "01"},
		{column.Int2, "-2", "fffe"},
		{column.Int4, "258", "00000102"},
		{column.Int8, "-9223372036854775808", "8000000000000000"},
		{column.Float4, "-1.5", "bfc00000"},
		{column.Float8, "Infinity", "7ff0000000000000"},
		{column.Text, "é", "c3a9"},
		{column.Bytea, `\x00ff`, "00ff"},
		{column.Date, "1999-12-31", "ffffffff"},
		{column.TimestampTZ, "2000-01-01 00:00:01+00", "00000000000f4240"},
		{column.Interval, "3 mons 2 days 00:00:00.000001", "00000000000000010000000200000003"},
		{column.Numeric, "0.00", "0000000000000002"},
		{column.Numeric, "-12345.678", "0003000140000003000109291a7c"},
		{column.Numeric, "100000000", "00010002000000000001"},
		{column.Numeric, "0.000000012", "0002fffe00000009000107d0"},
		{column.Numeric, "0.00000000000000000000000000000000000001", "0001fff6000000260064"},
	} {
		value, err := pgcodec.ParseLiteral(c.kind, c.text, time.UTC)
		if err != nil {
			t.Fatal(err)
		}
		wire := pgcodec.AppendBinary(nil, value)
		if got := hex.EncodeToString(wire); got != c.wire {
			t.Errorf("%s is sent as %s, want %s", c.text, got, c.wire)
		}
		if got, err := pgcodec.ParseBinaryLiteral(c.kind, wire); err != nil || got != value {
			t.Errorf("%s is read as %v, %v", c.text, got, err)
		}
	}
}

func TestBadBinaryForms(t *testing.T) {
	for _, c := range []struct {
		t    column.Type
		wire string
		want sqlerr.Code
	}{
		{column.Int4.Type(), "0001", sqlerr.ProtocolViolation},
		{column.Int4.Type(), "0000000000000001", sqlerr.InvalidBinaryRepresentation},
		{column.Text.Type(), "6100", sqlerr.CharacterNotInRepertoire},
		{column.Type{ID: column.Varchar, Length: 1}, "6161", sqlerr.StringDataRightTruncation},
		{column.Date.Type(), "80000001", sqlerr.DatetimeFieldOverflow},
		{column.Timestamp.Type(), "7fffffffffffffff", sqlerr.FeatureNotSupported},
		{column.Numeric.Type(), "00000000c0000000", sqlerr.FeatureNotSupported},
		{column.Numeric.Type(), "00010000000000002710", sqlerr.InvalidBinaryRepresentation},
		{column.Numeric.Type(), "00017fff000000000001", sqlerr.NumericValueOutOfRange},
		{column.NumericType(3, 1), "00010000000000000064", sqlerr.NumericValueOutOfRange},
	} {
		wire, _ := hex.DecodeString(c.wire)
		if _, err := pgcodec.ParseBinary(c.t, wire); err == nil || sqlerr.From(err).Code != c.want {
			t.Errorf("%s as %s: got %v, want %s", c.wire, c.t, err, c.want)
		}
	}
}
