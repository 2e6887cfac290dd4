package main

import (
	"bufio"
	"context"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// client is a connection that is made again after a timeout has closed it.
type client struct {
	url, engine string
	conn        *pgconn.PgConn
}

// readBytes is the client's buffer. pgx's own takes a system call for every 8 KiB.
const readBytes = 256 << 10

// result is a copy of every value that the server sent, without an allocation for each.
type result struct {
	columns int
	text    []byte
	// lengths is -1 for a NULL.
	lengths []int32
}

// rows returns the values in PostgreSQL's text format, in which NULL is nil.
func (r *result) rows() (rows [][][]byte) {
	values, text := make([][]byte, len(r.lengths)), r.text
	for i, length := range r.lengths {
		if length >= 0 {
			values[i], text = text[:length], text[length:]
		}
	}
	return slices.Collect(slices.Chunk(values, max(r.columns, 1)))
}

func (c *client) query(ctx context.Context, statement string) (*result, error) {
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	r, reader := &result{text: []byte{}}, c.conn.Exec(ctx, statement)
	for reader.NextResult() {
		rows := reader.ResultReader()
		for r.columns = len(rows.FieldDescriptions()); rows.NextRow(); {
			for _, value := range rows.Values() {
				length := int32(len(value))
				if value == nil {
					length = -1
				}
				r.text, r.lengths = doubling(r.text, value...), doubling(r.lengths, length)
			}
		}
	}
	return r, reader.Close()
}

// doubling is append, which would grow a long slice by only a quarter at a time.
func doubling[T any](all []T, more ...T) []T {
	if len(all)+len(more) > cap(all) {
		all = slices.Grow(all, len(all)+len(more))
	}
	return append(all, more...)
}

func (c *client) connect(ctx context.Context) error {
	if c.conn != nil && !c.conn.IsClosed() {
		return nil
	}
	config, err := pgconn.ParseConfig(c.url)
	if err != nil {
		return err
	}
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, readBytes), w)
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	c.conn = conn
	return conn.Exec(ctx, "SET gsql.engine = "+c.engine).Close()
}

func (c *client) close() {
	if c.conn != nil {
		c.conn.Close(context.Background())
	}
}
