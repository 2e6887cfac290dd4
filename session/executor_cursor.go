package session

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

// cursorCommands runs DECLARE, FETCH, MOVE and CLOSE.
type cursorCommands struct{ objects *namedObjects }

func (c cursorCommands) declare(ctx context.Context, scopes *scopeFactory, tree *sql.Declare, args []column.Value, isInBlock bool) error {
	portals := &c.objects.portals
	if !tree.Hold && !isInBlock {
		return newOutsideBlockError("DECLARE CURSOR")
	}
	if err := portals.checkNewName(tree.Name); err != nil {
		return err
	}
	_, q, err := scopes.planQuery(tree.Query, args)
	if err != nil {
		return err
	}
	bytes := sql.EstimateMemoryBytes(tree.Text) + q.Bytes
	if err := c.objects.checkMemory(tree.Name, bytes); err != nil {
		return err
	}
	portal := &Portal{
		Statement: &Statement{Fields: q.Fields, returnsRows: true, text: tree.Text, tree: tree.Query},
		name:      tree.Name, isHoldable: tree.Hold, cursor: portals.newCursor(q.Run, tree.Scroll), bytes: bytes,
	}
	if portals.add(portal); isInBlock {
		return nil
	}
	// A later write may autocommit, which ends the snapshot before the transaction ends.
	return portal.cursor.materialize(ctx)
}

// fetch returns the result of FETCH or MOVE. The cursor moves when that is produced.
func (c cursorCommands) fetch(tree *sql.Fetch) (result, error) {
	portal, err := c.objects.portals.find("cursor", tree.Cursor)
	if err != nil {
		return result{}, err
	}
	if _, isQuery := portal.Statement.tree.(*sql.Query); !isQuery || portal.isFinished || portal.hasFailed() {
		return result{}, portal.newCannotRunError()
	}
	if portal.cursor == nil {
		portal.cursor = c.objects.portals.newCursor(portal.result.produce, false)
	}
	produce := func(ctx context.Context, emit column.Emit) error {
		err := portal.cursor.fetch(ctx, tree, emit)
		portal.cursor.hasFailed = err != nil
		return err
	}
	return result{fields: portal.Statement.Fields, produce: produce, command: "FETCH"}, nil
}

func (c cursorCommands) move(ctx context.Context, tree *sql.Fetch) (string, error) {
	result, err := c.fetch(tree)
	var rowCount int64
	if err == nil {
		err = result.produce(ctx, countRows(&rowCount, discardRows))
	}
	return query.FormatTag("MOVE", rowCount), err
}

// close runs CLOSE. An empty name means ALL.
func (c cursorCommands) close(name string) (string, error) {
	if name == "" {
		c.objects.portals.closeAfter(0)
		return "CLOSE CURSOR ALL", nil
	}
	_, err := c.objects.portals.find("cursor", name)
	c.objects.portals.close(name)
	return "CLOSE CURSOR", err
}
