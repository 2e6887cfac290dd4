package web

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const previewRows = 100

// readOptions specifies how to parse an upload. Omitted values are inferred, as by gsqld load.
type readOptions struct {
	Format  string            `json:"format"`
	Options map[string]string `json:"options"`
}

func (s *Server) receiveUpload(w http.ResponseWriter, r *http.Request) error {
	name := r.URL.Query().Get("name")
	if name == "" || r.ContentLength < 0 {
		return sqlerr.New(sqlerr.ProtocolViolation, "an upload needs a Content-Length, and its file's name as ?name=")
	}
	id, err := s.uploads.receive(getCredential(r).Role(), name, r.ContentLength, newDeadlineReader(w, r))
	if err == nil {
		writeJSON(w, http.StatusCreated, map[string]string{"id": id})
	}
	return err
}

func (s *Server) useUpload(r *http.Request, fn func(*upload) error) error {
	return s.uploads.withUpload(r.Context(), getCredential(r).Role(), chi.URLParam(r, "id"), fn)
}

func (s *Server) discardUpload(w http.ResponseWriter, r *http.Request) error {
	return s.useUpload(r, func(u *upload) error {
		s.uploads.remove(u)
		w.WriteHeader(http.StatusNoContent)
		return nil
	})
}

// withRelation infers the upload's relation, calls fn with it in a new session, and sends the results.
func (s *Server) withRelation(w http.ResponseWriter, r *http.Request, parseOptions readOptions, fn func(context.Context, *requestClient, *upload) error) error {
	return s.useUpload(r, func(u *upload) error {
		return s.runInSession(w, r, nil, func(ctx context.Context, c *requestClient) error {
			if err := u.inspect(ctx, c, parseOptions); err != nil {
				return err
			}
			return fn(ctx, c, u)
		})
	})
}

// inspect infers u.relation. That scans a CSV file, so the result is reused while the options are unchanged.
func (u *upload) inspect(ctx context.Context, c *requestClient, parseOptions readOptions) (err error) {
	if u.relation != nil && parseOptions.Format == u.readOptions.Format && maps.Equal(parseOptions.Options, u.readOptions.Options) {
		return nil
	}
	var options []catalog.Argument
	for _, name := range slices.Sorted(maps.Keys(parseOptions.Options)) {
		options = append(options, catalog.Argument{Name: name, Value: column.TextValue(parseOptions.Options[name])})
	}
	u.readOptions = parseOptions
	u.relation, err = c.session.InspectFile(ctx, format.OpenedFile{Name: u.name, Content: u.file, Format: parseOptions.Format, Options: options}, &c.activity.bytes)
	return err
}

func (s *Server) previewUpload(w http.ResponseWriter, r *http.Request) error {
	var parseOptions readOptions
	if err := s.readJSON(w, r, &parseOptions); err != nil {
		return err
	}
	return s.withRelation(w, r, parseOptions, func(ctx context.Context, c *requestClient, u *upload) error {
		c.maxRows = previewRows
		c.activity.rows.Start(u.relation.EstimatedRows)
		c.Columns(u.relation.Fields)
		errPreviewFull := errors.New("the preview is full")
		err := format.ReadAll(ctx, u.relation, func(batch *column.Batch) error {
			if err := c.Rows(batch); err != nil || c.rowCount <= previewRows {
				return err
			}
			return errPreviewFull
		})
		if err == nil || errors.Is(err, errPreviewFull) {
			c.Complete("")
			return nil
		}
		return err
	})
}

func (s *Server) storeUpload(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		readOptions
		Schema, Table string
	}
	if err := s.readJSON(w, r, &request); err != nil {
		return err
	}
	return s.withRelation(w, r, request.readOptions, func(ctx context.Context, c *requestClient, u *upload) error {
		err := c.session.CreateTableFrom(ctx, request.Schema, request.Table, u.relation, c)
		if err == nil {
			s.uploads.remove(u)
		}
		return err
	})
}
