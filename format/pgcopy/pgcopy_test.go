package pgcopy_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/format/schema"
)

const binaryHeader, binaryTrailer = "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00", "\xff\xff"

func copyFields() []column.Field {
	return []column.Field{{Name: "n", Type: column.Int4.Type()}, {Name: "s", Type: column.Text.Type()}}
}

func copyIn(t *testing.T, written string, in io.Reader) string {
	var out formattest.RowPrinter
	options, err := pgcopy.ParseOptions(pgcopy.In, formattest.ParseOptionList(written))
	if err != nil {
		return out.FormatResult(err)
	}
	loader, err := format.NewLoader(formattest.NewTable(copyFields()...), nil, options, formattest.NewEnv())
	if err != nil {
		return out.FormatResult(err)
	}
	return out.FormatResult(loader.Read(t.Context(), in, out.Emit))
}

func copyOut(t *testing.T, written string, batch *column.Batch) string {
	options, err := pgcopy.ParseOptions(pgcopy.Out, formattest.ParseOptionList(written))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w, err := format.NewWriter(t.Context(), copyFields(), options, time.UTC, func(line []byte) error {
		_, err := out.Write(line)
		return err
	})
	if err != nil || w.Write(batch) != nil || w.Close() != nil {
		t.Fatal("could not write", err)
	}
	return out.String()
}

func TestCopyFrom(t *testing.T) {
	const csv = "format=csv "
	for _, c := range []struct{ options, data, want string }{
		{"", "", ""},
		{"", "1\ta\n\\N\t\n2\t\\\\N", `1|a;~|;2|\N;`},
		{"", "1\t\\t\\101\\x42\\xz\\\t\\\n\n", "1|\tABxz\t\n;"},
		{"", "1\ta\r\n\\.\r\nignored", "1|a;"},
		{"", "1\ta\\.\n2\tb", "1|a;2|b;"},
		{"", "1\ta\\.b\n", "22P04 COPY t, line 1"},
		{"", "1\ta\n2\tb\r\n", "22P04 COPY t, line 2"},
		{"", "1\n", `22P04 COPY t, line 1: "1"`},
		{"", "1\ta\nx\tb\n", `22P02 COPY t, line 2, column n: "x"`},
		{"", "1\t\xff\n", "22021 COPY t, line 1"},
		{"", "1\t\\0\n", "22021 COPY t, line 1: \"1\t\\0\""},
		{"delimiter=| null=nil header=true", "h\nnil|\\N\n", "~|N;"},
		{"encoding=latin1", "1\t\xe9\n", "1|é;"},
		{csv, "1,\n2,\"\"\n3,a\"b,\"\"\"c\n", `1|~;2|;3|ab,"c;`},
		{csv, "1,\"a\n\\.\n\"\r\n\\.\r\n", "1|a\n\\.\n;"},
		{csv, "1,a\n2,\"b\nc\"\n3,d,e\n", `22P04 COPY t, line 4: "3,d,e"`},
		{csv, "1,\"a", `22P04 COPY t, line 1: "1,"a"`},
		{csv + `quote=' escape=\`, `1,'a\'b\\c\d'`, `1|a'b\c\d;`},
		{csv + "force_not_null=s", "1,\n", "1|;"},
		{csv + "force_null=s", "1,\"\"\n", "1|~;"},
		{csv + "header=match", "n,s\n1,a\n", "1|a;"},
		{csv + "header=match", "s,n\n", `22P04 COPY t, line 1: "s,n"`},
		{csv + "force_null=x", "", "42703"},
		{csv + "force_quote=*", "", "0A000"},
		{csv + `delimiter="`, "", "22023"},
		{csv + csv, "", "42601"},
		{"quote='", "", "0A000"},
		{"format=binary", "1\ta\n", "22P04"},
		{"format=binary", binaryHeader + "\x00\x01", "22P04 COPY t, line 1"},
		{"format=binary", binaryHeader + "\x00\x02\x3f\x00\x00\x00", "22P04 COPY t, line 1, column n"},
		{"format=binary", binaryHeader + binaryTrailer + "x", "22P04 COPY t, line 1"},
	} {
		if actual := copyIn(t, c.options, iotest.OneByteReader(strings.NewReader(c.data))); actual != c.want {
			t.Errorf("%q with (%s): got %q, expected %q", c.data, c.options, actual, c.want)
		}
	}
}

func TestReadErrorIsNotEOF(t *testing.T) {
	for options, data := range map[string]string{"": "1\ta\n", "format=binary": binaryHeader} {
		in := io.MultiReader(strings.NewReader(data), iotest.ErrReader(io.ErrUnexpectedEOF))
		if actual := copyIn(t, options, in); actual != "XX000" {
			t.Errorf("(%s): got %q", options, actual)
		}
	}
}

func makeSpecialCharacterRows(n int) *column.Batch {
	texts := []column.Value{
		column.Null(column.Text.Type()), column.TextValue(""), column.TextValue(`\N`),
		column.TextValue("a,\"b\"\r\n\\.\n\t"), column.TextValue("é"),
	}
	batch := schema.NewEmptyBatch(copyFields(), n)
	for ; batch.Rows < n; batch.Rows++ {
		batch.Columns[0].Append(column.IntValue(column.Int4, int64(batch.Rows)))
		batch.Columns[1].Append(texts[batch.Rows%len(texts)])
	}
	return batch
}

func TestCopyTo(t *testing.T) {
	for options, expected := range map[string]string{
		"":                         "0\t\\N\n1\t\n2\t\\\\N\n3\ta,\"b\"\\r\\n\\\\.\\n\\t\n",
		"format=csv header=true":   "n,s\n0,\n1,\"\"\n2,\\N\n3,\"a,\"\"b\"\"\r\n\\.\n\t\"\n",
		"format=csv force_quote=*": "\"0\",\n\"1\",\"\"\n\"2\",\"\\N\"\n\"3\",\"a,\"\"b\"\"\r\n\\.\n\t\"\n",
	} {
		if actual := copyOut(t, options, makeSpecialCharacterRows(4)); actual != expected {
			t.Errorf("(%s): got %q, expected %q", options, actual, expected)
		}
	}
}

func TestRoundTripAcrossManyReads(t *testing.T) {
	batch := makeSpecialCharacterRows(60_000)
	batch.Columns[1].Strings[4] = strings.Repeat("long\n\"", textscan.FirstReadBytes)
	var expected formattest.RowPrinter
	_ = expected.Emit(batch)
	for _, options := range []string{"", "format=csv header=true", `format=csv escape=\ null=nil`, "format=binary"} {
		if actual := copyIn(t, options, strings.NewReader(copyOut(t, options, batch))); actual != expected.String() {
			t.Errorf("(%s): read back %.80q", options, actual)
		}
	}
}

func TestFirstErrorInFileOrderIsReported(t *testing.T) {
	const good = 3*textscan.TaskRecords - 1
	data := strings.Repeat("1\ta\n", good) + strings.Repeat("x\ta\n", 2*textscan.TaskRecords) + "\r"
	if actual, expected := copyIn(t, "", strings.NewReader(data)), fmt.Sprintf(`22P02 COPY t, line %d, column n: "x"`, good+1); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}
