package builtin

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

var anyArray = column.AnyElement.Array()

// acceptsArgument reports whether a parameter takes an argument of some kind.
func acceptsArgument(arg, param column.TypeID) bool {
	switch param {
	case column.Any:
		return true
	case column.AnyElement:
		return !arg.IsArray()
	case anyArray:
		return arg.IsArray() || arg == column.Unknown
	default:
		return canCoerceImplicitly(arg, param)
	}
}

// resolveElementType returns the type that AnyElement stands for in a call, or false if the arguments have
// none in common.
func resolveElementType(params []column.TypeID, args []function.Arg) (column.Type, bool) {
	var elements []column.Type
	for i, param := range params {
		if param.Element() == column.AnyElement {
			elements = append(elements, args[i].Type.Element())
		}
	}
	return CommonType(elements)
}

// resolveParamTypes returns the type that each argument has once it is converted for its parameter.
func resolveParamTypes(params []column.TypeID, args []function.Arg) []column.Type {
	types := make([]column.Type, len(params))
	element, _ := resolveElementType(params, args)
	for i, param := range params {
		switch given := args[i].Type; {
		case param == column.AnyElement:
			types[i] = element
		case param == anyArray:
			types[i] = element.Array()
		case param != column.Any:
			types[i] = CastTarget(given, param.Type())
		case given.ID == column.Unknown:
			types[i] = column.Text.Type()
		default:
			types[i] = given
		}
	}
	return types
}
