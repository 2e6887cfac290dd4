package codegen

import (
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// value is a SQL value in a kernel.
type value struct {
	ColumnProperties
	// code is a variable of the value's registerType. For a NULL it holds a placeholder that is safe to read.
	code string
	// isNull is a condition.
	isNull string
}

func (v value) isTrue() string  { return and(not(v.isNull), v.code) }
func (v value) isFalse() string { return and(not(v.isNull), not(v.code)) }

// defineValue returns a value that holds an expression. Its nullability follows from isNull.
func defineValue(k *kernelBuilder, p ColumnProperties, isNull, format string, args ...any) value {
	p.Nullable = isNull != alwaysFalse
	return value{ColumnProperties: p, code: k.src.declareConst(p.registerType(), format, args...), isNull: isNull}
}

func defineBoolean(k *kernelBuilder, condition, isNull string) value {
	return defineValue(k, TypeProperties(column.Bool.Type(), false), isNull, "%s", condition)
}

// defineLiteral returns a value that reads c from the kernel's parameter.
func defineLiteral(k *kernelBuilder, c column.Value) value {
	p := ColumnProperties{Type: c.Type}
	switch physicalType := c.Type.Physical(); {
	case c.Null:
		return defineValue(k, p, alwaysTrue, "{}")
	case physicalType == column.PhysicalFloat64:
		return defineValue(k, p, alwaysFalse, "bits_float(%s)", k.params.bindLiteral(math.Float64bits(c.Float)))
	case physicalType == column.PhysicalString:
		return defineValue(k, p, alwaysFalse, "%s", k.params.bindString(c.Str))
	}
	p.Range = valuerange.OfConstant(c)
	if p.Width() <= 8 {
		return defineValue(k, p, alwaysFalse, "(i64)%s", k.params.bindLiteral(p.Range.Min.Lo))
	}
	return defineValue(k, p, alwaysFalse, "%s", k.params.bindInt128(p.Range.Min))
}

// decode returns a dictionary-encoded v as a string view, and any other v unchanged.
func (v value) decode(k *kernelBuilder) value {
	if v.Dictionary == nil {
		return v
	}
	return defineValue(k, TypeProperties(v.Type, false), v.isNull, "global<Str>(%s)[%s]", k.params.bindAddress(v.Dictionary.Strings), v.code)
}

// convertTo returns v in the representation of target, whose properties must hold for v.
func (v value) convertTo(k *kernelBuilder, target ColumnProperties) value {
	if target.Dictionary == nil {
		return v.decode(k)
	}
	return v
}
