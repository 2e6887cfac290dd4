package session

import (
	"context"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/query"
)

// Portal is a statement with its arguments, ready to run or partly run. A cursor is also a portal, so the
// protocol's messages reach it by name. A portal ends with its transaction, unless it is a cursor WITH HOLD.
type Portal struct {
	Statement *Statement
	// Binary is set by the protocol: the result columns that the client requested in binary format.
	Binary []bool
	// SyncFollows is set by the protocol if a Sync follows the next Execute.
	SyncFollows bool

	name string
	// number orders the session's portals by creation, from 1.
	number     int
	created    time.Time
	isHoldable bool
	args       []column.Value
	// bytes estimates the portal's memory outside the budget.
	bytes int64
	// result is set once the statement is planned, and cursor if its rows are not all sent at once.
	result     *result
	cursor     *cursor
	isFinished bool
}

func (p *Portal) hasFailed() bool { return p.cursor != nil && p.cursor.hasFailed }

func (p *Portal) newCannotRunError() error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, p.name)
}

// portalSet has a session's portals and cursors.
type portalSet struct {
	memory *buffer.Budget
	byName map[string]*Portal
	// createdCount is the number of the latest portal. A transaction or a savepoint keeps it for closeAfter.
	createdCount int
}

func (set *portalSet) checkNewName(name string) error {
	if set.byName[name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, `cursor "%s" already exists`, name)
	}
	return checkObjectCount(name, len(set.byName), "portals and cursors")
}

func (set *portalSet) add(portal *Portal) {
	set.createdCount++
	portal.number, portal.created, set.byName[portal.name] = set.createdCount, time.Now(), portal
}

// find returns an open portal. objectType is "portal" or "cursor", for the message.
func (set *portalSet) find(objectType, name string) (*Portal, error) {
	if portal := set.byName[name]; portal != nil {
		return portal, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCursorName, `%s "%s" does not exist`, objectType, name)
}

func (set *portalSet) newCursor(produce query.Producer, isScrollable bool) *cursor {
	return &cursor{produce: produce, isScrollable: isScrollable, materializes: isScrollable, memory: set.memory.NewReservation()}
}

func (set *portalSet) close(name string) {
	if portal := set.byName[name]; portal != nil && portal.cursor != nil {
		portal.cursor.close()
	}
	delete(set.byName, name)
}

// closeAfter closes the portals that were created since createdCount was mark.
func (set *portalSet) closeAfter(mark int) {
	for name, portal := range set.byName {
		if portal.number > mark {
			set.close(name)
		}
	}
}

// closeStarted closes the protocol's portals whose statements have been planned.
func (set *portalSet) closeStarted() {
	for name, portal := range set.byName {
		if portal.result != nil {
			set.close(name)
		}
	}
}

// prepareCommit materializes the cursors WITH HOLD, and closes all other portals.
func (set *portalSet) prepareCommit(ctx context.Context) error {
	for name, portal := range set.byName {
		if !portal.isHoldable || portal.hasFailed() {
			set.close(name)
		} else if err := portal.cursor.materialize(ctx); err != nil {
			return err
		}
	}
	return nil
}
