package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/pgwire"
	"github.com/gsqld/gsqld/web"
)

const (
	// drainTimeout is how long running statements may take to finish after shutdown begins.
	drainTimeout  = 10 * time.Second
	headerTimeout = 30 * time.Second
	// idleTimeout is how long an HTTP connection is kept between requests.
	idleTimeout = 2 * time.Minute
)

// serve runs both servers until ctx ends or one fails. When it returns, no statement is running.
func serve(ctx context.Context, sqlServer *pgwire.Server, sqlListener net.Listener, handler http.Handler, httpListener net.Listener, log *slog.Logger) error {
	// http.Server.Close does not wait for handlers, so each holds this lock for reading.
	var handlerLock sync.RWMutex
	httpServer := &http.Server{
		ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ConnContext: web.ConnContext,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if handlerLock.TryRLock() {
				defer handlerLock.RUnlock()
				handler.ServeHTTP(w, r)
			}
		}),
	}
	defer handlerLock.Lock()

	group, ctx := errgroup.WithContext(ctx)
	drain := func(shutdown func(context.Context) error) {
		<-ctx.Done()
		deadline, cancel := context.WithTimeout(context.Background(), drainTimeout)
		defer cancel()
		if err := shutdown(deadline); err != nil {
			log.Warn("canceled the statements that did not finish in time", "after", drainTimeout)
		}
	}
	group.Go(func() error { return sqlServer.Serve(sqlListener) })
	group.Go(func() error {
		if err := httpServer.Serve(httpListener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		drain(sqlServer.Shutdown)
		return nil
	})
	drain(httpServer.Shutdown)
	return errors.Join(httpServer.Close(), group.Wait())
}
