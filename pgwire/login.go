package pgwire

import (
	"crypto/tls"
	"crypto/x509"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	scramMechanism = "SCRAM-SHA-256"
	// scramPlusMechanism adds channel binding to the server's TLS certificate.
	scramPlusMechanism = "SCRAM-SHA-256-PLUS"
)

// handleSSLRequest starts TLS, or declines if the server has no certificate.
func (c *conn) handleSSLRequest() error {
	certificate := c.server.certificate
	if certificate == nil || c.encrypted {
		_, err := c.out.socket.Write([]byte{'N'})
		return err
	}
	if _, err := c.socket.Write([]byte{'S'}); err != nil {
		return err
	}
	// Replacing the reader discards any plaintext that the client sent after its SSLRequest.
	c.setStream(tls.Server(c.socket, &tls.Config{Certificates: []tls.Certificate{*certificate}, NextProtos: []string{"postgresql"}}))
	c.encrypted = true
	return nil
}

func (c *conn) authenticate(role string) (auth.Credential, error) {
	peer := auth.NewPeer(c.socket.Conn)
	switch {
	case role == "":
		return auth.Credential{}, sqlerr.New(sqlerr.InvalidAuthorization, "no user name specified in startup packet")
	case c.server.requireTLS && !c.encrypted && !peer.IsLoopback():
		return auth.Credential{}, sqlerr.New(sqlerr.InvalidAuthorization, "a connection from another host must use TLS").
			WithHint("Connect with sslmode=verify-full.")
	}
	var signature string
	credential, err := c.server.db.Authenticator().Login(role, peer, func(verifier auth.Verifier) (verified bool, err error) {
		signature, err = c.runSCRAMExchange(verifier)
		return signature != "", err
	})
	if err == nil && signature != "" { // Sent before Login returns, it would confirm a correct password to a throttled client.
		c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	}
	return credential, err
}

// getChannelBinding returns the zero value without TLS, or if the certificate's signature algorithm has no
// hash.
func (c *conn) getChannelBinding() (binding scram.ChannelBinding) {
	if c.encrypted {
		binding, _ = scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{c.server.certificate.Leaf}})
	}
	return binding
}

// runSCRAMExchange returns the server-final message if the client's proof is valid, and otherwise "".
func (c *conn) runSCRAMExchange(verifier auth.Verifier) (signature string, _ error) {
	binding, mechanisms := c.getChannelBinding(), []string{scramMechanism}
	if binding.IsSupported() {
		mechanisms = []string{scramPlusMechanism, scramMechanism}
	}
	conversation, err := verifier.NewConversation(binding)
	if err != nil {
		return "", err
	}
	first, err := exchangeSASLMessage[*pgproto3.SASLInitialResponse](c, &pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms}, pgproto3.AuthTypeSASL)
	if err != nil {
		return "", err
	}
	if !slices.Contains(mechanisms, first.AuthMechanism) {
		return "", sqlerr.New(sqlerr.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	challenge, err := conversation.Step(string(first.Data))
	if err != nil {
		return "", sqlerr.New(sqlerr.ProtocolViolation, "malformed SCRAM message")
	}
	proof, err := exchangeSASLMessage[*pgproto3.SASLResponse](c, &pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}, pgproto3.AuthTypeSASLContinue)
	if err != nil {
		return "", err
	}
	if signature, _ := conversation.Step(string(proof.Data)); conversation.Valid() {
		return signature, nil
	}
	return "", nil
}

// exchangeSASLMessage sends request and returns the client's response, which must have the type Response.
func exchangeSASLMessage[Response pgproto3.FrontendMessage](c *conn, request pgproto3.BackendMessage, step uint32) (response Response, err error) {
	c.out.send(request)
	if err := c.out.flush(); err != nil {
		return response, err
	}
	if err := c.decoder.SetAuthType(step); err != nil {
		return response, err
	}
	message, err := c.decoder.Receive()
	if err != nil {
		return response, c.classifyReceiveError(err)
	}
	response, expected := message.(Response)
	if !expected {
		return response, sqlerr.New(sqlerr.ProtocolViolation, "expected a SASL response")
	}
	return response, nil
}
