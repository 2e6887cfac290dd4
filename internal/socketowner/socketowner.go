// Package socketowner asks the kernel which OS user owns the other end of a connection on this host.
package socketowner

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

var errNoSocket = errors.New("no process on this host has the client's socket open")

// GetPeerUID returns the user ID that owns the peer's socket of a Unix or TCP connection.
func GetPeerUID(conn net.Conn) (uid uint32, err error) {
	switch conn := conn.(type) {
	case *net.UnixConn:
		err = withDescriptor(conn, func(fd int) error {
			credentials, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
			if err == nil {
				uid = credentials.Uid
			}
			return err
		})
		return uid, err
	case *net.TCPConn:
		return getTCPPeerUID(conn)
	default:
		return 0, fmt.Errorf("a connection of type %T has no socket", conn)
	}
}

func getTCPPeerUID(conn *net.TCPConn) (uint32, error) {
	peer := getPeerEndpoints(conn)
	// sock_diag is one hash lookup, whereas procfs lists every socket. gVisor has only procfs, and a Linux
	// kernel without the tcp_diag module answers as if the socket did not exist.
	uid, err := querySockDiag(peer)
	if err != nil {
		uid, err = searchProcfs(peer)
	}
	if err != nil {
		return 0, err
	}
	// After a reset, the same endpoints can belong to a new connection of another user. They cannot
	// while conn is still connected.
	return uid, withDescriptor(conn, func(fd int) error {
		_, err := unix.Getpeername(fd)
		return err
	})
}

func withDescriptor(conn syscall.Conn, use func(fd int) error) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	err = raw.Control(func(fd uintptr) { useErr = use(int(fd)) })
	return errors.Join(err, useErr)
}

// endpoints is the 4-tuple of a TCP socket. No address is IPv4-mapped, since the two ends of one
// connection can differ in address family.
type endpoints struct{ local, remote netip.AddrPort }

func getPeerEndpoints(conn *net.TCPConn) endpoints {
	convert := func(address net.Addr) netip.AddrPort {
		addrPort := address.(*net.TCPAddr).AddrPort()
		return netip.AddrPortFrom(addrPort.Addr().Unmap(), addrPort.Port())
	}
	return endpoints{local: convert(conn.RemoteAddr()), remote: convert(conn.LocalAddr())}
}

// hasOwner reports whether a socket is connected and held by a process. A closed, orphaned or TIME_WAIT
// socket has inode 0 and can report UID 0, and an exact lookup can return a listening socket.
func hasOwner(state uint8, inode uint64) bool {
	return inode != 0 && (state == unix.BPF_TCP_ESTABLISHED || state == unix.BPF_TCP_FIN_WAIT1 || state == unix.BPF_TCP_FIN_WAIT2)
}
