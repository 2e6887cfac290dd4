package sql

import pg "github.com/pganalyze/pg_query_go/v6"

// indirection translates the subscripts and field names that follow an expression.
func (t *translator) indirection(n *pg.A_Indirection) Expr {
	e := t.expr(n.Arg)
	pos, chained := Pos(e.Position()), false
	if len(n.Indirection) > maxIndirections {
		panic(newDepthError())
	}
	for _, step := range n.Indirection {
		switch indices := step.GetAIndices(); {
		case indices == nil:
			e, chained = &FieldOf{Pos: pos, Arg: e, Name: step.GetString_().GetSval(), Star: step.GetAStar() != nil}, false
		case indices.IsSlice:
			e, chained = &Subscript{Pos: pos, Arg: e, Low: t.expr(indices.Lidx), High: t.expr(indices.Uidx), Slice: true, Chained: chained}, true
		default:
			e, chained = &Subscript{Pos: pos, Arg: e, Low: t.expr(indices.Uidx), Chained: chained}, true
		}
	}
	return e
}

// maxIndirections bounds the depth of a tree that is flat in the text.
const maxIndirections = 100
