package segment

import (
	"slices"
	"strings"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// CheckRows returns an error for the first row of batch that violates a NOT NULL constraint of table.
func CheckRows(table *catalog.Table, batch *column.Batch) error {
	row, name := batch.Rows, ""
	for i, c := range table.Columns {
		v := batch.Columns[i]
		if v.Len() != batch.Rows || v.Type.Physical() != c.Type.Physical() || v.Type.Scale != c.Type.Scale {
			return sqlerr.New(sqlerr.InternalError, `a vector of %s does not match column "%s"`, v.Type, c.Name)
		}
		if !c.NotNull {
			continue
		}
		if first := slices.Index(v.Nulls, true); first >= 0 && first < row {
			row, name = first, c.Name
		}
	}
	if row == batch.Rows {
		return nil
	}
	return sqlerr.New(sqlerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, name, table.Name).
		WithDetail("Failing row contains (%s).", DescribeRow(batch.Columns, row))
}

// DescribeRow formats a row for the detail of an error.
func DescribeRow(columns []*column.Vector, row int) string {
	values := make([]string, len(columns))
	for i, v := range columns {
		values[i] = "null"
		if !v.IsNull(row) {
			values[i] = sqlerr.Excerpt(string(pgcodec.AppendText(nil, v.Value(row), time.UTC)))
		}
	}
	return strings.Join(values, ", ")
}
