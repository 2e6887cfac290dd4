// Package array declares the functions and operators on one-dimensional arrays, and applies scalar functions
// to elements for array casts and for ANY and ALL. All run only on the CPU.
package array

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// The function names of the array constructor, subscript and slice syntax.
const (
	Constructor = "ARRAY"
	Subscript   = "[]"
	Slice       = "[:]"
)

// Short names, for signatures.
const (
	anyElement = column.AnyElement
	integer    = column.Int4
	text       = column.Text
)

var anyArray = anyElement.Array()

// Family returns the package's functions.
func Family() function.Family {
	return function.Family{Overloads: slices.Concat(dimensionOverloads(), constructorOverloads(), searchOverloads(), splitOverloads())}
}

// functionFlags lists how a function differs from a strict one that never fails or returns NULL.
type functionFlags uint8

const (
	canFail functionFlags = 1 << iota
	canReturnNull
	nonStrict
	// comparesElements requires an element type that has an equality operator.
	comparesElements
)

// rowFunc is a function of one row.
type rowFunc func(args []column.Value) (column.Value, error)

// declare returns an overload. A polymorphic result takes its type from the first argument.
func declare(name string, params []column.TypeID, result column.TypeID, flags functionFlags, eval rowFunc) function.Overload {
	return function.Overload{Name: name, Params: params, Build: func(_ *function.Env, args []function.Arg) (*function.Function, error) {
		f := &function.Function{
			Result: result.Type(), Eval: function.MapValues(eval),
			CanFail: flags&canFail != 0, CanReturnNull: flags&canReturnNull != 0, NonStrict: flags&nonStrict != 0,
		}
		element := args[0].Type.Element()
		switch result {
		case anyElement:
			f.Result = element
		case anyArray:
			f.Result = element.Array()
		}
		if flags&comparesElements != 0 {
			return f, element.ID.CheckKey()
		}
		return f, nil
	}}
}

var null = column.Value{Null: true}

func intValue(n int) column.Value { return column.IntValue(integer, int64(n)) }

// finishArray returns the array in b, with the lower bound lower.
func finishArray(b *column.ArrayBuilder, lower int) column.Value {
	return column.Value{Str: b.Finish(lower)}
}
