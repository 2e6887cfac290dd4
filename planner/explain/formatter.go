package explain

import (
	"fmt"
	"strings"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
)

// formatter formats the operators and expressions of one plan. It gives each column a unique name.
type formatter struct {
	columnNames map[expr.ID]string
	nameCounts  map[string]int
}

func newFormatter() *formatter {
	return &formatter{columnNames: map[expr.ID]string{}, nameCounts: map[string]int{}}
}

func (f *formatter) formatExpr(value expr.Expr) string {
	return expr.Formatter(f.formatColumn).Format(value)
}

func (f *formatter) formatColumnList(columns []*expr.Column) string {
	if len(columns) == 0 {
		return ""
	}
	return " (" + formatList(columns, f.formatColumn) + ")"
}

// formatColumn returns c's name, with a suffix such as #2 if an earlier column had the same name.
func (f *formatter) formatColumn(c *expr.Column) string {
	if _, named := f.columnNames[c.ID]; !named {
		f.nameCounts[c.Name]++
		f.columnNames[c.ID] = c.Name
		if count := f.nameCounts[c.Name]; count > 1 || c.Name == "" {
			f.columnNames[c.ID] = fmt.Sprintf("%s#%d", c.Name, count)
		}
	}
	return f.columnNames[c.ID]
}

func formatList[T any](items []T, format func(T) string) string {
	return strings.Join(generic.Map(items, format), ", ")
}

// formatClause returns keyword followed by items, or "" if there are no items.
func formatClause[T any](keyword string, items []T, format func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + formatList(items, format)
}
