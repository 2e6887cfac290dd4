package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"time"
)

// errUnclaimed is wrapped by the errors after which another delivery may still work.
var errUnclaimed = errors.New("gsql: cannot get a descriptor from the server's Unix socket")

func dial(ctx context.Context, path string) (*net.UnixConn, error) {
	for ctx.Err() == nil {
		socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
		switch {
		case err == nil:
			return socket, nil
		case !errors.Is(err, syscall.EAGAIN):
			return nil, fmt.Errorf("%w: %w", errUnclaimed, err)
		}
		time.Sleep(time.Millisecond) // The listener's queue is full.
	}
	return nil, ctx.Err()
}

// mapper maps a descriptor, which stays its caller's.
type mapper func(descriptor int, size int64) (unmap func() error, err error)

// exportByDescriptor exports, claims and maps a result. The Unix socket then holds its lease.
func (r request) exportByDescriptor(ctx context.Context, function string, mapDescriptor mapper) (*lease, *reference, error) {
	if r.server.socketErr != nil {
		return nil, nil, r.server.socketErr
	}
	var path, ticket *string
	l, err := r.export(ctx, function, "socket_path, ticket", &path, &ticket)
	if err != nil {
		return nil, nil, err
	}
	if path == nil || ticket == nil {
		return l, newMapping(nothingToFree), l.close(r.conn)
	}
	socket, descriptor, err := claim(ctx, *path, *ticket)
	if err != nil {
		return nil, nil, errors.Join(err, l.close(r.conn))
	}
	unmap, err := mapDescriptor(descriptor, l.size)
	_ = syscall.Close(descriptor)
	if err != nil {
		return nil, nil, errors.Join(err, closeClaim(socket))
	}
	return l, newMapping(func() error { return errors.Join(unmap(), closeClaim(socket)) }), nil
}

// claim trades a ticket for a descriptor.
func claim(ctx context.Context, path, ticket string) (*net.UnixConn, int, error) {
	socket, err := dial(ctx, path)
	if err != nil {
		return nil, 0, err
	}
	stop := context.AfterFunc(ctx, func() { _ = socket.Close() })
	answer, descriptors, err := exchangeLine(socket, ticket)
	switch {
	case !stop():
		err = ctx.Err()
	case err != nil:
		err = fmt.Errorf("%w: %w", errUnclaimed, err)
	case answer != "ok" || len(descriptors) != 1:
		err = fmt.Errorf("%w: it answered %q with %d descriptors", errUnclaimed, answer, len(descriptors))
	default:
		return socket, descriptors[0], nil
	}
	for _, descriptor := range descriptors {
		_ = syscall.Close(descriptor)
	}
	_ = socket.Close()
	return nil, 0, err
}

// closeClaim returns when the server has the memory back. A server that hung up has it already.
func closeClaim(socket *net.UnixConn) error {
	defer socket.Close()
	_ = socket.SetDeadline(time.Now().Add(closeTimeout))
	answer, _, err := exchangeLine(socket, "close")
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("gsql: the server did not confirm that the lease is closed: %w", err)
	case err == nil && answer != "closed":
		return fmt.Errorf("gsql: asked to close the lease, the server answered %q", answer)
	}
	return nil
}

// exchangeLine sends a line and reads one. The descriptors that came with it are the caller's, even
// after an error.
func exchangeLine(socket *net.UnixConn, line string) (answer string, descriptors []int, err error) {
	if _, err := io.WriteString(socket, line+"\n"); err != nil {
		return "", nil, err
	}
	text, control := make([]byte, 1024), make([]byte, syscall.CmsgSpace(4))
	for filled := 0; filled < len(text); {
		n, controlBytes, _, _, err := socket.ReadMsgUnix(text[filled:], control)
		if err != nil {
			return "", descriptors, err
		}
		messages, _ := syscall.ParseSocketControlMessage(control[:controlBytes])
		for i := range messages {
			rights, _ := syscall.ParseUnixRights(&messages[i])
			descriptors = append(descriptors, rights...)
		}
		filled += n
		if answer, _, complete := strings.Cut(string(text[:filled]), "\n"); complete {
			return answer, descriptors, nil
		}
	}
	return "", descriptors, errors.New("the answer is too long")
}
