package client

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// closeTimeout is how long the server gets to confirm that a lease is closed. After that its holder
// is cut off, which closes it too.
const closeTimeout = 30 * time.Second

// lease is the row of an export function.
type lease struct {
	layout
	id      string
	expires time.Time
}

// export calls an export function, and scans the columns that are its own into extra.
func (r request) export(ctx context.Context, function, columns string, extra ...any) (*lease, error) {
	rows, err := r.call(ctx, function, "lease_id, expires_at, size_bytes, row_count, arrow_schema, layout, "+columns)
	if err != nil {
		return nil, err
	}
	var l lease
	var schema, layout []byte
	_, err = pgx.ForEachRow(rows, append([]any{&l.id, &l.expires, &l.size, &l.rows, &schema, &layout}, extra...),
		func() error { return l.decode(schema, layout) })
	if err != nil {
		if l.id != "" {
			err = errors.Join(err, l.close(r.conn))
		}
		return nil, err
	}
	return &l, nil
}

// close gives the lease back by SQL. It takes no context, as it must also run after a cancellation.
func (l *lease) close(conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, "SELECT gsql_lease_close($1)", pgx.QueryExecModeExec, l.id)
	if conn.IsClosed() && ctx.Err() == nil {
		return nil // The lease ended with its connection.
	}
	return err
}

// keep takes the lease's connection over and renews the lease on it, until the returned function
// closes both. No query shares that connection, so none can delay a renewal or, by being canceled,
// end it under an open handle.
func (l *lease) keep(conn *pgx.Conn) (release func() error) {
	// Canceling ctx breaks the connection, so it is only for a server that does not answer.
	ctx, cutOff := context.WithCancel(context.Background())
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		l.renew(ctx, conn, stop)
	}()
	return func() error {
		defer cutOff()
		defer time.AfterFunc(closeTimeout, cutOff).Stop()
		close(stop)
		<-stopped
		defer conn.Close(ctx)
		return l.close(conn)
	}
}

// renew returns when stop is closed, or when there is no lease left to renew.
func (l *lease) renew(ctx context.Context, conn *pgx.Conn, stop <-chan struct{}) {
	const shortestPause = 10 * time.Millisecond
	for expires := l.expires; !conn.IsClosed(); {
		select {
		case <-stop:
			return
		case <-time.After(max(time.Until(expires)/3, shortestPause)):
		}
		err := conn.QueryRow(ctx, "SELECT gsql_lease_renew($1)", l.id).Scan(&expires)
		if state := sqlState(err); state == leaseClosed || state == leaseExpired {
			return
		}
	}
}
