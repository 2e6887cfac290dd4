// Package testserver runs gsqld inside a test's own process.
package testserver

import (
	"context"
	"log/slog"
	"net"
	"os/exec"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/internal/testenv"
	"github.com/gsqld/gsqld/pgwire"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

// Start serves an empty database on loopback until the test ends, and returns its URL.
// Its tables are in memory, unless config has a store.
func Start(t testing.TB, config session.Config) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if config.Store == nil {
		config.Store = storage.NewMemory()
	}
	if config.GPU == nil {
		config.GPUUnavailable = "the test has no GPU engine"
	}
	db := session.NewDatabase(config)
	server := pgwire.NewServer(db, warnings(t))
	served := make(chan error)
	go func() { served <- server.Serve(listener) }()
	t.Cleanup(func() {
		if err := server.Shutdown(context.Background()); err != nil {
			t.Errorf("shutting down: %v", err)
		}
		if err := <-served; err != nil {
			t.Errorf("serving: %v", err)
		}
		db.Close()
	})
	return "postgres://gsql@" + listener.Addr().String() + "/gsql?sslmode=disable"
}

// OpenDataDirectory returns a store on disk that lasts until the test ends.
func OpenDataDirectory(t testing.TB) *storage.DataDirectory {
	t.Helper()
	directory, err := storage.Open(t.TempDir(), warnings(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := directory.Close(); err != nil {
			t.Errorf("closing the data directory: %v", err)
		}
	})
	return directory
}

func warnings(t testing.TB) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
}

// Engine returns a GPU engine over dev that lasts until the test ends.
func Engine(t testing.TB, dev device.Device, config gpu.Config) *gpu.Engine {
	t.Helper()
	engine, err := gpu.New(dev, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := engine.Close(); err != nil {
			t.Errorf("closing the GPU engine: %v", err)
		}
	})
	return engine
}

// HostEngine returns a GPU engine over the device that open makes, which runs kernels on the host.
func HostEngine(t testing.TB, open func() (device.Device, error), config gpu.Config) *gpu.Engine {
	t.Helper()
	if _, err := exec.LookPath("g++"); err != nil {
		testenv.Missing(t, "g++, which compiles kernels for the host device: install the package g++")
	}
	dev, err := open()
	if err != nil {
		t.Fatal(err)
	}
	return Engine(t, dev, config)
}
