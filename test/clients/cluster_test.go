package clienttest

import (
	"fmt"
	"net"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gsqld/gsqld/test/sql/testserver"
)

// cluster is a PostgreSQL on loopback. JDBC cannot use a Unix socket.
type cluster struct {
	port      int
	databases atomic.Int32
}

func startCluster(t *testing.T) *cluster {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c := &cluster{port: listener.Addr().(*net.TCPAddr).Port}
	listener.Close()
	testserver.PostgreSQL(t, fmt.Sprintf("-h 127.0.0.1 -p %d", c.port))
	// No role of gsqld has these.
	execute(t, connect(t, c.url("postgres")), "ALTER ROLE gsql NOREPLICATION NOBYPASSRLS")
	return c
}

func (c *cluster) url(database string) string {
	return fmt.Sprintf("postgres://gsql@127.0.0.1:%d/%s?sslmode=disable", c.port, database)
}

// newDatabase returns the URL of an empty database.
func (c *cluster) newDatabase(t *testing.T) string {
	name := fmt.Sprintf("test%d", c.databases.Add(1))
	execute(t, connect(t, c.url("postgres")), "CREATE DATABASE "+name)
	return c.url(name)
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(t.Context()) })
	return conn
}

func execute(t *testing.T, conn *pgx.Conn, text string) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), text); err != nil {
		t.Fatal(err)
	}
}
