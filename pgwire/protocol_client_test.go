package pgwire_test

import (
	"bytes"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// protocolClient is a client that follows a script of messages.
type protocolClient struct {
	*pgproto3.Frontend
	t      *testing.T
	socket net.Conn
	key    pgproto3.BackendKeyData
}

func (s *server) dial() *protocolClient {
	s.t.Helper()
	socket, err := net.Dial("tcp", s.address)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = socket.Close() })
	return &protocolClient{Frontend: pgproto3.NewFrontend(socket, socket), t: s.t, socket: socket}
}

func (s *server) connectProtocolClient() *protocolClient {
	p := s.dial()
	p.exchange("AuthenticationOk BackendKeyData", newStartupMessage())
	for !isFinalMessage(p.receiveSummary()) {
	}
	return p
}

// exchange sends messages and compares the responses with expected, which has one word for each.
func (p *protocolClient) exchange(expected string, messages ...pgproto3.FrontendMessage) {
	p.t.Helper()
	for _, message := range messages {
		p.Send(message)
	}
	if err := p.Flush(); err != nil {
		p.t.Error(err)
	}
	var got []string
	for _, word := range strings.Fields(expected) {
		if got = append(got, p.receiveSummary()); got[len(got)-1] != word && isFinalMessage(got[len(got)-1]) {
			break
		}
	}
	if strings.Join(got, " ") != expected {
		p.t.Errorf("got  %s\nexpected %s", strings.Join(got, " "), expected)
	}
}

func isFinalMessage(word string) bool { return word == "EOF" || strings.HasPrefix(word, "Ready") }

// receiveSummary reads the next message and returns a one-word summary of it.
func (p *protocolClient) receiveSummary() string {
	message, err := p.Receive()
	if err != nil {
		return "EOF"
	}
	switch message := message.(type) {
	case *pgproto3.BackendKeyData:
		p.key = *message
	case *pgproto3.ReadyForQuery:
		return fmt.Sprintf("Ready(%c)", message.TxStatus)
	case *pgproto3.ErrorResponse:
		return message.Code
	case *pgproto3.CommandComplete:
		return strings.ReplaceAll(string(message.CommandTag), " ", "_")
	case *pgproto3.DataRow:
		return fmt.Sprintf("%+q", bytes.Join(message.Values, []byte("|")))
	case *pgproto3.ParameterStatus:
		return message.Name + "=" + message.Value
	case *pgproto3.ParameterDescription:
		return strings.ReplaceAll(fmt.Sprint(message.ParameterOIDs), " ", ",")
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
}

var sync, flush = &pgproto3.Sync{}, &pgproto3.Flush{}

func newStartupMessage() *pgproto3.StartupMessage {
	return &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "gsql"}}
}

func query(text string) *pgproto3.Query       { return &pgproto3.Query{String: text} }
func copyData(data string) *pgproto3.CopyData { return &pgproto3.CopyData{Data: []byte(data)} }

func parse(name, text string, oids ...uint32) *pgproto3.Parse {
	return &pgproto3.Parse{Name: name, Query: text, ParameterOIDs: oids}
}

func bind(portal, statement string, args ...string) *pgproto3.Bind {
	message := &pgproto3.Bind{DestinationPortal: portal, PreparedStatement: statement}
	for _, arg := range args {
		message.Parameters = append(message.Parameters, []byte(arg))
	}
	return message
}

func describe(object byte, name string) *pgproto3.Describe {
	return &pgproto3.Describe{ObjectType: object, Name: name}
}

func execute(portal string, rows uint32) *pgproto3.Execute {
	return &pgproto3.Execute{Portal: portal, MaxRows: rows}
}
