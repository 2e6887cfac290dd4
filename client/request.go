package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// MaxRows, given before a query's arguments, cuts its result off after that many rows.
type MaxRows int64

// Delivery, given before a query's arguments, says how its result gets to this process.
type Delivery int

const (
	// Auto is ByDescriptor if the server's Unix socket can be reached. If not, it is ByWire for
	// Select and ByHandle for SelectGPU.
	Auto Delivery = iota
	// ByDescriptor maps a file descriptor that the server sends over its Unix socket.
	ByDescriptor
	// ByHandle opens a CUDA IPC handle, and keeps a connection until the memory is given back.
	ByHandle
	// ByWire copies Arrow data through the SQL connection.
	ByWire
)

// request is a query to export, on the connection that will run it.
type request struct {
	conn     *pgx.Conn
	server   server
	delivery Delivery
	// arguments is the SQL between an export function's parentheses, and values its parameters.
	arguments string
	values    []any
}

func newRequest(ctx context.Context, conn *pgx.Conn, query string, args []any) (r request, err error) {
	var limit string
	var rewriter pgx.QueryRewriter
options:
	for ; len(args) > 0; args = args[1:] {
		switch option := args[0].(type) {
		case Delivery:
			r.delivery = option
		case MaxRows:
			limit = fmt.Sprintf(", max_rows => %d", option)
		case pgx.QueryRewriter:
			rewriter = option
		default:
			break options
		}
	}
	if rewriter != nil {
		if query, args, err = rewriter.RewriteQuery(ctx, conn, query, args); err != nil {
			return r, err
		}
	}
	if strings.ContainsRune(query, 0) {
		return r, errors.New("gsql: the query holds a NUL character")
	}
	// The text goes as a literal, so that the server can tell pgx the types of its parameters.
	r.arguments = quote(query)
	for i := range args {
		r.arguments += fmt.Sprintf(", $%d", i+1)
	}
	r.conn, r.values, r.arguments = conn, args, r.arguments+limit
	r.server, err = serverOf(ctx, conn)
	return r, err
}

func (r request) call(ctx context.Context, function, columns string) (pgx.Rows, error) {
	return r.conn.Query(ctx, fmt.Sprintf("SELECT %s FROM %s(%s)", columns, function, r.arguments), r.values...)
}

// quote returns a string literal. To the server, a backslash is always an ordinary character.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// The server's errors that the client acts on.
const notSupported, leaseClosed, leaseExpired = "0A000", "42704", "55000"

// sqlState returns "" unless err comes from the server.
func sqlState(err error) string {
	if serverError, ok := errors.AsType[*pgconn.PgError](err); ok {
		return serverError.Code
	}
	return ""
}
