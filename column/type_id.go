// Package column has the SQL types and their in-memory representations: a single Value, and a Vector or
// Batch to compute on, with gather and scatter. Package encoding stores vectors as blocks.
package column

import (
	"strings"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// TypeID is a SQL type without its modifiers. Each type's arrays are a type too.
type TypeID uint8

// The type IDs. The comment beside each says what its PhysicalType holds.
const (
	Unknown TypeID = iota // a quoted literal, NULL or parameter that has no type yet
	Bool                  // 0 or 1
	Int2
	Int4
	Int8
	Numeric // the value times 10^Scale
	Float4  // rounded to float32
	Float8
	Text // valid UTF-8 without NUL
	Varchar
	Char // without trailing blanks: output adds them
	Bytea
	Date        // days since 1970-01-01
	Timestamp   // microseconds since 1970-01-01 00:00
	TimestampTZ // microseconds since 1970-01-01 00:00 UTC
	Interval    // a packed IntervalValue
	Time        // microseconds since midnight, up to a whole day
	UUID        // its text in lower case, which sorts as its bytes do
	JSON        // its text as it was written
	JSONB       // its text as it is shown
	OID
	XID
	Name         // at most maxNameBytes
	InternalChar // one byte, or none for 0
	RegClass     // see AliasValue, as for the next four
	RegType
	RegProc
	RegNamespace
	RegRole
	Int2Vector // an array that starts at 0
	OIDVector
	NodeTree // text
	ACLItem  // text
	Void     // nothing

	// Only a function's parameter has one of these types.
	Any        // takes an argument as it is
	AnyElement // takes the type that all such arguments, and the elements of all its arrays, have in common

	arrayBit TypeID = 0x80
)

// PhysicalType is the Go type that holds a type's values.
type PhysicalType uint8

// The physical types.
const (
	PhysicalInt64   PhysicalType = iota // int64
	PhysicalFloat64                     // float64
	PhysicalInt128                      // wide.Int128
	PhysicalString                      // string
)

// Category is a group of types that may stand in for each other, by its letter in pg_type.
type Category byte

// The categories that conversions depend on.
const (
	ArrayCategory    Category = 'A'
	DateTimeCategory Category = 'D'
	NumberCategory   Category = 'N'
	StringCategory   Category = 'S'
)

// variableSize is the size of a type whose values differ in length.
const variableSize = -1

var typeTable = [...]struct {
	name, shortName string
	oid, arrayOID   uint32
	physicalType    PhysicalType
	size            int16
	category        Category
}{
	Unknown:      {"unknown", "unknown", 705, 0, PhysicalString, -2, 'X'},
	Bool:         {"boolean", "bool", 16, 1000, PhysicalInt64, 1, 'B'},
	Int2:         {"smallint", "int2", 21, 1005, PhysicalInt64, 2, 'N'},
	Int4:         {"integer", "int4", 23, 1007, PhysicalInt64, 4, 'N'},
	Int8:         {"bigint", "int8", 20, 1016, PhysicalInt64, 8, 'N'},
	Numeric:      {"numeric", "numeric", 1700, 1231, PhysicalInt128, variableSize, 'N'},
	Float4:       {"real", "float4", 700, 1021, PhysicalFloat64, 4, 'N'},
	Float8:       {"double precision", "float8", 701, 1022, PhysicalFloat64, 8, 'N'},
	Text:         {"text", "text", 25, 1009, PhysicalString, variableSize, 'S'},
	Varchar:      {"character varying", "varchar", 1043, 1015, PhysicalString, variableSize, 'S'},
	Char:         {"character", "bpchar", 1042, 1014, PhysicalString, variableSize, 'S'},
	Bytea:        {"bytea", "bytea", 17, 1001, PhysicalString, variableSize, 'U'},
	Date:         {"date", "date", 1082, 1182, PhysicalInt64, 4, 'D'},
	Timestamp:    {"timestamp without time zone", "timestamp", 1114, 1115, PhysicalInt64, 8, 'D'},
	TimestampTZ:  {"timestamp with time zone", "timestamptz", 1184, 1185, PhysicalInt64, 8, 'D'},
	Interval:     {"interval", "interval", 1186, 1187, PhysicalInt128, 16, 'T'},
	Time:         {"time without time zone", "time", 1083, 1183, PhysicalInt64, 8, 'D'},
	UUID:         {"uuid", "uuid", 2950, 2951, PhysicalString, 16, 'U'},
	JSON:         {"json", "json", 114, 199, PhysicalString, variableSize, 'U'},
	JSONB:        {"jsonb", "jsonb", 3802, 3807, PhysicalString, variableSize, 'U'},
	OID:          {"oid", "oid", 26, 1028, PhysicalInt64, 4, 'N'},
	XID:          {"xid", "xid", 28, 1011, PhysicalInt64, 4, 'U'},
	Name:         {"name", "name", 19, 1003, PhysicalString, maxNameBytes + 1, 'S'},
	InternalChar: {`"char"`, "char", 18, 1002, PhysicalString, 1, 'Z'},
	RegClass:     {"regclass", "regclass", 2205, 2210, PhysicalString, 4, 'N'},
	RegType:      {"regtype", "regtype", 2206, 2211, PhysicalString, 4, 'N'},
	RegProc:      {"regproc", "regproc", 24, 1008, PhysicalString, 4, 'N'},
	RegNamespace: {"regnamespace", "regnamespace", 4089, 4090, PhysicalString, 4, 'N'},
	RegRole:      {"regrole", "regrole", 4096, 4097, PhysicalString, 4, 'N'},
	Int2Vector:   {"int2vector", "int2vector", 22, 1006, PhysicalString, variableSize, 'A'},
	OIDVector:    {"oidvector", "oidvector", 30, 1013, PhysicalString, variableSize, 'A'},
	NodeTree:     {"pg_node_tree", "pg_node_tree", 194, 0, PhysicalString, variableSize, 'Z'},
	ACLItem:      {"aclitem", "aclitem", 1033, 1034, PhysicalString, 12, 'U'},
	Void:         {"void", "void", 2278, 0, PhysicalString, 4, 'P'},
	Any:          {`"any"`, "any", 2276, 0, PhysicalString, 4, 'P'},
	AnyElement:   {"anyelement", "anyelement", 2283, 2277, PhysicalString, 4, 'P'},
}

// AllTypeIDs returns every type that a value can have, Unknown included, but not their arrays.
func AllTypeIDs() []TypeID {
	all := make([]TypeID, Any)
	for k := range Any {
		all[k] = k
	}
	return all
}

// String returns the name that PostgreSQL's messages use.
func (k TypeID) String() string {
	if k >= arrayBit {
		return k.Element().String() + "[]"
	}
	return typeTable[k].name
}

// ShortName returns the type's name in pg_type.
func (k TypeID) ShortName() string {
	if k >= arrayBit {
		return "_" + k.Element().ShortName()
	}
	return typeTable[k].shortName
}

// OID returns PostgreSQL's identifier for the type. It is 0 for an array that PostgreSQL lacks.
func (k TypeID) OID() uint32 {
	if k >= arrayBit {
		return typeTable[k.Element()].arrayOID
	}
	return typeTable[k].oid
}

// Physical returns how the type's values are held.
func (k TypeID) Physical() PhysicalType {
	if k >= arrayBit {
		return PhysicalString
	}
	return typeTable[k].physicalType
}

// Size returns the bytes of a value in PostgreSQL, which is negative if they vary.
func (k TypeID) Size() int16 {
	if k >= arrayBit {
		return variableSize
	}
	return typeTable[k].size
}

// Category returns the type's category.
func (k TypeID) Category() Category {
	if k >= arrayBit {
		return ArrayCategory
	}
	return typeTable[k].category
}

// Array returns the type of k's arrays. As in PostgreSQL, that of an array is the array's own.
func (k TypeID) Array() TypeID { return k | arrayBit }

// Element returns the type of an array's elements. Any other type it returns as it is.
func (k TypeID) Element() TypeID {
	switch k {
	case Int2Vector:
		return Int2
	case OIDVector:
		return OID
	default:
		return k &^ arrayBit
	}
}

// IsArray reports whether k's values have elements.
func (k TypeID) IsArray() bool { return k.Element() != k }

// IsInteger reports whether k is smallint, integer or bigint.
func (k TypeID) IsInteger() bool { return k == Int2 || k == Int4 || k == Int8 }

// IsText reports whether k is text, varchar, char or name.
func (k TypeID) IsText() bool { return k == Text || k == Varchar || k == Char || k == Name }

// IsStoredAsText reports whether a value's Str is its text as it stands.
func (k TypeID) IsStoredAsText() bool {
	return k.IsText() && k != Char || k == UUID || k == JSON || k == JSONB || k == NodeTree || k == ACLItem || k == Void
}

// IsOIDAlias reports whether k is an OID that is read and shown as a name, such as regclass.
func (k TypeID) IsOIDAlias() bool { return RegClass <= k && k <= RegRole }

// CheckKey fails unless rows can be grouped and sorted by k. The engines do that by a string's
// bytes, which may differ between equal values of jsonb or interval[].
func (k TypeID) CheckKey() error {
	switch element := k.Element(); {
	case element == JSON, element == Void:
		return sqlerr.New(sqlerr.UndefinedFunction, "could not identify an equality operator for type %s", k)
	case element == JSONB, k == Interval.Array():
		return sqlerr.Unsupported("grouping or sorting by type %s", k).WithHint("Cast it to text.")
	default:
		return nil
	}
}

// CheckStorable fails unless a table's column can have type k. An alias holds its object's name,
// which would go stale.
func (k TypeID) CheckStorable() error {
	switch element := k.Element(); {
	case element == Void:
		return sqlerr.New(sqlerr.InvalidTableDefinition, "a column cannot have pseudo-type %s", k)
	case element.IsOIDAlias():
		return sqlerr.Unsupported("a stored column of type %s", k).WithHint("Store it as oid or as text.")
	default:
		return nil
	}
}

// FindTypeByOID returns the type that PostgreSQL identifies by oid.
func FindTypeByOID(oid uint32) (TypeID, bool) {
	for k := range Any {
		switch {
		case typeTable[k].oid == oid:
			return k, true
		case typeTable[k].arrayOID == oid && oid != 0:
			return k.Array(), true
		}
	}
	return Unknown, false
}

// FindTypeByShortName returns the type that pg_type calls name.
func FindTypeByShortName(name string) (TypeID, bool) {
	name, array := strings.CutPrefix(name, "_")
	for k := range Any {
		switch {
		case typeTable[k].shortName != name:
		case !array:
			return k, true
		case typeTable[k].arrayOID != 0:
			return k.Array(), true
		}
	}
	return Unknown, false
}

// FloatBits returns the size of real or double precision, as strconv takes it.
func (k TypeID) FloatBits() int {
	if k == Float4 {
		return 32
	}
	return 64
}
