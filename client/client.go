// Package client gets results from gsqld without copying them: as Arrow records over shared memory,
// or as pointers into the GPU's memory. Everything else is pgx.
//
// A result has a lease on memory of the server's. Close bars new access to it, and gives the memory
// back at once unless a record or a view of it is still held; then releasing the last one does.
// Every type is safe for concurrent use.
package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/gsqld/gsqld/client/internal/cuda"
)

// ErrNoGPU is wrapped by the errors that say why this process cannot share a GPU with the server.
var ErrNoGPU = errors.New("gsql: no GPU is shared with the server")

// Client is a pool of connections. Closing it leaves open results, records and views as they are.
type Client struct {
	*pgxpool.Pool

	mu      sync.Mutex
	devices map[string]cuda.Device
}

// Connect takes a connection string as pgxpool does, such as postgres://gsql@127.0.0.1:5433/gsql.
func Connect(ctx context.Context, connString string) (*Client, error) {
	pool, err := pgxpool.New(ctx, connString)
	if err != nil {
		return nil, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	return New(pool), nil
}

// New returns a client that uses the pool.
func New(pool *pgxpool.Pool) *Client {
	return &Client{Pool: pool, devices: map[string]cuda.Device{}}
}

// server is what can be shared with the other end of a connection.
type server struct {
	deviceUUID string
	// socketErr says why this process cannot get descriptors, if it cannot.
	socketErr error
}

// serverOf asks once for each connection, since the next one may reach a restarted server.
func serverOf(ctx context.Context, conn *pgx.Conn) (server, error) {
	const key = "gsql.server"
	s, known := conn.PgConn().CustomData()[key].(server)
	if known {
		return s, nil
	}
	var socketPath string
	err := conn.QueryRow(ctx, "SELECT coalesce(device_uuid, ''), coalesce(socket_path, '') FROM gsql_server", pgx.QueryExecModeExec).
		Scan(&s.deviceUUID, &socketPath)
	if err != nil {
		return s, err
	}
	var socket *net.UnixConn
	if socket, s.socketErr = dial(ctx, socketPath); s.socketErr == nil {
		_ = socket.Close()
	} else if ctx.Err() != nil {
		return s, ctx.Err()
	}
	conn.PgConn().CustomData()[key] = s
	return s, nil
}

// deviceOf returns the server's GPU as this process sees it.
func (c *Client) deviceOf(s server) (cuda.Device, error) {
	if s.deviceUUID == "" {
		return nil, fmt.Errorf("%w: the server runs without one; Select and LoadTable use host memory", ErrNoGPU)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.devices[s.deviceUUID] == nil {
		device, err := cuda.Open(s.deviceUUID)
		if err != nil {
			return nil, fmt.Errorf("%w: cannot open %s: %w", ErrNoGPU, s.deviceUUID, err)
		}
		c.devices[s.deviceUUID] = device
	}
	return c.devices[s.deviceUUID], nil
}
