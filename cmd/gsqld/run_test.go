package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/internal/testenv"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

// failableDevice fails permanently when its context is canceled.
type failableDevice struct {
	device.Device
	alive context.Context
}

func (d failableDevice) Alive() context.Context { return d.alive }

// serveUntilGPUFails starts a service, connects to it, and fails its GPU. It returns once that is logged.
func serveUntilGPUFails(t *testing.T, exit bool) (conn *pgx.Conn, stop func(), ended <-chan error) {
	host, err := hostdevice.Open()
	if err != nil {
		testenv.Missing(t, "the host device: "+err.Error())
	}
	alive, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	gpuEngine, err := gpu.New(failableDevice{host, alive}, gpu.Config{})
	if err != nil {
		t.Fatal(err)
	}
	db := session.NewDatabase(session.Config{Store: storage.NewMemory(), GPU: gpuEngine})
	t.Cleanup(func() { db.Close(); gpuEngine.Close() })

	output, out := io.Pipe()
	defer output.Close()
	s := service{options: testOptions(t), db: db, engine: engine{gpu: gpuEngine}, log: slog.New(slog.NewTextHandler(out, nil))}
	s.ExitOnGPUFailure = exit
	ctx, stop := context.WithCancel(t.Context())
	outcome := make(chan error, 1)
	go func() {
		outcome <- s.run(ctx, out)
		out.Close()
	}()
	lines := bufio.NewScanner(output)
	waitForLine := func(text string) []string {
		for !strings.Contains(lines.Text(), text) {
			if !lines.Scan() {
				t.Fatalf("the server ended with %v, and never said %q", <-outcome, text)
			}
		}
		return strings.Fields(lines.Text())
	}
	words := waitForLine("connect:")
	if conn, err = pgx.Connect(ctx, fmt.Sprintf("host=%s port=%s user=gsql dbname=gsql", words[3], words[5])); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	fail(errors.New("a trap"))
	waitForLine("the GPU has failed")
	return conn, stop, outcome
}

func TestExitOnGPUFailure(t *testing.T) {
	_, _, ended := serveUntilGPUFails(t, true)
	select {
	case err := <-ended:
		if !errors.Is(err, errGPUFailed) || !strings.Contains(err.Error(), "a trap") {
			t.Errorf("the server ended with %v", err)
		}
	case <-time.After(time.Minute):
		t.Error("the server goes on")
	}
}

func TestConnectionsSurviveGPUFailure(t *testing.T) {
	conn, stop, ended := serveUntilGPUFails(t, false)
	if got := queryText(t, conn, "SELECT sum(n)::text FROM generate_series(1, 1000000) AS n"); got != "500000500000" {
		t.Errorf("got %s", got)
	}
	if stop(); <-ended != nil {
		t.Error("the server did not end cleanly")
	}
}
