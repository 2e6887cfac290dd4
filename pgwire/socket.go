package pgwire

import (
	"context"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// shutdownWriteTimeout is how long each write waits for the client once the connection is ending.
const shutdownWriteTimeout = time.Second

// cancelableSocket is a socket whose reads and writes stop blocking when the current statement is canceled.
// It is layered below TLS, which is unusable after a failed write.
type cancelableSocket struct {
	net.Conn
	// getStatementContext returns the context of the running statement, or nil.
	getStatementContext func() context.Context
	// unsent is the output of a canceled statement. It is sent before the next write.
	unsent       []byte
	shuttingDown atomic.Bool
}

// beginShutdown interrupts a read, and sets a timeout on all later writes. Any goroutine may call it. The socket stays
// open, because the session may be slow to close, and the client is told why only after that.
func (s *cancelableSocket) beginShutdown() {
	s.shuttingDown.Store(true)
	_ = s.SetReadDeadline(time.Now())
	_ = s.SetWriteDeadline(time.Now().Add(shutdownWriteTimeout))
}

// Read returns os.ErrDeadlineExceeded when the statement is canceled, and can then be retried.
func (s *cancelableSocket) Read(p []byte) (int, error) {
	defer s.expireOnCancel(s.SetReadDeadline)()
	return s.Conn.Read(p)
}

// Write buffers the unsent bytes once the statement is canceled, so that no message is truncated.
func (s *cancelableSocket) Write(p []byte) (int, error) {
	data := p
	if len(s.unsent) > 0 || s.isCanceled() {
		s.unsent = append(s.unsent, p...)
		if s.isCanceled() {
			return len(p), nil
		}
		data, s.unsent = s.unsent, nil
	}
	if s.shuttingDown.Load() {
		_ = s.SetWriteDeadline(time.Now().Add(shutdownWriteTimeout))
	}
	defer s.expireOnCancel(s.SetWriteDeadline)()
	sent, err := s.Conn.Write(data)
	if errors.Is(err, os.ErrDeadlineExceeded) && s.isCanceled() {
		s.unsent, err = append(s.unsent, data[sent:]...), nil
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (s *cancelableSocket) isCanceled() bool {
	statement := s.getStatementContext()
	return statement != nil && statement.Err() != nil
}

// expireOnCancel makes the statement's cancellation expire a deadline, until stop is called.
func (s *cancelableSocket) expireOnCancel(setDeadline func(time.Time) error) (stop func()) {
	statement := s.getStatementContext()
	if statement == nil {
		return func() {}
	}
	expired := make(chan struct{})
	unregister := context.AfterFunc(statement, func() {
		defer close(expired)
		_ = setDeadline(time.Now())
	})
	return func() {
		if !unregister() {
			<-expired
			_ = setDeadline(time.Time{})
		}
	}
}

// isPeerClosed reports whether the client has closed its end, without reading what it sent before.
func (s *cancelableSocket) isPeerClosed() (closed bool) {
	socket, hasDescriptor := s.Conn.(syscall.Conn)
	if !hasDescriptor {
		return false
	}
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
			closed = ready > 0
		})
	}
	return closed
}
