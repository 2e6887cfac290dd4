package sql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func (t *translator) alterTable(n *pg.AlterTableStmt) *AlterTable {
	rejectIf(n.Objtype != pg.ObjectType_OBJECT_TABLE, "ALTER "+objectKind(n.Objtype), 0)
	return &AlterTable{Name: relationName(n.Relation), IfExists: n.MissingOk, Actions: mapNodes(n.Cmds, t.alteration)}
}

func (t *translator) alteration(node *pg.Node) AlterTableAction {
	switch n := node.GetAlterTableCmd(); n.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		add := &AddColumn{IfNotExists: n.MissingOk}
		add.ColumnDef = t.columnDef(n.Def.GetColumnDef(), &add.Constraints)
		return add
	case pg.AlterTableType_AT_DropColumn:
		return &DropColumn{Name: n.Name, IfExists: n.MissingOk, Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	case pg.AlterTableType_AT_AddConstraint:
		added := &Constraints{}
		t.constraint(added, n.Def.GetConstraint())
		return added
	case pg.AlterTableType_AT_DropConstraint:
		return &DropConstraint{Name: n.Name, IfExists: n.MissingOk}
	case pg.AlterTableType_AT_ColumnDefault:
		if sequence, ok := nextvalArgument(n.Def); ok {
			return &UseSequence{Column: n.Name, Sequence: sequence}
		}
		set := &SetDefault{}
		if set.Name = n.Name; n.Def != nil {
			set.Default, set.DefaultText = t.expr(n.Def), t.exprText(n.Def)
		}
		return set
	case pg.AlterTableType_AT_SetNotNull, pg.AlterTableType_AT_DropNotNull:
		return &SetNotNull{Column: n.Name, NotNull: n.Subtype == pg.AlterTableType_AT_SetNotNull}
	case pg.AlterTableType_AT_AlterColumnType:
		def := n.Def.GetColumnDef()
		if def.CollClause != nil {
			checkCollation(def.CollClause)
		}
		return &SetType{Field: column.Field{Name: n.Name, Type: typeName(def.TypeName)}, Using: t.expr(def.RawDefault)}
	case pg.AlterTableType_AT_AddIdentity:
		return &AddIdentity{Column: n.Name, Sequence: identity(n.Def.GetConstraint())}
	case pg.AlterTableType_AT_DropIdentity:
		return &DropIdentity{Column: n.Name, IfExists: n.MissingOk}
	case pg.AlterTableType_AT_SetIdentity:
		return restart(n.Name, n.Def.GetList().Items)
	default:
		panic(sqlerr.Unsupported("this form of ALTER TABLE").
			WithHint("It can add and drop columns, constraints and defaults, change types, and rename columns and the table."))
	}
}

func restart(name string, options []*pg.Node) *Restart {
	rejectIf(len(options) > 1 || options[0].GetDefElem().Defname != "restart", "altering an identity column except by RESTART", 0)
	if options[0].GetDefElem().Arg == nil {
		return &Restart{Column: name}
	}
	return &Restart{Column: name, With: new(parseIntegerOption(option(options[0])))}
}

func rename(n *pg.RenameStmt) *AlterTable {
	var action AlterTableAction = &RenameTable{To: n.Newname}
	kind := n.RenameType
	if kind == pg.ObjectType_OBJECT_COLUMN {
		action, kind = &RenameColumn{From: n.Subname, To: n.Newname}, n.RelationType
	}
	rejectIf(kind != pg.ObjectType_OBJECT_TABLE, "renaming anything but a table or its column", 0)
	return &AlterTable{Name: relationName(n.Relation), IfExists: n.MissingOk, Actions: []AlterTableAction{action}}
}

func objectKind(kind pg.ObjectType) string {
	return strings.ReplaceAll(strings.TrimPrefix(kind.String(), "OBJECT_"), "_", " ")
}
