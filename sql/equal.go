package sql

import "reflect"

// Equal reports whether two expressions are written alike, wherever they stand.
func Equal(a, b Expr) bool { return EqualFunc(a, b, nil) }

// Comparer may decide whether two corresponding subexpressions are equal. Otherwise their syntax does.
type Comparer func(a, b Expr) (equal, decided bool)

// EqualFunc is like Equal, but first offers each pair of subexpressions outside subqueries to compare, which may be nil.
func EqualFunc(a, b Expr, compare Comparer) bool {
	return sameSyntax(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem(), compare)
}

func sameSyntax(a, b reflect.Value, compare Comparer) bool {
	switch a.Kind() {
	case reflect.Interface, reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		if a.Type() == reflect.TypeFor[*Query]() {
			compare = nil
		}
		if compare != nil && a.Type() == reflect.TypeFor[Expr]() {
			if equal, decided := compare(a.Interface().(Expr), b.Interface().(Expr)); decided {
				return equal
			}
		}
		return a.Equal(b) || a.Elem().Type() == b.Elem().Type() && sameSyntax(a.Elem(), b.Elem(), compare)
	case reflect.Slice:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = sameSyntax(a.Index(i), b.Index(i), compare)
		}
		return same
	case reflect.Struct:
		same := true
		for i := 0; same && i < a.NumField(); i++ {
			same = a.Type().Field(i).Name == "Pos" || sameSyntax(a.Field(i), b.Field(i), compare)
		}
		return same
	default:
		return a.Equal(b)
	}
}
