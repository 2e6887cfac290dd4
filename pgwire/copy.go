package pgwire

import (
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func (r *resultWriter) CopyIn(binary bool, columns int) (io.Reader, error) {
	format, codes := getCopyFormatCodes(binary, columns)
	r.out.send(&pgproto3.CopyInResponse{OverallFormat: format, ColumnFormatCodes: codes})
	return &copyReader{conn: r.conn}, r.out.flush()
}

func (r *resultWriter) CopyOut(binary bool, columns int) (io.WriteCloser, error) {
	format, codes := getCopyFormatCodes(binary, columns)
	r.out.send(&pgproto3.CopyOutResponse{OverallFormat: format, ColumnFormatCodes: codes})
	return copyWriter{&r.out}, r.out.err
}

func getCopyFormatCodes(binary bool, columns int) (overall byte, each []uint16) {
	if binary {
		overall = pgproto3.BinaryFormat
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, columns)
}

// copyReader is the client's CopyData as one stream.
type copyReader struct {
	conn *conn
	// unread is the rest of the last message, in the connection's receive buffer.
	unread []byte
	err    error
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.unread, r.err = r.receiveCopyData()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *copyReader) receiveCopyData() ([]byte, error) {
	message, err := r.conn.receive()
	if err != nil {
		return nil, sqlerr.New(sqlerr.ConnectionFailure, "connection lost during COPY from stdin")
	}
	switch message := message.(type) {
	case *pgproto3.CopyData:
		return message.Data, nil
	case *pgproto3.CopyDone:
		return nil, io.EOF
	case *pgproto3.CopyFail:
		return nil, sqlerr.New(sqlerr.QueryCanceled, "COPY from stdin failed: %s", message.Message)
	case *pgproto3.Flush, *pgproto3.Sync:
		// Drivers send these behind an Execute without knowing that it starts a COPY.
		return nil, nil
	default:
		r.conn.fatalErr = sqlerr.New(sqlerr.ProtocolViolation, "unexpected message %T during COPY from stdin", message)
		return nil, r.conn.fatalErr
	}
}

// copyWriter sends each write as one CopyData.
type copyWriter struct{ out *messageBuffer }

func (w copyWriter) Write(p []byte) (int, error) {
	w.out.send(&pgproto3.CopyData{Data: p})
	return len(p), w.out.err
}

func (w copyWriter) Close() error {
	w.out.send(&pgproto3.CopyDone{})
	return w.out.err
}
