// Package generic holds the generic functions that the planner uses and the standard library lacks.
package generic

// Is reports whether v has the dynamic type T.
func Is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

// Partition returns the items that satisfy predicate and those that do not, both in their original order.
func Partition[T any](items []T, predicate func(T) bool) (matching, others []T) {
	for _, item := range items {
		if predicate(item) {
			matching = append(matching, item)
		} else {
			others = append(others, item)
		}
	}
	return matching, others
}

// Map returns f applied to each item.
func Map[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
