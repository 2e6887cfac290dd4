package session

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Prepare parses and describes a statement. It infers the parameter types that are missing or
// Unknown. The statement named "" is replaced; any other name must be unused.
func (s *Session) Prepare(name, text string, types []column.Type) (*Statement, error) {
	statement := &Statement{text: text}
	if name == "" {
		s.CloseStatement(name)
	}
	err := s.requests.runUnparsed(text, func() error {
		trees, err := s.parser.parseAndPublish(text)
		switch {
		case err != nil:
			return err
		case len(trees) > 1:
			return sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
		case len(trees) == 1:
			statement.tree = trees[0]
		}
		if err := s.transactions.admit(statement.tree); err != nil {
			return err
		}
		return s.executor.describer.prepare(name, statement, types)
	})
	if err != nil {
		return nil, err
	}
	return statement, nil
}

// Statement returns a prepared statement.
func (s *Session) Statement(name string) (*Statement, error) { return s.objects.statements.find(name) }

// CloseStatement deallocates a prepared statement, if there is one of that name.
func (s *Session) CloseStatement(name string) { delete(s.objects.statements, name) }

// Bind creates a portal. The portal named "" is replaced; any other name must be unused.
func (s *Session) Bind(name string, statement *Statement, args []Argument) (*Portal, error) {
	portal := &Portal{Statement: statement, name: name}
	if name == "" {
		s.ClosePortal(name)
	}
	err := s.requests.runParsed(statement.text, func() (err error) {
		if err := s.transactions.admit(statement.tree); err != nil {
			return err
		}
		if err := s.objects.portals.checkNewName(name); err != nil {
			return err
		}
		if portal.args, err = decodeArguments(statement.Params, args, s.Zone()); err != nil {
			return err
		}
		if err := (portalRunner{s.executor, portal}).bind(s.canceler.getContext()); err != nil {
			return err
		}
		return s.objects.checkMemory(name, portal.bytes)
	})
	if err != nil {
		return nil, err
	}
	s.objects.portals.add(portal)
	return portal, nil
}

// Portal returns an open portal.
func (s *Session) Portal(name string) (*Portal, error) { return s.objects.portals.find("portal", name) }

// ClosePortal closes a portal and stops its query, if there is one of that name.
func (s *Session) ClosePortal(name string) { s.objects.portals.close(name) }

// Execute runs a portal. With a limit above zero it stops after that many rows and reports the
// portal suspended, without a Complete; the next call resumes it.
func (s *Session) Execute(ctx context.Context, portal *Portal, limit int, client Client) (suspended bool, err error) {
	var tag string
	err = s.requests.runParsed(portal.Statement.text, func() error {
		if err := s.transactions.admit(portal.Statement.tree); err != nil {
			return err
		}
		s.transactions.tx.syncFollows = portal.SyncFollows
		err := s.requests.runStatement(ctx, func(ctx context.Context) (err error) {
			tag, suspended, err = portalRunner{s.executor, portal}.run(ctx, limit, client)
			return err
		})
		if err != nil {
			s.ClosePortal(portal.name)
		}
		return err
	})
	if err == nil && !suspended {
		client.Complete(tag)
	}
	return suspended, err
}

// CanAutocommit reports whether the portal is a write that would commit by itself, and be retried after a
// conflict, if its SyncFollows were set.
func (s *Session) CanAutocommit(portal *Portal) bool {
	return s.transactions.tx != nil && s.transactions.tx.canAutocommit(portal.Statement.tree)
}
