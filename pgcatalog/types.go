package pgcatalog

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

const (
	typeOID             = 1247
	defaultCollationOID = 100
	cCollationOID       = 950
	posixCollationOID   = 951
	// firstOperatorClassOID numbers the operator classes, and firstIOFunctionOID the functions that read and write values.
	firstOperatorClassOID = 10000
	firstIOFunctionOID    = 7000
)

// typeRelations list the types, with their collations and operator classes.
var typeRelations = []*systemRelation{
	{"pg_type", typeOID, Declare(`oid oid, typname name, typnamespace oid=11, typowner oid=10, typlen int2, typbyval bool, typtype char,
		typcategory char, typispreferred bool, typisdefined bool=t, typdelim char, typrelid oid, typsubscript regproc, typelem oid,
		typarray oid, typinput regproc, typoutput regproc, typreceive regproc, typsend regproc, typmodin regproc, typmodout regproc,
		typanalyze regproc, typalign char, typstorage char, typnotnull bool, typbasetype oid, typtypmod int4=-1, typndims int4=0,
		typcollation oid, typdefaultbin pg_node_tree, typdefault text, typacl _aclitem`),
		func(*catalogState) []Row { return sliceutil.Map(allKinds(), typeRow) }},
	{"pg_collation", 3456, Declare(`oid oid, collname name, collnamespace oid=11, collowner oid=10, collprovider char=c,
		collisdeterministic bool=t, collencoding int4=-1, collcollate text, collctype text, colliculocale text, collversion text`),
		func(*catalogState) []Row {
			return []Row{
				{"oid": defaultCollationOID, "collname": "default", "collprovider": "d"},
				{"oid": cCollationOID, "collname": "C", "collcollate": "C", "collctype": "C"},
				{"oid": posixCollationOID, "collname": "POSIX", "collcollate": "POSIX", "collctype": "POSIX"},
			}
		}},
	{"pg_opclass", 2616, Declare(`oid oid, opcmethod oid=403, opcname name, opcnamespace oid=11, opcowner oid=10, opcfamily oid,
		opcintype oid, opcdefault bool=t, opckeytype oid`), func(*catalogState) []Row {
		return sliceutil.Map(allKinds(), func(k column.TypeID) Row {
			return Row{"oid": getOperatorClassOID(k), "opcname": k.ShortName() + "_ops", "opcfamily": getOperatorClassOID(k), "opcintype": k.OID()}
		})
	}},
	{"pg_opfamily", 2753, Declare(`oid oid, opfmethod oid=403, opfname name, opfnamespace oid=11, opfowner oid=10`), func(*catalogState) []Row {
		return sliceutil.Map(allKinds(), func(k column.TypeID) Row {
			return Row{"oid": getOperatorClassOID(k), "opfname": k.ShortName() + "_ops"}
		})
	}},
}

// allKinds returns the kinds that pg_type lists.
func allKinds() (all []column.TypeID) {
	for _, k := range append(column.AllTypeIDs(), column.Any, column.AnyElement) {
		if all = append(all, k); k.Array().OID() != 0 {
			all = append(all, k.Array())
		}
	}
	return all
}

func kindByOID(oid uint32) (column.TypeID, bool) {
	if k, known := column.FindTypeByOID(oid); known {
		return k, true
	}
	for _, k := range []column.TypeID{column.Any, column.AnyElement, column.AnyElement.Array()} {
		if k.OID() == oid {
			return k, true
		}
	}
	return column.Unknown, false
}

// isTrueArray is false for int2vector and oidvector.
func isTrueArray(k column.TypeID) bool { return k.Array() == k }

func isPseudo(k column.TypeID) bool {
	return k == column.Unknown || k.Element().Category() == column.Void.Category()
}

func typeName(k column.TypeID) string {
	return ifElse(k == column.AnyElement.Array(), "anyarray", k.ShortName())
}

func typeRow(k column.TypeID) Row {
	preferred := []column.TypeID{column.Bool, column.Text, column.OID, column.Float8, column.TimestampTZ, column.Interval}
	row := Row{
		"oid": k.OID(), "typname": typeName(k), "typlen": k.Size(), "typbyval": isByValue(k), "typtype": ifElse(isPseudo(k), "p", "b"),
		"typcategory": string(rune(k.Category())), "typispreferred": slices.Contains(preferred, k), "typdelim": ",",
		"typalign": getAlignment(k), "typstorage": getStorageClass(k), "typcollation": getCollationOID(k),
	}
	if k.IsArray() && !isPseudo(k) {
		row["typelem"] = k.Element().OID()
	}
	if !isTrueArray(k) && !isPseudo(k) {
		row["typarray"] = k.Array().OID()
	}
	for i, name := range []string{"typinput", "typoutput", "typreceive", "typsend"} {
		if oid, function := getIOFunction(k, i); oid != 0 {
			row[name] = column.AliasValue(column.RegProc, oid, function)
		}
	}
	return row
}

// ioFunctionSuffixes end the names of a type's four functions for text and binary input and output.
var ioFunctionSuffixes = []string{"in", "out", "recv", "send"}

// getIOFunction returns PostgreSQL's name for an I/O function of k, by which some drivers recognize a type.
// SQL cannot call them here. The OID is 0 if there is none.
func getIOFunction(k column.TypeID, suffixIndex int) (oid uint32, name string) {
	prefix, number := typeName(k), uint32(k)
	switch k {
	case column.ACLItem, column.Any, column.AnyElement:
		if suffixIndex >= 2 {
			return 0, ""
		}
	case column.Date, column.Time, column.Timestamp, column.TimestampTZ, column.Interval, column.Numeric,
		column.UUID, column.JSON, column.JSONB, column.NodeTree:
		prefix += "_"
	}
	if isPseudo(k) && k != column.Unknown {
		prefix += "_"
	} else if isTrueArray(k) {
		prefix, number = "array_", uint32(column.Unknown.Array())
	}
	return firstIOFunctionOID + 4*number + uint32(suffixIndex), prefix + ioFunctionSuffixes[suffixIndex]
}

func getOperatorClassOID(k column.TypeID) uint32 { return firstOperatorClassOID + uint32(k) }

// The next four describe PostgreSQL's physical layout of a type. They do not affect gsqld.

func isByValue(k column.TypeID) bool { return k.Size() > 0 && k.Size() <= 8 }

func getAlignment(k column.TypeID) string {
	switch size := k.Size(); {
	case size == 1, k == column.Name, k == column.UUID, k == column.Unknown:
		return "c"
	case size == 2:
		return "s"
	case k.Element().Size() == 8, k.Element() == column.Interval:
		return "d"
	default:
		return "i"
	}
}

func getStorageClass(k column.TypeID) string {
	switch {
	case k == column.Numeric:
		return "m"
	case k.Size() == -1 && k.IsArray() == isTrueArray(k):
		return "x"
	default:
		return "p"
	}
}

func getCollationOID(k column.TypeID) uint32 {
	switch element := k.Element(); {
	case element == column.Name:
		return cCollationOID
	case element.IsText(), element == column.NodeTree:
		return defaultCollationOID
	default:
		return 0
	}
}

// formatType writes a type as SQL would, given its typmod, which is negative if there is none.
func formatType(k column.TypeID, modifier int64) string {
	const header = 4
	t := column.Type{ID: k}
	switch element := k.Element(); {
	case k == column.AnyElement.Array():
		return typeName(k)
	case modifier < 0:
	case element == column.Numeric && modifier >= header:
		t.Precision, t.Scale = uint8((modifier-header)>>16), uint8(modifier-header)
	case element == column.Varchar, element == column.Char:
		t.Length = int32(modifier - header)
	case element == column.Time, element == column.Timestamp, element == column.TimestampTZ:
		t.DroppedDigits = uint8(column.SecondDigits - min(modifier, column.SecondDigits))
	}
	return t.String()
}
