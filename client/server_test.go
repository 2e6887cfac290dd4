package client_test

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/gsqld/gsqld/client"
)

const binaryVariable = "GSQL_BINARY"

func TestMain(m *testing.M) {
	var err error
	switch {
	case os.Getenv(holderVariable) != "":
		err = holdLeases(os.Getenv(holderVariable))
	case os.Getenv(binaryVariable) != "":
		m.Run()
	default:
		err = buildAndRun(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "gsqld")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "gsqld")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../cmd/gsqld")
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the server, and %s names none: %w\n%s", binaryVariable, err, output)
	}
	if err := os.Setenv(binaryVariable, binary); err != nil {
		return err
	}
	m.Run()
	return nil
}

// process is a child that ends with its test.
type process struct {
	*exec.Cmd
	stderrPath string
}

// spawn returns the first match of ready in the command's output.
func spawn(t *testing.T, command *exec.Cmd, ready string) (*process, []string) {
	t.Helper()
	p := &process{Cmd: command, stderrPath: filepath.Join(t.TempDir(), "stderr")}
	stderr := must(os.Create(p.stderrPath))(t)
	defer stderr.Close()
	p.Stderr, p.SysProcAttr = stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // Also if the tests time out.
	output := must(p.StdoutPipe())(t)
	check(t, p.Start())
	t.Cleanup(func() {
		_ = p.end(syscall.SIGTERM)
		if said := p.stderr(); t.Failed() && said != "" {
			t.Logf("%s said:\n%s", p.Path, said)
		}
	})
	pattern := regexp.MustCompile(ready)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
			return p, match
		}
	}
	t.Fatalf("%s ended before it was ready", p)
	return nil, nil
}

// end returns an error unless the process exits with status 0.
func (p *process) end(signal syscall.Signal) error {
	_ = p.Process.Signal(signal)
	return p.Wait()
}

func (p *process) stderr() string {
	said, _ := os.ReadFile(p.stderrPath)
	return string(said)
}

// fixture is a server of the test's own, and a client of it.
type fixture struct {
	*testing.T
	route
	server *process
	url    string
	client *client.Client
}

func start(t *testing.T, r route, flags ...string) *fixture {
	t.Helper()
	t.Parallel()
	device := "none"
	if r.gpu {
		device = "0"
	}
	// A test's own directory may have too long a name for a Unix socket.
	data := must(os.MkdirTemp("", "gsql"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(data) })
	flags = append(flags, "--device", device, "--data", data, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")
	server, address := spawn(t, exec.Command(os.Getenv(binaryVariable), flags...), `psql -h (\S+) -p (\d+)`)
	f := &fixture{T: t, route: r, server: server, url: fmt.Sprintf("postgres://gsql@%s:%s/gsql?sslmode=disable", address[1], address[2])}
	f.reconnect("")
	f.exec("CREATE TABLE numbers AS SELECT n::bigint AS n FROM generate_series(0, 999) AS g(n)")
	return f
}

// reconnect replaces the client by one with more options in its URL.
func (f *fixture) reconnect(options string) {
	f.client = must(client.Connect(f.Context(), f.url+options))(f.T)
	f.Cleanup(f.client.Close)
}

// hideSocket makes the server look as it does from another host.
func (f *fixture) hideSocket() {
	check(f.T, os.Remove(value[string](f, "SELECT socket_path FROM gsql_server")))
}

func (f *fixture) exec(sql string) {
	f.Helper()
	must(f.client.Exec(f.Context(), sql))(f.T)
}

func value[T any](f *fixture, sql string) (result T) {
	f.Helper()
	check(f.T, f.client.QueryRow(f.Context(), sql).Scan(&result))
	return result
}

func (f *fixture) leases() int { return value[int](f, "SELECT count(*) FROM gsql_leases") }

func (f *fixture) wantLeases(want int) {
	f.Helper()
	got, bytes := f.leases(), value[int64](f, "SELECT lease_bytes FROM gsql_server")
	if got != want || (bytes == 0) != (want == 0) {
		f.Fatalf("the server has %d leases of %d bytes, want %d leases", got, bytes, want)
	}
}

func (f *fixture) await(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting until %s", what)
		}
	}
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := cmp.Or(errs...); err != nil {
		t.Fatal(err)
	}
}

func must[T any](result T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return result
	}
}
