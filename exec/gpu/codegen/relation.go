package codegen

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/column"
)

// MaxRelationRows keeps the row indexes of every relation between stages within 32 bits.
const MaxRelationRows = 1<<31 - 1

// Relation is the layout of rows in device memory. The launcher sets its slots when it allocates the rows.
type Relation struct {
	Columns  []*Column
	RowCount IntegerSlot
}

// Column is an array of values and, if it is nullable, an array with a NULL flag byte for each value.
type Column struct {
	ColumnProperties
	Values, Nulls AddressSlot
	// Source is set for a table's column. Values and Nulls are then arrays of chunk addresses.
	Source ColumnRef
	// storage describes Source.
	storage TableColumn
}

func (g *generator) newColumn(p ColumnProperties) *Column {
	return &Column{ColumnProperties: p, Values: g.slots.newAddress("column values"), Nulls: g.slots.newAddress("column nulls")}
}

func (g *generator) newRelation(rowCount int64, columns ...ColumnProperties) *Relation {
	r := &Relation{Columns: make([]*Column, len(columns)), RowCount: g.slots.newInteger("row count", rowCount)}
	for i, p := range columns {
		r.Columns[i] = g.newColumn(p)
	}
	return r
}

func (c *Column) isChunked() bool { return c.Source.Table != nil }

// valueBytes returns the size of a value with its NULL flag.
func (c *Column) valueBytes() int64 { return int64(c.Width()) + column.BoolInt(c.Nullable) }

// RowBytes returns the size of a row plus one, so that it is never zero.
func (r *Relation) RowBytes() int64 {
	bytes := int64(1)
	for _, c := range r.Columns {
		bytes += c.valueBytes()
	}
	return bytes
}

// StoredBytes returns the size of rowCount rows, excluding strings that they only point to.
func (r *Relation) StoredBytes(rowCount int64) (bytes int64) {
	for _, c := range r.Columns {
		if c.isChunked() {
			bytes += int64(float64(c.storage.Bytes) * float64(rowCount) / float64(max(c.Source.Table.Rows, 1)))
		} else {
			bytes += rowCount * c.valueBytes()
		}
	}
	return bytes
}

func (r *Relation) hasStringView() bool {
	return slices.ContainsFunc(r.Columns, (*Column).IsStringView)
}

// formatElement returns the expression for an element of array, which is c.Values or c.Nulls.
func (c *Column) formatElement(k *kernelBuilder, array AddressSlot, ctype, rowIndex string) string {
	address := k.params.bindAddress(array)
	switch {
	case ctype == "Str" && c.isChunked():
		return fmt.Sprintf("chunk_string<%s>(%s, %s)", integerType(c.storage.Width), address, rowIndex)
	case c.isChunked():
		return fmt.Sprintf("*chunk_at<%s>(%s, %s)", ctype, address, rowIndex)
	default:
		return fmt.Sprintf("global<%s>(%s)[%s]", ctype, address, rowIndex)
	}
}

// load reads the value at rowIndex.
func (c *Column) load(k *kernelBuilder, rowIndex string) value {
	return c.loadIf(k, alwaysTrue, rowIndex)
}

// loadIf is load if condition is true. Otherwise it reads nothing and gives NULL.
func (c *Column) loadIf(k *kernelBuilder, condition, rowIndex string) value {
	isNull, code := not(condition), c.formatElement(k, c.Values, c.storageType(), rowIndex)
	if c.Nullable {
		isNull = k.src.declareConst("bool", "%s", or(isNull, c.formatElement(k, c.Nulls, "u8", rowIndex)))
	}
	if condition != alwaysTrue {
		code = fmt.Sprintf("%s ? %s : %s{}", condition, code, c.storageType())
	}
	return defineValue(k, c.ColumnProperties, isNull, "%s", code)
}

func loadColumns(k *kernelBuilder, columns []*Column, rowIndex string) []value {
	values := make([]value, len(columns))
	for i, c := range columns {
		values[i] = c.load(k, rowIndex)
	}
	return values
}

// storeRow writes values at rowIndex. The relation must not be chunked.
func (r *Relation) storeRow(k *kernelBuilder, rowIndex string, values []value) {
	for i, c := range r.Columns {
		k.src.emit("%s = %s;", c.formatElement(k, c.Values, c.storageType(), rowIndex),
			formatRetained(k, c.ColumnProperties, values[i].convertTo(k, c.ColumnProperties).code))
		if c.Nullable {
			k.src.emit("%s = %s;", c.formatElement(k, c.Nulls, "u8", rowIndex), values[i].isNull)
		}
	}
}

// formatRetained returns an expression for the value of code that stays valid after the launch.
func formatRetained(k *kernelBuilder, p ColumnProperties, code string) string {
	if k.copiesStrings && p.IsStringView() {
		return "copy_string_to_heap(ctx, " + code + ")"
	}
	return code
}
