// Package web serves the browser console and the HTTP API: login, queries, file uploads and the console's
// reports. It passes SQL to package session and never parses it.
//
// Each request runs in a new session, so only committed data outlives it. The Accept header selects a
// resultWriter (JSON, NDJSON events, CSV, Arrow or Parquet), which streams the rows through a
// bufferedResponse. Requests authenticate with a bearer token or Basic credentials, and are checked against
// CSRF and DNS rebinding.
package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
)

// Config is what a Server needs besides the database.
type Config struct {
	// Engine describes the execution engine, for display. GPUUnavailable is the reason why it is not a GPU.
	Engine, GPUUnavailable string
	// UploadDir is the directory for pending uploads. If it is empty, the temporary directory is used.
	UploadDir string
	// UploadBytes limits the total size of pending uploads. Zero means 16 GiB.
	UploadBytes int64
	// BehindProxy says that any request may have been forwarded, so that every login needs a password.
	BehindProxy bool
}

// Server is the http.Handler of the console and the API.
type Server struct {
	// Routes added to Router get the same middleware. See also RequireLogin.
	chi.Router
	db      *session.Database
	config  Config
	tokens  *tokenStore
	uploads *uploadStore
}

// New returns a server, which must be closed once it handles no more requests.
func New(db *session.Database, config Config) *Server {
	s := &Server{Router: chi.NewRouter(), db: db, config: config, tokens: newTokenStore(), uploads: newUploadStore(config)}
	s.Use(addSecurityHeaders, s.checkHost, requireSameOrigin())
	s.NotFound(func(w http.ResponseWriter, r *http.Request) {
		writeError(w, http.StatusNotFound, sqlerr.New(sqlerr.ProtocolViolation, "there is nothing at %q", r.URL.Path))
	})
	s.Get("/", servePage)
	s.Head("/", servePage)
	s.Get("/static/{name}", serveStatic())
	s.Post("/api/login", adaptHandler(s.handleLogin))
	s.Group(func(api chi.Router) {
		api.Use(s.RequireLogin)
		api.Get("/api/session", s.handleSession)
		api.Post("/api/reports/{name}", adaptHandler(s.handleReport))
		api.Post("/api/logout", s.handleLogout)
		api.Post("/api/query", adaptHandler(s.handleQuery))
		api.Post("/api/uploads", adaptHandler(s.receiveUpload))
		api.Post("/api/uploads/{id}/preview", adaptHandler(s.previewUpload))
		api.Post("/api/uploads/{id}/table", adaptHandler(s.storeUpload))
		api.Delete("/api/uploads/{id}", adaptHandler(s.discardUpload))
	})
	return s
}

// Close discards the uploads.
func (s *Server) Close() { s.uploads.close() }

// adaptHandler converts handler to an http.HandlerFunc. handler may return an error only if it has written
// nothing.
func adaptHandler(handler func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handler(w, r); err != nil {
			writeError(w, getHTTPStatus(err), err)
		}
	}
}
