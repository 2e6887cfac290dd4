package web

import (
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// baseContentSecurityPolicy applies to every response. The console's page extends it.
const baseContentSecurityPolicy = "default-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"

var (
	errNonLoopbackHost = sqlerr.New(sqlerr.InsufficientPrivilege, "until a password is set, the Host header must be localhost or a loopback address")
	errCrossOrigin     = sqlerr.New(sqlerr.InsufficientPrivilege, "the request comes from a page of another origin")
)

func addSecurityHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", baseContentSecurityPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// checkHost rejects a non-loopback Host header while login without a password is possible. This prevents DNS
// rebinding, by which a web site would resolve its own name to 127.0.0.1 and pass as same-origin.
func (s *Server) checkHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !hasLoopbackHost(r) && !s.db.Authenticator().RequiresPasswords() {
			writeError(w, http.StatusForbidden, errNonLoopbackHost)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func hasLoopbackHost(r *http.Request) bool {
	host, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		host = strings.Trim(r.Host, "[]")
	}
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// requireSameOrigin is CSRF protection based on Sec-Fetch-Site or Origin. It does not check GET requests, so
// no GET handler may open a session.
func requireSameOrigin() func(http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, http.StatusForbidden, errCrossOrigin)
	}))
	return protection.Handler
}
