package web

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"slices"

	"github.com/gsqld/gsqld/auth"
)

// proxyHeaders are the headers that a reverse proxy adds to the requests that it forwards.
var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP"}

type peerKey struct{}

// ConnContext must be the http.Server's ConnContext. Without it, no login without a password succeeds.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	if encrypted, isTLS := conn.(*tls.Conn); isTLS {
		conn = encrypted.NetConn()
	}
	return context.WithValue(ctx, peerKey{}, auth.NewPeer(conn))
}

// getPeer returns the client of r. A proxy's socket says nothing about the user whose request it forwards.
func (s *Server) getPeer(r *http.Request) auth.Peer {
	peer, _ := r.Context().Value(peerKey{}).(auth.Peer)
	hasProxyHeader := slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header.Values(name) != nil })
	// nginx adds no header unless configured to, but has long forwarded as HTTP/1.0 by default.
	if s.config.BehindProxy || hasProxyHeader || !r.ProtoAtLeast(1, 1) {
		return peer.AsProxy()
	}
	return peer
}
