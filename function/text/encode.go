package text

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// encodingOverloads are the functions that write bytes as text, read them back, or hash them.
func encodingOverloads() []function.Overload {
	digest := function.MapInfallible1(func(s string) string {
		sum := md5.Sum([]byte(s))
		return hex.EncodeToString(sum[:])
	})
	inHex := func(mask uint64) function.Body {
		return function.MapInfallible1(func(n int64) string { return strconv.FormatUint(uint64(n)&mask, 16) })
	}
	sha := func(name string, start func() hash.Hash) function.Overload {
		return function.Infallible(name, function.ParamTypes(bytea), bytea, function.MapInfallible1(func(s string) string {
			h := start()
			h.Write([]byte(s))
			return string(h.Sum(nil))
		}), "")
	}
	return []function.Overload{
		function.Infallible("md5", function.ParamTypes(text), text, digest, "text_md5($ctx, $1)"),
		function.Infallible("md5", function.ParamTypes(bytea), text, digest, "text_md5($ctx, $1)"),
		sha("sha224", sha256.New224), sha("sha256", sha256.New), sha("sha384", sha512.New384), sha("sha512", sha512.New),
		function.Infallible("to_hex", function.ParamTypes(integer), text, inHex(math.MaxUint32), "text_hex_number($ctx, (u32)$1)"),
		function.Infallible("to_hex", function.ParamTypes(bigint), text, inHex(math.MaxUint64), "text_hex_number($ctx, $1)"),
		{Name: "encode", Params: function.ParamTypes(bytea, text), Build: buildEncode},
		function.Fallible("decode", function.ParamTypes(text, text), bytea, function.Map2(decode), ""),
	}
}

func buildEncode(_ *function.Env, args []function.Arg) (*function.Function, error) {
	f := &function.Function{Result: text.Type(), CanFail: true, Eval: function.Map2(encode)}
	if format := args[1].Const; format != nil {
		_, err := encode("", format.Str)
		f.CanFail = err != nil
		if lower(format.Str) == "hex" {
			f.Device = "text_hex($ctx, $1, false)"
		}
	}
	return f, nil
}

func encode(data, format string) (string, error) {
	var out []byte
	switch lower(format) {
	case "hex":
		return hex.EncodeToString([]byte(data)), nil
	case "base64":
		const bytesPerLine = 57
		for line := range slices.Chunk([]byte(data), bytesPerLine) {
			if out = base64.StdEncoding.AppendEncode(out, line); len(line) == bytesPerLine {
				out = append(out, '\n')
			}
		}
	case "escape":
		for _, c := range []byte(strings.ReplaceAll(data, `\`, `\\`)) {
			if c == 0 || c > 0x7F {
				out = fmt.Appendf(out, `\%03o`, c)
			} else {
				out = append(out, c)
			}
		}
	default:
		return "", newUnknownEncodingError(format)
	}
	return string(out), nil
}

func newUnknownEncodingError(format string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized encoding: %q", format)
}

var errInvalidBase64 = sqlerr.New(sqlerr.InvalidParameterValue, "invalid base64 sequence")

// decodeBase64 accepts padding in the middle of s, as PostgreSQL does: the first padded group sets the
// number of bytes that it and every later group yield, and from there on = stands for zero bits.
func decodeBase64(s string) (string, error) {
	s = strings.NewReplacer(" ", "", "\t", "", "\n", "", "\r", "").Replace(s)
	padding := strings.IndexByte(s, '=')
	data, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(s, "=", "A"))
	if err != nil || padding >= 0 && padding%4 < 2 {
		return "", errInvalidBase64
	}
	if padding < 0 {
		return string(data), nil
	}
	decoded := data[:padding/4*3]
	for group := range slices.Chunk(data[len(decoded):], 3) {
		decoded = append(decoded, group[:padding%4-1]...)
	}
	return string(decoded), nil
}

func decode(s, format string) (string, error) {
	switch lower(format) {
	case "hex":
		v, err := pgcodec.Parse(bytea.Type(), `\x`+s, nil)
		return v.Str, err
	case "base64":
		return decodeBase64(s)
	case "escape":
		// A byte in front keeps a leading \x from meaning hexadecimal.
		v, err := pgcodec.Parse(bytea.Type(), " "+s, nil)
		return strings.TrimPrefix(v.Str, " "), err
	default:
		return "", newUnknownEncodingError(format)
	}
}
