// Package identifier declares the casts and functions on oid, the OID alias types such as regclass, "char" and
// uuid. Alias names are resolved through function.Env.Names.
package identifier

import (
	"math"
	"uuid"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Family returns the package's functions.
func Family() function.Family {
	randomUUID := function.Function{Result: column.UUID.Type(), Volatile: true, Eval: func(_ []*column.Vector, out *column.Vector) error {
		for i := range out.Strings {
			out.Strings[i] = uuid.NewV4().String()
		}
		return nil
	}}
	return function.Family{Overloads: []function.Overload{function.Fixed("gen_random_uuid", nil, randomUUID)}, Cast: findCast}
}

func findCast(env *function.Env, fromType, toType column.Type) (*function.Function, function.CastContext) {
	oid := column.OID.Type()
	switch from, to := fromType.ID, toType.ID; {
	case from.IsInteger() && to == column.OID:
		return toOID(from), function.Implicit
	case from == column.OID && (to == column.Int4 || to == column.Int8):
		return fromOID(to), function.Assignment
	case from == column.OID && to.IsOIDAlias():
		return toAlias(env, to), function.Implicit
	case from.IsInteger() && to.IsOIDAlias():
		return function.Compose(toOID(from), oid, toAlias(env, to)), function.Implicit
	case from.IsOIDAlias() && to == column.OID:
		return fromAlias(), function.Implicit
	case from.IsOIDAlias() && (to == column.Int4 || to == column.Int8):
		return function.Compose(fromAlias(), oid, fromOID(to)), function.Assignment
	case from == column.InternalChar && to == column.Int4:
		return &function.Function{Eval: function.MapInfallible1(func(s string) int64 { return int64(int8((s + "\x00")[0])) })}, function.Explicit
	case from == column.Int4 && to == column.InternalChar:
		return &function.Function{CanFail: true, Eval: function.Map1(toInternalChar)}, function.Explicit
	default:
		return nil, function.Explicit
	}
}

// toOID keeps the 32 bits of a smallint or an integer, as fromOID does.
func toOID(from column.TypeID) *function.Function {
	if from != column.Int8 {
		return &function.Function{Eval: function.MapInfallible1(func(v int64) int64 { return int64(uint32(v)) }), Device: "((i64)(u32)$1)"}
	}
	return &function.Function{CanFail: true, Monotone: true, Eval: function.Map1(func(v int64) (int64, error) {
		if v < 0 || v > math.MaxUint32 {
			return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "OID out of range")
		}
		return v, nil
	})}
}

func fromOID(to column.TypeID) *function.Function {
	if to == column.Int8 {
		return &function.Function{Monotone: true, Eval: function.MapInfallible1(func(v int64) int64 { return v }), Device: "((i64)$1)"}
	}
	return &function.Function{Eval: function.MapInfallible1(func(v int64) int64 { return int64(int32(v)) }), Device: "((i32)$1)"}
}

func toInternalChar(v int64) (string, error) {
	if v != int64(int8(v)) {
		return "", sqlerr.New(sqlerr.NumericValueOutOfRange, `"char" out of range`)
	}
	return column.InternalCharOf(byte(v)), nil
}
