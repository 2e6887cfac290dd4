package gpu_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/cuda"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/internal/testenv"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

var errInjected = errors.New("injected fault")

// spy counts what passes through a device, and can fail one call.
type spy struct {
	device.Device
	compiles, uploadedBytes, launches atomic.Int64
	// failIn counts down the calls that can fail. The one that takes it to 0 does.
	failIn     atomic.Int64
	lastShared atomic.Uint64
}

func (s *spy) maybeFail() error {
	if s.failIn.Add(-1) == 0 {
		return errInjected
	}
	return nil
}

func (s *spy) Alloc(bytes int64) (device.Ptr, error) {
	if err := s.maybeFail(); err != nil {
		return 0, err
	}
	return s.Device.Alloc(bytes)
}

func (s *spy) Compile(library, source string) ([]byte, error) {
	s.compiles.Add(1)
	if err := s.maybeFail(); err != nil {
		return nil, err
	}
	if strings.Contains(source, "zebra") {
		return nil, errors.New("a user's text is in a kernel's source")
	}
	return s.Device.Compile(library, source)
}

func (s *spy) AllocHost(bytes int) ([]byte, error) {
	if err := s.maybeFail(); err != nil {
		return nil, err
	}
	return s.Device.AllocHost(bytes)
}

func (s *spy) GetIPCHandle(ptr device.Ptr) ([]byte, error) {
	s.lastShared.Store(uint64(ptr))
	return s.Device.GetIPCHandle(ptr)
}

func (s *spy) NewStream() (device.Stream, error) {
	stream, err := s.Device.NewStream()
	return spyStream{stream, s}, err
}

type spyStream struct {
	device.Stream
	spy *spy
}

func (s spyStream) Upload(dst device.Ptr, src []byte) error {
	s.spy.uploadedBytes.Add(int64(len(src)))
	return errors.Join(s.Stream.Upload(dst, src), s.spy.maybeFail())
}

func (s spyStream) Download(dst []byte, src device.Ptr) error {
	return errors.Join(s.Stream.Download(dst, src), s.spy.maybeFail())
}

func (s spyStream) Launch(kernel device.Kernel, blocks int, args []uint64) error {
	s.spy.launches.Add(1)
	if err := s.spy.maybeFail(); err != nil {
		return err
	}
	return s.Stream.Launch(kernel, blocks, args)
}

// client is a connection under gsql.engine = gpu.
type client struct {
	*testing.T
	*spy
	engine *gpu.Engine
	url    string
	conn   *pgx.Conn
}

// onEachDevice runs a test on the host device, which also reports leaks, and on a GPU if there is one.
func onEachDevice(t *testing.T, config gpu.Config, test func(c *client)) {
	run := func(t *testing.T, dev device.Device) {
		c := &client{T: t, spy: &spy{Device: dev}}
		c.engine = testserver.Engine(t, c.spy, config)
		c.url = testserver.Start(t, session.Config{GPU: c.engine})
		test(c.newConnection())
	}
	t.Run("host", func(t *testing.T) {
		dev, err := hostdevice.Open()
		if err != nil {
			testenv.Missing(t, "g++: %v", err)
		}
		run(t, dev)
	})
	t.Run("GPU", func(t *testing.T) {
		dev, err := cuda.Open(0)
		if err != nil {
			t.Skipf("no GPU: %v", err)
		}
		run(t, dev)
	})
}

func (c client) newConnection() *client {
	conn, err := pgx.Connect(c.Context(), c.url+"&default_query_exec_mode=simple_protocol")
	if err != nil {
		c.Fatal(err)
	}
	c.Cleanup(func() { conn.Close(context.Background()) })
	c.conn = conn
	c.exec("SET gsql.engine = gpu")
	return &c
}

// query returns the last result's rows as "a|b c|d".
func (c *client) query(sql string) (string, error) {
	results, err := c.conn.PgConn().Exec(c.Context(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, string(cell))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, " "), nil
}

func (c *client) exec(sql string) string {
	c.Helper()
	got, err := c.query(sql)
	if err != nil {
		c.Fatalf("%s: %v", sql, err)
	}
	return got
}

func (c *client) expect(sql, expected string) {
	c.Helper()
	if got, err := c.query(sql); err != nil || got != expected {
		c.Errorf("%s = %q, %v; expected %q", sql, got, err, expected)
	}
}

func (c *client) expectError(sql, code string) {
	c.Helper()
	var failure *pgconn.PgError
	if got, err := c.query(sql); !errors.As(err, &failure) || failure.Code != code {
		c.Errorf("%s = %q, %v; expected error %s", sql, got, err, code)
	}
}
