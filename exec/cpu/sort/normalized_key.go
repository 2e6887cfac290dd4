package sort

import (
	"encoding/binary"
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
)

// sortKey is a column to sort by, read as a sequence of normalized 64-bit digits.
type sortKey struct {
	values                 *column.Vector
	descending, nullsFirst bool
}

// entry is a row and its current digit.
type entry struct {
	digit uint64
	row   int32
}

// The digit at depth nullDigit orders NULLs. The value's digits start at depth firstDigit.
const nullDigit, firstDigit = 0, 1

const (
	signBit = 1 << 63
	// A string's digit is bytesPerDigit bytes, followed by the remaining length capped at bytesPerDigit+1.
	bytesPerDigit = 7
)

// loadDigits sets each entry's digit to that of its row at depth. Beyond nullDigit, a NULL's digit is unspecified.
func (k sortKey) loadDigits(entries []entry, depth int) {
	v, invertMask := k.values, uint64(0)
	if k.descending {
		invertMask = math.MaxUint64
	}
	switch physicalType := v.Type.Physical(); {
	case depth == nullDigit:
		for i, e := range entries {
			entries[i].digit = uint64(vecops.BoolToInt(v.IsNull(int(e.row)) != k.nullsFirst))
		}
	case physicalType == column.PhysicalInt64:
		for i, e := range entries {
			entries[i].digit = uint64(v.Ints[e.row]) ^ signBit ^ invertMask
		}
	case physicalType == column.PhysicalFloat64:
		for i, e := range entries {
			entries[i].digit = rowkey.NormalizeFloat(v.Floats[e.row]) ^ invertMask
		}
	case physicalType == column.PhysicalInt128:
		for i, e := range entries {
			entries[i].digit = int128Digit(v, e.row, depth) ^ invertMask
		}
	default:
		for i, e := range entries {
			var digit [8]byte
			rest := v.Strings[e.row][(depth-firstDigit)*bytesPerDigit:]
			copy(digit[:bytesPerDigit], rest)
			digit[bytesPerDigit] = byte(min(len(rest), bytesPerDigit+1))
			entries[i].digit = binary.BigEndian.Uint64(digit[:]) ^ invertMask
		}
	}
}

// int128Digit returns a digit of a 128-bit value. The first is the value saturated to 64 bits, which
// nearly always decides the order. The next two are its high and low halves.
func int128Digit(v *column.Vector, row int32, depth int) uint64 {
	value := rowkey.NormalizeInt128(v, v.Int128s[row])
	switch narrowed, fits := value.Int64(); {
	case depth == firstDigit+1:
		return uint64(value.Hi) ^ signBit
	case depth == firstDigit+2:
		return value.Lo
	case fits:
		return uint64(narrowed) ^ signBit
	case value.Hi < 0:
		return 0
	default:
		return math.MaxUint64
	}
}

// hasMoreDigits reports whether rows that tie with e at depth may still differ in this key.
func (k sortKey) hasMoreDigits(e entry, depth int) bool {
	switch v := k.values; {
	case depth == nullDigit:
		return !v.IsNull(int(e.row))
	case v.Type.Physical() == column.PhysicalInt128:
		return depth == firstDigit+1 || depth == firstDigit && (e.digit == 0 || e.digit == math.MaxUint64)
	case v.Type.Physical() == column.PhysicalString:
		return len(v.Strings[e.row]) > (depth-firstDigit+1)*bytesPerDigit
	default:
		return false
	}
}

// digitCursor identifies the digit of keys[0] at depth. It is exhausted when keys is empty.
type digitCursor struct {
	keys  []sortKey
	depth int
}

func newDigitCursor(keys []sortKey) digitCursor {
	if len(keys) > 0 && len(keys[0].values.Nulls) == 0 {
		return digitCursor{keys, firstDigit}
	}
	return digitCursor{keys, nullDigit}
}

// advance returns the next digit for the rows that tie with e.
func (c digitCursor) advance(e entry) digitCursor {
	if c.keys[0].hasMoreDigits(e, c.depth) {
		return digitCursor{c.keys, c.depth + 1}
	}
	return newDigitCursor(c.keys[1:])
}
