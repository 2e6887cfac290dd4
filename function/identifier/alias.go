package identifier

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// ResolveAlias resolves the missing OID or name of a newly parsed OID alias value, or of each element of an array
// of them. It returns any other value unchanged.
func ResolveAlias(env *function.Env, v column.Value) (_ column.Value, err error) {
	k := v.Type.ID
	if v.Null || !k.Element().IsOIDAlias() {
		return v, nil
	}
	if k.IsArray() {
		var completed column.ArrayBuilder
		for element := range v.All() {
			if element, err = ResolveAlias(env, element); err != nil {
				return v, err
			}
			completed.Append(element)
		}
		return column.Value{Type: v.Type, Str: completed.Finish(v.Lower())}, nil
	}
	oid, name := v.Alias()
	if oid == 0 && name != "" {
		if env.Names == nil {
			return v, sqlerr.Unsupported("reading a name as %s without a catalog", k)
		}
		oid, err = env.Names.OID(k, name)
	}
	return newAlias(env, k, oid), err
}

// newAlias returns oid as a value of the alias type k, with the object's name if the object exists.
func newAlias(env *function.Env, k column.TypeID, oid uint32) column.Value {
	if named, ok := column.FindTypeByOID(oid); ok && k == column.RegType {
		return TypeAlias(named)
	}
	if oid != 0 && env.Names != nil {
		if name, ok := env.Names.Name(k, oid); ok {
			return column.AliasValue(k, oid, name)
		}
	}
	return column.AliasValue(k, oid, "")
}

// TypeAlias returns a kind as a regtype.
func TypeAlias(k column.TypeID) column.Value {
	return column.AliasValue(column.RegType, k.OID(), k.String())
}

func toAlias(env *function.Env, k column.TypeID) *function.Function {
	return &function.Function{Eval: function.MapInfallible1(func(oid int64) string { return newAlias(env, k, uint32(oid)).Str })}
}

func fromAlias() *function.Function {
	return &function.Function{Monotone: true, Eval: function.MapInfallible1(func(s string) int64 {
		oid, _ := column.Value{Str: s}.Alias()
		return int64(oid)
	})}
}
