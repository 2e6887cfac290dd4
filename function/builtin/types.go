package builtin

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/number"
)

// getTypeCategory returns the preferred type of k's category, which also identifies the category.
func getTypeCategory(k column.TypeID) column.TypeID {
	switch {
	case k.IsInteger(), k == column.Numeric, k == column.Float4:
		return column.Float8
	case k.IsText():
		return column.Text
	case k == column.Date, k == column.Timestamp:
		return column.TimestampTZ
	default:
		return k
	}
}

// canCoerceImplicitly reports whether there is an implicit cast between from and to, in that direction.
func canCoerceImplicitly(from, to column.TypeID) bool {
	switch {
	case from == to, from == column.Unknown:
		return true
	case to.IsArray():
		return from.IsArray() && to == to.Array() && canCoerceImplicitly(from.Element(), to.Element())
	case to == column.OID:
		return from.IsInteger() || from.IsOIDAlias()
	case to.IsOIDAlias():
		return from.IsInteger() || from == column.OID || to == column.RegClass && (from == column.Text || from == column.Varchar)
	case from == column.Name, from == column.InternalChar, from == column.NodeTree:
		return to == column.Text
	case from == column.Time:
		return to == column.Interval
	default: // Numbers and timestamps only widen, and their types are declared from narrow to wide.
		return getTypeCategory(from) == getTypeCategory(to) && (from <= to || to.IsText())
	}
}

// CastTarget returns the type of x::written, where x has type from. If written has no modifiers, those of from
// are kept.
func CastTarget(from, written column.Type) column.Type {
	switch {
	case written != written.ID.Type():
		return written
	case from.ID == written.ID:
		return from
	case from.ID.IsArray() && written.ID == written.ID.Array():
		return CastTarget(from.Element(), written.Element()).Array()
	case written.ID == column.Numeric && from.ID.IsInteger():
		return column.NumericType(0, 0)
	case written.ID == column.Numeric && from.Physical() == column.PhysicalFloat64:
		written.Rounded = true
	}
	return written
}

// CommonType returns the type that the branches of a CASE, UNION, VALUES or COALESCE all become,
// or false if they are of different categories.
func CommonType(types []column.Type) (column.Type, bool) {
	kind, ok := commonKind(types)
	if !ok {
		return column.Type{}, false
	}
	var common column.Type
	for _, t := range types {
		if t.ID == column.Unknown && kind != column.Varchar {
			continue
		}
		switch t = CastTarget(t, kind.Type()); {
		case common.ID == column.Unknown, common == t:
			common = t
		case kind.Element() == column.Numeric:
			common = number.GetSumType(common, t)
			common.ID = kind
		default:
			common = kind.Type()
		}
	}
	if common.ID == column.Unknown {
		return kind.Type(), true
	}
	return common, true
}

func commonKind(types []column.Type) (column.TypeID, bool) {
	common := column.Unknown
	for _, t := range types {
		switch {
		case t.ID == column.Unknown:
		case common != column.Unknown && common.Category() != t.ID.Category(), !canCoerceImplicitly(common, t.ID) && !canCoerceImplicitly(t.ID, common):
			return column.Unknown, false
		case !canCoerceImplicitly(t.ID, common):
			common = t.ID
		}
	}
	if common == column.Unknown {
		return column.Text, true
	}
	return common, true
}
