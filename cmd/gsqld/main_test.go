package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func parseOptions(t *testing.T, args string, variables map[string]string) (options, error) {
	for name, value := range variables {
		t.Setenv(name, value)
	}
	var commands commandLine
	_, err := parseCommandLine(&commands, strings.Fields(args))
	return commands.Serve, err
}

func TestFlagsOverrideEnvironment(t *testing.T) {
	got, err := parseOptions(t, "--device none --memory 1.5GB", map[string]string{"GSQL_DEVICE": "1", "GSQL_GPU_MEMORY": "512MiB", "GSQL_DATA": "d", "GSQL_LEASE_COUNT": ""})
	expected := options{Data: "d", Listen: "127.0.0.1:5433", HTTP: "127.0.0.1:8433", Device: noDevice, GPUMemory: 512 << 20, Memory: 3 << 29, LeaseCount: 4096,
		MaxConnections: 1000, LogFormat: "text"}
	if err != nil || got != expected {
		t.Errorf("got %+v, %v, expected %+v", got, err, expected)
	}
}

func TestBadOptions(t *testing.T) {
	for _, args := range []string{"--device -1", "--memory 0", "--memory 1XB", "--gpu-memory NaN", "--import-dir main.go", "--log-format xml", "--nothing", "stray"} {
		if _, err := parseOptions(t, args, nil); err == nil {
			t.Errorf("%s is accepted", args)
		}
	}
	if _, err := parseOptions(t, "", map[string]string{"GSQL_MEMORY": "lots"}); err == nil || !strings.Contains(err.Error(), "GSQL_MEMORY") {
		t.Errorf("got %v, expected the variable's name", err)
	}
}

func testOptions(t *testing.T) options {
	return options{Data: filepath.Join(t.TempDir(), "data"), Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", Device: noDevice}
}

func TestStartupIsRefused(t *testing.T) {
	for expected, change := range map[string]func(*options){
		"--listen :0 is not a loopback":      func(o *options) { o.Listen = ":0" },
		"--http 0.0.0.0:0 is not a loopback": func(o *options) { o.HTTP = "0.0.0.0:0" },
		"--http-plaintext is for a proxy":    func(o *options) { o.HTTPPlaintext = true },
		"go together":                        func(o *options) { o.TLSCert = "main.go" },
		"--tls-cert main.go":                 func(o *options) { o.TLSCert, o.TLSKey = "main.go", "main.go" },
		"--password-file":                    func(o *options) { o.PasswordFile = os.DevNull },
		"--device 9999":                      func(o *options) { o.Device = "9999" },
	} {
		o := testOptions(t)
		change(&o)
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if err := run(stopped, o, io.Discard, slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestImportDirHoldsNoPrivateFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.MkdirAll("files/inner", 0o700), os.Symlink("files/inner", "link")); err != nil {
		t.Fatal(err)
	}
	for args, expected := range map[string]string{
		"--import-dir .":                             "contains --data",
		"--import-dir files --data files":            "contains --data",
		"--import-dir files --data link/new/data":    "contains --data",
		"--import-dir link --data files/inner/data":  "contains --data",
		"--import-dir files --password-file files/p": "contains --password-file",
		"--import-dir files --tls-key link/key":      "contains --tls-key",
		"--import-dir files --data files2":           "<nil>",
	} {
		o, err := parseOptions(t, args+" --device none --listen 127.0.0.1:0 --http 127.0.0.1:0", nil)
		if err != nil {
			t.Fatal(err)
		}
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if err := run(stopped, o, io.Discard, slog.New(slog.DiscardHandler)); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("%s: got %v, expected %q", args, err, expected)
		}
	}
}

func TestServesTheSampleAndStops(t *testing.T) {
	o := testOptions(t)
	o.Sample = true
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- run(ctx, o, out, slog.New(slog.DiscardHandler))
		_ = out.Close()
	}()
	startupLines := map[string]string{}
	for lines := bufio.NewScanner(output); startupLines["connect"] == ""; {
		if !lines.Scan() {
			t.Fatal(<-done)
		}
		topic, text, _ := strings.Cut(lines.Text(), ":")
		startupLines[topic] = strings.TrimSpace(text)
	}
	if !strings.HasPrefix(startupLines["engine"], "CPU") || !strings.Contains(startupLines["no GPU"], "--device none") {
		t.Errorf("start-up said %v", startupLines)
	}
	if info, err := os.Stat(o.Data); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the data directory is %v, %v", info, err)
	}

	psql := strings.Fields(startupLines["connect"])
	conn, err := pgx.Connect(ctx, "host="+psql[2]+" port="+psql[4]+" user=gsql dbname=gsql")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	var orders int
	err = conn.QueryRow(ctx, `SELECT count(*) FROM orders
		JOIN customers c ON c.id = customer_id JOIN products p ON p.id = product_id`).Scan(&orders)
	if err != nil || orders != 200000 {
		t.Errorf("got %d orders, %v", orders, err)
	}
	response, err := http.Get(startupLines["console"])
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("the console answers %v, %v", response, err)
	}
	_ = response.Body.Close()

	stop()
	if err := <-done; err != nil {
		t.Error(err)
	}
}
