package textscan

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// ByteFinder searches for up to four byte values, eight bytes at a time (SWAR). Each word repeats one value.
type ByteFinder [4]uint64

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

func NewByteFinder(targets ...byte) *ByteFinder {
	var f ByteFinder
	for i := range f {
		f[i] = uint64(targets[i%len(targets)]) * lowBits
	}
	return &f
}

// FindNext returns the index of the first matching byte in s at or after from, or len(s).
func (f *ByteFinder) FindNext(s string, from int) int {
	data := unsafe.Slice(unsafe.StringData(s), len(s))
	for ; from+8 <= len(data); from += 8 {
		word := binary.LittleEndian.Uint64(data[from:])
		if found := (markFirstZeroByte(word^f[0]) | markFirstZeroByte(word^f[1]) | markFirstZeroByte(word^f[2]) | markFirstZeroByte(word^f[3])) & highBits; found != 0 {
			return from + bits.TrailingZeros64(found)/8
		}
	}
	for ; from < len(data); from++ {
		if c := data[from]; c == byte(f[0]) || c == byte(f[1]) || c == byte(f[2]) || c == byte(f[3]) {
			return from
		}
	}
	return len(s)
}

// markFirstZeroByte sets the high bit of the word's first zero byte, and of none before it.
func markFirstZeroByte(word uint64) uint64 { return (word - lowBits) &^ word }
