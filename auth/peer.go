package auth

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"

	"github.com/gsqld/gsqld/internal/socketowner"
)

// Peer is the client's end of a connection.
type Peer struct {
	// Address is invalid if the connection is not over IP.
	Address netip.AddrPort
	// checkOwner is nil if the connection is unknown.
	checkOwner func() error
}

// NewPeer describes the client of conn, which must be the socket itself and not a TLS layer.
// The kernel is asked for the socket's owner at most once, by the first CheckTrusted.
func NewPeer(conn net.Conn) Peer {
	address, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
	return Peer{address, sync.OnceValue(func() error {
		uid, err := socketowner.GetPeerUID(conn)
		if err != nil {
			return fmt.Errorf("the client's OS user is unknown: %w", err)
		}
		if uid != 0 && int(uid) != os.Geteuid() {
			return fmt.Errorf("the client has UID %d, and the server UID %d", uid, os.Geteuid())
		}
		return nil
	})}
}

// IsLoopback reports whether the client connects from a loopback address.
func (p Peer) IsLoopback() bool { return p.Address.Addr().Unmap().IsLoopback() }

// AsProxy returns the peer for requests that it forwards for other users. It is never trusted.
func (p Peer) AsProxy() Peer {
	return Peer{p.Address, func() error { return errors.New("the request comes through a proxy") }}
}

// CheckTrusted returns nil if the client is a process of the server's OS user or of root.
func (p Peer) CheckTrusted() error {
	if p.checkOwner == nil {
		return errors.New("the client's connection is unknown")
	}
	return p.checkOwner()
}
