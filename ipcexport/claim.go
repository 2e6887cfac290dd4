package ipcexport

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// ticketTimeout is how long a client has to send its ticket.
	ticketTimeout = 30 * time.Second
	maxLineBytes  = 256
)

// serveConn serves one connection to the Unix socket. The connection owns the lease that it claims, until the
// client sends another line or disconnects.
func (r *Registry) serveConn(conn *net.UnixConn) {
	if err := r.serveClaim(conn); err != nil {
		fmt.Fprintf(conn, "error %v\n", err)
	} else {
		fmt.Fprint(conn, "closed\n")
	}
}

func (r *Registry) serveClaim(conn *net.UnixConn) (err error) {
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxLineBytes)
	if conn.SetReadDeadline(time.Now().Add(ticketTimeout)) != nil || !lines.Scan() {
		return errors.New("expected a ticket and a newline")
	}
	l, err := r.claim(lines.Text())
	if err != nil {
		return err
	}
	defer func() {
		_, _ = r.closeIf(l.id, (*lease).isClaimed)
		err = cmp.Or(err, l.free()) // This waits, if SQL is closing the lease at the same time.
	}()
	if err := cmp.Or(conn.SetReadDeadline(time.Time{}), sendFile(conn, l.result.File)); err != nil {
		return err
	}
	if lines.Scan() && lines.Text() != "close" {
		return errors.New("expected close")
	}
	return nil
}

// sendFile passes file's descriptor by SCM_RIGHTS. It pins the descriptor during the call, so that a
// concurrent close cannot reuse the number for another result.
func sendFile(conn *net.UnixConn, file *os.File) (err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	if raw.Control(func(fd uintptr) { _, _, err = conn.WriteMsgUnix([]byte("ok\n"), unix.UnixRights(int(fd)), nil) }) != nil {
		return errors.New("the lease has been closed")
	}
	return err
}
