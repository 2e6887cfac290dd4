package ipcexport

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// acceptRetryDelay is the delay after a failed accept, which usually means that no file descriptor is free.
const acceptRetryDelay = 50 * time.Millisecond

// socket is a Unix socket that only the server's user can reach. It listens from its first use.
type socket struct {
	preferredDir string
	serve        func(*net.UnixConn)

	closed  context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu   sync.Mutex
	path string
}

func newSocket(preferredDir string, serve func(*net.UnixConn)) *socket {
	s := &socket{preferredDir: preferredDir, serve: serve}
	s.closed, s.stop = context.WithCancel(context.Background())
	return s
}

// open starts listening on its first call, and returns the socket's path.
func (s *socket) open() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.path == "" {
		listener, cleanup, err := listenPrivately(s.preferredDir)
		if err != nil {
			return "", sqlerr.New(sqlerr.SystemError, "could not create the socket for leases: %v", err)
		}
		s.path = listener.Addr().String()
		s.running.Go(func() {
			defer cleanup()
			s.accept(listener)
		})
	}
	return s.path, nil
}

func (s *socket) accept(listener *net.UnixListener) {
	context.AfterFunc(s.closed, func() { _ = listener.Close() })
	for {
		conn, err := listener.AcceptUnix()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptRetryDelay)
			continue
		}
		s.running.Go(func() {
			defer conn.Close()
			stopCloseHook := context.AfterFunc(s.closed, func() { _ = conn.Close() })
			defer stopCloseHook()
			s.serve(conn)
		})
	}
}

// close closes every connection and removes the socket.
func (s *socket) close() {
	s.stop()
	s.running.Wait()
}
