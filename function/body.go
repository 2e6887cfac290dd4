package function

import "github.com/gsqld/gsqld/column"

// Map1 makes a Body from a function of one value.
func Map1[A, R column.Element](f func(A) (R, error)) Body {
	return func(args []*column.Vector, out *column.Vector) (err error) {
		a, results := column.Elements[A](args[0]), column.Elements[R](out)
		for i := 0; i < len(results) && err == nil; i++ {
			results[i], err = f(a[i])
		}
		return err
	}
}

// Map2 makes a Body from a function of two values.
func Map2[A, B, R column.Element](f func(A, B) (R, error)) Body {
	return func(args []*column.Vector, out *column.Vector) (err error) {
		a, b, results := column.Elements[A](args[0]), column.Elements[B](args[1]), column.Elements[R](out)
		for i := 0; i < len(results) && err == nil; i++ {
			results[i], err = f(a[i], b[i])
		}
		return err
	}
}

// Map3 makes a Body from a function of three values.
func Map3[A, B, C, R column.Element](f func(A, B, C) (R, error)) Body {
	return func(args []*column.Vector, out *column.Vector) (err error) {
		a, b, c := column.Elements[A](args[0]), column.Elements[B](args[1]), column.Elements[C](args[2])
		results := column.Elements[R](out)
		for i := 0; i < len(results) && err == nil; i++ {
			results[i], err = f(a[i], b[i], c[i])
		}
		return err
	}
}

// MapInfallible1 makes a Body from a function of one value that cannot fail.
func MapInfallible1[A, R column.Element](f func(A) R) Body {
	return func(args []*column.Vector, out *column.Vector) error {
		a, results := column.Elements[A](args[0]), column.Elements[R](out)
		for i := range results {
			results[i] = f(a[i])
		}
		return nil
	}
}

// MapInfallible2 makes a Body from a function of two values that cannot fail.
func MapInfallible2[A, B, R column.Element](f func(A, B) R) Body {
	return func(args []*column.Vector, out *column.Vector) error {
		a, b, results := column.Elements[A](args[0]), column.Elements[B](args[1]), column.Elements[R](out)
		for i := range results {
			results[i] = f(a[i], b[i])
		}
		return nil
	}
}
