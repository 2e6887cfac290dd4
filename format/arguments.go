package format

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// splitPathArgument splits a table function's arguments into the file's path and the named options.
func splitPathArgument(function string, args []catalog.Argument) (path string, options []catalog.Argument, err error) {
	unnamed := func(arg catalog.Argument) bool { return arg.Name == "" }
	if len(args) == 0 || !unnamed(args[0]) || args[0].Value.Type.Physical() != column.PhysicalString || slices.ContainsFunc(args[1:], unnamed) {
		return "", nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s takes a path, and any options as name => value", function)
	}
	if slices.ContainsFunc(args, func(arg catalog.Argument) bool { return arg.Value.Null }) {
		return "", nil, sqlerr.Unsupported("NULL or a parameter as an argument of %s", function).
			WithDetail("The result's columns depend on the arguments.")
	}
	return args[0].Value.Str, args[1:], nil
}
