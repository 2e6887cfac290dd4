package main

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// In server mode, the test binary runs a garbage collection on SIGUSR1, so that tests can measure its live
// heap.
func init() {
	if os.Getenv(serverModeVariable) != "" {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGUSR1)
		go func() {
			for range signals {
				runtime.GC()
			}
		}()
	}
}

// serverProcess is a server running in a child process.
type serverProcess struct {
	*exec.Cmd
	t                      *testing.T
	data, address, console string
	password               string
	http                   *http.Transport
	// stop sends SIGTERM, and returns the log and the error of an exit status other than 0.
	stop func() (string, error)
}

func launchServer(t *testing.T, data string, flags ...string) *serverProcess {
	t.Helper()
	flags = append([]string{"--data", data, "--device", "none", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"}, flags...)
	p := &serverProcess{Cmd: exec.Command(os.Args[0], flags...), t: t, data: data}
	p.http = &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{}}
	var log strings.Builder
	p.Env, p.Stderr, p.SysProcAttr = append(os.Environ(), serverModeVariable+"=1"), &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p.stop = sync.OnceValues(func() (string, error) {
		_ = p.Process.Signal(syscall.SIGTERM)
		err := p.Wait()
		return log.String(), err
	})
	t.Cleanup(func() {
		if log, err := p.stop(); t.Failed() {
			t.Logf("the server ended with %v, and logged:\n%s", err, log)
		}
	})
	for lines := bufio.NewScanner(output); p.address == ""; {
		if !lines.Scan() {
			t.Fatal("the server did not start")
		}
		switch words := strings.Fields(lines.Text()); words[0] {
		case "console:":
			p.console = words[1]
		case "connect:":
			p.address = fmt.Sprintf("host=%s port=%s dbname=gsql user=gsql", words[3], words[5])
		}
	}
	return p
}

// newDataDirectory returns a temporary path that is short enough for a Unix socket.
func newDataDirectory(t *testing.T) string {
	parent, err := os.MkdirTemp("", "gsql")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(parent) })
	return filepath.Join(parent, "data")
}

func (p *serverProcess) get(path string) (status int, body string) {
	p.t.Helper()
	request, _ := http.NewRequestWithContext(p.t.Context(), http.MethodGet, p.console+path, nil)
	if p.password != "" {
		request.SetBasicAuth("gsql", p.password)
	}
	response, err := p.http.RoundTrip(request)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// metrics are by name, labels included.
func (p *serverProcess) metrics() map[string]float64 {
	p.t.Helper()
	status, body := p.get("metrics")
	if status != http.StatusOK {
		p.t.Fatalf("/metrics answers %d: %s", status, body)
	}
	values := map[string]float64{}
	for line := range strings.Lines(body) {
		if blank := strings.LastIndexByte(line, ' '); line[0] != '#' {
			values[line[:blank]], _ = strconv.ParseFloat(strings.TrimSpace(line[blank:]), 64)
		}
	}
	return values
}
