package eval

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/planner/expr"
)

// ComputeTruthTable evaluates predicate, whose only input is operand, once for each entry of dictionary.
// Both engines then test a row by its code. The result holds 0 under a NULL.
//
// It returns nil if the predicate raises an error, which must be reported only if a selected row has the
// failing entry. The caller must then evaluate the predicate per row.
func ComputeTruthTable(ctx context.Context, predicate expr.Expr, operand *expr.Column, dictionary *column.Vector) *column.Vector {
	return compileTruthTable(&Worker{Context: ctx, Memory: accounting.NewTracker(nil)}, predicate, operand)(dictionary)
}

// truthTableFunc is ComputeTruthTable for one compiled predicate.
type truthTableFunc func(dictionary *column.Vector) *column.Vector

func compileTruthTable(worker *Worker, predicate expr.Expr, operand *expr.Column) truthTableFunc {
	chunk := NewDataChunk(worker)
	slot := chunk.Define(operand)
	evaluate := compiler{chunk: chunk, skipDictionary: true}.compile(predicate)
	return func(dictionary *column.Vector) *column.Vector {
		chunk.StartBatch(dictionary.Len())
		slot.Set(dictionary)
		values, err := evaluate()
		if err != nil {
			return nil
		}
		results := &column.Vector{Type: values.Type}
		results.AppendVector(values)
		for code, null := range results.Nulls {
			results.Ints[code] *= column.BoolInt(!null)
		}
		return results
	}
}
