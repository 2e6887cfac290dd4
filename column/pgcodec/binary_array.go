package pgcodec

import (
	"encoding/binary"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func appendBinaryArray(dst []byte, v column.Value) []byte {
	word := func(n int) { dst = binary.BigEndian.AppendUint32(dst, uint32(n)) }
	hasDimension := v.Cardinality() > 0 || v.Type.ID.IsVector()
	word(int(column.BoolInt(hasDimension)))
	word(0)
	hasNullAt := len(dst) - 1
	word(int(v.Type.ID.Element().OID()))
	if hasDimension {
		word(v.Cardinality())
		word(v.Lower())
	}
	for element := range v.All() {
		if word(-1); element.Null {
			dst[hasNullAt] = 1
			continue
		}
		start := len(dst)
		dst = AppendBinary(dst, element)
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst
}

func parseBinaryArray(t column.Type, src []byte, parse func([]byte) (column.Value, error)) (column.Value, error) {
	cutShort := false
	take := func(n int) (taken []byte) {
		if cutShort = cutShort || n < 0 || n > len(src); cutShort {
			return make([]byte, 4)
		}
		taken, src = src[:n], src[n:]
		return taken
	}
	word := func() int { return int(int32(binary.BigEndian.Uint32(take(4)))) }

	var raw rawArray
	dimensions, _, oid, count := word(), word(), word(), 0
	if dimensions > 1 {
		return column.Value{}, column.NewMultidimensionalError()
	}
	if dimensions == 1 {
		count, raw.lower = word(), word()
	}
	if k := t.ID.Element(); !cutShort && uint32(oid) != k.OID() {
		return column.Value{}, sqlerr.New(sqlerr.DatatypeMismatch, "binary data has array element type %d instead of expected %s", oid, k)
	}
	if count > column.MaxElements && count <= len(src)/4 {
		return column.Value{}, column.CheckBounds(raw.lower, count)
	}
	hasNull := false
	for len(raw.elements) < count && !cutShort {
		if size := word(); size == -1 {
			raw.elements, hasNull = append(raw.elements, rawElement{null: true}), true
		} else {
			raw.elements = append(raw.elements, rawElement{data: string(take(size))})
		}
	}
	if cutShort || dimensions < 0 || count < 0 || len(src) > 0 || t.ID.IsVector() && (hasNull || raw.lower != 0) {
		return column.Value{}, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format for an array")
	}
	return raw.read(t, func(data string) (column.Value, error) { return parse([]byte(data)) })
}
