package pgcodec

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const spaces = " \t\n\r\v\f"

// rawArray is an array whose elements are still in their text or binary form.
type rawArray struct {
	elements []rawElement
	lower    int
}

type rawElement struct {
	data string
	null bool
}

// read makes the array of type t. Where numeric elements bring their own scales, it takes one for all.
func (raw rawArray) read(t column.Type, parse func(string) (column.Value, error)) (_ column.Value, err error) {
	if err := column.CheckBounds(raw.lower, len(raw.elements)); err != nil {
		return column.Value{}, err
	}
	elements := make([]column.Value, len(raw.elements))
	for i, element := range raw.elements {
		if element.null {
			elements[i] = column.Null(t.Element())
		} else if elements[i], err = parse(element.data); err != nil {
			return column.Value{}, err
		}
	}
	if t.ID.Element() == column.Numeric {
		if t, err = alignScales(t, elements); err != nil {
			return column.Value{}, err
		}
	}
	return column.NewArrayValue(t, elements, raw.lower), nil
}

func parseArray(t column.Type, s string, parse func(string) (column.Value, error)) (column.Value, error) {
	if t.ID.IsVector() {
		var raw rawArray
		for number := range strings.FieldsSeq(s) {
			if raw.elements = append(raw.elements, rawElement{data: number}); len(raw.elements) > column.MaxElements {
				break
			}
		}
		return raw.read(t, parse)
	}
	raw, err := splitArray(s)
	if err != nil {
		return column.Value{}, err
	}
	return raw.read(t, parse)
}

// splitArray reads {1,"a b",NULL}, perhaps after bounds such as [0:2]=.
func splitArray(text string) (raw rawArray, _ error) {
	malformed := func() error {
		return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, text)
	}
	raw.lower = 1
	rest, declared := trimSpace(text), -1
	var ok bool
	if strings.HasPrefix(rest, "[") {
		var bounds string
		if bounds, rest, _ = strings.Cut(rest, "="); strings.Count(bounds, "[") > 1 {
			return raw, column.NewMultidimensionalError()
		}
		if raw.lower, declared, ok = parseBounds(trimSpace(bounds)); !ok {
			return raw, malformed()
		} else if declared <= 0 {
			return raw, sqlerr.New(sqlerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
		}
	}
	if rest, ok = strings.CutPrefix(trimSpace(rest), "{"); !ok {
		return raw, malformed()
	}
	if rest = trimSpace(rest); strings.HasPrefix(rest, "{") {
		return raw, column.NewMultidimensionalError()
	}
	for more := rest != "}"; more; {
		var element rawElement
		if element, rest, ok = cutElement(rest); !ok {
			return raw, malformed()
		}
		if raw.elements = append(raw.elements, element); len(raw.elements) > column.MaxElements {
			return raw, column.CheckBounds(raw.lower, len(raw.elements))
		}
		rest, more = strings.CutPrefix(rest, ",")
	}
	if rest != "}" || declared >= 0 && declared != len(raw.elements) {
		return raw, malformed()
	}
	return raw, nil
}

// parseBounds reads [lower:upper] or [upper].
func parseBounds(s string) (lower, count int, ok bool) {
	s, ok = strings.CutSuffix(s[1:], "]")
	first, last, both := strings.Cut(s, ":")
	if !both {
		first, last = "1", first
	}
	low, lowErr := strconv.ParseInt(first, 10, 32)
	high, highErr := strconv.ParseInt(last, 10, 32)
	return int(low), int(high - low + 1), ok && lowErr == nil && highErr == nil
}

// cutElement reads an element and the space around it.
func cutElement(s string) (element rawElement, rest string, ok bool) {
	s, quoted := strings.CutPrefix(strings.TrimLeft(s, spaces), `"`)
	var data []byte
	// kept is the length of data without the space that trails it.
	kept, escaped := 0, false
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case c == '\\' && i+1 < len(s):
			i++
			data, kept, escaped = append(data, s[i]), len(data)+1, true
		case quoted && c == '"':
			return rawElement{data: string(data)}, strings.TrimLeft(s[i+1:], spaces), true
		case !quoted && strings.IndexByte(`,{}"`, c) >= 0:
			element.data = string(data[:kept])
			element.null = !escaped && strings.EqualFold(element.data, "null")
			return element, s[i:], kept > 0
		default:
			if data = append(data, c); !isSpace(c) {
				kept = len(data)
			}
		}
	}
	return element, "", false
}

func appendArray(dst []byte, v column.Value, zone *time.Location) []byte {
	if v.Type.ID.IsVector() {
		for element := range v.All() {
			dst = append(AppendText(dst, element, zone), ' ')
		}
		return dst[:len(dst)-min(v.Cardinality(), 1)]
	}
	if lower := int64(v.Lower()); lower != 1 {
		dst = append(strconv.AppendInt(append(dst, '['), lower, 10), ':')
		dst = append(strconv.AppendInt(dst, lower+int64(v.Cardinality())-1, 10), "]="...)
	}
	dst = append(dst, '{')
	var text []byte
	for element := range v.All() {
		if element.Null {
			dst = append(dst, "NULL,"...)
			continue
		}
		text = AppendText(text[:0], element, zone)
		dst = append(appendElement(dst, text), ',')
	}
	return append(dst[:len(dst)-min(v.Cardinality(), 1)], '}')
}

func appendElement(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, `{},"\`+spaces) && !bytes.EqualFold(text, []byte("null")) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}
