package session

import (
	"io"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/copy"
	"github.com/gsqld/gsqld/session/settings"
)

// Client receives the results of statements. Its methods are called one at a time, though not always
// on the caller's goroutine, and never after the call that was given the client has returned.
type Client interface {
	// Columns comes before the rows of a statement that returns rows.
	Columns(fields []column.Field)
	// Rows is a column.Emit.
	Rows(batch *column.Batch) error
	// Complete ends a statement with PostgreSQL's command tag, or with "" if there was no statement.
	Complete(tag string)
	// Notice sends a "NOTICE" or a "WARNING".
	Notice(severity string, notice *sqlerr.Error)
	copy.Client
}

// NoClient is a Client for statements that are run only for their effects.
type NoClient struct{ NoCopy }

func (NoClient) Columns([]column.Field)       {}
func (NoClient) Rows(*column.Batch) error     { return nil }
func (NoClient) Complete(string)              {}
func (NoClient) Notice(string, *sqlerr.Error) {}

// NoCopy implements the COPY methods of a Client that has no COPY stream. They return an error.
type NoCopy struct{}

func (NoCopy) CopyIn(bool, int) (io.Reader, error) {
	return nil, sqlerr.Unsupported("COPY FROM STDIN on this connection")
}

func (NoCopy) CopyOut(bool, int) (io.WriteCloser, error) {
	return nil, sqlerr.Unsupported("COPY TO STDOUT on this connection")
}

// sendNotice sends a "NOTICE" or a "WARNING", unless client_min_messages suppresses it.
func sendNotice(parameters *settings.Store, client Client, severity string, notice *sqlerr.Error) {
	if parameters.Current.AllowsMessage(severity) {
		client.Notice(severity, notice)
	}
}
