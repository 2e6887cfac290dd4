package codegen

import "math/bits"

// A table that is indexed by a key's whole domain is always worth zeroing up to this size.
const smallTableBytes = 8 << 20

// CeilPowerOfTwo returns the smallest power of two that is at least n.
func CeilPowerOfTwo(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 1)-1)) }

// BitmapBytes returns the size of a bitmap of bitCount bits, which kernels access as 32-bit words.
func BitmapBytes(bitCount int64) int64 { return (bitCount + 31) / 32 * 4 }
