package sliceutil

import "slices"

// Resize returns n unspecified elements, reusing buffer if its capacity suffices.
func Resize[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

// ResizeZeroed returns n zero elements, reusing buffer if its capacity suffices.
func ResizeZeroed[T any](buffer []T, n int) []T {
	buffer = Resize(buffer, n)
	clear(buffer)
	return buffer
}

// Extend appends n unspecified elements. It doubles the capacity, whereas append grows a large slice
// by a quarter and so copies it more often.
func Extend[T any](values []T, n int) []T {
	if len(values)+n > cap(values) {
		values = slices.Grow(values, max(n, len(values)))
	}
	return values[:len(values)+n]
}
