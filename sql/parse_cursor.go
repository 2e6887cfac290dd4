package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// The bits of a DeclareCursorStmt's options.
const (
	cursorBinary   = 0x01
	cursorScroll   = 0x02
	cursorNoScroll = 0x04
	cursorHold     = 0x20
)

func (t *translator) declare(n *pg.DeclareCursorStmt) *Declare {
	has := func(option int32) bool { return n.Options&option != 0 }
	rejectIf(has(cursorBinary), "a BINARY cursor", 0)
	if has(cursorScroll) && has(cursorNoScroll) {
		panic(sqlerr.New(sqlerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL"))
	}
	return &Declare{
		Name: n.Portalname, Scroll: has(cursorScroll), Hold: has(cursorHold),
		Query: t.subquery(n.Query), Text: t.cloneText(),
	}
}

func fetch(n *pg.FetchStmt) *Fetch {
	result := &Fetch{Cursor: n.Portalname, Count: n.HowMany, Move: n.Ismove}
	switch n.Direction {
	case pg.FetchDirection_FETCH_BACKWARD:
		result.Count = -n.HowMany
	case pg.FetchDirection_FETCH_ABSOLUTE:
		result.Direction = Absolute
	case pg.FetchDirection_FETCH_RELATIVE:
		result.Direction = Relative
	}
	return result
}

func (t *translator) prepare(n *pg.PrepareStmt) *Prepare {
	return &Prepare{
		Name: n.Name, Statement: t.statement(n.Query), Text: t.cloneText(),
		Types: mapNodes(n.Argtypes, func(node *pg.Node) column.Type { return typeName(node.GetTypeName()).ID.Type() }),
	}
}

// cloneText returns a copy of the statement's text, so that keeping it does not keep the whole message.
func (t *translator) cloneText() string { return strings.Clone(strings.TrimSpace(t.text)) }
