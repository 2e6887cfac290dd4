package json

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/pgjson"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// declareEditors returns the functions that modify a copy of a document.
func declareEditors() []function.Overload {
	set := func(args []column.Value) (column.Value, error) {
		return pathEdit{path: args[1].Elements(), value: args[2].Str, createIfMissing: len(args) < 4 || args[3].Int != 0}.apply(args[0].Str)
	}
	rewriter := func(name string, from, to column.TypeID, style outputStyle) function.Overload {
		return declare(name, listParams(from), to, func(args []column.Value) (column.Value, error) {
			written, err := style.appendValue(nil, strings.Trim(args[0].Str, pgjson.Whitespace), 0)
			return column.Value{Str: string(written)}, err
		})
	}
	return []function.Overload{
		declare("jsonb_set", listParams(jsonb, text.Array(), jsonb), jsonb, set),
		declare("jsonb_set", listParams(jsonb, text.Array(), jsonb, column.Bool), jsonb, set),
		declare("#-", listParams(jsonb, text.Array()), jsonb, func(args []column.Value) (column.Value, error) {
			return pathEdit{path: args[1].Elements()}.apply(args[0].Str)
		}),
		rewriter("json_strip_nulls", json, json, outputStyle{comma: ",", colon: ":", dropsNulls: true}),
		rewriter("jsonb_strip_nulls", jsonb, jsonb, outputStyle{comma: ", ", colon: ": ", dropsNulls: true}),
		rewriter("jsonb_pretty", jsonb, text, outputStyle{comma: ",", colon: ": ", indent: "    "}),
	}
}

// pathEdit replaces the value at path in a jsonb, or deletes it if value is empty.
type pathEdit struct {
	path  []column.Value
	value string
	// createIfMissing adds the value if only the path's last step is missing.
	createIfMissing bool
}

func (e pathEdit) apply(document string) (column.Value, error) {
	if !pgjson.IsContainer(document) {
		return column.Value{}, sqlerr.New(sqlerr.InvalidParameterValue, "cannot change a path in a scalar")
	}
	if len(e.path) == 0 || len(document) == len("[]") && !e.createIfMissing {
		return column.Value{Str: document}, nil
	}
	changed, err := e.applyAtLevel(document, 0)
	if err != nil {
		return column.Value{}, err
	}
	return pgcodec.Parse(jsonb.Type(), changed, nil)
}

func (e pathEdit) applyAtLevel(subvalue string, level int) (_ string, err error) {
	step, last := e.path[level], level == len(e.path)-1
	if step.Null {
		return "", sqlerr.New(sqlerr.NullValueNotAllowed, "path element at position %d is null", level+1)
	}
	if !pgjson.IsContainer(subvalue) {
		return subvalue, nil
	}
	keys, texts := listEntries(subvalue)
	index, label := slices.Index(keys, quoteKey(step)), quoteKey(step)+": "
	if subvalue[0] == '[' {
		subscript, err := strconv.ParseInt(strings.TrimLeft(step.Str, pgjson.Whitespace), 10, 32)
		if err != nil {
			return "", sqlerr.New(sqlerr.InvalidTextRepresentation, "path element at position %d is not an integer: %q", level+1, step.Str)
		}
		if index, label = int(subscript), ""; index < 0 {
			index += len(texts)
		}
	}
	switch found := 0 <= index && index < len(texts); {
	case !found && last && e.createIfMissing:
		texts = slices.Insert(texts, min(max(index, 0), len(texts)), label+e.value)
	case !found:
	case !last:
		texts[index], err = e.applyAtLevel(texts[index][len(label):], level+1)
		texts[index] = label + texts[index]
	case e.value == "":
		texts = slices.Delete(texts, index, index+1)
	default:
		texts[index] = label + e.value
	}
	return joinEntries(subvalue, texts), err
}

// outputStyle is the punctuation and indentation with which a document is rewritten.
type outputStyle struct {
	comma, colon string
	// indent, if set, puts each entry on a line of its own.
	indent     string
	dropsNulls bool
}

func (l outputStyle) appendValue(dst []byte, value string, depth int) (_ []byte, err error) {
	switch {
	case len(dst) > function.MaxBatchBytes:
		return nil, function.NewResultTooLargeError()
	case value[0] == '"':
		unquoted, err := pgjson.Unquote(value)
		return pgjson.AppendQuoted(dst, unquoted), err
	case !pgjson.IsContainer(value):
		return append(dst, value...), nil
	}
	dst = append(dst, value[0])
	width, separator := 1+int(column.BoolInt(value[0] == '{')), ""
	for entry := range slices.Chunk(slices.Collect(pgjson.Children(value)), width) {
		if l.dropsNulls && width == 2 && entry[1] == "null" {
			continue
		}
		dst, separator = l.appendLineBreak(append(dst, separator...), depth+1), l.comma
		for i, subvalue := range entry {
			if i > 0 {
				dst = append(dst, l.colon...)
			}
			if dst, err = l.appendValue(dst, subvalue, depth+1); err != nil {
				return nil, err
			}
		}
	}
	return append(l.appendLineBreak(dst, depth), value[len(value)-1]), nil
}

func (l outputStyle) appendLineBreak(dst []byte, depth int) []byte {
	if l.indent == "" {
		return dst
	}
	return append(append(dst, '\n'), strings.Repeat(l.indent, depth)...)
}
