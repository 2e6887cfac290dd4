package json

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/pgjson"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// declareSetOperators returns the operators that treat a jsonb as a set of members or elements.
func declareSetOperators() []function.Overload {
	test := func(name string, right column.TypeID, predicate func(document string, right column.Value) bool) function.Overload {
		eval := function.MapValues(func(args []column.Value) (column.Value, error) {
			return column.BoolValue(predicate(args[0].Str, args[1])), nil
		})
		return function.Fixed(name, listParams(jsonb, right), function.Function{Result: column.Bool.Type(), Eval: eval})
	}
	anyKey := func(document string, keys column.Value, present bool) bool {
		return slices.ContainsFunc(keys.Elements(), func(key column.Value) bool { return !key.Null && hasKey(document, key) == present })
	}
	return []function.Overload{
		test("@>", jsonb, func(document string, subvalue column.Value) bool { return contains(document, subvalue.Str) }),
		test("<@", jsonb, func(subvalue string, document column.Value) bool { return contains(document.Str, subvalue) }),
		test("?", text, hasKey),
		test("?|", text.Array(), func(document string, keys column.Value) bool { return anyKey(document, keys, true) }),
		test("?&", text.Array(), func(document string, keys column.Value) bool { return !anyKey(document, keys, false) }),
		declare("||", listParams(jsonb, jsonb), jsonb, concatenate),
		declare("-", listParams(jsonb, text), jsonb, func(args []column.Value) (column.Value, error) { return deleteKeys(args[0].Str, args[1:]) }),
		declare("-", listParams(jsonb, text.Array()), jsonb, func(args []column.Value) (column.Value, error) {
			return deleteKeys(args[0].Str, args[1].Elements())
		}),
		declare("-", listParams(jsonb, column.Int4), jsonb, deleteElement),
	}
}

// listEntries returns an object's members with their keys, or the elements of any other value, which are their
// own keys. A jsonb writes each string in one way only, so keys compare as they are quoted.
func listEntries(document string) (keys, texts []string) {
	if pgjson.GetTypeName(document) != "object" {
		elements := slices.Collect(pgjson.Children(wrapInArray(document)))
		return elements, elements
	}
	for key, value := range pgjson.Members(document) {
		keys, texts = append(keys, key), append(texts, key+": "+value)
	}
	return keys, texts
}

// joinEntries joins entries in the brackets of template.
func joinEntries(template string, texts []string) string {
	return template[:1] + strings.Join(texts, ", ") + template[len(template)-1:]
}

func quoteKey(key column.Value) string { return string(pgjson.AppendQuoted(nil, key.Str)) }

func hasKey(document string, key column.Value) bool {
	keys, _ := listEntries(document)
	return slices.Contains(keys, quoteKey(key))
}

func concatenate(args []column.Value) (column.Value, error) {
	left, right := args[0].Str, args[1].Str
	if pgjson.GetTypeName(left) != "object" || pgjson.GetTypeName(right) != "object" {
		left, right = wrapInArray(left), wrapInArray(right)
	}
	_, first := listEntries(left)
	_, second := listEntries(right)
	return pgcodec.Parse(jsonb.Type(), joinEntries(left, slices.Concat(first, second)), nil)
}

func deleteKeys(document string, dropped []column.Value) (column.Value, error) {
	if !pgjson.IsContainer(document) {
		return column.Value{}, sqlerr.New(sqlerr.InvalidParameterValue, "cannot delete from scalar")
	}
	isDropped := map[string]bool{}
	for _, key := range dropped {
		if !key.Null {
			isDropped[quoteKey(key)] = true
		}
	}
	var kept []string
	keys, texts := listEntries(document)
	for i, key := range keys {
		if !isDropped[key] {
			kept = append(kept, texts[i])
		}
	}
	return column.Value{Str: joinEntries(document, kept)}, nil
}

func deleteElement(args []column.Value) (column.Value, error) {
	document, i := args[0].Str, int(args[1].Int)
	if found := pgjson.GetTypeName(document); found != "array" {
		return column.Value{}, sqlerr.New(sqlerr.InvalidParameterValue, "cannot delete from %s using integer index", found)
	}
	_, elements := listEntries(document)
	if i < 0 {
		i += len(elements)
	}
	if 0 <= i && i < len(elements) {
		elements = slices.Delete(elements, i, i+1)
	}
	return column.Value{Str: joinEntries(document, elements)}, nil
}

// contains implements @>. Only at the top level can an array contain a bare scalar.
func contains(document, subvalue string) bool {
	if document[0] == '[' && subvalue[0] != '{' {
		subvalue = wrapInArray(subvalue)
	}
	return containsTree(parseForComparison(document), parseForComparison(subvalue))
}

// parseForComparison decodes a jsonb so that equal scalars compare equal.
func parseForComparison(document string) any {
	key, _ := pgjson.NormalizeForComparison(document) // A jsonb is valid.
	decoded, _ := pgjson.Parse(key)
	return decoded
}

func containsTree(document, subvalue any) bool {
	switch part := subvalue.(type) {
	case map[string]any:
		object, ok := document.(map[string]any)
		for key, expected := range part {
			found, present := object[key]
			ok = ok && present && containsTree(found, expected)
		}
		return ok
	case []any:
		elements, ok := document.([]any)
		for _, expected := range part {
			ok = ok && slices.ContainsFunc(elements, func(found any) bool { return containsTree(found, expected) })
		}
		return ok
	default:
		return document == part
	}
}
