package sql

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// unsupportedTypes are PostgreSQL's types that gsqld lacks.
const unsupportedTypes = `bigserial bit box cid cidr circle daterange inet int4range int8range jsonpath line lseg
	macaddr macaddr8 money numrange path pg_lsn point polygon record regcollation regconfig regdictionary regoper
	regoperator regprocedure serial serial2 serial4 serial8 smallserial tid timetz tsquery tsrange tstzrange tsvector
	unknown varbit xid8 xml`

// PostgreSQL's own limits on type modifiers.
const (
	maxPrecision = 1000
	maxLength    = 10 << 20
)

func (t *translator) cast(n *pg.TypeCast) *Cast {
	cast := &Cast{Pos: toPos(n.Location), Arg: t.expr(n.Arg)}
	if cast.Pos == 0 {
		cast.Pos = toPos(n.TypeName.Location)
	}
	if text, ok := cast.Arg.(*Literal); ok && text.Kind == column.Unknown {
		if unit := intervalUnit(n.TypeName); unit != "" && isInteger(text.Text) {
			text.Text, cast.Type = text.Text+" "+unit, column.Interval.Type()
			return cast
		}
	}
	cast.Type = typeName(n.TypeName)
	return cast
}

func isInteger(text string) bool {
	_, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return err == nil
}

// intervalUnit returns the one field that an interval is restricted to, as in INTERVAL '3' DAY.
func intervalUnit(n *pg.TypeName) string {
	if len(n.Typmods) != 1 || len(n.ArrayBounds) > 0 || builtinName(n.Names, position(n.Location)) != "interval" {
		return ""
	}
	byMask := map[int]string{1 << 1: "month", 1 << 2: "year", 1 << 3: "day", 1 << 10: "hour", 1 << 11: "minute", 1 << 12: "second"}
	return byMask[getTypeModifiers(n)[0]]
}

func getTypeModifiers(n *pg.TypeName) []int {
	return mapNodes(n.Typmods, func(node *pg.Node) int {
		value := node.GetAConst().GetIval()
		if value == nil {
			panic(sqlerr.New(sqlerr.SyntaxError, "type modifiers must be integer constants").At(position(n.Location)))
		}
		return int(value.Ival)
	})
}

// ParseType reads the name of a type, as a cast would.
func ParseType(text string) (column.Type, error) {
	statements, err := Parse("SELECT NULL::" + text)
	if err != nil {
		failure := *sqlerr.From(err)
		failure.Position = 0
		return column.Type{}, &failure
	}
	if query, ok := statements[0].(*Query); ok && len(statements) == 1 {
		if body, ok := query.Body.(*Select); ok && len(body.Targets) == 1 && body.Targets[0].Alias == "" && body.From == nil {
			if cast, ok := body.Targets[0].Expr.(*Cast); ok && Equal(cast.Arg, &Literal{Null: true}) {
				return cast.Type, nil
			}
		}
	}
	return column.Type{}, sqlerr.New(sqlerr.SyntaxError, `invalid type name "%s"`, text)
}

// typeName ignores an array's declared size and dimensions, as PostgreSQL does.
func typeName(n *pg.TypeName) column.Type {
	t := scalarType(n)
	switch {
	case len(n.ArrayBounds) == 0:
		return t
	case t.ID.Array().OID() == 0:
		panic(sqlerr.New(sqlerr.UndefinedObject, `type "%s[]" does not exist`, t.ID).At(position(n.Location)))
	default:
		return t.Array()
	}
}

func scalarType(n *pg.TypeName) column.Type {
	pos := position(n.Location)
	rejectIf(n.Setof || n.PctType, "SETOF or %TYPE", pos)
	name := builtinName(n.Names, pos)
	kind, _ := column.FindTypeByShortName(name)
	if kind == column.Unknown {
		rejectIf(slices.Contains(strings.Fields(unsupportedTypes), name), "type "+name, pos)
		panic(sqlerr.New(sqlerr.UndefinedObject, "type %q does not exist", name).At(pos))
	}
	mods := getTypeModifiers(n)
	switch {
	case len(mods) == 0:
	case kind == column.Numeric:
		return numericType(mods, pos)
	case kind == column.Varchar, kind == column.Char:
		if len(mods) > 1 || mods[0] < 1 || mods[0] > maxLength {
			panic(sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s must be between 1 and %d", kind, maxLength).At(pos))
		}
		return column.Type{ID: kind, Length: int32(mods[0])}
	case kind == column.Timestamp, kind == column.TimestampTZ, kind == column.Time:
		if len(mods) > 1 || mods[0] < 0 {
			panic(sqlerr.New(sqlerr.InvalidParameterValue, "invalid precision for type %s", kind).At(pos))
		}
		return withFractionalPrecision(kind, mods[0])
	case kind == column.Interval:
		panic(sqlerr.Unsupported("an interval with fields or a precision").At(pos))
	default:
		panic(sqlerr.New(sqlerr.SyntaxError, "type modifier is not allowed for type %q", name).At(pos))
	}
	return kind.Type()
}

func withFractionalPrecision(kind column.TypeID, digits int) column.Type {
	return column.Type{ID: kind, DroppedDigits: uint8(max(column.SecondDigits-digits, 0))}
}

func numericType(mods []int, pos int) column.Type {
	precision, scale := mods[0], 0
	if len(mods) > 1 {
		scale = mods[1]
	}
	switch {
	case len(mods) > 2:
		panic(sqlerr.New(sqlerr.InvalidParameterValue, "invalid NUMERIC type modifier").At(pos))
	case precision < 1 || precision > maxPrecision:
		panic(sqlerr.New(sqlerr.InvalidParameterValue, "NUMERIC precision %d must be between 1 and %d", precision, maxPrecision).At(pos))
	}
	rejectIf(precision > column.MaxDigits, "a numeric of more than 38 digits", pos)
	rejectIf(scale < 0 || scale > precision, "a numeric scale below 0 or above the precision", pos)
	return column.NumericType(precision, scale)
}
