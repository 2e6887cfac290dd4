package pgwire

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	// startupTimeout is how long a new connection may take to log in.
	startupTimeout = time.Minute
	// maxLoginBytes bounds a message from a client that has not logged in.
	maxLoginBytes = 10_000

	// majorVersion is the upper half of a supported protocol version, and requestCodePrefix that of the codes
	// of CancelRequest, SSLRequest and GSSENCRequest.
	majorVersion      = 3
	requestCodePrefix = 1234
	// The length of a cancel key is fixed before protocol 3.2.
	shortCancelKeyBytes = 4
	longCancelKeyBytes  = 32
)

// runStartup handles the startup packets and authentication. It returns nil only if a session is open.
func (c *conn) runStartup() error {
	c.setIdle(true)
	for c.server.draining.Err() == nil {
		message, err := c.receiveStartupMessage()
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.StartupMessage:
			return c.openSession(message)
		case *pgproto3.CancelRequest:
			c.server.handleCancelRequest(message)
			return io.EOF
		case *pgproto3.SSLRequest:
			err = c.handleSSLRequest()
		default: // A request for GSS encryption.
			_, err = c.out.socket.Write([]byte{'N'})
		}
		if err != nil {
			return err
		}
	}
	return sqlerr.New(sqlerr.AdminShutdown, "the database system is shutting down")
}

// receiveStartupMessage reads one startup packet. pgproto3 decodes only versions 3.0 and 3.2, so any 3.x,
// which has the same layout, is decoded as 3.0.
func (c *conn) receiveStartupMessage() (pgproto3.FrontendMessage, error) {
	var header struct{ Length, Version uint32 }
	const headerBytes = 8
	if err := binary.Read(c.stream, binary.BigEndian, &header); err != nil {
		return nil, c.classifyReceiveError(err)
	}
	major, minor, code := header.Version>>16, header.Version&0xffff, header.Version
	if header.Length < headerBytes || header.Length > maxLoginBytes {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "invalid length of startup packet: %d bytes", header.Length)
	}
	packet := make([]byte, header.Length)
	if _, err := io.ReadFull(c.stream, packet[headerBytes:]); err != nil {
		return nil, c.classifyReceiveError(err)
	}
	if major == majorVersion {
		code = pgproto3.ProtocolVersion30
	} else if major != requestCodePrefix {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.2", major, minor)
	}
	binary.BigEndian.PutUint32(packet, header.Length)
	binary.BigEndian.PutUint32(packet[4:], code)
	message, err := pgproto3.NewBackend(bytes.NewReader(packet), io.Discard).ReceiveStartupMessage()
	if err != nil {
		return nil, c.classifyReceiveError(err)
	}
	if startup, ok := message.(*pgproto3.StartupMessage); ok {
		startup.ProtocolVersion = header.Version
	}
	return message, nil
}

func (c *conn) openSession(message *pgproto3.StartupMessage) error {
	parameters := message.Parameters
	c.negotiateProtocol(message)
	settings, err := parseOptions(parameters["options"])
	if err != nil {
		return err
	}
	role, database := parameters["user"], parameters["database"]
	if database == "" {
		database = role
	}
	delete(parameters, "user")
	delete(parameters, "database")
	delete(parameters, "options")
	maps.Copy(settings, parameters)
	credential, err := c.authenticate(role)
	if err == nil {
		c.session, err = c.server.db.Open(credential, database, settings)
	}
	return err
}

// negotiateProtocol chooses the client's version or 3.2, whichever is older, and generates a cancel key for it.
// It removes the protocol extensions from message.Parameters, and reports them as unsupported.
func (c *conn) negotiateProtocol(message *pgproto3.StartupMessage) {
	var extensions []string
	for _, name := range slices.Sorted(maps.Keys(message.Parameters)) {
		if strings.HasPrefix(name, "_pq_.") {
			extensions = append(extensions, name)
			delete(message.Parameters, name)
		}
	}
	version := min(message.ProtocolVersion, pgproto3.ProtocolVersion32)
	if version != message.ProtocolVersion || len(extensions) > 0 {
		// Despite the field's name, clients expect the major version in it too.
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: version, UnrecognizedOptions: extensions})
	}
	c.cancelKey = make([]byte, longCancelKeyBytes)
	if version < pgproto3.ProtocolVersion32 {
		c.cancelKey = c.cancelKey[:shortCancelKeyBytes]
	}
	_, _ = rand.Read(c.cancelKey)
}

func (c *conn) sendStartupResponse() {
	c.server.registerSession(c)
	c.decoder.maxBodyBytes = maxMessageBytes
	_ = c.socket.SetDeadline(time.Time{})
	c.out.send(&pgproto3.AuthenticationOk{})
	c.out.send(&pgproto3.BackendKeyData{ProcessID: c.pid, SecretKey: c.cancelKey})
	c.sendReadyForQuery(nil)
}

// parseOptions reads the settings in PGOPTIONS: "-c name=value", "-cname=value" or "--name=value".
func parseOptions(options string) (map[string]string, error) {
	settings := map[string]string{}
	words := splitOptions(options)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		name, value, assigns := strings.Cut(word, "=")
		if !assigns || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid command-line argument for server process: %s", word)
		}
		settings[strings.ReplaceAll(name[2:], "-", "_")] = value
	}
	return settings, nil
}

// splitOptions splits at whitespace. A backslash escapes the next character.
func splitOptions(options string) []string {
	// NUL cannot occur in a startup parameter, so it can stand for the blanks that separate.
	marked := strings.NewReplacer(`\\`, `\`, `\ `, " ", " ", "\x00", "\t", "\x00", `\`, "").Replace(options)
	return strings.FieldsFunc(marked, func(r rune) bool { return r == 0 })
}
