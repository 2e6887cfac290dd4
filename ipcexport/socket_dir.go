package ipcexport

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// socketSuffix ends a socket's name. The rest is random, so that a client on another host finds
// nothing at the path even if that host runs a server too.
const socketSuffix = ".sock"

// listenPrivately listens in the first usable directory, starting with preferred, and returns a function that
// removes it. The last fallback is /tmp, because a socket path has at most 107 bytes.
func listenPrivately(preferred string) (listener *net.UnixListener, cleanup func(), err error) {
	if preferred != "" {
		if listener, cleanup, err = listenIn(preferred); err == nil {
			return listener, cleanup, nil
		}
	}
	for _, parent := range []string{os.TempDir(), "/tmp"} {
		var dir string
		if dir, err = os.MkdirTemp(parent, "gsqld-"); err != nil {
			continue
		}
		if listener, cleanup, err = listenIn(dir); err == nil {
			break
		}
	}
	return listener, cleanup, err
}

func listenIn(dir string) (*net.UnixListener, func(), error) {
	lock, err := lockPrivateDirectory(dir)
	if err != nil {
		return nil, nil, err
	}
	cleanup := func() {
		removeSockets(lock.Name())
		_ = os.Remove(lock.Name())
		_ = lock.Close()
	}
	removeSockets(lock.Name()) // A server that was killed leaves its own behind.
	path := filepath.Join(lock.Name(), rand.Text()[:8]+socketSuffix)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		cleanup()
		return nil, nil, err
	}
	return listener, cleanup, nil
}

// lockPrivateDirectory creates dir with mode 0700 and locks it against other servers.
func lockPrivateDirectory(dir string) (*os.File, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, err
	}
	directory, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(directory.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		err = directory.Chmod(0o700)
	}
	if err != nil {
		return nil, errors.Join(err, directory.Close())
	}
	return directory, nil
}

func removeSockets(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == os.ModeSocket && filepath.Ext(entry.Name()) == socketSuffix {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
