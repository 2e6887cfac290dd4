package pgcatalog

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
)

// Row has values by column name. A value is nil, a bool, a number, a string, a time.Time, a
// column.Value, or a slice of those. A nil slice is NULL.
type Row map[string]any

// Columns are a relation's columns, each with the value that it has in a Row that omits it.
type Columns struct {
	fields   []column.Field
	defaults []column.Value
}

// Declare reads a list such as "relname name, relkind char=r", whose types have their names in pg_type.
// Without a default, a bool is false, an oid or xid 0, a char empty, a regproc "-", and anything else NULL.
func Declare(list string) Columns {
	var c Columns
	for entry := range strings.SplitSeq(list, ",") {
		name, rest, _ := strings.Cut(strings.TrimLeft(entry, " \t\n"), " ")
		typeName, literal, hasDefault := strings.Cut(rest, "=")
		kind := mustFindKind(typeName)
		value := column.Null(kind.Type())
		var err error
		switch {
		case hasDefault:
			value, err = pgcodec.ParseLiteral(kind, literal, time.UTC)
		case kind == column.RegProc:
			value = column.AliasValue(kind, 0, "-")
		case kind == column.Bool, kind == column.OID, kind == column.XID, kind == column.InternalChar:
			value.Null = false
		}
		if err != nil {
			panic(fmt.Sprintf("invalid declaration of column %q", entry))
		}
		c.fields, c.defaults = append(c.fields, catalog.Field(name, kind)), append(c.defaults, value)
	}
	return c
}

// mustFindKind returns the type with a name from this package's declarations, and panics if there is none.
func mustFindKind(name string) column.TypeID {
	kind, known := column.FindTypeByShortName(name)
	if !known {
		panic("unknown type " + name)
	}
	return kind
}

// Relation returns the relation of the given rows. Only the columns that a query reads are converted.
func (c Columns) Relation(name string, rows []Row) *catalog.VirtualTable {
	read := func(_ context.Context, projection []int, emit column.Emit) error {
		if len(rows) == 0 {
			return nil
		}
		batch := &column.Batch{Rows: len(rows)}
		for _, index := range projection {
			field := c.fields[index]
			vector := column.VectorOf(field.Type)
			for _, row := range rows {
				if given, ok := row[field.Name]; ok {
					vector.Append(convertValue(field.Type, given))
				} else {
					vector.Append(c.defaults[index])
				}
			}
			batch.Columns = append(batch.Columns, vector)
		}
		return emit(batch)
	}
	return &catalog.VirtualTable{Name: name, Fields: c.fields, EstimatedRows: int64(max(len(rows), 1)), TableSource: catalog.ReadFunc(read)}
}

func convertValue(t column.Type, given any) column.Value {
	switch v := given.(type) {
	case nil:
		return column.Null(t)
	case column.Value:
		return v
	case string:
		return column.Value{Type: t, Str: v}
	case bool:
		return column.BoolValue(v)
	case time.Time:
		return column.Value{Type: t, Int: v.UnixMicro()}
	}
	switch v := reflect.ValueOf(given); {
	case v.CanInt():
		return column.Value{Type: t, Int: v.Int()}
	case v.CanUint():
		return column.Value{Type: t, Int: int64(v.Uint())}
	case v.CanFloat():
		return column.Value{Type: t, Float: v.Float()}
	case v.IsNil():
		return column.Null(t)
	default:
		elements := make([]column.Value, v.Len())
		for i := range elements {
			elements[i] = convertValue(t.Element(), v.Index(i).Interface())
		}
		return column.ArrayValue(t, elements)
	}
}

// valueOrNull returns value if the condition holds, and otherwise NULL.
func valueOrNull(condition bool, value any) any {
	if condition {
		return value
	}
	return nil
}

// ifElse returns ifTrue or ifFalse according to condition.
func ifElse[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func nullIfEmpty(s string) any { return valueOrNull(s != "", s) }

// filter returns the items that satisfy predicate.
func filter[T any](items []T, predicate func(T) bool) (kept []T) {
	for _, item := range items {
		if predicate(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
