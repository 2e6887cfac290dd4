package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsqld/gsqld/client"
	"github.com/gsqld/gsqld/session"
)

const (
	probeRowCount = 1000
	probeQuery    = "SELECT n * n FROM numbers ORDER BY n"
	// probeTimeout kills a probe server that hangs, which also unblocks its client.
	probeTimeout = 2 * time.Minute
)

// probeServer is a temporary server in a child process, with the table numbers.
type probeServer struct {
	*client.Client
	stop func()
}

func startProbeServer(ctx context.Context, device string) (*probeServer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	data, err := os.MkdirTemp("", "gsqld-doctor")
	if err != nil {
		return nil, err
	}
	serverCtx, kill := context.WithTimeout(ctx, probeTimeout)
	server := exec.CommandContext(serverCtx, self, "--data", data, "--device", device, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")
	var log strings.Builder
	server.Stderr, server.SysProcAttr = &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	server.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { // Passwords and limits are the real server's.
		return strings.HasPrefix(setting, "GSQL_") && !strings.HasPrefix(setting, "GSQL_NVRTC=")
	})
	t := &probeServer{}
	t.stop = func() {
		if t.Client != nil {
			t.Close()
		}
		kill()
		_ = server.Wait()
		_ = os.RemoveAll(data)
	}
	if err := t.start(ctx, server); err != nil {
		t.stop()
		return nil, fmt.Errorf("%w; its log: %q", err, strings.TrimSpace(log.String()))
	}
	return t, nil
}

func (t *probeServer) start(ctx context.Context, server *exec.Cmd) error {
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		var port int
		if _, err := fmt.Sscanf(lines.Text(), "connect: psql -h 127.0.0.1 -p %d", &port); err != nil {
			continue
		}
		url := fmt.Sprintf("postgres://%s@127.0.0.1:%d/%s?sslmode=disable", session.BootstrapSuperuser, port, session.DatabaseName)
		if t.Client, err = client.Connect(ctx, url); err == nil {
			_, err = t.Exec(ctx, fmt.Sprintf("CREATE TABLE numbers AS SELECT n::bigint FROM generate_series(1, %d) n", probeRowCount))
		}
		return err
	}
	return errors.New("it did not start")
}

func (t *probeServer) readOnHost(ctx context.Context) error {
	result, err := t.Select(ctx, probeQuery, client.ByDescriptor)
	if err != nil {
		return err
	}
	return errors.Join(checkSquares(result.Record()), result.Close())
}

func (t *probeServer) runKernel(ctx context.Context) error {
	_, err := t.Exec(ctx, "SET gsql.engine = gpu; SELECT sum(n) FROM numbers; RESET gsql.engine")
	return err
}

func (t *probeServer) readOnGPU(ctx context.Context, delivery client.Delivery) error {
	result, err := t.SelectGPU(ctx, probeQuery, delivery)
	if err != nil {
		return err
	}
	view, err := result.View()
	if err == nil {
		err = errors.Join(checkSquares(view.Record()), view.Release())
	}
	return errors.Join(err, result.Close())
}

// checkSquares verifies that record holds the result of probeQuery, and releases it.
func checkSquares(record arrow.RecordBatch, err error) error {
	if err != nil {
		return err
	}
	defer record.Release()
	expected := make([]int64, probeRowCount)
	for i := range expected {
		expected[i] = int64(i+1) * int64(i+1)
	}
	if got, ok := record.Column(0).(*array.Int64); !ok || !slices.Equal(got.Int64Values(), expected) {
		return errors.New("the memory does not hold the query's result")
	}
	return nil
}
