package main

import (
	"crypto/x509"
	"encoding/json"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gsqld/gsqld/internal/testenv"
)

func TestTLSPasswordsMetricsAndJSONLog(t *testing.T) {
	t.Parallel()
	certificate, key := testenv.Certificate(t)
	p := launchServer(t, newDataDirectory(t), "--password-file", writePasswordFile(t), "--tls-cert", certificate, "--tls-key", key, "--log-format", "json", "--log-level", "debug")
	p.trustCertificate(certificate)

	if _, err := pgx.Connect(t.Context(), p.address+" password=guess sslmode=require"); err == nil {
		t.Error("a wrong password is accepted")
	}
	conn := dial(t, p.address+" password=hunter2 sslmode=verify-full sslrootcert="+certificate)
	_, err := conn.Exec(t.Context(), `CREATE USER ada PASSWORD 'hunter3'; CREATE TABLE t AS SELECT generate_series(1, 100000);
		GRANT SELECT ON t TO ada; SELECT * FROM gsql_export_host('TABLE t'); TABLE gsql_devices; TABLE gsql_resident_columns`)
	if err != nil {
		t.Fatal(err)
	}
	if status, body := p.get("healthz"); status != http.StatusOK || body != `{"status":"ok","engine":"cpu"}`+"\n" {
		t.Errorf("/healthz answers %d: %s", status, body)
	}
	if status, _ := p.get("metrics"); status != http.StatusUnauthorized {
		t.Errorf("/metrics without a password answers %d", status)
	}
	p.password = "hunter2"
	metrics := p.metrics()
	for _, name := range []string{`gsql_sessions{state="idle"}`, "gsql_sessions_refused_total", "gsql_leases", `gsql_statement_duration_seconds_count{engine="cpu"}`} {
		if metrics[name] != 1 {
			t.Errorf("%s is %v, expected 1", name, metrics[name])
		}
	}
	checkDataDirectoryIsPrivate(t, p.data)

	log, err := p.stop()
	if err != nil || strings.Contains(log, "hunter") || !strings.Contains(log, `"msg":"refused a session","role":"gsql"`) {
		t.Errorf("the server ended with %v", err)
	}
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("the log has the line %s", line)
		}
	}

	restarted := launchServer(t, p.data)
	if _, err := pgx.Connect(t.Context(), restarted.address); err == nil {
		t.Error("a restart forgot the password")
	}
	if _, err := dial(t, restarted.address+" user=ada password=hunter3").Exec(t.Context(), "SELECT count(*) FROM t"); err != nil {
		t.Error(err)
	}
}

// checkDataDirectoryIsPrivate checks that no file under data contains a password or is accessible to other
// users.
func checkDataDirectoryIsPrivate(t *testing.T, data string) {
	err := filepath.Walk(data, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		// The lease socket is protected by the mode of its directory.
		if info.Mode().Perm()&0o077 != 0 && filepath.Base(filepath.Dir(path)) != "ipc" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		if info.Mode().IsRegular() {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), "hunter") {
				t.Errorf("%s holds a password", path)
			}
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

// writePasswordFile returns the path of a file with the password hunter2, as a Windows editor saves it.
func writePasswordFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(path, []byte("\uFEFFhunter2\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// trustCertificate makes p's HTTP client verify the server by a PEM file, and returns the file's content.
func (p *serverProcess) trustCertificate(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		p.t.Fatal(err)
	}
	p.http.TLSClientConfig.RootCAs = x509.NewCertPool()
	p.http.TLSClientConfig.RootCAs.AppendCertsFromPEM(content)
	return string(content)
}

func TestOtherOSUserNeedsPassword(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can run a client as another OS user")
	}
	for _, tool := range []string{"psql", "curl"} {
		if _, err := exec.LookPath(tool); err != nil {
			testenv.Missing(t, tool)
		}
	}
	t.Parallel()
	p := launchServer(t, newDataDirectory(t))
	const otherUID, refusal = 65534, "only the server's OS user and root may log in without a password (the client has UID 65534"
	expectOutput := func(uid uint32, expected, program string, args ...string) {
		t.Helper()
		client := exec.CommandContext(t.Context(), program, args...)
		client.Dir, client.Env = "/", []string{"HOME=/nonexistent"}
		client.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
		if output, err := client.CombinedOutput(); !strings.Contains(string(output), expected) {
			t.Errorf("%s %q as UID %d: got %q (%v), expected %q", program, args, uid, output, err, expected)
		}
	}
	expectOutput(0, "CREATE ROLE", "psql", p.address, "-c", "CREATE USER ada PASSWORD 'hunter3'")
	expectOutput(0, `"role":"gsql"`, "curl", p.console+"api/session")
	expectOutput(otherUID, refusal, "psql", p.address, "-c", "SELECT 1")
	expectOutput(otherUID, refusal, "curl", p.console+"metrics")
	expectOutput(otherUID, refusal, "curl", p.console+"api/query", "--json", `{"sql": "SELECT 1"}`)
	expectOutput(otherUID, refusal, "curl", p.console+"api/login", "--json", `{}`)
	expectOutput(otherUID, `"status":"ok"`, "curl", p.console+"healthz")
	expectOutput(otherUID, "ADA", "psql", p.address+" user=ada password=hunter3", "-c", "SELECT upper(current_user)")
	expectOutput(otherUID, `"role":"ada"`, "curl", "--user", "ada:hunter3", p.console+"api/session")
}

func TestGeneratedCertificateBeyondLoopback(t *testing.T) {
	t.Parallel()
	data, passwordFile := newDataDirectory(t), writePasswordFile(t)
	certificatePath := filepath.Join(data, generatedCertificateFile)
	var certificates []string
	for range 2 {
		p := launchServer(t, data, "--password-file", passwordFile, "--listen", ":0", "--http", ":0")
		certificates = append(certificates, p.trustCertificate(certificatePath))
		if p.password = "hunter2"; !strings.HasPrefix(p.console, "https://") || p.metrics()["gsql_sessions_refused_total"] != 0 {
			t.Errorf("the console is at %s", p.console)
		}
		dial(t, p.address+" password=hunter2 channel_binding=require sslmode=verify-full sslrootcert="+certificatePath)
		p.console = strings.Replace(p.console, "https", "http", 1)
		if status, body := p.get("api/session"); status != http.StatusBadRequest {
			t.Errorf("plain HTTP is answered with %d: %s", status, body)
		}
		checkDataDirectoryIsPrivate(t, data)
		if _, err := p.stop(); err != nil {
			t.Fatal(err)
		}
	}
	if certificates[0] != certificates[1] {
		t.Error("a restart replaced the certificate")
	}
}

func TestGeneratedCertificateIsRenewedBeforeExpiry(t *testing.T) {
	o := options{Data: t.TempDir(), HTTP: "db.example:8433"}
	for _, now := range []time.Time{time.Now(), time.Now().Add(certificateLifetime - time.Hour)} {
		certificate, err := loadGeneratedCertificate(o, now, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		if err := certificate.Leaf.VerifyHostname("db.example"); err != nil || certificate.Leaf.NotAfter.Sub(now) < certificateRenewalMargin {
			t.Errorf("at %v, the certificate expires at %v: %v", now, certificate.Leaf.NotAfter, err)
		}
	}
}

func TestPlaintextHTTPAlwaysNeedsPassword(t *testing.T) {
	t.Parallel()
	p := launchServer(t, newDataDirectory(t), "--password-file", writePasswordFile(t), "--http", ":0", "--http-plaintext")
	p.password = "hunter2"
	if status, body := p.get("api/session"); status != http.StatusOK || !strings.HasPrefix(p.console, "http://") {
		t.Errorf("%s answers %d: %s", p.console, status, body)
	}
	if _, err := dial(t, p.address+" password=hunter2").Exec(t.Context(), "ALTER ROLE gsql PASSWORD NULL"); err != nil {
		t.Fatal(err)
	}
	p.password = ""
	if status, body := p.get("api/session"); status != http.StatusUnauthorized {
		t.Errorf("a request without a password is answered with %d: %s", status, body)
	}
}
