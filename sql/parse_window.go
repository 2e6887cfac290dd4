package sql

import pg "github.com/pganalyze/pg_query_go/v6"

// The bits of WindowDef.FrameOptions. Each of a frame's end is the one after that of its start.
const (
	frameWritten       = 0x1
	frameRows          = 0x4
	frameGroups        = 0x8
	frameUnbounded     = 0x20 | 0x80
	framePrecedingRows = 0x800
	frameExcludeRow    = 0x8000
	frameExcludeGroup  = 0x10000
	frameExcludeTies   = 0x20000
)

// callClauses translates what follows a call's arguments.
func (t *translator) callClauses(call *Call, n *pg.FuncCall) {
	call.OrderBy, call.WithinGroup = mapNodes(n.AggOrder, t.orderItem), n.AggWithinGroup
	switch {
	case n.Over == nil:
	case n.Over.Name != "":
		call.Over = &Window{Pos: toPos(n.Over.Location), Base: n.Over.Name, Bare: true}
	default:
		call.Over = t.window(n.Over)
	}
}

func (t *translator) namedWindow(node *pg.Node) *Window { return t.window(node.GetWindowDef()) }

func (t *translator) window(n *pg.WindowDef) *Window {
	return &Window{
		Pos: toPos(n.Location), Name: n.Name, Base: n.Refname,
		PartitionBy: mapNodes(n.PartitionClause, t.expr), OrderBy: mapNodes(n.OrderClause, t.orderItem), Frame: t.frame(n),
	}
}

func (t *translator) frame(n *pg.WindowDef) *Frame {
	options := n.FrameOptions
	if options&frameWritten == 0 {
		return nil
	}
	bound := func(options int32, offset *pg.Node) Bound {
		return Bound{Unbounded: options&frameUnbounded != 0, Offset: t.expr(offset), Preceding: options&framePrecedingRows != 0}
	}
	frame := &Frame{Unit: Range, Start: bound(options, n.StartOffset), End: bound(options>>1, n.EndOffset)}
	switch {
	case options&frameRows != 0:
		frame.Unit = Rows
	case options&frameGroups != 0:
		frame.Unit = Groups
	}
	switch {
	case options&frameExcludeRow != 0:
		frame.Exclude = ExcludeCurrentRow
	case options&frameExcludeGroup != 0:
		frame.Exclude = ExcludeGroup
	case options&frameExcludeTies != 0:
		frame.Exclude = ExcludeTies
	}
	return frame
}
