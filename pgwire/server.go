// Package pgwire implements the server side of PostgreSQL's wire protocol, versions 3.0 to 3.2: startup, TLS,
// SCRAM authentication, the simple and extended query protocols, COPY and cancellation. It translates messages
// into calls on a session.Session and never parses SQL.
//
// One goroutine serves each connection. Other goroutines only cancel its statement or terminate it, through
// cancelState. Output is buffered until ReadyForQuery, a Flush or flushBytes. Rows are streamed, so a slow
// client applies backpressure to its query.
package pgwire

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/session"
)

const (
	// acceptRetryDelay is the delay after a failed accept, which usually means that no file descriptor is
	// free.
	acceptRetryDelay = 100 * time.Millisecond
	// maxUnauthenticatedConns limits the connections in startup. A new one evicts the oldest, so that idle
	// connections cannot block logins.
	maxUnauthenticatedConns = 1024
	// disconnectPollInterval is how often busy connections are checked for a client disconnect.
	disconnectPollInterval = time.Second
)

// Server serves one database to any number of connections.
type Server struct {
	db  *session.Database
	log *slog.Logger
	// certificate is nil without TLS.
	certificate *tls.Certificate
	// requireTLS refuses clients on other hosts that do not use TLS.
	requireTLS bool

	// draining is canceled when Shutdown begins, and running when Shutdown's context ends.
	draining, running     context.Context
	beginDrain, cancelAll context.CancelFunc

	mu sync.Mutex
	// unauthenticated holds the connections without a session, oldest first, and byPID the others.
	unauthenticated []*conn
	byPID           map[uint32]*conn
	active          sync.WaitGroup
}

// NewServer returns a server that has no listener yet.
func NewServer(db *session.Database, log *slog.Logger) *Server {
	s := &Server{db: db, log: log, byPID: map[uint32]*conn{}}
	s.draining, s.beginDrain = context.WithCancel(context.Background())
	running, halt := context.WithCancelCause(context.Background())
	s.running, s.cancelAll = running, func() { halt(monitor.NewAdminShutdownError()) }
	return s
}

// OfferTLS lets all clients use TLS. It must be called before Serve, and certificate.Leaf must be set.
func (s *Server) OfferTLS(certificate *tls.Certificate) { s.certificate = certificate }

// RequireTLS is OfferTLS, and also requires TLS of clients on other hosts.
func (s *Server) RequireTLS(certificate *tls.Certificate) {
	s.certificate, s.requireTLS = certificate, true
}

// Serve accepts connections until Shutdown, and then closes the listener and returns nil.
func (s *Server) Serve(listener net.Listener) error {
	defer context.AfterFunc(s.draining, func() { _ = listener.Close() })()
	go s.pollDisconnects()
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			s.startConn(socket)
		case s.draining.Err() != nil:
			return nil //nolint:nilerr // Shutdown closed the listener.
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			s.log.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptRetryDelay)
		}
	}
}

func (s *Server) startConn(socket net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining.Err() != nil {
		_ = socket.Close()
		return
	}
	if len(s.unauthenticated) == maxUnauthenticatedConns {
		s.unauthenticated[0].terminate(sqlerr.New(sqlerr.TooManyConnections, "more than %d connections have yet to log in", maxUnauthenticatedConns))
		s.unauthenticated = slices.Delete(s.unauthenticated, 0, 1)
	}
	c := newConn(s, socket)
	s.unauthenticated = append(s.unauthenticated, c)
	s.active.Go(func() {
		c.serve()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unregisterLocked(c)
	})
}

// unregisterLocked removes c from the server. The caller holds s.mu.
func (s *Server) unregisterLocked(c *conn) {
	s.unauthenticated = slices.DeleteFunc(s.unauthenticated, func(other *conn) bool { return other == c })
	delete(s.byPID, c.pid)
}

// registerSession moves c from unauthenticated to byPID.
func (s *Server) registerSession(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unregisterLocked(c)
	c.pid = uint32(c.session.PID())
	s.byPID[c.pid] = c
}

func (s *Server) listConns() []*conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.AppendSeq(slices.Clone(s.unauthenticated), maps.Values(s.byPID))
}

// pollDisconnects terminates busy connections whose client has been disconnected for a whole
// disconnectPollInterval. The delay lets a short request that was sent just before the close complete.
func (s *Server) pollDisconnects() {
	ticker := time.NewTicker(disconnectPollInterval)
	defer ticker.Stop()
	var disconnected []*conn
	for {
		select {
		case <-s.running.Done():
			return
		case <-ticker.C:
		}
		for _, c := range disconnected {
			c.terminate(io.EOF)
		}
		disconnected = slices.DeleteFunc(s.listConns(), func(c *conn) bool { return c.isIdle() || !c.socket.isPeerClosed() })
	}
}

// Shutdown closes each connection after its current request. If ctx ends first, it cancels the running
// statements and returns ctx's error. No session is open when it returns.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.beginDrain()
	s.mu.Unlock()
	for _, c := range s.listConns() {
		c.wakeIfIdle()
	}

	defer s.cancelAll()
	stopCancelAll := context.AfterFunc(ctx, s.cancelAll)
	s.active.Wait()
	if !stopCancelAll() {
		return ctx.Err()
	}
	return nil
}

// handleCancelRequest cancels the statement of request.ProcessID if the request has its cancel key.
func (s *Server) handleCancelRequest(request *pgproto3.CancelRequest) {
	s.mu.Lock()
	c := s.byPID[request.ProcessID]
	s.mu.Unlock()
	if c != nil && subtle.ConstantTimeCompare(c.cancelKey, request.SecretKey) == 1 {
		c.cancelStatement()
	}
}
