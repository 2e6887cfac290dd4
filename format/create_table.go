package format

import (
	"fmt"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// BuildCreateTable returns a statement that creates an empty table with exactly the types of fields. It is a
// CREATE TABLE AS, since no column definition denotes a numeric with a scale but without a precision.
func BuildCreateTable(quotedTable string, fields []column.Field, quoteIdentifier func(string) string) string {
	targets := sliceutil.Map(fields, func(f column.Field) string {
		cast := f.Type.String()
		if f.Type.ID == column.Numeric && f.Type.Precision == 0 && !f.Type.Trimmed {
			cast = column.NumericType(column.MaxDigits, int(f.Type.Scale)).String() + "::numeric"
		}
		return fmt.Sprintf("NULL::%s AS %s", cast, quoteIdentifier(f.Name))
	})
	return fmt.Sprintf("CREATE TABLE %s AS SELECT %s WITH NO DATA", quotedTable, strings.Join(targets, ", "))
}
