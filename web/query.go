package web

import (
	"context"
	"encoding/json/jsontext"
	"maps"
	"net/http"

	"github.com/gsqld/gsqld/internal/progress"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
)

type queryRequest struct {
	SQL      *string           `json:"sql"`
	Params   []jsontext.Value  `json:"params"`
	Settings map[string]string `json:"settings"`
	MaxRows  uint32            `json:"max_rows"`
}

func (s *Server) handleQuery(w http.ResponseWriter, r *http.Request) error {
	var request queryRequest
	if err := s.readJSON(w, r, &request); err != nil {
		return err
	}
	if request.SQL == nil {
		return sqlerr.New(sqlerr.ProtocolViolation, `invalid request: "sql" is missing`)
	}
	return s.runInSession(w, r, request.Settings, func(ctx context.Context, c *requestClient) error {
		c.maxRows = int(request.MaxRows)
		return c.runQuery(ctx, *request.SQL, request.Params)
	})
}

// runInSession calls fn with a new session and sends its results in the negotiated format.
func (s *Server) runInSession(w http.ResponseWriter, r *http.Request, settings map[string]string, fn func(context.Context, *requestClient) error) error {
	encoding, err := negotiateEncoding(r.Header.Values("Accept"))
	if err != nil {
		return err
	}
	conn, err := s.db.Open(getCredential(r), session.DatabaseName, nil)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", encoding.contentType)
	c := &requestClient{session: conn, singleResult: encoding.singleResult}
	reservation := s.db.ReserveMemory()
	defer reservation.Release()
	c.resultWriter = encoding.newWriter(writerContext{r.Context(), &bufferedResponse{ResponseWriter: w}, conn, &c.activity, reservation})
	c.finish(func() (err error) {
		defer conn.Close() // Closed before the response ends, so that the caller never sees the session afterwards.
		defer sqlerr.Recover(&err)
		if err := conn.ApplySettings(settings); err != nil {
			return err
		}
		before := conn.ChangedSettings()
		err = fn(progress.With(r.Context(), &c.activity.rows), c)
		if after := conn.ChangedSettings(); !maps.Equal(before, after) {
			c.writeSettings(after)
		}
		return err
	}())
	return nil
}

// runQuery runs text, which must be a single statement if there are params.
func (c *requestClient) runQuery(ctx context.Context, text string, params []jsontext.Value) (err error) {
	var summary session.Summary
	if c.maxRows > 0 || c.singleResult {
		if summary, err = c.session.Summarize(ctx, text); err != nil {
			return err
		}
	}
	switch {
	case c.singleResult && summary.ResultCount > 1:
		return sqlerr.Unsupported("more than one result in this format").WithHint("Send each query by itself, or accept application/json.")
	case c.singleResult && c.maxRows > 0:
		return sqlerr.Unsupported("max_rows in this format").WithHint("Use LIMIT: a file cannot say that it was cut short.")
	case c.maxRows > 0 && summary.IsSingleQuery:
		err = c.runPrepared(ctx, text, params, c.maxRows+1) // A further row shows that there are more.
	case len(params) > 0:
		err = c.runPrepared(ctx, text, params, 0)
	default:
		err = c.session.Run(ctx, text, c)
	}
	if err == nil && c.session.Status() != session.Idle {
		return sqlerr.New(sqlerr.ActiveTransaction, "the transaction was left open, and has been rolled back").
			WithHint("A request is a session of its own: put BEGIN and COMMIT in the same one.")
	}
	return err
}

// runPrepared stops the statement after limit rows, if that is above zero.
func (c *requestClient) runPrepared(ctx context.Context, text string, params []jsontext.Value, limit int) error {
	portal, err := c.bind(ctx, text, params)
	if err != nil {
		return err
	}
	portal.SyncFollows = true
	suspended, err := c.session.Execute(ctx, portal, limit, c)
	if err != nil {
		return err
	}
	if suspended {
		c.Complete("")
	}
	return c.session.Sync()
}

func (c *requestClient) bind(ctx context.Context, text string, params []jsontext.Value) (*session.Portal, error) {
	defer c.session.BeginCancelable(ctx)()
	statement, err := c.session.Prepare("", text, nil)
	if err != nil {
		return nil, err
	}
	return c.session.Bind("", statement, convertParams(params, statement.Params))
}
