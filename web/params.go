package web

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/session"
)

// convertParams converts params, which are valid JSON, to text arguments of the given types.
func convertParams(params []jsontext.Value, types []column.Type) []session.Argument {
	args := make([]session.Argument, len(params))
	for i, param := range params {
		switch {
		case param.Kind() == jsontext.KindNull:
		case param.Kind() == jsontext.KindBeginArray && i < len(types) && types[i].ID.IsArray():
			args[i].Data = formatArrayLiteral(param)
		default:
			args[i].Data = formatParamValue(param)
		}
	}
	return args
}

// formatParamValue unquotes a JSON string and returns any other value verbatim, so that a number keeps every
// digit.
func formatParamValue(value jsontext.Value) []byte {
	if value.Kind() != jsontext.KindString {
		return value
	}
	text, _ := jsontext.AppendUnquote([]byte{}, value) // Not nil, which would be NULL.
	return text
}

var elementEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// formatArrayLiteral converts a JSON array to a SQL array literal.
func formatArrayLiteral(array jsontext.Value) []byte {
	var elements []jsontext.Value
	_ = json.Unmarshal(array, &elements, requestJSONOptions)
	texts := make([][]byte, len(elements))
	for i, element := range elements {
		if texts[i] = element; element.Kind() != jsontext.KindNull {
			texts[i] = []byte(`"` + elementEscapes.Replace(string(formatParamValue(element))) + `"`)
		}
	}
	return append(append([]byte("{"), bytes.Join(texts, []byte(","))...), '}')
}
