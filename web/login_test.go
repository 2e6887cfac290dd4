package web_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/web"
)

func (s testServer) withBasicAuth(role, password string) testServer {
	return s.withHeaders("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(role+":"+password)))
}

func TestForeignHostAndOriginAreRejected(t *testing.T) {
	s := newTestServer(t, web.Config{})
	for _, test := range []struct {
		host, header, value string
		status              int
	}{
		{"localhost:8433", "Origin", "http://localhost:8433", 200},
		{"[::1]:8433", "Sec-Fetch-Site", "same-origin", 200},
		{"site.example:8433", "Origin", "http://site.example:8433", 403},
		{"127.0.0.1.example", "Accept", "*/*", 403},
		{"localhost:8433", "Origin", "http://localhost:8000", 403},
		{"localhost:8433", "Origin", "null", 403},
		{"localhost:8433", "Sec-Fetch-Site", "same-site", 403},
		{"localhost:8433", "Content-Type", "text/plain", 400},
	} {
		s.withHeaders("Host", test.host, test.header, test.value).query("SELECT 1", test.status, "")
	}
	s.withHeaders("Host", "site.example").expect("GET", "/api/session", "", 403, "42501")
	s.withHeaders("Sec-Fetch-Site", "cross-site").expect("POST", "/api/reports/tables", "", 403, "42501")
	s.expect("GET", "/api/reports/tables", "", 405, "")
	s.withHeaders("Origin", "http://site.example").expect("POST", "/api/uploads?name=a.csv", "a", 403, "42501")
}

func TestForwardedRequestNeedsPassword(t *testing.T) {
	const expected = "the request comes through a proxy"
	s := newTestServer(t, web.Config{})
	s.query("CREATE USER ada PASSWORD 'first'", 200, "")
	for _, header := range []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP"} {
		forwarded := s.withHeaders(header, "127.0.0.1")
		forwarded.query("SELECT 1", 401, expected)
		forwarded.expect("POST", "/api/login", `{}`, 401, expected)
		forwarded.withBasicAuth("ada", "first").query("SELECT 1", 200, "")
	}
	s.query("SELECT 1", 200, "") // The same connection is still trusted.
	newTestServer(t, web.Config{BehindProxy: true}).query("SELECT 1", 401, expected)

	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, "GET /api/session HTTP/1.0\r\nHost: localhost\r\n\r\n")
	if response, _ := io.ReadAll(conn); !strings.Contains(string(response), expected) {
		t.Errorf("HTTP/1.0 is answered with %s", response)
	}
}

func TestPageHasStrictContentSecurityPolicy(t *testing.T) {
	s := newTestServer(t, web.Config{})
	page := s.expect("GET", "/", "", 200, "static/console.js")
	policy := page.header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the content policy is %q", policy)
	}
	if again := s.send("GET", "/", "").header.Get("Content-Security-Policy"); again == policy {
		t.Errorf("the nonce is used twice: %s", policy)
	}
	tag := s.expect("GET", "/static/console.js", "", 200, "licenses.txt").header.Get("ETag")
	s.withHeaders("If-None-Match", tag).expect("GET", "/static/console.js", "", 304, "")
	s.expect("GET", "/static/other.js", "", 404, "")
	s.expect("GET", "/api/other", "", 404, `"sqlstate":"08P01"`)
	s.expect("HEAD", "/", "", 200, "")
}

func TestRolesAndPasswords(t *testing.T) {
	s := newTestServer(t, web.Config{})
	s.query("CREATE TABLE t (n int); CREATE ROLE ada LOGIN PASSWORD 'first'; ALTER ROLE gsql PASSWORD 'root'", 200, "")
	s.query("SELECT 1", 401, "28P01")
	s.expect("POST", "/api/uploads?name=a.csv", "a", 401, "28P01")
	s.expect("GET", "/", "", 200, "console.js")
	s.withBasicAuth("ada", "wrong").query("SELECT 1", 401, "28P01")
	s.withBasicAuth("ada", "first").query("TABLE t", 403, "42501")
	s.withBasicAuth("ada", "first").withHeaders("Host", "db.example").query("SELECT current_user", 200, `[["ada"]]`)

	s.expect("POST", "/api/login", `{"role": "ada", "password": "wrong"}`, 401, "28P01")
	logIn := func() testServer {
		return s.withHeaders("Authorization", "Bearer "+s.send("POST", "/api/login", `{"role": "ada", "password": "first"}`).field(t, "token"))
	}
	loggedOut, loggedIn := logIn(), logIn()
	loggedOut.expect("POST", "/api/logout", "", 204, "")
	loggedOut.query("SELECT 1", 401, "28000")
	loggedIn.expect("GET", "/api/session", "", 200, `"role":"ada"`)

	root := s.withBasicAuth("gsql", "root")
	root.query("ALTER ROLE ada CONNECTION LIMIT 0", 200, "")
	loggedIn.query("SELECT 1", 503, "53300")
	root.query("ALTER ROLE ada PASSWORD 'second'", 200, "")
	loggedIn.expect("GET", "/api/session", "", 401, "28000")
}
