package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/storage"
)

const (
	// backupSocket is a Unix socket in the data directory. The client sends the target path and receives an
	// error message, which is empty on success. Both are JSON strings.
	backupSocket = "backup.sock"
)

type backupCommand struct {
	dataFlag
	Target string `arg:"" name:"new-dir" help:"A directory that does not exist yet."`
}

func (c *backupCommand) Run(ctx context.Context, output outputStreams) error {
	if !storage.IsDataDirectory(c.Data) {
		return fmt.Errorf("%s is not a data directory: name the server's with --data", c.Data)
	}
	to, err := filepath.Abs(c.Target)
	if err != nil {
		return err
	}
	dataDirectory, err := storage.Open(c.Data, slog.Default())
	if errors.Is(err, storage.ErrLocked) {
		err = requestBackup(ctx, c.Data, to)
	} else if err == nil {
		err = errors.Join(dataDirectory.Backup(ctx, to), dataDirectory.Close())
	}
	if err == nil {
		fmt.Fprintf(output.out, "backed up to %s\n", to)
	}
	return err
}

// getBackupSocketPath returns the path of backupSocket through dir's descriptor, because the directory's own
// path may exceed the limit for a socket address.
func getBackupSocketPath(dir *os.File) string {
	return fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), backupSocket)
}

func requestBackup(ctx context.Context, data, to string) error {
	dir, err := os.Open(data)
	if err != nil {
		return err
	}
	defer dir.Close()
	conn, err := net.Dial("unix", getBackupSocketPath(dir))
	if err != nil {
		return fmt.Errorf("%s is in use, but no server answers there: %w", data, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var failure string
	if err := errors.Join(json.NewEncoder(conn).Encode(to), json.NewDecoder(conn).Decode(&failure)); err != nil {
		return fmt.Errorf("the backup did not finish: %w", err)
	}
	if failure != "" {
		return errors.New(failure)
	}
	return nil
}

// serveBackups answers requestBackup until stop is called, which cancels the backups under way.
func serveBackups(dataDirectory *storage.DataDirectory, data string) (stop func(), err error) {
	dir, err := os.Open(data)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(getBackupSocketPath(dir)) // A killed server leaves it behind.
	listener, err := net.Listen("unix", getBackupSocketPath(dir))
	if err == nil {
		err = os.Chmod(getBackupSocketPath(dir), 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			running.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
				failure := ""
				if err := handleBackupRequest(ctx, dataDirectory, conn); err != nil {
					failure = err.Error()
				}
				_ = json.NewEncoder(conn).Encode(failure) // The client may have gone.
			})
		}
	})
	return func() {
		cancel()
		_ = listener.Close()
		running.Wait()
		_ = dir.Close()
	}, nil
}

func handleBackupRequest(ctx context.Context, dataDirectory *storage.DataDirectory, conn net.Conn) (err error) {
	defer sqlerr.Recover(&err)
	var to string
	if err := json.NewDecoder(conn).Decode(&to); err != nil {
		return err
	}
	// The socket's mode follows the umask until serveBackups has changed it.
	if err := auth.NewPeer(conn).CheckTrusted(); err != nil {
		return fmt.Errorf("only the server's OS user and root may request a backup: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn) // Returns when the client disconnects.
		cancel()
	}()
	return dataDirectory.Backup(ctx, to)
}
