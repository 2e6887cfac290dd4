package buffer

import "context"

type budgetKey struct{}

// NewContext returns ctx with the budget that file readers and storage charge.
func NewContext(ctx context.Context, budget *Budget) context.Context {
	return context.WithValue(ctx, budgetKey{}, budget)
}

// FromContext returns the budget given to NewContext, or nil.
func FromContext(ctx context.Context) *Budget {
	budget, _ := ctx.Value(budgetKey{}).(*Budget)
	return budget
}
