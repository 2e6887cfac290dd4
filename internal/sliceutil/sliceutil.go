// Package sliceutil has the generic slice functions that package slices lacks.
package sliceutil

// Map returns f applied to each of items, in order.
func Map[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// Indexes returns the integers from 0 to n-1.
func Indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// Select returns the elements of items at indexes.
func Select[T any](items []T, indexes []int) []T {
	return Map(indexes, func(index int) T { return items[index] })
}
