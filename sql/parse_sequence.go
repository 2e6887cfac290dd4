package sql

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func identity(n *pg.Constraint) *SequenceOptions {
	counter := parseSequenceOptions(n.Options)
	counter.Identity, counter.Always = true, n.GeneratedWhen == "a"
	return counter
}

// parseSequenceOptions reads the options of a sequence.
func parseSequenceOptions(options []*pg.Node) *SequenceOptions {
	counter := &SequenceOptions{Start: 1, Increment: 1}
	for _, node := range options {
		def := node.GetDefElem()
		pos := position(def.Location)
		switch def.Defname {
		case "start":
			counter.Start = parseIntegerOption(option(node))
		case "increment":
			counter.Increment = parseIntegerOption(option(node))
		case "sequence_name":
			counter.Name = listedRelation(option(node).List).Name
		case "minvalue":
			rejectIf(def.Arg != nil && parseIntegerOption(option(node)) != 1, "a MINVALUE other than 1", pos)
		case "maxvalue":
			rejectIf(def.Arg != nil, "MAXVALUE", pos)
		case "cycle":
			rejectIf(option(node).enabled(), "CYCLE", pos)
		case "as":
			if !typeName(def.Arg.GetTypeName()).ID.IsInteger() {
				panic(sqlerr.New(sqlerr.InvalidParameterValue, "sequence type must be smallint, integer, or bigint"))
			}
		default:
			rejectIf(def.Defname != "cache", "the sequence option "+strings.ToUpper(strings.ReplaceAll(def.Defname, "_", " ")), pos)
		}
		rejectIf(counter.Start < 1 || counter.Increment < 1, "a sequence with numbers that are not positive", pos)
	}
	return counter
}

func listedRelation(parts []string) Name {
	parts = padQualifiedName(parts, 2, 0)
	return Name{Schema: parts[0], Name: parts[1]}
}

func createSequence(n *pg.CreateSeqStmt) *CreateSequence {
	return &CreateSequence{Name: relationName(n.Sequence), IfNotExists: n.IfNotExists, Options: *parseSequenceOptions(n.Options)}
}

func alterSequence(n *pg.AlterSeqStmt) *AlterSequenceOwner {
	rejectIf(len(n.Options) > 1 || n.Options[0].GetDefElem().Defname != "owned_by" || n.MissingOk, "this form of ALTER SEQUENCE", 0)
	parts := option(n.Options[0]).List
	last := len(parts) - 1
	rejectIf(last == 0, "a sequence that no column owns", 0)
	return &AlterSequenceOwner{Name: relationName(n.Sequence), Table: listedRelation(parts[:last]), Column: parts[last]}
}

// nextvalArgument reports whether an expression, which may be nil, is nextval of a written name.
func nextvalArgument(node *pg.Node) (_ Name, ok bool) {
	call := node.GetFuncCall()
	name := getNames(call.GetFuncname())
	if len(call.GetArgs()) != 1 || !slices.Equal(name, []string{"nextval"}) && !slices.Equal(name, []string{"pg_catalog", "nextval"}) {
		return Name{}, false
	}
	arg := call.Args[0]
	if cast := arg.GetTypeCast(); cast != nil {
		arg = cast.Arg
	}
	parts, _ := SplitNames(arg.GetAConst().GetSval().GetSval(), '.')
	if len(parts) == 0 {
		return Name{}, false
	}
	return listedRelation(parts), true
}
