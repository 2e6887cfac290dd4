package pgjson

import (
	"encoding/json/jsontext"
	"strings"
)

// Number is a JSON number as it was written.
type Number string

// Parse returns text as a tree of nil, bool, string, Number, []any and map[string]any. Of duplicate
// keys the last counts.
func Parse(text string) (any, error) {
	if err := Check(text); err != nil {
		return nil, err
	}
	return parseValue(jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true)))
}

func parseValue(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, newSyntaxError(err)
	}
	switch token.Kind() {
	case jsontext.KindNull:
		return nil, nil
	case jsontext.KindTrue, jsontext.KindFalse:
		return token.Bool(), nil
	case jsontext.KindString:
		return rejectNUL(token.String())
	case jsontext.KindNumber:
		return Number(token.String()), nil
	case jsontext.KindBeginArray:
		return parseChildren(decoder, jsontext.KindEndArray)
	default:
		children, err := parseChildren(decoder, jsontext.KindEndObject)
		object := make(map[string]any, len(children)/2)
		for i := 0; i < len(children); i += 2 {
			object[children[i].(string)] = children[i+1]
		}
		return object, err
	}
}

// parseChildren reads an array's elements, or an object's keys and values alternately, and the closing token.
func parseChildren(decoder *jsontext.Decoder, closing jsontext.Kind) ([]any, error) {
	var children []any
	for decoder.PeekKind() != closing {
		child, err := parseValue(decoder)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	_, err := decoder.ReadToken()
	return children, err
}
