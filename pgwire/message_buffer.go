package pgwire

import (
	"encoding/binary"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// flushBytes is the buffer size at which output is flushed without a Flush or Sync.
const flushBytes = 64 << 10

// messageBuffer batches backend messages into few writes. After an error it discards all output.
type messageBuffer struct {
	socket io.Writer
	buffer []byte
	err    error
}

func (s *messageBuffer) send(message pgproto3.BackendMessage) {
	if s.err == nil {
		s.buffer, s.err = message.Encode(s.buffer)
		_ = s.flushIfFull()
	}
}

func (s *messageBuffer) flushIfFull() error {
	if len(s.buffer) < flushBytes {
		return s.err
	}
	return s.flush()
}

func (s *messageBuffer) flush() error {
	if s.err == nil && len(s.buffer) > 0 {
		if _, err := s.socket.Write(s.buffer); err != nil {
			s.err = sqlerr.New(sqlerr.ConnectionFailure, "could not send data to client: %v", err)
		}
	}
	s.buffer = s.buffer[:0]
	if cap(s.buffer) > 8*flushBytes {
		s.buffer = nil // An idle connection must not retain a large buffer.
	}
	return s.err
}

// putLength writes the length field at buffer[offset:]: the number of bytes after the field, plus extra.
func putLength(buffer []byte, offset, extra int) {
	binary.BigEndian.PutUint32(buffer[offset:], uint32(len(buffer)-offset-4+extra))
}

func newErrorResponse(severity string, err *sqlerr.Error) *pgproto3.ErrorResponse {
	return &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(err.Code),
		Message: sanitizeCString(err.Message), Detail: sanitizeCString(err.Detail), Hint: sanitizeCString(err.Hint),
		Where: sanitizeCString(err.Where), Position: int32(err.Position),
	}
}

// sanitizeCString makes text, which may quote invalid input, valid UTF-8 without NUL.
func sanitizeCString(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
