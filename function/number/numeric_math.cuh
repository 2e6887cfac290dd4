// Roots, powers and logarithms of numerics. The last two follow numeric_math.go, in floating point
// of 320 bits.

enum { BIG_WORDS = 10 };

// The value is 0.words times 2^exponent, highest word first. Its top bit is set unless it is zero.
struct Big {
  u32 words[BIG_WORDS];
  i32 exponent;
  bool negative;
};

// Returns the 32 bits that start `offset` bits below the top of `count` words, or above it.
OUTLINE u32 bits_at(const u32* words, i32 count, i32 offset) {
  i32 i = offset >> 5;
  u64 high = 0 <= i && i < count ? words[i] : 0, low = -1 <= i && i + 1 < count ? words[i + 1] : 0;
  return (u32)((high << 32 | low) >> (32 - (offset & 31)));
}

OUTLINE Big big_normalize(const u32* words, i32 count, i32 exponent, bool negative) {
  i32 first = 0;
  while (first < count && words[first] == 0) first++;
  if (first == count) return {{}, -10000, false};
  i32 zeros = 32 * first + 32 - bit_length(words[first]);
  Big v = {{}, exponent - zeros, negative};
  ROLLED for (i32 i = 0; i < BIG_WORDS; i++) v.words[i] = bits_at(words, count, zeros + 32 * i);
  return v;
}

// Returns v times 2^exponent.
OUTLINE Big big_from(i128 v, i32 exponent = 0) {
  u128 m = magnitude_of(v);
  u32 words[] = {(u32)(m >> 96), (u32)(m >> 64), (u32)(m >> 32), (u32)m};
  return big_normalize(words, 4, exponent + 128, v < 0);
}

OUTLINE Big big_from_double(double v) {
  i32 exponent;
  double fraction = MATH(frexp)(v, &exponent);
  return big_from((i64)MATH(ldexp)(fraction, 53), exponent - 53);
}

OUTLINE double big_to_double(const Big& v) {
  double size = MATH(ldexp)((double)((u64)v.words[0] << 32 | v.words[1]), v.exponent - 64);
  return v.negative ? -size : size;
}

INLINE Big big_negate(Big v) { return v.negative = !v.negative, v; }

OUTLINE Big big_add(const Big& a, const Big& b) {
  // In two's complement, under a word for the carry and the sign.
  const i32 count = BIG_WORDS + 1;
  i32 exponent = (a.exponent > b.exponent ? a.exponent : b.exponent) + 32;
  u32 sum[count];
  i64 carry = 0;
  ROLLED for (i32 i = count - 1; i >= 0; i--, carry >>= 32) {
    i64 x = bits_at(a.words, BIG_WORDS, 32 * i + a.exponent - exponent);
    i64 y = bits_at(b.words, BIG_WORDS, 32 * i + b.exponent - exponent);
    sum[i] = (u32)(carry += (a.negative ? -x : x) + (b.negative ? -y : y));
  }
  bool negative = carry < 0;
  carry = 0;
  ROLLED for (i32 i = count - 1; negative && i >= 0; i--, carry >>= 32) sum[i] = (u32)(carry -= sum[i]);
  return big_normalize(sum, count, exponent, negative);
}

OUTLINE Big big_multiply(const Big& a, const Big& b) {
  u32 product[2 * BIG_WORDS] = {};
  ROLLED for (i32 i = BIG_WORDS - 1; i >= 0; i--) {
    u64 carry = 0;
    ROLLED for (i32 j = BIG_WORDS - 1; j >= 0; j--, carry >>= 32)
      product[i + j + 1] = (u32)(carry += (u64)a.words[i] * b.words[j] + product[i + j + 1]);
    product[i] = (u32)carry;
  }
  return big_normalize(product, 2 * BIG_WORDS, a.exponent + b.exponent, a.negative != b.negative);
}

// Long division, 50 bits at a time.
OUTLINE Big big_divide(Big rest, const Big& divisor) {
  Big quotient = big_from(0);
  ROLLED for (i32 i = 0; i < 7; i++) {
    Big digits = big_from_double(big_to_double(rest) / big_to_double(divisor));
    quotient = big_add(quotient, digits);
    rest = big_add(rest, big_negate(big_multiply(digits, divisor)));
  }
  return quotient;
}

OUTLINE Big big_from_numeric(i128 v, i32 scale) {
  i128 unit = power_of(10, scale);
  return v % unit == 0 ? big_from(v / unit) : big_divide(big_from(v), big_from(unit));
}

OUTLINE i128 big_to_numeric(Ctx ctx, const Big& v, i32 scale) {
  Big size = big_multiply(v, big_from(power_of(10, scale)));
  size.negative = false;
  size = big_add(big_add(size, big_from(1, -1)), big_from(1, -150));
  if (size.exponent > 127) return fail(ctx, FAULT_NUMERIC_OVERFLOW), 0;
  u128 whole = 0;
  ROLLED for (i32 i = 4; i > 0; i--) whole = whole << 32 | bits_at(size.words, BIG_WORDS, size.exponent - 32 * i);
  return fit_numeric(ctx, with_sign(whole, v.negative));
}

OUTLINE Big big_exp(Big x) {
  const i32 halvings = 20, terms = 20;
  if (float_abs(big_to_double(x)) > 100) x = big_from(x.negative ? -100 : 100);
  x.exponent -= halvings;
  // The series times terms!, so that it takes one division.
  Big sum = big_from(1);
  i64 factorial = 1;
  ROLLED for (i32 n = terms; n > 0; n--) sum = big_add(big_multiply(sum, x), big_from(factorial *= n));
  sum = big_divide(sum, big_from(factorial));
  ROLLED for (i32 i = 0; i < halvings; i++) sum = big_multiply(sum, sum);
  return sum;
}

OUTLINE Big big_ln(i128 v, i32 scale) {
  if (v == (i128)power_of(10, scale)) return big_from(0);
  Big x = big_from_numeric(v, scale), y = big_from_double(MATH(log)(big_to_double(x)));
  ROLLED for (i32 i = 0; i < 3; i++) y = big_add(y, big_add(big_multiply(x, big_exp(big_negate(y))), big_from(-1)));
  return y;
}

// Finds the integer root a bit at a time. It rounds up if the square is past root * (root + 1).
OUTLINE i128 numeric_sqrt(Ctx ctx, i128 v, i32 scale, i32 result_scale) {
  if (v < 0) return fail(ctx, FAULT_NEGATIVE_ROOT), 0;
  U256 square = multiply_256(v, power_of(10, 2 * result_scale - scale));
  u128 root = 0;
  ROLLED for (u128 bit = (u128)1 << 126; bit != 0; bit >>= 1)
    if (!less_256(square, multiply_256(root | bit, root | bit))) root |= bit;
  return root + less_256(multiply_256(root, root + 1), square);
}

OUTLINE i128 numeric_exp(Ctx ctx, i128 v, i32 scale, i32 result_scale) {
  return big_to_numeric(ctx, big_exp(big_from_numeric(v, scale)), result_scale);
}

OUTLINE i128 numeric_ln(Ctx ctx, i128 v, i32 scale, i32 result_scale) {
  return big_to_numeric(ctx, big_ln(log_argument(ctx, v), scale), result_scale);
}

OUTLINE i128 numeric_log(Ctx ctx, i128 base, i32 base_scale, i128 v, i32 scale, i32 result_scale) {
  if (base <= 0 || v <= 0) return log_argument(ctx, base <= 0 ? base : v), 0;
  Big divisor = big_ln(base, base_scale);
  if (divisor.words[0] == 0) return fail(ctx, FAULT_ZERO_DIVISOR), 0;
  return big_to_numeric(ctx, big_divide(big_ln(v, scale), divisor), result_scale);
}

INLINE i128 numeric_log10(Ctx ctx, i128 v, i32 scale, i32 result_scale) {
  return numeric_log(ctx, 10, 0, v, scale, result_scale);
}

OUTLINE i128 numeric_power(Ctx ctx, i128 base, i32 base_scale, i128 exponent, i32 scale, i32 result_scale) {
  i128 unit = power_of(10, scale);
  if (base == 0 && exponent < 0) return fail(ctx, FAULT_ZERO_POWER), 0;
  if (base == 0) return big_to_numeric(ctx, big_from(exponent == 0), result_scale);
  if (base < 0 && exponent % unit != 0) return fail(ctx, FAULT_COMPLEX_POWER), 0;
  Big power = big_exp(big_multiply(big_ln(absolute(base), base_scale), big_from_numeric(exponent, scale)));
  power.negative = base < 0 && (exponent / unit & 1);
  return big_to_numeric(ctx, power, result_scale);
}

