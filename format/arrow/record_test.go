package arrow

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// roundTripStream writes values, and a NULL, as two batches, and returns what the library reads back.
func roundTripStream(t *testing.T, typ column.Type, texts string) string {
	v := column.VectorOf(typ, column.Null(typ))
	for text := range strings.SplitSeq(texts, "|") {
		value, err := pgcodec.Parse(typ, text, time.UTC)
		if err != nil {
			t.Fatal(err)
		}
		v.Append(value)
	}
	var stream strings.Builder
	w := NewStreamWriter([]column.Field{{Name: "c", Type: typ}}, func(chunk string) error {
		_, err := stream.WriteString(chunk)
		return err
	})
	batch := &column.Batch{Rows: v.Len(), Columns: []*column.Vector{v}}
	if err := cmp.Or(w.Write(t.Context(), batch.Slice(0, 1)), w.Write(t.Context(), batch.Slice(1, v.Len())), w.Close(t.Context())); err != nil {
		return string(sqlerr.From(err).Code)
	}
	reader, err := ipc.NewReader(strings.NewReader(stream.String()))
	if err != nil || !reader.Next() {
		t.Fatalf("%s: no record: %v", typ, err)
	}
	read := reader.RecordBatch().Column(0)
	values, err := read.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return read.DataType().Name() + " " + strings.ReplaceAll(string(values), "\n", "")
}

func TestStreamedTypes(t *testing.T) {
	for _, c := range []struct {
		kind        column.TypeID
		texts, want string
	}{
		{column.Float4.Array(), "{1.5,NULL}|{}|[0:0]={2}", "list [null,[1.5,null],[],[2]]"},
		{column.Text.Array(), `{é,""}`, `list [null,["é",""]]`},
		{column.Text.Array(), "{}", "list [null,[]]"},
		{column.Bool.Array(), "{t,f}", "list [null,[true,false]]"},
		{column.Int2Vector, "1 2", "list [null,[1,2]]"},
		{column.Time, "01:02:03.5", `time64 [null,"01:02:03.5"]`},
		{column.Time, "24:00", "22008"},
		{column.OID, "4294967295", "int64 [null,4294967295]"},
		{column.UUID, "A0EEBC999C0B4EF8BB6D6BB9BD380A11", `utf8 [null,"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"]`},
		{column.JSONB, "[1,2]", `utf8 [null,"[1, 2]"]`},
		{column.RegClass, "1259", "0A000"},
		{column.InternalChar.Array(), "{r}", "0A000"},
	} {
		if actual := roundTripStream(t, c.kind.Type(), c.texts); actual != c.want {
			t.Errorf("%s %s: got %s, expected %s", c.kind, c.texts, actual, c.want)
		}
	}
}

func TestEveryTypeIsLaidOutOrRejected(t *testing.T) {
	for _, k := range column.AllTypeIDs()[1:] {
		fields := []column.Field{{Name: "c", Type: k.Type()}}
		refused := k.Element().IsOIDAlias() || k.Element() == column.InternalChar
		if err := CheckLayout(fields); (err != nil) != refused || err == nil && Measure(fields, nil).Columns[0].arrowType == nil {
			t.Errorf("%s: error %v", k, err)
		}
	}
}
