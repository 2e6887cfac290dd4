package web_test

import (
	"encoding/json/v2"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
	"github.com/gsqld/gsqld/web"
)

// testServer is a server on an empty database, with the headers to send in each request.
type testServer struct {
	*testing.T
	url     string
	headers []string
}

func newTestServer(t *testing.T, config web.Config) testServer {
	return newTestServerWithEngine(t, nil, config)
}

func newTestServerWithEngine(t *testing.T, engine *gpu.Engine, config web.Config) testServer {
	return serveDatabase(t, session.NewDatabase(session.Config{Store: storage.NewMemory(), GPU: engine}), config)
}

func serveDatabase(t *testing.T, db *session.Database, config web.Config) testServer {
	t.Cleanup(db.Close)
	handler := web.New(db, config)
	t.Cleanup(handler.Close)
	server := httptest.NewUnstartedServer(handler)
	server.Config.ConnContext = web.ConnContext
	server.Start()
	t.Cleanup(server.Close)
	return testServer{t, server.URL, []string{"Content-Type", "application/json"}}
}

// withHeaders returns a copy of s with additional headers, given as alternating names and values.
func (s testServer) withHeaders(headers ...string) testServer {
	s.headers = append(append([]string{}, s.headers...), headers...)
	return s
}

func (s testServer) request(method, path, body string) *http.Request {
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	for i := 0; i < len(s.headers); i += 2 {
		request.Header.Set(s.headers[i], s.headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	return request
}

type testResponse struct {
	status int
	header http.Header
	body   string
	// bodyErr is the error that ended the body, if one did.
	bodyErr error
}

func (s testServer) send(method, path, body string) testResponse {
	s.Helper()
	response, err := http.DefaultClient.Do(s.request(method, path, body))
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return testResponse{response.StatusCode, response.Header, string(content), err}
}

// expect sends a request and checks that the response has status and contains expected.
func (s testServer) expect(method, path, body string, status int, expected string) testResponse {
	s.Helper()
	got := s.send(method, path, body)
	if got.status != status || !strings.Contains(got.body, expected) || got.bodyErr != nil {
		s.Errorf("%s %.200s %v: got %d %.400q (%v), expected %d with %q", path, body, s.headers[2:], got.status, got.body, got.bodyErr, status, expected)
	}
	return got
}

func (s testServer) query(sql string, status int, expected string) testResponse {
	s.Helper()
	return s.expect("POST", "/api/query", sqlBody(sql), status, expected)
}

// waitForResult repeats sql until the response contains expected.
func (s testServer) waitForResult(sql, expected string) {
	s.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		if got := s.send("POST", "/api/query", sqlBody(sql)).body; strings.Contains(got, expected) {
			return
		} else if time.Now().After(deadline) {
			s.Fatalf("%s: got %s, expected %s", sql, got, expected)
		}
	}
}

func sqlBody(sql string) string {
	body, _ := json.Marshal(map[string]string{"sql": sql})
	return string(body)
}

func (a testResponse) field(t testing.TB, name string) string {
	t.Helper()
	var object map[string]string
	if err := json.Unmarshal([]byte(a.body), &object); err != nil || object[name] == "" {
		t.Fatalf("%s has no %s: %v", a.body, name, err)
	}
	return object[name]
}
