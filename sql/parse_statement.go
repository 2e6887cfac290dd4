package sql

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func (t *translator) statement(node *pg.Node) Statement {
	if change := accessChange(node); change != nil {
		return change
	}
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		return t.selectStatement(n.SelectStmt)
	case *pg.Node_InsertStmt:
		return t.insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return t.update(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return t.delete(n.DeleteStmt)
	case *pg.Node_CreateStmt:
		return t.createTable(n.CreateStmt)
	case *pg.Node_AlterTableStmt:
		return t.alterTable(n.AlterTableStmt)
	case *pg.Node_RenameStmt:
		return rename(n.RenameStmt)
	case *pg.Node_CreateTableAsStmt:
		return t.createTableAs(n.CreateTableAsStmt)
	case *pg.Node_ViewStmt:
		return t.createView(n.ViewStmt)
	case *pg.Node_CreateSchemaStmt:
		return createSchema(n.CreateSchemaStmt)
	case *pg.Node_DropStmt:
		return drop(n.DropStmt)
	case *pg.Node_TruncateStmt:
		return truncate(n.TruncateStmt)
	case *pg.Node_LockStmt:
		return lock(n.LockStmt)
	case *pg.Node_CopyStmt:
		return t.copy(n.CopyStmt)
	case *pg.Node_ExplainStmt:
		return t.explain(n.ExplainStmt)
	case *pg.Node_VariableSetStmt:
		return set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return &Show{Name: strings.ToLower(n.VariableShowStmt.Name)}
	case *pg.Node_TransactionStmt:
		return transaction(n.TransactionStmt)
	case *pg.Node_DeclareCursorStmt:
		return t.declare(n.DeclareCursorStmt)
	case *pg.Node_FetchStmt:
		return fetch(n.FetchStmt)
	case *pg.Node_ClosePortalStmt:
		return &Close{Cursor: n.ClosePortalStmt.Portalname}
	case *pg.Node_PrepareStmt:
		return t.prepare(n.PrepareStmt)
	case *pg.Node_ExecuteStmt:
		return &Execute{Name: n.ExecuteStmt.Name, Args: mapNodes(n.ExecuteStmt.Params, t.expr)}
	case *pg.Node_UnlistenStmt:
		return &Unlisten{}
	case *pg.Node_CommentStmt:
		return comment(n.CommentStmt)
	case *pg.Node_DeallocateStmt:
		return &Deallocate{Name: n.DeallocateStmt.Name}
	case *pg.Node_DiscardStmt:
		return &Discard{Target: strings.TrimPrefix(n.DiscardStmt.Target.String(), "DISCARD_")}
	case *pg.Node_VacuumStmt:
		return analyze(n.VacuumStmt)
	case *pg.Node_CreateSeqStmt:
		return createSequence(n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		return alterSequence(n.AlterSeqStmt)
	case *pg.Node_IndexStmt:
		return createIndex(n.IndexStmt)
	default:
		panic(unsupportedNode(node))
	}
}

func (t *translator) copy(n *pg.CopyStmt) *Copy {
	rejectIf(n.IsProgram, "COPY with PROGRAM", 0)
	rejectIf(n.WhereClause != nil, "COPY with WHERE", 0)
	result := &Copy{From: n.IsFrom, Client: n.Filename == "", File: n.Filename, Options: mapNodes(n.Options, option)}
	if n.Query != nil {
		result.Query = t.subquery(n.Query)
		return result
	}
	result.Table = relationName(n.Relation)
	for _, name := range getNames(n.Attlist) {
		result.Columns = append(result.Columns, Ident{Name: name})
	}
	return result
}

func option(node *pg.Node) Option {
	def := node.GetDefElem()
	result := Option{Name: def.Defname, Value: "true", Pos: position(def.Location)}
	switch arg := def.Arg.GetNode().(type) {
	case nil:
	case *pg.Node_List:
		result.Value, result.List = "", getNames(arg.List.Items)
	case *pg.Node_AStar:
		result.Value = "*"
	case *pg.Node_String_:
		result.Value = arg.String_.Sval
	case *pg.Node_Integer:
		result.Value = strconv.Itoa(int(arg.Integer.Ival))
	case *pg.Node_Float:
		result.Value = arg.Float.Fval
	case *pg.Node_Boolean:
		result.Value = strconv.FormatBool(arg.Boolean.Boolval)
	case *pg.Node_AConst:
		result.Value = literal(arg.AConst).Text
	default:
		panic(unsupportedNode(def.Arg).At(result.Pos))
	}
	return result
}

// Bool reads the option's value as a Boolean.
func (o Option) Bool() (bool, error) {
	switch strings.ToLower(o.Value) {
	case "true", "on", "1":
		return true, nil
	case "false", "off", "0":
		return false, nil
	default:
		return false, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", o.Name)
	}
}

func (o Option) enabled() bool {
	on, err := o.Bool()
	if err != nil {
		panic(err)
	}
	return on
}

func (t *translator) explain(n *pg.ExplainStmt) *Explain {
	explain := &Explain{Statement: t.statement(n.Query)}
	for _, o := range mapNodes(n.Options, option) {
		switch o.Name {
		case "analyze":
			explain.Analyze = o.enabled()
		case "format":
			rejectIf(o.Value != "text" && o.Value != "json", "EXPLAIN in format "+o.Value, o.Pos)
			explain.JSON = o.Value == "json"
		case "verbose", "buffers", "settings", "wal":
			rejectIf(o.enabled(), "EXPLAIN option "+o.Name, o.Pos)
		case "costs", "timing", "summary":
			rejectIf(!o.enabled(), "turning off EXPLAIN option "+o.Name, o.Pos)
		default:
			panic(sqlerr.New(sqlerr.SyntaxError, "unrecognized EXPLAIN option %q", o.Name).At(o.Pos))
		}
	}
	return explain
}

func analyze(n *pg.VacuumStmt) *Analyze {
	rejectIf(n.IsVacuumcmd, "VACUUM", 0)
	rejectIf(len(n.Options) > 0, "ANALYZE with options", 0)
	return &Analyze{Tables: mapNodes(n.Rels, func(node *pg.Node) Name {
		table := node.GetVacuumRelation()
		rejectIf(len(table.VaCols) > 0, "ANALYZE with a column list", position(table.Relation.Location))
		return relationName(table.Relation)
	})}
}
