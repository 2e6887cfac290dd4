package web

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/internal/progress"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
)

// resultWriter encodes results in one format. Its first four methods are those of session.Client.
type resultWriter interface {
	Columns(fields []column.Field)
	Rows(batch *column.Batch) error
	// Complete has no tag for a query that was stopped before its end.
	Complete(tag string)
	Notice(severity string, notice *sqlerr.Error)
	// markTruncated records that the current result has more rows than were sent.
	markTruncated()
	// writeSettings reports the changed settings, which the client sends with its next request to keep them.
	writeSettings(settings map[string]string)
	// finish ends the response.
	finish(err error)
}

// writerContext holds the per-request state that a resultWriter is created with.
type writerContext struct {
	ctx context.Context
	*bufferedResponse
	session  *session.Session
	activity *requestProgress
	// reservation is charged for the buffers of a Parquet or Arrow writer.
	reservation *buffer.Reservation
}

// requestProgress counts the rows and bytes that a request has read. It is safe for concurrent use.
type requestProgress struct {
	rows  progress.Meter
	bytes files.Progress
}

// requestClient is the session.Client of one request.
type requestClient struct {
	resultWriter
	session.NoCopy
	session  *session.Session
	activity requestProgress
	// singleResult is set if the format can hold only one result.
	singleResult bool
	// maxRows, if positive, limits the rows sent for each result. rowCount counts the rows received.
	maxRows, rowCount int
}

func (c *requestClient) Columns(fields []column.Field) {
	c.rowCount = 0
	c.resultWriter.Columns(fields)
}

func (c *requestClient) Rows(batch *column.Batch) error {
	remainingRows := c.maxRows - c.rowCount
	c.rowCount += batch.Rows
	switch {
	case c.maxRows == 0 || batch.Rows <= remainingRows:
		return c.resultWriter.Rows(batch)
	case remainingRows >= 0:
		defer c.markTruncated()
		return c.resultWriter.Rows(batch.Slice(0, remainingRows))
	default:
		return nil
	}
}
