package web_test

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go"

	"github.com/gsqld/gsqld/web"
)

const lateErrorQuery = "SELECT n, 1 / (n - 3000000) FROM generate_series(1, 3000000) n"

func TestQuery(t *testing.T) {
	s := newTestServer(t, web.Config{})
	for _, test := range []struct {
		request  string
		status   int
		expected string
	}{
		{`{"sql": ""}`, 200, `{"results":[]}`},
		{
			`{"sql": "CREATE TABLE t (n numeric(30,2), s text); TABLE t"}`, 200,
			`{"results":[{"tag":"CREATE TABLE"},{"columns":[{"name":"n","type":"numeric(30,2)"},{"name":"s","type":"text"}],"rows":[],"tag":"SELECT 0"}]}`,
		},
		{`{"sql": "INSERT INTO t VALUES ($1, $2), ($3, $4)", "params": [9007199254740993.1, "", null, "\"é"]}`, 200, `"INSERT 0 2"`},
		{`{"sql": "BEGIN; DROP TABLE t"}`, 400, `"sqlstate":"25001"`},
		{`{"sql": "TABLE t"}`, 200, `"rows":[["9007199254740993.10",""],[null,"\"é"]]`},
		{`{"sql": "SELECT E'a\\\\\\n\\t'"}`, 200, `[["a\\\n\t"]]`},
		{`{"sql": "DROP TABLE IF EXISTS u"}`, 200, `"notices":[{"severity":"NOTICE"`},
		{`{"sql": "SELECT 'é', x"}`, 400, `"sqlstate":"42703","message":"column \"x\" does not exist","position":13}`},
		{`{"sql": "SELECT 1 / (n - 300000) FROM generate_series(1, 300000) n"}`, 200, `]}],"error":{"severity":"ERROR","sqlstate":"22012"`},
		{`{"sql": "SELECT timestamptz '2024-01-01 00:00Z'", "settings": {"TimeZone": "Asia/Tokyo"}}`, 200, `"2024-01-01 09:00:00+09"`},
		{`{"sql": "SELECT 1", "settings": {"nothing": "on"}}`, 400, `"42704"`},
		{`{"sql": "TABLE t", "max_rows": 2}`, 200, `"\"é"]],"tag":"SELECT 2"}`},
		{`{"sql": "SELECT * FROM generate_series(1, 1000000000000)", "max_rows": 2}`, 200, `"rows":[["1"],["2"]],"truncated":true}]}`},
		{
			`{"sql": "INSERT INTO t VALUES (1), (2) RETURNING n; SELECT count(*) FROM t", "max_rows": 1}`, 200,
			`"rows":[["1.00"]],"truncated":true,"tag":"INSERT 0 2"},{"columns":[{"name":"count","type":"bigint"}],"rows":[["4"]],"tag"`,
		},
		{"\uFEFF" + `{"sql": "SELECT 1"}`, 200, `[["1"]]`},
		{`{"sql": "SELECT '` + "\xe9" + `'"}`, 400, `"22021"`},
		{`{"sql": "SELECT 1"} {"sql": "SELECT 2"}`, 400, `"08P01"`},
		{`{"SQL": "SELECT 1", "sql": "SELECT $1::text, $2::text", "Params": ["", null]}`, 200, `[["",null]]`},
		{`{"sql": "SELECT $1::json[]", "params": [[{"a": 1, "a": 2}]]}`, 200, `: 2}`},
		{`{"sql": "SELECT 1", "maxRows": 1}`, 400, `unknown field \"maxRows\"`},
		{`{"sql": 1}`, 400, `unexpected number in \"sql\"`},
		{`{"sql": "SELECT $1::json", "params": [{"a": "\udc00"}]}`, 400, `"22021"`},
		{`{"sql": "SELECT 1", "max_rows": -1}`, 400, `"08P01"`},
		{`{"sql": "COPY t TO STDOUT"}`, 400, `"0A000"`},
		{`{"sql": "SELECT 2 = ANY($1), $2::int[]", "params": [[1, 2], []]}`, 200, `[["t","{}"]]`},
		{`{"sql": "SELECT unnest($1::text[])", "params": [["a\\\",{", null, "NULL", ""]]}`, 200, `[["a\\\",{"],[null],["NULL"],[""]]`},
		{`{"sql": "SELECT $1::jsonb -> 'a', $2::jsonb", "params": [{"a": 9007199254740993}, [1]]}`, 200, `[["9007199254740993","[1]"]]`},
		{`{"sql": "SELECT $1::int", "params": [[1]]}`, 400, `"22P02"`},
		{`{"sql": "SELECT 1", "params": [[1]]}`, 400, `"08P01"`},
		{`{"sql": "SELECT '\ud83d\ude00 \\ud83d'"}`, 200, `[["😀 \\ud83d"]]`},
		{`{"sql": "SELECT '\ud83d'"}`, 400, `"22021"`},
		{`{"query": "SELECT 1"}`, 400, `request: unknown field \"query\""`},
		{`{"sql": 1}`, 400, `request: unexpected number in \"sql\""`},
		{`{}`, 400, `\"sql\" is missing`},
		{``, 400, `must be a JSON object`},
		{`{"sql": "` + strings.Repeat(" ", 8<<20) + `"}`, 400, `"54000"`},
	} {
		if got := s.expect("POST", "/api/query", test.request, test.status, test.expected); !jsontext.Value(got.body).IsValid() {
			t.Errorf("%.200s: the answer is not JSON: %.400s", test.request, got.body)
		}
	}
}

func TestAcceptChoosesTheFormat(t *testing.T) {
	s := newTestServer(t, web.Config{})
	for accept, expected := range map[string]string{
		"*/*":                              "application/json",
		"text/html, */*;q=0.8":             "application/json",
		"*/*, text/csv":                    "text/csv; charset=utf-8",
		"text/*":                           "text/csv; charset=utf-8",
		"text/csv;q=0.5, application/json": "application/json",
		"TEXT/CSV; spreadsheet=true":       "text/csv; charset=utf-8; spreadsheet=true",
	} {
		if got := s.withHeaders("Accept", accept).query("SELECT 1", 200, "1").header.Get("Content-Type"); got != expected {
			t.Errorf("Accept: %s gives %s, expected %s", accept, got, expected)
		}
	}
	for _, accept := range []string{"text/html", "text/csv;q=0", "nonsense"} {
		s.withHeaders("Accept", accept).query("SELECT 1", 406, "0A000")
	}
}

func TestCSV(t *testing.T) {
	s := newTestServer(t, web.Config{})
	const values = `SELECT -1.50 AS "=n", NULL AS b, '' AS c, '=1+1' AS d, E' \t@x' AS e, 'a;=b"' AS f, interval '-1 day' AS g, '-inf'::float8 AS h`
	for accept, expected := range map[string]string{
		"text/csv": "=n,b,c,d,e,f,g,h\n" + `-1.50,,"",=1+1, ` + "\t" + `@x,"a;=b""",-1 days,-Infinity` + "\n",
		"text/csv; spreadsheet=true": "\uFEFF" + `"'=n","b","c","d","e","f","g","h"` + "\r\n" +
			`-1.50,,"","'=1+1","' ` + "\t" + `@x","a;=b""","'-1 days","'-Infinity"` + "\r\n",
	} {
		if got := s.withHeaders("Accept", accept).query(values, 200, "").body; got != expected {
			t.Errorf("%s: got %q, expected %q", accept, got, expected)
		}
	}
}

func TestFileResponseIsCompleteOrFails(t *testing.T) {
	s := newTestServer(t, web.Config{})
	csv := s.withHeaders("Accept", "text/csv")
	csv.query("CREATE TABLE t (n int)", 204, "")
	csv.query("SELECT 1 / 0", 400, `"sqlstate":"22012"`)
	csv.query("INSERT INTO t VALUES (1); TABLE t; TABLE t", 400, `"0A000"`)
	csv.query("SET TimeZone = 1; SELECT count(*) FROM t", 200, "count\n0\n")
	csv.expect("POST", "/api/query", `{"sql": "TABLE t", "max_rows": 1}`, 400, `"0A000"`)
	file := s.withHeaders("Accept", "application/vnd.apache.parquet")
	joined := s.upload("t.parquet", file.query("SELECT 1 AS n, 2 AS n, 3 AS n_2", 200, "").body)
	s.expect("POST", joined+"/preview", `{}`, 200, `"n","type":"integer"},{"name":"n_3","type":"integer"},{"name":"n_2"`)
	for _, accept := range []string{"text/csv", "application/vnd.apache.arrow.stream"} {
		got := s.withHeaders("Accept", accept).send("POST", "/api/query", sqlBody(lateErrorQuery))
		const last = "\n" + `{"error":{"severity":"ERROR","sqlstate":"22012","message":"division by zero"}}` + "\n"
		if got.bodyErr == nil || !strings.HasSuffix(got.body, last) {
			t.Errorf("%s that lacks rows ended in %q and %v", accept, got.body[max(0, len(got.body)-100):], got.bodyErr)
		}
	}
}

func TestSettingsCanBeCarriedOver(t *testing.T) {
	s := newTestServer(t, web.Config{})
	const (
		set = `SET ROLE ada; SET TimeZone = 5.5; SET search_path = "A b", public; SET app.x = 1; SET statement_timeout = 90000;
			SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY; SET LOCAL gsql.engine = cpu`
		settings = `"settings":{"TimeZone":"\u003c+05:30\u003e-05:30","app.x":"1","default_transaction_read_only":"on",` +
			`"role":"ada","search_path":"\"A b\", public","statement_timeout":"90s"}`
	)
	s.query("CREATE ROLE ada", 200, `{"results":[{"tag":"CREATE ROLE"}]}`)
	s.query(set, 200, settings)
	next := func(sql string, status int, expected string) {
		t.Helper()
		s.expect("POST", "/api/query", `{"sql": "`+sql+`", `+settings+`}`, status, expected)
	}
	next("SELECT current_user, timestamptz '2024-01-01 00:00Z'", 200, `[["ada","2024-01-01 05:30:00+05:30"]],"tag":"SELECT 1"}]}`)
	next("CREATE TEMP TABLE t (n int)", 400, "25006")
	next("RESET ALL; RESET ROLE", 200, `"settings":{}`)
	s.query("SET app.x = 1; COMMIT; BEGIN; SET app.x = 2", 400, `"settings":{"app.x":"1"}`)
	s.query("SET app.x = 1; SELECT 1 / 0", 400, `}],"error"`)
	s.query("CREATE ROLE bob LOGIN", 200, "")
	s.withBasicAuth("bob", "").expect("POST", "/api/query", `{"sql": "SELECT 1", "settings": {"role": "gsql"}}`, 403, "42501")
}

func TestArrowAndParquet(t *testing.T) {
	s := newTestServer(t, web.Config{})
	download := func(format string) *strings.Reader {
		const query = "SELECT n, 'row ' || n AS s FROM generate_series(1::bigint, 5000) n ORDER BY n DESC"
		return strings.NewReader(s.withHeaders("Accept", "application/vnd.apache."+format).query(query, 200, "").body)
	}
	stream, err := ipc.NewReader(download("arrow.stream"))
	if err != nil || !stream.Next() || stream.RecordBatch().NumRows() != 5000 || stream.RecordBatch().Column(1).(*array.String).Value(0) != "row 5000" {
		t.Errorf("the Arrow stream is wrong: %v", err)
	}
	file, err := ipc.NewFileReader(download("arrow.file"))
	if err != nil {
		t.Fatal(err)
	}
	if record, err := file.RecordBatch(0); err != nil || record.Column(0).(*array.Int64).Value(4999) != 1 {
		t.Errorf("the Arrow file is wrong: %v", err)
	}
	type row struct {
		N int64  `parquet:"n,optional"`
		S string `parquet:"s,optional"`
	}
	content := download("parquet")
	if rows, err := parquet.Read[row](content, content.Size()); err != nil || len(rows) != 5000 || rows[1] != (row{4999, "row 4999"}) {
		t.Errorf("the Parquet file is wrong: %v", err)
	}
}

func TestEvents(t *testing.T) {
	s := newTestServer(t, web.Config{}).withHeaders("Accept", "application/x-ndjson")
	body := s.expect("POST", "/api/query", `{"sql": "DROP TABLE IF EXISTS t; SELECT n FROM generate_series(1, 50000) n", "max_rows": 40000}`, 200, "").body
	var kinds []string
	rows := 0
	for line := range strings.Lines(body) {
		var event struct {
			Rows [][]string `json:"rows"`
		}
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatalf("%.200s: %v", line, err)
		}
		if kind := strings.Split(line, `"`)[1]; kind != "progress" && kind != "rows" {
			kinds = append(kinds, kind)
		}
		rows += len(event.Rows)
	}
	if got := strings.Join(kinds, " "); got != "notice tag columns truncated tag done" || rows != 40000 {
		t.Errorf("got %d rows and the events %s", rows, got)
	}
}

func TestDisconnectCancelsQuery(t *testing.T) {
	s := newTestServer(t, web.Config{})
	const endless = `{"sql": "SELECT sum(n % 7) FROM generate_series(1, 1000000000000) n", "max_rows": 10}`
	response, err := http.DefaultClient.Do(s.withHeaders("Accept", "application/x-ndjson").request("POST", "/api/query", endless))
	if err != nil {
		t.Fatal(err)
	}
	var event struct {
		Progress struct {
			Read     int64 `json:"rows_read"`
			Expected int64 `json:"rows_expected"`
		} `json:"progress"`
	}
	for lines, count := bufio.NewScanner(response.Body), 0; event.Progress.Read == 0; count++ {
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &event) != nil || count > 200 {
			t.Fatalf("no progress, but %s", lines.Text())
		}
	}
	if event.Progress.Expected < 1e12 {
		t.Errorf("%d rows are expected", event.Progress.Expected)
	}
	response.Body.Close()
	s.waitForResult("SELECT sqlstate FROM gsql_queries", "57014")
	s.waitForResult("SELECT count(*) FROM pg_stat_activity", `[["1"]]`)
}
