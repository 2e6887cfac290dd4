package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/gsqld/gsqld/ipcexport"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/monitor/devices"
	"github.com/gsqld/gsqld/pgwire"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
	"github.com/gsqld/gsqld/web"
)

var errGPUFailed = errors.New("the GPU has failed")

// run opens the database, and serves it until ctx ends.
func run(ctx context.Context, o options, out io.Writer, log *slog.Logger) error {
	if err := checkImportDir(o); err != nil {
		return err
	}
	certificate, err := loadCertificate(o)
	if err != nil {
		return err
	}
	dataDirectory, err := storage.Open(o.Data, log)
	if err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	defer dataDirectory.Close()
	stopBackups, err := serveBackups(dataDirectory, o.Data)
	if err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	defer stopBackups()
	engine, err := openEngine(o)
	if err != nil {
		return err
	}
	defer engine.close()
	db := session.NewDatabase(session.Config{
		Store: dataDirectory, GPU: engine.gpu, GPUUnavailable: engine.gpuUnavailableReason, Devices: devices.NewLister(nvml.New()),
		ImportDir: o.ImportDir, Memory: int64(o.Memory), MaxSessions: int(o.MaxConnections), Log: log, SlowStatement: o.LogSlow,
		Leases: ipcexport.Config{
			Quota: ipcexport.Quota{Bytes: int64(o.LeaseMemory), Count: int64(o.LeaseCount)}, SocketDir: filepath.Join(o.Data, "ipc"),
		},
	})
	defer db.Close()
	if o.PasswordFile != "" {
		if err := setPassword(ctx, db, o.PasswordFile); err != nil {
			return fmt.Errorf("--password-file: %w", err)
		}
	}
	return service{o, db, engine, certificate, log}.run(ctx, out)
}

// service is an open database with the configuration needed to serve it.
type service struct {
	options
	db          *session.Database
	engine      engine
	certificate *tls.Certificate
	log         *slog.Logger
}

func (s service) run(ctx context.Context, out io.Writer) error {
	hasPassword := s.db.Authenticator().RequiresPasswords()
	if s.HTTPPlaintext && !hasPassword {
		return newNoPasswordError("--http-plaintext is for a proxy")
	}
	sqlListener, err := listen("listen", s.Listen, hasPassword)
	if err != nil {
		return err
	}
	defer sqlListener.Close()
	httpListener, err := listen("http", s.HTTP, hasPassword)
	if err != nil {
		return err
	}
	defer httpListener.Close()

	sqlServer, scheme := pgwire.NewServer(s.db, s.log), "http"
	httpCertificate, err := s.configureTLS(sqlServer, sqlListener, httpListener)
	if err != nil {
		return err
	}
	if httpCertificate != nil {
		httpListener, scheme = tls.NewListener(httpListener, &tls.Config{Certificates: []tls.Certificate{*httpCertificate}}), "https"
	}
	console := web.New(s.db, web.Config{
		Engine: s.engine.String(), GPUUnavailable: s.engine.gpuUnavailableReason, UploadDir: s.Data, BehindProxy: s.HTTPPlaintext,
	})
	defer console.Close()
	console.Get("/metrics", console.RequireLogin(monitor.NewMetricsHandler(s.db.Monitor())).ServeHTTP)
	routes := http.NewServeMux()
	routes.Handle("GET /healthz", monitor.NewHealthHandler(s.db.Monitor()))
	routes.Handle("/", console)

	if err := s.printStartupInfo(ctx, out); err != nil {
		return err
	}
	address := getLocalAddress(sqlListener)
	fmt.Fprintf(out, "console: %s://%s/\n", scheme, getLocalAddress(httpListener))
	fmt.Fprintf(out, "connect: psql -h %s -p %d -U %s %s\n", address.IP, address.Port, session.BootstrapSuperuser, session.DatabaseName)

	ctx, stop := s.watchGPU(ctx)
	defer stop()
	err = serve(ctx, sqlServer, sqlListener, routes, httpListener, s.log)
	if cause := context.Cause(ctx); errors.Is(cause, errGPUFailed) {
		return errors.Join(cause, err)
	}
	return err
}

// printStartupInfo prints the engine in use, and loads the sample schema if --sample is set.
func (s service) printStartupInfo(ctx context.Context, out io.Writer) error {
	fmt.Fprintf(out, "engine:  %s\n", s.engine)
	if s.engine.gpu == nil {
		fmt.Fprintf(out, "no GPU:  %s\n", s.engine.gpuUnavailableReason)
	}
	fmt.Fprintf(out, "storage: %s\n", s.Data)
	if s.Sample {
		if err := loadSample(ctx, s.db); err != nil {
			return fmt.Errorf("cannot load the sample schema: %w", err)
		}
		fmt.Fprintf(out, "sample:  tables %s\n", sampleTables)
	}
	return nil
}

// watchGPU logs the GPU's failure. Under --exit-on-gpu-failure that also ends the returned context.
func (s service) watchGPU(ctx context.Context) (_ context.Context, stop func()) {
	if s.engine.gpu == nil {
		return ctx, func() {}
	}
	ctx, end := context.WithCancelCause(ctx)
	alive := s.engine.gpu.Alive()
	stopWatching := context.AfterFunc(alive, func() {
		s.log.Error("the GPU has failed, and queries run on the CPU until a restart", "error", context.Cause(alive))
		if s.ExitOnGPUFailure {
			end(fmt.Errorf("%w: %w", errGPUFailed, context.Cause(alive)))
		}
	})
	return ctx, func() {
		stopWatching()
		end(nil)
	}
}
