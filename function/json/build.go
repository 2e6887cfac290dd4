package json

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/pgjson"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// documentWriter builds a document from a row's arguments.
type documentWriter func(args []column.Value, zone *time.Location) ([]byte, error)

func declareBuilders(k column.TypeID) []function.Overload {
	builder := func(name string, params []column.TypeID, variadic bool, write documentWriter) function.Overload {
		build := func(env *function.Env, _ []function.Arg) (*function.Function, error) {
			eval := function.MapValues(func(args []column.Value) (column.Value, error) {
				written, err := write(args, env.Zone)
				document := column.Value{Str: string(written)}
				if err == nil && k == jsonb {
					document.Str, err = pgjson.Normalize(document.Str)
				}
				return document, err
			})
			return &function.Function{Result: k.Type(), CanFail: true, NonStrict: variadic, Eval: eval}, nil
		}
		return function.Overload{Name: name, Params: params, Variadic: variadic, Build: build}
	}
	name := k.ShortName()
	overloads := []function.Overload{
		builder("to_"+name, listParams(column.Any), false, writeValue),
		builder(name+"_build_array", nil, false, writeArray),
		builder(name+"_build_array", listParams(column.Any), true, writeArray),
		builder(name+"_build_object", nil, false, writeObject),
		builder(name+"_build_object", listParams(column.Any), true, writeObject),
	}
	if k == json {
		overloads = append(overloads, builder("array_to_json", listParams(column.AnyElement.Array()), false, writeValue))
	}
	return overloads
}

func writeValue(args []column.Value, zone *time.Location) ([]byte, error) {
	return appendValue(nil, args[0], zone), nil
}

func writeArray(args []column.Value, zone *time.Location) ([]byte, error) {
	return appendList(nil, args, ", ", zone), nil
}

func writeObject(args []column.Value, zone *time.Location) ([]byte, error) {
	if len(args)%2 != 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "argument list must have even number of elements").
			WithHint("The arguments must consist of alternating keys and values.")
	}
	object := []byte{'{'}
	for i := 0; i < len(args); i += 2 {
		switch key := args[i]; {
		case key.Null:
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "argument %d cannot be null", i+1).WithHint("Object keys should be text.")
		case key.Type.ID.IsArray(), key.Type.ID == json, key.Type.ID == jsonb:
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "key value must be scalar, not array, composite, or json")
		case i > 0:
			object = append(object, ", "...)
		}
		key, _ := formatScalar(args[i], zone)
		object = appendValue(append(pgjson.AppendQuoted(object, key), " : "...), args[i+1], zone)
	}
	return append(object, '}'), nil
}

func appendList(dst []byte, elements []column.Value, separator string, zone *time.Location) []byte {
	dst = append(dst, '[')
	for i, v := range elements {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = appendValue(dst, v, zone)
	}
	return append(dst, ']')
}

func appendValue(dst []byte, v column.Value, zone *time.Location) []byte {
	if v.Null {
		return append(dst, "null"...)
	}
	if v.Type.ID.IsArray() {
		return appendList(dst, v.Elements(), ",", zone)
	}
	scalar, isString := formatScalar(v, zone)
	if isString {
		return pgjson.AppendQuoted(dst, scalar)
	}
	return append(dst, scalar...)
}

func formatScalar(v column.Value, zone *time.Location) (_ string, isString bool) {
	formatted := pgcodec.AppendText(nil, v, zone)
	switch k := v.Type.ID; {
	case k == column.Bool:
		return strconv.FormatBool(v.Int != 0), false
	case k == column.Timestamp, k == column.TimestampTZ:
		return formatISOTimestamp(formatted, k == column.TimestampTZ), true
	case k.Physical() == column.PhysicalFloat64:
		return string(formatted), math.IsNaN(v.Float) || math.IsInf(v.Float, 0)
	default:
		return string(formatted), !k.IsInteger() && k != column.Numeric && k != json && k != jsonb
	}
}

// formatISOTimestamp puts a T after the date, and gives an offset its minutes.
func formatISOTimestamp(formatted []byte, zoned bool) string {
	date, rest, _ := bytes.Cut(formatted, []byte(" "))
	timeOfDay := bytes.TrimSuffix(rest, []byte(" BC"))
	minutes := ""
	if zoned && timeOfDay[len(timeOfDay)-3] != ':' {
		minutes = ":00"
	}
	return string(date) + "T" + string(timeOfDay) + minutes + string(rest[len(timeOfDay):])
}
