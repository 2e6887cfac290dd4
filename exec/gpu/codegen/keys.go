package codegen

import (
	"fmt"

	"github.com/gsqld/gsqld/column"
)

// comparatorName returns the library function that orders values with the properties p.
func comparatorName(p ColumnProperties) string {
	switch {
	case p.Type.ID == column.Interval:
		return "compare_intervals"
	case p.Type.Physical() == column.PhysicalFloat64:
		return "compare_floats"
	case p.Type.Physical() == column.PhysicalString:
		return "compare_text"
	default:
		return "compare_exact<" + p.registerType() + ">"
	}
}

// emitEqual returns the condition that a equals b. It is meaningless if either is NULL.
func emitEqual(k *kernelBuilder, a, b value) string {
	switch common := a.union(b.ColumnProperties); {
	case common.isInteger():
		return fmt.Sprintf("(%s == %s)", a.code, b.code)
	case common.IsStringView():
		return fmt.Sprintf("equal_text(%s, %s)", a.decode(k).code, b.decode(k).code)
	default:
		return fmt.Sprintf("(%s(%s, %s) == 0)", comparatorName(common), a.code, b.code)
	}
}

// emitNotDistinct returns the condition that a and b are equal or both NULL.
func emitNotDistinct(k *kernelBuilder, a, b value) string {
	return or(and(a.isNull, b.isNull), and(not(a.isNull), not(b.isNull), emitEqual(k, a, b)))
}

// emitHash returns a variable with the hash of values. Equal strings have equal hashes only if they
// have the same representation.
func emitHash(k *kernelBuilder, values []value) string {
	hash := "0"
	for _, v := range values {
		format := "hash_integer(%s)"
		switch {
		case v.IsStringView():
			format = "hash_string(%s)"
		case v.Type.ID == column.Interval:
			format = "hash_integer(span_length(%s))"
		case v.Type.Physical() == column.PhysicalFloat64:
			format = "normalize_float_key(%s)"
		}
		hash = fmt.Sprintf("hash_combine(%s, %s ? SIGN : %s)", hash, v.isNull, fmt.Sprintf(format, v.code))
	}
	return k.src.declareConst("Word", "%s", hash)
}

// emitDecodedHash is emitHash, but does not depend on the representation of values.
func emitDecodedHash(k *kernelBuilder, values []value) string {
	decoded := make([]value, len(values))
	for i, v := range values {
		decoded[i] = v.decode(k)
	}
	return emitHash(k, decoded)
}
