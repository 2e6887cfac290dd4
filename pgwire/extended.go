package pgwire

import (
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
)

// handleExtendedMessage dispatches one message of the extended query protocol.
func (c *conn) handleExtendedMessage(message pgproto3.FrontendMessage) error {
	switch message := message.(type) {
	case *pgproto3.Parse:
		return c.handleParse(message)
	case *pgproto3.Bind:
		return c.handleBind(message)
	case *pgproto3.Describe:
		return c.handleDescribe(message)
	case *pgproto3.Execute:
		return c.handleExecute(message)
	case *pgproto3.Close:
		return c.handleClose(message)
	default:
		c.fatalErr = sqlerr.New(sqlerr.ProtocolViolation, "unexpected message %T", message)
		return c.fatalErr
	}
}

func (c *conn) handleParse(message *pgproto3.Parse) error {
	types := make([]column.Type, len(message.ParameterOIDs))
	for i, oid := range message.ParameterOIDs {
		kind, known := column.FindTypeByOID(oid)
		if types[i] = kind.Type(); !known && oid != 0 {
			return sqlerr.Unsupported("the type of parameter $%d (OID %d)", i+1, oid)
		}
	}
	ctx, cancel := c.newStatementContext()
	defer cancel()
	defer c.session.BeginCancelable(ctx)()
	if _, err := c.session.Prepare(message.Name, message.Query, types); err != nil {
		return err
	}
	c.out.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) handleBind(message *pgproto3.Bind) error {
	ctx, cancel := c.newStatementContext()
	defer cancel()
	defer c.session.BeginCancelable(ctx)()
	statement, err := c.session.Statement(message.PreparedStatement)
	if err != nil {
		return err
	}
	binaryArgs, err := parseFormatCodes(message.ParameterFormatCodes, len(message.Parameters), "parameter")
	if err != nil {
		return err
	}
	args := make([]session.Argument, len(message.Parameters))
	for i, data := range message.Parameters {
		args[i] = session.Argument{Data: data, Binary: binaryArgs[i]}
	}
	portal, err := c.session.Bind(message.DestinationPortal, statement, args)
	if err != nil {
		return err
	}
	if portal.Statement.ReturnsRows() {
		if portal.Binary, err = parseFormatCodes(message.ResultFormatCodes, len(portal.Statement.Fields), "result"); err != nil {
			return err
		}
	}
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

// parseFormatCodes returns, for each of n values, whether it is in binary format. No code means text, and a
// single code applies to all values.
func parseFormatCodes(codes []int16, n int, valueKind string) ([]bool, error) {
	if len(codes) > 1 && len(codes) != n {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "bind message has %d %s formats but needs %d", len(codes), valueKind, n)
	}
	binary := make([]bool, n)
	for i := 0; i < n && len(codes) > 0; i++ {
		code := codes[i%len(codes)]
		if code != pgproto3.TextFormat && code != pgproto3.BinaryFormat {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
		binary[i] = code == pgproto3.BinaryFormat
	}
	return binary, nil
}

func (c *conn) handleDescribe(message *pgproto3.Describe) error {
	switch message.ObjectType {
	case 'S':
		statement, err := c.session.Statement(message.Name)
		if err != nil {
			return err
		}
		oids := make([]uint32, len(statement.Params))
		for i, t := range statement.Params {
			oids[i] = t.ID.OID()
		}
		c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
		c.sendRowDescription(statement, nil)
	case 'P':
		portal, err := c.session.Portal(message.Name)
		if err != nil {
			return err
		}
		c.sendRowDescription(portal.Statement, portal.Binary)
	default:
		return sqlerr.New(sqlerr.ProtocolViolation, "invalid DESCRIBE message subtype %d", message.ObjectType)
	}
	return nil
}

func (c *conn) sendRowDescription(statement *session.Statement, binary []bool) {
	if statement.ReturnsRows() {
		c.out.send(newRowDescription(statement.Fields, binary))
	} else {
		c.out.send(&pgproto3.NoData{})
	}
}

func (c *conn) handleExecute(message *pgproto3.Execute) error {
	portal, err := c.session.Portal(message.Portal)
	if err != nil {
		return err
	}
	limit := max(int(int32(message.MaxRows)), 0)
	if c.session.CanAutocommit(portal) {
		// Blocking on the next message is safe: a client cannot expect a response before it sends Sync or
		// Flush.
		if c.peekedMessage, err = c.receive(); err != nil {
			return err
		}
		_, portal.SyncFollows = c.peekedMessage.(*pgproto3.Sync)
	}
	ctx, done := c.newStatementContext()
	defer done()
	suspended, err := c.session.Execute(ctx, portal, limit, &resultWriter{conn: c, binary: portal.Binary})
	if suspended {
		c.out.send(&pgproto3.PortalSuspended{})
	}
	return err
}

func (c *conn) handleClose(message *pgproto3.Close) error {
	switch message.ObjectType {
	case 'S':
		c.session.CloseStatement(message.Name)
	case 'P':
		c.session.ClosePortal(message.Name)
	default:
		return sqlerr.New(sqlerr.ProtocolViolation, "invalid CLOSE message subtype %d", message.ObjectType)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}
