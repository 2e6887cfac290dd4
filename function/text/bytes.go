package text

import (
	"math/bits"
	"strings"

	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// byteOverloads read and change single bytes and bits.
func byteOverloads() []function.Overload {
	return []function.Overload{
		function.Fallible("get_byte", function.ParamTypes(bytea, integer), integer, function.Map2(bitField(8).get), ""),
		function.Fallible("get_bit", function.ParamTypes(bytea, bigint), integer, function.Map2(bitField(1).get), ""),
		function.Fallible("set_byte", function.ParamTypes(bytea, integer, integer), bytea, function.Map3(bitField(8).set), ""),
		function.Fallible("set_bit", function.ParamTypes(bytea, bigint, integer), bytea, function.Map3(bitField(1).set), ""),
		function.Infallible("bit_count", function.ParamTypes(bytea), bigint, function.MapInfallible1(countBits), ""),
		function.Infallible("position", function.ParamTypes(bytea, bytea), integer, function.MapInfallible2(func(s, needle string) int64 {
			return int64(strings.Index(s, needle)) + 1
		}), "((i32)text_find($1, 0, $2) + 1)"),
		function.Fallible("convert_from", function.ParamTypes(bytea, text), text, function.Map2(convertFrom), ""),
		function.Fallible("convert_to", function.ParamTypes(text, text), bytea, function.Map2(convertTo), ""),
	}
}

// bitField is the width in bits of the fields that a bytea is indexed by, least significant first.
type bitField int64

func (width bitField) locate(s string, index int64) (at, shift int64, err error) {
	perByte := 8 / int64(width)
	if count := int64(len(s)) * perByte; index < 0 || index >= count {
		return 0, 0, sqlerr.New(sqlerr.ArraySubscriptError, "index %d out of valid range, 0..%d", index, count-1)
	}
	return index / perByte, index % perByte, nil
}

func (width bitField) get(s string, index int64) (int64, error) {
	at, shift, err := width.locate(s, index)
	if err != nil {
		return 0, err
	}
	return int64(s[at]) >> shift & (1<<width - 1), nil
}

func (width bitField) set(s string, index, value int64) (string, error) {
	at, shift, err := width.locate(s, index)
	if err != nil {
		return "", err
	}
	if width == 1 && value>>1 != 0 {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	changed := []byte(s)
	changed[at] = changed[at]&^byte((1<<width-1)<<shift) | byte(value<<shift)
	return string(changed), nil
}

func countBits(s string) (n int64) {
	for _, b := range []byte(s) {
		n += int64(bits.OnesCount8(b))
	}
	return n
}

// isLatin1 tells apart the two encodings that are supported.
func isLatin1(encoding string) (bool, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(lower(encoding)) {
	case "utf8", "unicode":
		return false, nil
	case "latin1", "iso88591":
		return true, nil
	default:
		return false, sqlerr.Unsupported("the encoding %q", encoding)
	}
}

func convertFrom(data, encoding string) (string, error) {
	latin1, err := isLatin1(encoding)
	if err != nil {
		return "", err
	}
	if latin1 {
		chars := make([]rune, len(data))
		for i := range chars {
			chars[i] = rune(data[i])
		}
		data = string(chars)
	}
	return data, pgcodec.CheckEncoding(data)
}

func convertTo(s, encoding string) (string, error) {
	if latin1, err := isLatin1(encoding); !latin1 {
		return s, err
	}
	var data []byte
	for _, c := range s {
		if data = append(data, byte(c)); c > 0xFF {
			return "", sqlerr.New(sqlerr.UntranslatableCharacter, `character %q has no equivalent in encoding "LATIN1"`, c)
		}
	}
	return string(data), nil
}
