package pgwire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/session"
)

// maxMessageBytes bounds one message from a client, such as a query with its literals.
const maxMessageBytes = 256 << 20

// conn is one client connection. A single goroutine serves it; other goroutines use only its cancelState.
type conn struct {
	server    *Server
	socket    *cancelableSocket
	encrypted bool
	// pid is the session's backend PID, or 0 before authentication.
	pid uint32
	// cancelKey authorizes a CancelRequest. Its length depends on the protocol version.
	cancelKey []byte

	// stream is the socket, or the TLS connection over it. Only startup packets are read from it directly.
	stream io.Reader
	// A message from decoder is valid until the next call of Receive.
	decoder *messageReader
	out     messageBuffer
	// peekedMessage has been read from decoder but not yet handled, or is nil.
	peekedMessage pgproto3.FrontendMessage

	session *session.Session
	// reportedSettings holds the last value sent in a ParameterStatus message, by name.
	reportedSettings map[string]string
	// skipUntilSync is set from an error in the extended protocol until the next Sync.
	skipUntilSync bool
	// fatalErr is the error that terminates the connection, or nil.
	fatalErr error

	cancelState
}

func newConn(server *Server, socket net.Conn) *conn {
	c := &conn{server: server, reportedSettings: map[string]string{}}
	c.socket = &cancelableSocket{Conn: socket, getStatementContext: c.getStatementContext}
	c.setStream(c.socket)
	c.ctx, c.terminate = context.WithCancelCause(server.running)
	return c
}

func (c *conn) setStream(stream io.ReadWriter) {
	c.stream, c.out.socket = stream, stream
	c.decoder = newMessageReader(stream, maxLoginBytes, func(bytes int64) (func(), error) {
		return c.server.db.ReserveMessage(c.ctx, bytes)
	})
}

func (c *conn) getStatementContext() context.Context {
	if c.session == nil {
		return nil
	}
	return c.session.RunningContext()
}

func (c *conn) serve() {
	defer c.terminate(nil)
	defer c.socket.Close()
	_ = c.socket.SetDeadline(time.Now().Add(startupTimeout))
	defer context.AfterFunc(c.ctx, c.socket.beginShutdown)()

	if reason, isReportable := errors.AsType[*sqlerr.Error](c.runMessageLoop()); isReportable {
		if reason.Code == sqlerr.InternalError {
			c.server.log.Error(reason.Message, "pid", c.pid, "detail", reason.Detail)
		}
		c.socket.beginShutdown()
		c.out.send(newErrorResponse("FATAL", reason))
		_ = c.out.flush() // The client may have gone already.
	}
}

// runMessageLoop runs startup and then handles messages until the connection ends. The caller sends a returned
// *sqlerr.Error to the client as FATAL.
func (c *conn) runMessageLoop() (err error) {
	defer sqlerr.Recover(&err)
	if err := c.runStartup(); err != nil {
		return err
	}
	defer c.decoder.endMessage()
	defer c.session.Close()
	defer context.AfterFunc(c.session.Alive(), func() { c.terminate(context.Cause(c.session.Alive())) })()
	c.sendStartupResponse()
	for c.fatalErr == nil && c.out.err == nil {
		if message, err := c.receive(); err == nil {
			c.handleMessage(message)
		}
	}
	return c.fatalErr
}

// receive returns the next message. If the current statement is canceled while it blocks, it returns an error
// and the connection stays usable.
func (c *conn) receive() (pgproto3.FrontendMessage, error) {
	if c.checkTerminated() {
		return nil, c.fatalErr
	}
	if message := c.peekedMessage; message != nil {
		c.peekedMessage = nil
		return message, nil
	}
	message, err := c.decoder.Receive()
	switch wasIdle := c.setIdle(false); {
	case wasIdle && c.server.draining.Err() != nil:
		c.fatalErr = monitor.NewAdminShutdownError()
	case errors.Is(err, os.ErrDeadlineExceeded) && c.socket.isCanceled():
		return nil, context.Canceled
	case err != nil:
		c.fatalErr = c.classifyReceiveError(err)
	}
	return message, c.fatalErr
}

// checkTerminated reports whether the connection must close, and stores the cause in fatalErr.
func (c *conn) checkTerminated() bool {
	if c.fatalErr == nil {
		c.fatalErr = cmp.Or(context.Cause(c.session.Alive()), context.Cause(c.ctx))
	}
	return c.fatalErr != nil
}

// classifyReceiveError distinguishes a disconnect from a malformed message, which is a protocol violation.
func (c *conn) classifyReceiveError(err error) error {
	var network net.Error
	switch tooLong, isTooLong := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case isTooLong:
		return sqlerr.New(sqlerr.ProtocolViolation, "a message of %d bytes is longer than the limit of %d", tooLong.ActualBodyLen, tooLong.MaxExpectedBodyLen).
			WithHint("Send large data with COPY.")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, &network):
		return io.ErrUnexpectedEOF
	default:
		return sqlerr.New(sqlerr.ProtocolViolation, "invalid message: %v", err)
	}
}

func (c *conn) handleMessage(message pgproto3.FrontendMessage) {
	switch message.(type) {
	case *pgproto3.Terminate:
		c.fatalErr = io.EOF
		return
	case *pgproto3.Sync:
		c.skipUntilSync = false
	}
	if c.skipUntilSync {
		return
	}
	switch message := message.(type) {
	case *pgproto3.Query:
		c.sendReadyForQuery(c.handleQuery(message.String))
	case *pgproto3.Sync:
		c.sendReadyForQuery(c.handleSync())
	case *pgproto3.FunctionCall:
		c.sendReadyForQuery(sqlerr.Unsupported("the fast-path function call"))
	case *pgproto3.Flush:
		_ = c.out.flush()
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		// The client does not know yet that its COPY has failed.
	case *rejectedMessage:
		if message.isQuery {
			c.sendReadyForQuery(message.err)
		} else {
			c.sendExtendedError(message.err)
		}
	default:
		if err := c.handleExtendedMessage(message); err != nil {
			c.sendExtendedError(err)
		}
	}
}

// sendExtendedError reports an error in the extended protocol, which then skips messages until the next Sync.
func (c *conn) sendExtendedError(err error) {
	c.sendError(err)
	c.skipUntilSync = true
	// A client may be waiting on a Flush, which will now be skipped.
	_ = c.out.flush()
}

// handleQuery runs a Query message of the simple protocol.
func (c *conn) handleQuery(text string) error {
	c.session.CloseStatement("")
	c.session.ClosePortal("")
	ctx, done := c.newStatementContext()
	defer done()
	return c.session.Run(ctx, text, &resultWriter{conn: c, sendsRowDescription: true})
}

// handleSync is cancelable, because a commit first materializes the cursors declared WITH HOLD.
func (c *conn) handleSync() error {
	ctx, done := c.newStatementContext()
	defer done()
	defer c.session.BeginCancelable(ctx)()
	return c.session.Sync()
}

// sendError sends err with severity ERROR. The connection stays open.
func (c *conn) sendError(err error) {
	c.session.Abort()
	if !c.checkTerminated() {
		c.out.send(newErrorResponse("ERROR", sqlerr.From(err)))
	}
}

// sendReadyForQuery sends err if it is not nil, any changed settings and ReadyForQuery, then flushes. For most
// requests this is the only write to the socket.
func (c *conn) sendReadyForQuery(err error) {
	if err != nil {
		c.sendError(err)
	}
	if c.fatalErr != nil {
		return
	}
	for name, value := range c.session.ReportedSettings() {
		if old, known := c.reportedSettings[name]; !known || old != value {
			c.reportedSettings[name] = value
			c.out.send(&pgproto3.ParameterStatus{Name: name, Value: value})
		}
	}
	c.out.send(&pgproto3.ReadyForQuery{TxStatus: byte(c.session.Status())})
	_ = c.out.flush()
	c.setIdle(true)
	if c.server.draining.Err() != nil {
		c.wakeIfIdle()
	}
}
