package build

import (
	"context"
	"slices"
	"strconv"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// ValuesRow is a bound row of VALUES, with the assignments that its cells read.
type ValuesRow struct {
	Cells   []expr.Expr
	Hoisted []expr.Assignment
}

// BuildValues returns the relation of rows, whose cells have the same types. Each run of constant rows
// becomes one scan, and each other row a branch of a union.
func (b *PlanBuilder) BuildValues(rows []ValuesRow) Relation {
	fields := make([]column.Field, len(rows[0].Cells))
	for i, cell := range rows[0].Cells {
		fields[i] = column.Field{Name: "column" + strconv.Itoa(i+1), Type: cell.Type()}
	}
	hasVariable := func(row ValuesRow) bool { return slices.ContainsFunc(row.Cells, fold.IsVariable) }
	var parts []Relation
	for len(rows) > 0 {
		runLength := slices.IndexFunc(rows, hasVariable)
		if runLength < 0 {
			runLength = len(rows)
		}
		if runLength > 0 {
			parts, rows = append(parts, b.ScanVirtual(newConstantTable(fields, rows[:runLength]))), rows[runLength:]
			continue
		}
		part := Relation{Root: Project(b.NewSingleRow(), rows[0].Hoisted)}
		for i, cell := range rows[0].Cells {
			part.Outputs = append(part.Outputs, Output{Name: fields[i].Name, Value: cell})
		}
		parts, rows = append(parts, part), rows[1:]
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return parts[0].WithColumns(b.UnionAll(sliceutil.Map(parts, func(part Relation) logical.Branch { return b.ProjectOutputs(part) })...))
}

func newConstantTable(fields []column.Field, rows []ValuesRow) *catalog.VirtualTable {
	vectors := sliceutil.Map(fields, func(field column.Field) *column.Vector { return column.VectorOf(field.Type) })
	for _, row := range rows {
		for i, cell := range row.Cells {
			vectors[i].Append(cell.(*expr.Const).Value)
		}
	}
	rowCount := len(rows)
	read := func(ctx context.Context, projection []int, emit column.Emit) (err error) {
		batch := &column.Batch{Rows: rowCount, Columns: sliceutil.Map(projection, func(i int) *column.Vector { return vectors[i] })}
		for from := 0; from < rowCount && err == nil; from += column.BatchRows {
			if err = ctx.Err(); err == nil {
				err = emit(batch.Slice(from, min(from+column.BatchRows, rowCount)))
			}
		}
		return err
	}
	return &catalog.VirtualTable{Name: "VALUES", Fields: fields, EstimatedRows: int64(rowCount), TableSource: catalog.ReadFunc(read)}
}
