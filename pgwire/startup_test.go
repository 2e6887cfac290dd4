package pgwire_test

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

func createStartupMessage(major, minor uint32, extensions ...string) *pgproto3.StartupMessage {
	message := newStartupMessage()
	message.ProtocolVersion = major<<16 | minor
	for _, name := range extensions {
		message.Parameters[name] = ""
	}
	return message
}

func TestProtocolNegotiation(t *testing.T) {
	s := startServer(t)
	for _, c := range []struct {
		minor      uint32
		extensions []string
		// expectedVersion is 0 if the server must not send NegotiateProtocolVersion.
		expectedVersion  uint32
		expectedKeyBytes int
	}{
		{0, nil, 0, 4},
		{1, nil, 0, 4},
		{2, nil, 0, 32},
		{3, nil, pgproto3.ProtocolVersion32, 32},
		{0, []string{"_pq_.a", "_pq_.b"}, pgproto3.ProtocolVersion30, 4},
		{9999, []string{"_pq_.test_protocol_negotiation"}, pgproto3.ProtocolVersion32, 32},
	} {
		p := s.dial()
		p.exchange("", createStartupMessage(3, c.minor, c.extensions...))
		if c.expectedVersion != 0 {
			message, err := p.Receive()
			reply, ok := message.(*pgproto3.NegotiateProtocolVersion)
			if !ok || reply.NewestMinorProtocol != c.expectedVersion || !slices.Equal(reply.UnrecognizedOptions, c.extensions) {
				t.Fatalf("protocol 3.%d: got %+v, %v; expected version %#x and options %q", c.minor, message, err, c.expectedVersion, c.extensions)
			}
		}
		p.exchange("AuthenticationOk BackendKeyData")
		for !isFinalMessage(p.receiveSummary()) {
		}
		key := p.key.SecretKey
		if len(key) != c.expectedKeyBytes {
			t.Fatalf("protocol 3.%d: the cancel key has %d bytes, expected %d", c.minor, len(key), c.expectedKeyBytes)
		}

		// Only the whole key cancels a statement.
		p.exchange("BEGIN CREATE_TABLE CopyInResponse", query("BEGIN; CREATE TABLE t (x int); COPY t FROM STDIN"))
		if len(key) > 4 {
			s.dial().exchange("EOF", &pgproto3.CancelRequest{ProcessID: p.key.ProcessID, SecretKey: key[:4]})
		}
		p.exchange("COPY_0 Ready(T) CopyInResponse", &pgproto3.CopyDone{}, query("COPY t FROM STDIN"))
		s.dial().exchange("EOF", &pgproto3.CancelRequest{ProcessID: p.key.ProcessID, SecretKey: key})
		p.exchange("57014 Ready(E)")
	}
}

func TestInvalidStartupPacketIsRejected(t *testing.T) {
	s := startServer(t)
	s.dial().exchange("0A000 EOF", createStartupMessage(2, 0))
	s.dial().exchange("0A000 EOF", createStartupMessage(4, 0))
	s.dial().exchange("08P01 EOF", createStartupMessage(1234, 1))
	for _, header := range []string{"\x00\x00\x00\x07\x00\x03\x00\x00", "\x7f\xff\xff\xff\x00\x03\x00\x00"} {
		p := s.dial()
		if _, err := p.socket.Write([]byte(header)); err != nil {
			t.Fatal(err)
		}
		p.exchange("08P01 EOF")
	}
}
