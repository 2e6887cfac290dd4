// Unsigned arithmetic past 128 bits.

// Keeps a loop from being unrolled, where that would cost more in compiling than it saves.
#ifdef __CUDACC__
#define ROLLED _Pragma("unroll 1")
#else
#define ROLLED
#endif

INLINE i128 make_i128(u64 high, u64 low) { return (i128)((u128)high << 64 | low); }
INLINE u128 magnitude_of(i128 v) { return v < 0 ? -(u128)v : (u128)v; }
INLINE i128 with_sign(u128 v, bool negative) { return (i128)(negative ? -v : v); }

OUTLINE u128 power_of(u32 base, i32 exponent) {
  u128 power = 1;
  ROLLED for (u128 square = base; exponent > 0; exponent >>= 1, square *= square)
    if (exponent & 1) power *= square;
  return power;
}

OUTLINE i32 bit_length(u128 v) {
  i32 length = 0;
  ROLLED for (i32 step = 64; step > 0; step >>= 1)
    if (v >> step) v >>= step, length += step;
  return length + (i32)v;
}

struct U256 {
  u128 high, low;
};

INLINE bool less_256(U256 a, U256 b) { return a.high < b.high || (a.high == b.high && a.low < b.low); }

INLINE U256 multiply_256(u128 a, u128 b) {
  u64 a0 = (u64)a, a1 = (u64)(a >> 64), b0 = (u64)b, b1 = (u64)(b >> 64);
  u128 lowest = (u128)a0 * b0;
  u128 middle = (u128)a1 * b0 + (u64)(lowest >> 64);
  u128 upper = (u128)a0 * b1 + (u64)middle;
  return {(u128)a1 * b1 + (u64)(middle >> 64) + (u64)(upper >> 64), upper << 64 | (u64)lowest};
}

// Returns n times 2^bits, for bits between -256 and 256.
OUTLINE U256 shift_256(U256 n, i32 bits) {
  if (bits >= 128) return {n.low << (bits - 128), 0};
  if (bits <= -128) return {0, n.high >> (-bits - 128)};
  if (bits > 0) return {n.high << bits | n.low >> (128 - bits), n.low << bits};
  if (bits < 0) return {n.high >> -bits, n.low >> -bits | n.high << (128 + bits)};
  return n;
}

struct Division {
  u128 quotient, remainder;
};

// The quotient must fit: n.high < divisor.
OUTLINE Division divide_256(U256 n, u128 divisor) {
  if (n.high == 0) {
    u128 quotient = (n.low | divisor) >> 64 ? n.low / divisor : (u64)n.low / (u64)divisor;
    return {quotient, n.low - quotient * divisor};
  }
  ROLLED for (i32 i = 0; i < 128; i++) {
    bool carry = n.high >> 127;
    n = {n.high << 1 | n.low >> 127, n.low << 1};
    if (carry || n.high >= divisor) n.high -= divisor, n.low |= 1;
  }
  return {n.low, n.high};
}

