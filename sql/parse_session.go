package sql

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func set(n *pg.VariableSetStmt) Statement {
	name := strings.ToLower(n.Name)
	switch {
	case n.Kind == pg.VariableSetKind_VAR_SET_VALUE:
		value := settingValue
		if name == "search_path" {
			value = schemaValue
		}
		return &Set{Name: name, Value: strings.Join(mapNodes(n.Args, value), ", "), Local: n.IsLocal}
	case n.Kind == pg.VariableSetKind_VAR_SET_DEFAULT:
		return &Set{Name: name, Default: true, Local: n.IsLocal}
	case n.Kind == pg.VariableSetKind_VAR_RESET:
		return &Reset{Name: name}
	case n.Kind == pg.VariableSetKind_VAR_RESET_ALL:
		return &Reset{Name: "all"}
	case name == "transaction", name == "session characteristics":
		return &SetTransaction{Session: name != "transaction", Modes: transactionModes(n.Args)}
	default:
		panic(sqlerr.Unsupported("this form of SET %s", n.Name))
	}
}

func settingValue(node *pg.Node) string {
	if cast := node.GetTypeCast(); cast != nil { // The grammar has one only in SET TIME ZONE INTERVAL.
		return "INTERVAL '" + settingValue(cast.Arg) + "'"
	}
	rejectIf(node.GetAConst() == nil, "a setting that is not a plain constant", 0)
	return literal(node.GetAConst()).Text
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

func schemaValue(node *pg.Node) string {
	name := settingValue(node)
	if plainName.MatchString(name) {
		return name
	}
	return Quote(name)
}

func transaction(n *pg.TransactionStmt) Statement {
	rejectIf(n.Chain, "AND CHAIN", 0)
	switch n.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return &Begin{Modes: transactionModes(n.Options)}
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return &Begin{Start: true, Modes: transactionModes(n.Options)}
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return &Commit{}
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return &Rollback{}
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return &Savepoint{Name: n.SavepointName}
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return &Release{Name: n.SavepointName}
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return &RollbackTo{Name: n.SavepointName}
	default:
		panic(sqlerr.Unsupported("a prepared transaction"))
	}
}

func transactionModes(nodes []*pg.Node) TransactionModes {
	var modes TransactionModes
	for _, o := range mapNodes(nodes, option) {
		switch o.Name {
		case "transaction_isolation":
			if o.Value == "serializable" {
				panic(sqlerr.Unsupported("SERIALIZABLE").WithHint("REPEATABLE READ gives snapshot isolation.").At(o.Pos))
			}
			modes.Isolation = o.Value
		case "transaction_read_only":
			modes.ReadOnly, modes.ReadWrite = o.enabled(), !o.enabled()
		default:
			rejectIf(o.enabled(), "DEFERRABLE", o.Pos)
		}
	}
	return modes
}
