package web_test

import (
	"regexp"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/test/sql/testserver"
	"github.com/gsqld/gsqld/web"
)

func TestReportsStayOutOfTheHistory(t *testing.T) {
	s := newTestServer(t, web.Config{})
	s.query("CREATE TABLE t (n int); INSERT INTO t VALUES (7)", 200, "")
	s.expect("POST", "/api/reports/tables", "", 200, `[["public","t","t","f","1","n","integer","f",`)
	s.expect("POST", "/api/reports/functions", "", 200, `["date_trunc","text, `)
	s.expect("POST", "/api/reports/monitor", "", 200, "INSERT INTO t VALUES (7)")
	s.expect("POST", "/api/reports/other", "", 400, "42704")
	s.query("SELECT count(*) FROM gsql_queries WHERE query NOT LIKE '%INSERT%' AND query NOT LIKE 'CREATE%'", 200, `[["0"]]`)
}

func TestGPUWorkIsReported(t *testing.T) {
	s := newTestServerWithEngine(t, testserver.HostEngine(t, hostdevice.Open, gpu.Config{}), web.Config{})
	s.query("CREATE TABLE t AS SELECT n, n AS unread FROM generate_series(1, 1000) n", 200, "")
	const explain = `{"sql": "EXPLAIN (ANALYZE, FORMAT JSON) SELECT sum(n) FROM t", "settings": {"gsql.engine": "gpu"}}`
	events := s.withHeaders("Accept", "application/x-ndjson").expect("POST", "/api/query", explain, 200, "").body
	tables := s.send("POST", "/api/reports/tables", "").body
	for _, check := range [][2]string{
		{events, `engine\W+gpu.*bytes_read\W+2000\b.*compile_ms.*transfer_ms`},
		{events, `"done".*"rows_read_on_gpu":100\d`},
		{tables, `"n","integer","f","\d+"\].*"unread","integer","f",null\]`},
		{s.send("POST", "/api/reports/monitor", "").body, `\[\["public","t","1","\d+"\]\]`},
	} {
		if !regexp.MustCompile(check[1]).MatchString(check[0]) {
			t.Errorf("%s does not match %s", check[0], check[1])
		}
	}
}
