package pgcatalog

import (
	"math"
	"slices"
	"strconv"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function/text"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// This file has the longer bodies of Functions.

func describeType(_ *catalogState, args []column.Value) any {
	kind, known := kindByOID(getOID(args[0]))
	switch {
	case args[0].Null:
		return nil
	case !known:
		return ifElse(args[0].Int == 0, "-", "???")
	case args[1].Null:
		return formatType(kind, -1)
	case args[1].Int < 0 && kind.Element() == column.Char: // "character" would mean a length of 1.
		return column.Char.ShortName() + ifElse(kind.IsArray(), "[]", "")
	default:
		return formatType(kind, args[1].Int)
	}
}

func describeConstraint(state *catalogState, args []column.Value) any {
	if c := state.objects.constraintByOID[getOID(args[0])]; c != nil {
		return c.formatDefinition(len(args) > 1 && args[1].Int != 0)
	}
	return nil
}

// describeIndex takes two optional arguments: a column's number, or 0 for the whole index, and the pretty flag.
func describeIndex(state *catalogState, r *relation, args []column.Value) any {
	switch {
	case r.index == nil:
		return nil
	case len(args) == 0 || args[0].Int == 0 && args[1].Int == 0:
		return r.index.formatDefinition(r.index.tableRelation.qualifiedName())
	case args[0].Int == 0:
		return r.index.formatDefinition(state.names.formatVisibleName(r.index.tableRelation))
	case args[0].Int < 0 || args[0].Int > int64(len(r.columns)):
		return ""
	default:
		return text.QuoteIdentifier(r.columns[args[0].Int-1].Name)
	}
}

func newUndefinedColumnError(r *relation, name string) error {
	return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, r.name)
}

// getObjectComment takes an optional argument: the name of the catalog that lists the object.
func getObjectComment(state *catalogState, args []column.Value) any {
	oid := getOID(args[0])
	in := func(class string) bool { return len(args) == 1 || args[1].Str == class }
	switch r, s := state.objects.relationByOID[oid], state.objects.findSchemaByOID(oid); {
	case r != nil && in("pg_class"):
		return nullIfEmpty(state.snapshot.Comment(r.address()))
	case s != nil && in("pg_namespace"):
		return nullIfEmpty(state.snapshot.Comment(catalog.ObjectAddress{Schema: s.name}))
	case oid == DatabaseOID && len(args) > 1 && in("pg_database"):
		return nullIfEmpty(state.snapshot.Comment(catalog.ObjectAddress{}))
	default:
		return nil
	}
}

func getColumnComment(state *catalogState, r *relation, args []column.Value) any {
	address := r.address()
	if number := args[0].Int; number < 0 || number > int64(len(r.columns)) {
		return nil
	} else if number > 0 {
		address.Column = r.columns[number-1].Name
	}
	return nullIfEmpty(state.snapshot.Comment(address))
}

// checkDatabaseArgument returns result if database is the database's OID or name. Otherwise it returns NULL for an OID, and an error for a name.
func checkDatabaseArgument(session Session, database column.Value, result any) any {
	if database.Type.ID == column.OID {
		return valueOrNull(database.Int == DatabaseOID, result)
	}
	if database.Str != session.DatabaseName() {
		return sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, database.Str)
	}
	return result
}

func getDatabaseSize(state *catalogState, args []column.Value) any {
	var bytes int64
	for _, r := range state.objects.relations {
		bytes += r.getStoredBytes()
	}
	return checkDatabaseArgument(state.session, args[0], bytes)
}

// formatSize is pg_size_pretty. It switches to the next unit at 10,240, and rounds half away from zero.
func formatSize(_ *catalogState, args []column.Value) any {
	const limit = 10 << 10
	formatted := string(pgcodec.AppendText(nil, args[0], nil))
	exact, err := strconv.ParseFloat(formatted, 64)
	if err != nil || exact > -limit && exact < limit {
		return formatted + " bytes"
	}
	sign, halfUnits := ifElse(exact < 0, "-", ""), max(exact, -exact)/512
	units := []string{"kB", "MB", "GB", "TB", "PB"}
	for len(units) > 1 && halfUnits >= 2*limit-1 {
		halfUnits, units = halfUnits/1024, units[1:]
	}
	return sign + strconv.FormatFloat(math.Floor((math.Floor(halfUnits)+1)/2), 'f', 0, 64) + " " + units[0]
}

// castOrNull is a cast from text that gives NULL for an object that does not exist.
func castOrNull(kind column.TypeID) functionBody {
	return func(state *catalogState, args []column.Value) any {
		oid, err := state.names.resolveOID(kind, args[0].Str)
		if err == nil {
			name, _ := state.names.formatName(kind, oid)
			return column.AliasValue(kind, oid, name)
		}
		notFoundCodes := []sqlerr.Code{
			sqlerr.UndefinedTable, sqlerr.UndefinedObject, sqlerr.UndefinedFunction, sqlerr.AmbiguousFunction,
			sqlerr.InvalidSchemaName, sqlerr.FeatureNotSupported,
		}
		return valueOrNull(!slices.Contains(notFoundCodes, sqlerr.From(err).Code), err)
	}
}
