package web_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gsqld/gsqld/web"
)

// upload returns the path of a new upload.
func (s testServer) upload(name, content string) string {
	s.Helper()
	return "/api/uploads/" + s.expect("POST", "/api/uploads?name="+name, content, 201, "").field(s, "id")
}

func TestUploadBecomesATable(t *testing.T) {
	dir := t.TempDir()
	s := newTestServer(t, web.Config{UploadDir: dir})
	const sheet = "Ort;\"Preis \"\"netto\"\"\";Tag\r\nKöln;1,75;31.01.2024\r\n;-2,25;01.02.2024\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sheet)
	const rows = `"rows":[["Köln","1.75","2024-01-31"],[null,"-2.25","2024-02-01"]]`
	store := func(name, content string) {
		path := s.upload(name, content)
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("%s would outlast a crash", entries[0].Name())
		}
		s.expect("POST", path+"/preview", `{}`, 200, rows)
		s.expect("POST", path+"/table", `{"table": "a\"; `+name+`"}`, 200, `"COPY 2"`)
		s.query(`TABLE "a""; `+name+`"`, 200, `{"name":"Preis \"netto\"","type":"numeric`)
		s.query(`TABLE "a""; `+name+`"`, 200, rows)
		s.expect("POST", path+"/preview", `{}`, 404, "58P01")
	}
	store("bom.csv", "\uFEFF"+sheet)
	store("utf16.txt", utf16)
	const declaredScale = `SELECT "Ort", price::numeric(5,2) AS "Preis ""netto""", "Tag" FROM "a""; bom.csv" AS sheet ("Ort", price)`
	store("t.parquet", s.withHeaders("Accept", "application/vnd.apache.parquet").query(declaredScale, 200, "").body)
}

func TestUploadCanBeRetried(t *testing.T) {
	s := newTestServer(t, web.Config{})
	s.query("CREATE TABLE taken (n int); CREATE SCHEMA other", 200, "")
	path := s.upload("days.csv", "day,n\n"+strings.Repeat("01/02/2024,1\n", 3000))
	s.expect("POST", path+"/preview", `{}`, 400, "date_order")
	s.expect("POST", path+"/preview", `{"format": "parquet"}`, 400, `days.csv`)
	s.expect("POST", path+"/preview", `{"options": {"date_order": "mdy"}}`, 200, `["2024-01-02","1"]],"truncated":true`)
	s.expect("POST", path+"/table", `{"options": {"date_order": "dmy"}}`, 400, "22023")
	s.expect("POST", path+"/table", `{"options": {"date_order": "dmy"}, "table": "taken"}`, 400, "42P07")
	s.expect("POST", path+"/table", `{"options": {"date_order": "dmy"}, "table": "taken", "schema": "other"}`, 200, "COPY 3000")
	s.query("SELECT DISTINCT day FROM other.taken", 200, `[["2024-02-01"]]`)
}

func TestUploadWithEncoding(t *testing.T) {
	s := newTestServer(t, web.Config{})
	path := s.upload("towns.csv", "town,rate\nP\xf8erov,1.5\n")
	s.expect("POST", path+"/preview", `{}`, 400, "IANA name of its encoding")
	s.expect("POST", path+"/table", `{"options": {"encoding": "windows-1250"}, "table": "towns"}`, 200, "COPY 1")
	s.query("INSERT INTO towns VALUES ('Brno', 0.04); TABLE towns", 200, `[["Přerov","1.50"],["Brno","0.04"]]`)
}

func TestUploadWithLongNames(t *testing.T) {
	s := newTestServer(t, web.Config{})
	question := strings.Repeat("é", 40)
	path := s.upload("survey.csv", question+" [a],"+question+" [b]\n1,2\n")
	names := `[{"name":"` + question[:62] + `","type":"bigint"},{"name":"` + question[:60] + `_2","type":"bigint"}],"rows":[["1","2"]]`
	s.expect("POST", path+"/preview", `{}`, 200, names)
	s.expect("POST", path+"/table", `{"table": "survey"}`, 200, "COPY 1")
	s.query("TABLE survey", 200, names)
}

func TestUploadLimits(t *testing.T) {
	s := newTestServer(t, web.Config{UploadBytes: 100})
	s.expect("POST", "/api/uploads", "a", 400, "08P01")
	s.expect("POST", "/api/uploads?name=a.csv", strings.Repeat("a", 101), 400, "54000")
	first := s.upload("a.csv", strings.Repeat("a", 100))
	s.expect("POST", "/api/uploads?name=b.csv", "a", 400, "53400")
	s.expect("DELETE", first, "", 204, "")
	for range 16 {
		s.upload("b.csv", "a")
	}
	s.expect("POST", "/api/uploads?name=b.csv", "a", 400, "53400")
}

func TestUploadBelongsToItsRole(t *testing.T) {
	s := newTestServer(t, web.Config{})
	s.query("CREATE ROLE ada LOGIN; CREATE SCHEMA closed", 200, "")
	ada := s.withBasicAuth("ada", "")
	path := ada.upload("a.csv", "n,s\n1,a\n")
	s.expect("POST", path+"/preview", `{}`, 404, "58P01")
	ada.expect("POST", path+"/table", `{"schema": "closed", "table": "t"}`, 403, "42501")
}
