package array

import (
	"slices"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
)

func splitOverloads() []function.Overload {
	const traits = nonStrict | canReturnNull
	joiner := func(params ...column.TypeID) function.Overload {
		return function.Overload{Name: "array_to_string", Params: params, Build: func(env *function.Env, args []function.Arg) (*function.Function, error) {
			eval := func(args []column.Value) (column.Value, error) { return join(args, env.Zone) }
			return declare("", params, text, traits, eval).Build(env, args)
		}}
	}
	return []function.Overload{
		joiner(anyArray, text),
		joiner(anyArray, text, text),
		declare("string_to_array", function.ParamTypes(text, text), text.Array(), traits|canFail, split),
		declare("string_to_array", function.ParamTypes(text, text, text), text.Array(), traits|canFail, split),
	}
}

// nullText returns the optional third argument, which stands for NULL elements.
func nullText(args []column.Value) column.Value {
	if len(args) > 2 {
		return args[2]
	}
	return null
}

func join(args []column.Value, zone *time.Location) (column.Value, error) {
	var joined []byte
	separator := ""
	for element := range args[0].All() {
		if element.Null {
			element = nullText(args)
		}
		if !element.Null {
			joined, separator = pgcodec.AppendText(append(joined, separator...), element, zone), args[1].Str
		}
		if len(joined) > function.MaxBatchBytes {
			return null, function.NewResultTooLargeError()
		}
	}
	return column.Value{Str: string(joined), Null: args[0].Null || args[1].Null}, nil
}

// split cuts at each character if the separator is NULL, and nowhere if it is empty.
func split(args []column.Value) (column.Value, error) {
	s, separator, forNull := args[0], args[1], nullText(args)
	if s.Str == "" {
		return column.Value{Null: s.Null}, nil
	}
	parts := strings.SplitSeq(s.Str, separator.Str)
	if separator.Str == "" && !separator.Null {
		parts = slices.Values([]string{s.Str})
	}
	var b column.ArrayBuilder
	length := 0
	for part := range parts {
		if length++; length > column.MaxElements {
			return null, column.CheckBounds(1, length)
		}
		b.Append(column.Value{Type: s.Type, Str: part, Null: !forNull.Null && part == forNull.Str})
	}
	return finishArray(&b, 1), nil
}
