package codegen

import (
	"math"

	"github.com/gsqld/gsqld/column"
)

// ColumnProperties is what is proven about the values of a column or an expression in this snapshot.
// The properties select integer widths, remove overflow and NULL checks, and select the join and
// aggregation strategies.
type ColumnProperties struct {
	Type     column.Type
	Nullable bool
	// Range contains the values of an exact type, or the codes of a dictionary-encoded string. The
	// placeholder stored for a NULL may lie outside it.
	Range column.Range
	// Dictionary is set for a dictionary-encoded string.
	Dictionary *Dictionary
}

// Dictionary is the dictionary of a table's column. A code is an index into Entries.
type Dictionary struct {
	Column  ColumnRef
	Entries []string
	// Strings is an array with a Str for each entry, and Ranks one with its i16 index in sorted order.
	Strings, Ranks AddressSlot
}

// TypeProperties returns the properties that follow from the type alone.
func TypeProperties(t column.Type, nullable bool) ColumnProperties {
	return ColumnProperties{Type: t, Nullable: nullable, Range: t.Range()}
}

// isInteger reports whether the values are represented as integers within Range.
func (p ColumnProperties) isInteger() bool { return p.Type.ID.IsExact() || p.Dictionary != nil }

// IsStringView reports whether the values are represented as Str: a pointer and a length.
func (p ColumnProperties) IsStringView() bool {
	return p.Type.Physical() == column.PhysicalString && p.Dictionary == nil
}

// union returns the properties that hold for the values of both p and other.
func (p ColumnProperties) union(other ColumnProperties) ColumnProperties {
	p.Nullable, p.Range = p.Nullable || other.Nullable, p.Range.Union(other.Range)
	if p.Dictionary != other.Dictionary {
		p.Dictionary = nil
	}
	return p
}

// domainSize returns the number of integers in Range. It returns false if they do not all fit in 64
// bits, or if they leave no code for NULL.
func (p ColumnProperties) domainSize() (uint64, bool) {
	difference := p.Range.Max.Sub(p.Range.Min)
	return difference.Lo + 1, p.isInteger() && p.Range.Width() <= 8 && difference.Lo < math.MaxUint64-1
}

// Width returns the size of a value in device memory, in bytes.
func (p ColumnProperties) Width() int {
	switch {
	case p.IsStringView() || p.Type.ID == column.Interval:
		return 16
	case p.Type.ID == column.Float4:
		return 4
	case p.Type.ID == column.Float8:
		return 8
	default:
		return p.Range.Width()
	}
}

// storageType returns the C++ type of a value in device memory.
func (p ColumnProperties) storageType() string {
	switch {
	case p.IsStringView():
		return "Str"
	case p.Type.ID == column.Float4:
		return "float"
	case p.Type.ID == column.Float8:
		return "double"
	default:
		return integerType(p.Width())
	}
}

// registerType returns the C++ type of a value in a variable.
func (p ColumnProperties) registerType() string {
	switch {
	case p.Type.ID == column.Bool:
		return "bool"
	case p.isInteger():
		return integerType(max(4, p.Width()))
	default:
		return p.storageType()
	}
}

// integerType returns the signed C++ integer type of width bytes.
func integerType(width int) string {
	return [...]string{1: "i8", 2: "i16", 4: "i32", 8: "i64", 16: "i128"}[width]
}
