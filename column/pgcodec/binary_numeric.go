package pgcodec

import (
	"bytes"
	"encoding/binary"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// A binary numeric is 16-bit words: the number of digits, the power of 10000 that the first stands
// for, the sign, the scale to show, and then digits in base 10000.
const (
	numericHeaderSize = 8
	numericNegative   = 0x4000
	numericSpecial    = 0xC000 // the bits of NaN, which both infinities have too
	numericMaxScale   = 0x3FFF
)

func appendBinaryNumeric(dst []byte, v column.Value) []byte {
	var buffer [2 * column.MaxDigits]byte
	text, negative := bytes.CutPrefix(appendNumeric(buffer[:0], v.Int128, v.Type), []byte("-"))
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	weight := (len(whole)+3)/4 - 1

	var storage [column.MaxDigits/4 + 4]int
	digits, worth := storage[:], [4]int{1000, 100, 10, 1}
	at := 4*(weight+1) - len(whole)
	for _, c := range text {
		if c != '.' {
			digits[at/4] += int(c-'0') * worth[at%4]
			at++
		}
	}
	for len(digits) > 0 && digits[len(digits)-1] == 0 {
		digits = digits[:len(digits)-1]
	}
	for len(digits) > 0 && digits[0] == 0 {
		digits, weight = digits[1:], weight-1
	}
	if len(digits) == 0 {
		weight = 0
	}
	for _, word := range [...]int{len(digits), weight, int(column.BoolInt(negative)) * numericNegative, len(fraction)} {
		dst = binary.BigEndian.AppendUint16(dst, uint16(word))
	}
	for _, digit := range digits {
		dst = binary.BigEndian.AppendUint16(dst, uint16(digit))
	}
	return dst
}

// binaryNumericText spells a binary numeric in decimal, with as many decimals as its scale.
func binaryNumericText(src []byte) (string, error) {
	if len(src) < numericHeaderSize {
		return "", checkBinarySize(src, numericHeaderSize)
	}
	word := func(i int) int { return int(binary.BigEndian.Uint16(src[2*i:])) }
	count, weight, sign, scale := word(0), int(int16(word(1))), word(2), word(3)
	switch {
	case sign&numericSpecial == numericSpecial:
		return "", sqlerr.Unsupported("a numeric that is NaN or infinite")
	case sign != 0 && sign != numericNegative:
		return "", invalidNumeric("sign")
	case scale > numericMaxScale:
		return "", invalidNumeric("scale")
	}
	if err := checkBinarySize(src, numericHeaderSize+2*count); err != nil {
		return "", err
	}
	text := append(make([]byte, 0, 64), "+0"...)
	if sign == numericNegative {
		text[0] = '-'
	}
	end := len(text) + 4*max(weight+1, 0) + 1 + scale
	for power := max(weight, -1); len(text) < end; power-- {
		if power == -1 {
			text = append(text, '.')
		}
		digit := 0
		if i := weight - power; i >= 0 && i < count {
			digit = word(numericHeaderSize/2 + i)
		}
		if digit > 9999 {
			return "", invalidNumeric("digit")
		}
		text = append(text, '0'+byte(digit/1000), '0'+byte(digit/100%10), '0'+byte(digit/10%10), '0'+byte(digit%10))
	}
	return string(text[:end]), nil
}

func invalidNumeric(part string) error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
}
