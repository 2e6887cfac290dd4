package web

import (
	"context"
	"embed"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

//go:embed reports
var reports embed.FS

// handleReport runs one of the console's embedded SQL scripts. These are excluded from the query history and
// the log, which they would fill. SQL from a client is never excluded.
func (s *Server) handleReport(w http.ResponseWriter, r *http.Request) error {
	text, err := reports.ReadFile("reports/" + chi.URLParam(r, "name") + ".sql")
	if err != nil {
		return sqlerr.New(sqlerr.UndefinedObject, "there is no such report")
	}
	return s.runInSession(w, r, map[string]string{"application_name": "gsql console"}, func(ctx context.Context, c *requestClient) error {
		c.session.DisableHistory()
		return c.runQuery(ctx, string(text), nil)
	})
}
